"""What is on the screen is what is scored, and nothing of one patient reaches the next."""

from urllib.parse import parse_qs, urlsplit

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import hdp
from hdp.risk.setting import TRAINING
from hdp.tasks.heart import HEART
from hdp.validation.recalibration import load_setting, save_setting
from hdp.wording import percent


def as_trained(task="heart", model="logistic"):
    return hdp.load(task, model, TRAINING)


def tick_first_row(user):
    user.sees("Tick a row")
    grid = user.settle().page.locator("[data-testid=stDataFrame] .dvn-scroller").first
    grid.click(position={"x": 17, "y": 50}, delay=100)


def change(user, label):
    """Add a field to the what-if, and give the tab that holds its box."""
    user.pick("Change several at once", label)
    user.page.keyboard.press("Escape")
    return user.page.get_by_role("tabpanel")


def test_an_example_replaces_all_that_was_typed_and_can_be_undone(user):
    user.open(setting=TRAINING)
    typed = user.enter_history() | {"st_depression": 3, "thallium": "reversible"}
    user.type("ST depression", 3)
    user.pick("Thallium scan", "Reversible")
    user.example("Man, 56")
    user.has_risk_of(HEART.examples["Man, 56, history only"], as_trained())
    expect(user.box("ST depression")).to_have_value("")
    expect(user.box("Thallium scan")).to_have_value("not done")
    user.press("Undo")
    user.has_risk_of(typed, as_trained())
    expect(user.box("ST depression")).to_have_value("3")


def test_an_edit_leaves_the_list_of_examples_open_and_the_same_example_can_be_chosen_again(user):
    name, examples = "Man, 56, history only", user.box("Made-up example")
    user.open().example(name)
    expect(examples).to_have_attribute("placeholder", name)
    user.type("Age", 71)
    examples.click()
    user.has_risk_of(HEART.examples[name] | {"age": 71})
    expect(examples).to_have_attribute("placeholder", "Choose")
    user.new_visit(user.page.get_by_role("option", name=name).click)
    expect(user.box("Age")).to_have_value("56")


def test_the_next_patient_has_no_reference_and_no_findings_in_any_task(user):
    user.open(task="diabetes").type("Age", 44)
    user.choose("Task", "Coronary disease")
    user.has_risk_of(user.enter_history())
    user.tab("Report", "For a letter")
    user.type("Reference to print", "Ирина 0042")
    assert "Ирина 0042" in user.pdf()  # clicked at once, with no Enter
    user.press("Next patient")
    user.has_risk_of(user.enter_history())
    expect(user.box("Reference to print")).to_have_value("")
    assert "Reference" not in user.pdf()
    user.choose("Task", "Diabetes")
    expect(user.box("Age")).to_have_value("")


def test_a_change_reaches_the_download_and_the_next_setting_with_nothing_to_submit(user):
    patient = user.open().enter_history()
    user.tab("Report", "For a letter")
    user.type("Age", 41)
    text = user.pdf()
    assert "41 years" in text
    assert percent(user.has_risk_of(patient | {"age": 41}).risk) in text
    user.type("Age", 72)
    user.choose("Setting", "Another prevalence")
    user.has_risk_of(patient | {"age": 72}, as_trained().at_prevalence(0.2))
    user.type("Prevalence", "0")
    user.sees("Correct the prevalence")
    expect(user.box("Age")).to_have_value("72")


