"""A whole study with no terminal."""

import pytest
from playwright.sync_api import expect
from sklearn.datasets import load_breast_cancer

import hdp
from hdp import background
from hdp.tasks import task_names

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
    page.get_by_text("Then the other methods too").click()
    user.settle().page.get_by_role("button", name="Train", exact=True).click()
    user.sees("training the ensemble")
    page.reload()
    expect(page.get_by_text("biopsies is trained")).to_be_visible(timeout=900_000)

    assert "Table 1" in user.download("Report").path().read_text("utf-8")
    hdp.import_model(user.download("Export").path(), "received")

    page.locator(".st-key-open-biopsies button").click()
    user.arrive("Patient").sees(MARKUP)
    user.type("Radius", 14.5)
    user.has_risk_of({"Radius": 14.5}, hdp.load("received"))

    user.go("Cohort").page.set_input_files("input[type=file]", later)
    user.tab("Validation", "At chosen thresholds")
    user.pick("Compare with a score", "Old score")
    user.sees("Beside other scores")
    user.settle()
