"""The Cohort page, without a browser and in one."""

import csv

import pandas as pd
import pytest

import hdp
from hdp.tables.excel import to_excel
from hdp.tasks import BUILT_IN
from hdp.tasks.heart import HEART
from hdp.validation.recalibration import saved_settings

TABS = ["Risks", "How your file was read", "What drives the risks", "Validation"]


@pytest.fixture
def model():
    return hdp.load("heart", "logistic")


@pytest.fixture
def upload(open_app):
    def uploaded(patients):
        app = open_app("Cohort", model="logistic")
        data = patients if isinstance(patients, bytes) else patients.to_csv(index=False).encode()
        app.file_uploader[0].upload("clinic.csv", data).run()
        assert not app.exception
        return app

    return uploaded


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label.startswith(label))


def open_tab(app, name):
    app.session_state["cohort tab"] = name
    assert not app.run().exception
    return app


def risks_shown(app):
    return pytest.approx(app.dataframe[0].value["Risk"].to_numpy() / 100, abs=0.0052)


@pytest.mark.parametrize(
    "task",
    [name if name == "heart" else pytest.param(name, marks=pytest.mark.sweep) for name in BUILT_IN],
)
def test_the_sample_fills_every_tab(task, open_app):
    app = open_app("Cohort", task=task, model="logistic")
    labelled(app.button, "Try the sample").click().run()
    assert app.dataframe[0].value["Risk"].notna().all()
    charts = [len(open_tab(app, name).get("plotly_chart")) for name in TABS]
    validation = {"heart": 5, "cleveland": 5, "heart_attack": 3}  # two are beside other scores
    assert charts == [1, 1, 2, validation.get(task, 0)]


def test_codes_are_asked_about_once_and_the_file_outlives_a_change_of_page(
    upload, made_up, in_layout, model
):
    patients = made_up(12)
    app = upload(in_layout(patients, "codebook"))
    assert not app.dataframe
    app.button(key="answer --coding codebook").click().run()
    assert model.risk(patients) == risks_shown(app)
    app.switch_page("app.py").run().switch_page("pages/Cohort.py").run()
    assert model.risk(patients) == risks_shown(app)


def test_a_column_and_a_value_are_mapped_by_hand(upload, made_up, model):
    patients = made_up(6).assign(sex="male")
    app = upload(patients.rename(columns={"age": "Alter"}).assign(sex="H"))
    assert "no column for age" in app.error[0].value
    labelled(app.selectbox, "Age").select("1: Alter").run()
    assert "sex must be one of" in app.info[0].value
    labelled(app.selectbox, "“H”").select("Male").run()
    assert model.risk(patients) == risks_shown(app)


def test_the_mapping_stays_open_until_all_is_settled_and_is_offered_again(
    upload, made_up, model, tmp_path, monkeypatch
):
    monkeypatch.setenv("HDP_HOME", str(tmp_path))
    german = {"age": "Alter", "resting_bp": "Blutdruck", "max_heart_rate": "Puls max"}
    patients = made_up(6, gaps=0)
    app = upload(patients.rename(columns=german))
    for label, column in ("Age", "1: Alter"), ("Systolic", "4: Blutdruck"):
        labelled(app.selectbox, label).select(column).run()
        assert "'Puls max' could not be recognised" in app.warning[0].value
        assert app.expander[0].proto.expanded
    labelled(app.selectbox, "Peak heart").select("8: Puls max").run()
    assert not app.warning
    assert model.risk(patients) == risks_shown(app)
    labelled(app.text_input, "Mapping").set_value("Monthly")
    labelled(app.button, "Save the mapping").click().run()
    open_tab(app, "How your file was read")

    patients = made_up(4, seed=3, gaps=0)
    app = upload(patients.rename(columns=german))
    labelled(app.button, "Use the saved mapping").click().run()
    assert model.risk(patients) == risks_shown(app)


def test_an_empty_sheet_still_offers_the_others(upload, made_up):
    app = upload(to_excel({"Data": made_up(3), "Blank": pd.DataFrame()}))
    labelled(open_tab(app, "How your file was read").selectbox, "Read another").select("Blank")
    assert "That sheet is empty" in open_tab(app, "How your file was read").error[0].value
    assert not labelled(app.selectbox, "Read another").select("Data").run().error


def test_a_file_that_cannot_be_read_gets_one_message(upload):
    assert [error.value for error in upload(b"\n").error] == ["The file is empty."]


def test_a_recalibration_saved_here_becomes_a_setting(upload, clinic):
    app = open_tab(upload(clinic[:300]), "Validation")
    labelled(app.text_input, "Name").set_value("From the page")
    labelled(app.button, "Save as a setting").click()
    open_tab(app, "Validation")
    assert "From the page" in [setting.name for setting in saved_settings(HEART, "logistic")]
    assert "From the page" in labelled(app.selectbox, "Setting").options


@pytest.mark.sweep
def test_in_a_browser_text_stays_text_and_a_row_opens_as_the_patient(page, made_up, tmp_path):
    image = "![x](http://a.invalid/x.png)"
    patients = made_up(3).assign(**{image: "=1+1", "thallium": ["normal", image, "fixed"]})
    patients.to_csv(tmp_path / "<b>x.csv", index=False)
    page.goto("/Cohort")
    page.set_input_files("input[type=file]", tmp_path / "<b>x.csv")
    page.get_by_text("2 of 3 rows scored").wait_for()
    page.get_by_role("strong").filter(has_text="<b>x.csv").wait_for()

    with page.expect_download() as download:
        page.get_by_role("button", name="CSV", exact=False).first.click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        first, *_ = csv.DictReader(file)
    assert first[image] == "'=1+1"

    page.get_by_role("tab", name="How your file was read").click()
    page.get_by_text("carried through").last.wait_for()
    assert page.locator("[data-testid=stMarkdownContainer] img").count() == 0

    page.get_by_role("tab", name="Risks", exact=True).click()
    page.get_by_text("Tick a row").wait_for()
    page.locator("[data-testid=stDataFrame] .dvn-scroller").first.click(
        position={"x": 17, "y": 50}, delay=100
    )
    page.get_by_role("button", name="Search").wait_for()
    assert not page.get_by_role("button", name="Download as CSV").is_visible()
    page.get_by_role("button", name="Open as the patient").click()
    assert page.locator(".answer .risk").inner_text() == f"{float(first['risk']):.0%}"