@pytest.mark.parametrize("refused", [False, True])
def test_a_what_if_is_reset_by_the_next_patient_and_by_a_refusal(user, refused):
    user.open(setting=TRAINING).example("Man, 56")
    user.tab("What if", "Change several")
    user.pick("Thallium scan", "Reversible", panel := change(user, "Thallium scan"))
    patient, figures = (
        HEART.examples["Man, 56, history only"],
        panel.get_by_test_id("stMetricValue"),
    )
    after = as_trained().consult(patient | {"thallium": "reversible"})
    expect(figures.last).to_have_text(percent(after.risk))
    if refused:
        user.type("Age", 560)
        user.sees("Nothing is scored")
        user.type("Age", 56)
    else:
        user.press("Next patient")
        user.example("Man, 56")
    before = user.has_risk_of(patient, as_trained())
    user.sees("Change several")
    expect(figures).to_have_count(0)
    expect(user.box("Thallium scan", change(user, "Thallium scan"))).to_have_value("not done")
    expect(figures).to_have_text([percent(before.risk)] * 2)


def test_a_row_opens_with_the_cohort_pages_task_model_and_setting(user, tmp_path):
    row = HEART.examples["Woman, 61, exercise ECG"] | {"age": 63}
    pd.DataFrame([row]).to_csv(tmp_path / "one.csv", index=False)
    user.open(model="tree").has_risk_of(user.enter_history(), hdp.load("heart", "tree"))
    user.go("Cohort").page.set_input_files("input[type=file]", tmp_path / "one.csv")
    user.sees("1 of 1 row scored")
    user.choose("Task", "Coronary disease, Cleveland")
    user.choose("Model", "Plain: Logistic")
    user.choose("Setting", "Another prevalence")
    tick_first_row(user)
    model = as_trained("cleveland").at_prevalence(0.2)
    user.sees(f"Line 2: {percent(model.consult(row).risk)}")
    user.page.get_by_role("button", name="Open as the patient").click()
    user.arrive("Patient").has_risk_of(row, model)
    expect(user.box("Task")).to_have_value("Coronary disease, Cleveland (benchmark)")
    expect(user.box("Setting")).to_have_value("Another prevalence…")

    assert set(parse_qs(urlsplit(user.page.url).query)) == {"task", "model", "setting"}
    user.page.reload()
    expect(user.box("Age")).to_have_value("")
    user.settle().has_risk_of(user.enter_history(), model)


def test_a_training_patient_opens_as_trained_and_the_next_patient_is_todays(user):
    user.open("Cohort").page.get_by_role("button", name="Try the sample").click()
    user.sees("their risks are stated for that population")
    tick_first_row(user)
    figure = user.page.get_by_role("strong").filter(has_text="Line 2:").inner_text().split()[-1]
    user.page.get_by_role("button", name="Open as the patient").click()
    expect(user.arrive("Patient").risk).to_have_text(figure)
    user.sees("referred for angiography in the 1980s")
    user.press("Next patient")
    expect(user.box("Setting")).to_have_value("Chest-pain clinic today")


def test_what_is_typed_in_a_list_is_taken_on_tab_and_on_a_click_elsewhere(user):
    patient = user.open().enter_history()
    user.has_risk_of(patient)
    for typed, leave in (
        ("Yes", lambda: user.page.keyboard.press("Tab")),
        ("no", lambda: user.page.mouse.click(5, 5)),
    ):
        user.box("Angina on exercise").click()
        user.page.keyboard.type(typed)
        expect(user.page.get_by_role("option").first).to_have_text(typed.capitalize())
        leave()
        expect(user.box("Angina on exercise")).to_have_value(typed.capitalize())
        user.sees(f"Angina on exercise: {typed.capitalize()}")
        user.has_risk_of(patient | {"exercise_angina": typed.lower()})


