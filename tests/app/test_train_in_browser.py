"""A whole study with no terminal."""

import pytest
from playwright.sync_api import expect
from sklearn.datasets import load_breast_cancer

import hdp
from hdp import background
from hdp.tasks import get_task, task_names

MARKUP = "<i>cells</i> *x*"
COLUMNS = {"mean radius": "Radius", "mean texture": MARKUP, "mean smoothness": "Old score"}


@pytest.fixture
def files(tmp_path):
    """Two halves of a public table. The tasks that are made of them go afterwards."""
    data = load_breast_cancer(as_frame=True)
    table = data.frame[list(COLUMNS)].rename(columns=COLUMNS).assign(Malignant=1 - data.target)
    table[::2].to_csv(tmp_path / "biopsies.csv", index=False)
    table[1::2].to_csv(tmp_path / "later.csv", index=False)
    yield tmp_path / "biopsies.csv", tmp_path / "later.csv"
    background.stop("biopsies")
    background.dismiss("biopsies")
    for name in {"biopsies", "received"} & set(task_names()):
        hdp.remove_task(name)


def test_a_table_goes_from_upload_to_form_comparison_report_and_export(user, files):
    page, (first, later) = user.page, files
    user.open("Train", model="ensemble")
    page.get_by_label("Your table").locator("input").set_input_files(first)
    user.pick("Outcome", "Malignant")
    user.sees("For 3 parameters")
    user.pick("Leave out", "Old score")
    page.keyboard.press("Escape")
    user.sees("For 2 parameters")
    user.settle().page.get_by_role("button", name="Train", exact=True).click()
    user.sees("Training the ensemble")
    page.reload()
    expect(page.get_by_text("Ensemble: held-out AUC 0.9")).to_be_visible(timeout=900_000)

    assert "Table 1" in user.download("Report").path().read_text("utf-8")
    hdp.import_model(user.download("Export").path(), "received")

    page.get_by_role("button", name="Add the other").click()
    user.sees("Adding the other methods")
    page.get_by_role("button", name="Stop").click()
    user.sees("The task is as it was")

    page.locator(".st-key-open-biopsies button").click()
    user.arrive("Patient").sees(MARKUP)
    user.type("Radius", 14.5)
    user.has_risk_of({"Radius": 14.5}, hdp.load("received"))

    user.go("Cohort").page.set_input_files("input[type=file]", later)
    user.tab("Validation", "At chosen thresholds")
    user.pick("Compare with a score", "Old score")
    user.sees("Beside other scores")
    user.settle()


def edit(user, row, steps, text=None):
    """A cell of the field editor, which is a canvas: `steps` to the right of the row's first."""
    grid = user.settle().page.locator("[data-testid=stDataFrame] .dvn-scroller")
    grid.click(position={"x": 20, "y": 49 + 28 * row}, delay=100)
    for step in range(steps + 1):
        expect(user.page.locator(f"#glide-cell-{step}-{row}")).to_have_attribute(
            "aria-selected", "true"
        )
        user.page.keyboard.press("ArrowRight" if step < steps else "Enter")
    if text:
        box = user.page.locator(".gdg-clip-region").locator("textarea, input").first
        box.fill(text)
        box.press("Enter")
        expect(box).to_have_count(0)
    user.settle()


def test_corrections_to_the_fields_outlast_other_changes_and_reach_the_task(user, files):
    page = user.page
    user.open("Train", model="ensemble")
    page.get_by_label("Your table").locator("input").set_input_files(files[0])
    user.pick("Outcome", "Malignant")
    user.sees("from 3 fields")
    edit(user, 0, 2, "Mean radius")
    edit(user, 0, 3, "µm")
    edit(user, 0, 4, "rises")
    edit(user, 1, 5)
    user.pick("Leave out", "Old score")
    page.keyboard.press("Escape")
    user.sees("from 2 fields")
    user.go("Patient").go("Train")
    expect(page.locator("#glide-cell-2-0")).to_have_text("Mean radius")

    page.get_by_role("button", name="Train", exact=True).click()
    expect(page.get_by_text("held-out AUC")).to_be_visible(timeout=900_000)
    fields = [(f.label, f.unit, f.trend, f.required) for f in get_task("biopsies").fields]
    assert fields == [("Mean radius", "µm", 1, False), (MARKUP, "", 0, True)]