def test_troponin_has_no_default_unit_and_keeps_the_one_chosen(user):
    model, patient = as_trained("heart_attack"), {"age": 47, "sex": "female", "ck_mb": 1.7}
    user.open(task="heart_attack").tick("Female")
    for label, text in (("Age", 47), ("CK-MB", 1.7), ("Troponin", 5)):
        user.type(label, text)
    user.sees("Troponin: Choose its unit.")
    user.pick("Troponin unit", "ng/L")
    user.has_risk_of(patient | {"troponin": 0.005}, model)
    user.sees("Troponin: 5 ng/L")
    user.tab("What if", "Change several")
    user.pick("Vary one field", "Troponin")
    user.sees("Troponin (ng/L)")
    expect(user.box("Troponin unit", panel := change(user, "Troponin"))).to_have_value("ng/L")
    user.type("Troponin", 8, panel)
    after = model.consult(patient | {"troponin": 0.008})
    expect(panel.get_by_test_id("stMetricValue").last).to_have_text(percent(after.risk))
    user.tab("Report", "no paragraph for a letter")
    assert "ng/mL" not in user.pdf().partition("Findings")[2].replace("1.7 ng/mL", "")


def test_a_tab_is_as_it_was_left(user):
    user.open().has_risk_of(user.enter_history())
    user.tab("Report", "For a letter")
    user.type("Reference to print", "Bed 2")
    user.tab("What if", "Change several")
    user.pick("Vary one field", "Cholesterol")
    user.type("Age", 70, panel := change(user, "Age"))
    user.tab("Report", "For a letter")
    expect(user.box("Reference to print")).to_have_value("Bed 2")
    user.tab("What if", "Change several")
    user.go("Data").go("Patient")
    expect(user.box("Vary one field")).to_have_value("Cholesterol")
    expect(user.box("Age", panel)).to_have_value("70")


def test_a_saved_setting_is_named_while_it_does_not_apply_and_comes_back(user):
    model = as_trained()
    save_setting(model, "City", slope=0.8, intercept=-1, patients=300, events=60, replace=True)
    user.open("Cohort").choose("Setting", "City")
    user.choose("Model", "Plain: Decision tree")
    user.sees("“City” is not saved for this model")
    user.choose("Model", "Plain: Logistic")
    expect(user.box("Setting")).to_have_value("City")
    patient = user.go("Patient").enter_history()
    user.has_risk_of(patient, model.in_setting(load_setting(HEART, "City", model)))


def test_compare_offers_undo_and_survives_a_retraining(user, tmp_path):
    def train(*columns):
        rng = np.random.default_rng(0)
        table = pd.DataFrame(rng.normal(size=(150, 2)).round(2), columns=columns)
        table["ill"] = 1 * (table.sum(axis=1) > rng.normal(size=150))
        table.to_csv(tmp_path / "own.csv", index=False)
        options = {"models": ["logistic"], "budget": "quick", "jobs": 1, "replace": True}
        hdp.train(tmp_path / "own.csv", target="ill", name="retrained", **options)
        return hdp.load("retrained")

    model = train("dose", "weight")
    user.open(task="retrained")
    for field in model.task.fields:
        user.type(field.label, 1.5)
    risk = percent(user.has_risk_of({"dose": 1.5, "weight": 1.5}, model).risk)
    user.go("Compare").example("Every field")
    user.press("Undo")
    user.sees(f"Logistic regression gives this patient {risk}")
    user.go("Data")
    train("height", "pulse")
    user.go("Compare").sees("Enter the patient first")


def test_the_form_follows_the_setting_and_loses_nothing(user):
    patient = user.open().enter_history() | {"smoking": "yes", "calcium_score": 240}
    expect(user.box("Thallium scan")).to_have_count(0)
    user.pick("Smoking", "Yes")
    user.type("Calcium score", 240)
    user.sees(user.has_risk_of(patient).advice)
    user.choose("Setting", "Training population")
    user.sees("Not used in this setting: smoking, calcium score.")
    expect(user.box("Smoking")).to_have_count(0)
    user.pick("Thallium scan", "Fixed defect")
    user.has_risk_of(patient := patient | {"thallium": "fixed"}, as_trained())
    user.choose("Setting", "Chest-pain clinic")
    user.has_risk_of(patient)
    expect(user.box("Calcium score")).to_have_value("240")
    expect(user.box("Thallium scan")).to_have_value("Fixed defect")
    expect(user.box("Calcified vessels")).to_have_count(0)
