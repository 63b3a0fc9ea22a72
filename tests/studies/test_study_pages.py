"""The Benchmark, Papers and Data pages."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from hdp import home, load
from hdp.methods.budget import BUDGETS
from hdp.results.explained import stored_importance
from hdp.results.importance import store_importance
from hdp.studies.papers import PAPERS
from hdp.tasks import BUILT_IN, Dataset, Field, Level, Task
from hdp.training.run import train_task
from hdp.training.store import open_artifacts
from hdp.ui.papers.studies import STUDIES

MARKUP = "![x](y.png) <b>level</b>"
TASKS = ["heart", "parkinsons"]
TASKS += [pytest.param(name, marks=pytest.mark.sweep) for name in BUILT_IN if name not in TASKS]


def drawn(app):
    assert not app.exception, app.exception
    assert not app.error
    assert sum(button.label == "Download CSV" for button in app.button) == len(app.dataframe)
    return len(app.dataframe) + len(app.get("plotly_chart"))


def every_tab(app, key):
    """How many tables and charts each tab draws."""
    found = {}
    for label in [tab.label for tab in app.tabs]:
        app.session_state[key] = label
        found[label] = drawn(app.run())
    return found


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("page", ["Benchmark", "Data"])
def test_every_tab_draws_on_every_task(open_app, page, task):
    found = every_tab(open_app(page, task=task), f"{page.lower()} tab")
    empty = [label for label, count in found.items() if not count]
    assert empty == (["Gaps"] if (page, task) == ("Data", "parkinsons") else [])


@pytest.mark.parametrize("paper", PAPERS.values(), ids=PAPERS)
def test_every_study_of_a_paper_draws(open_app, paper):
    app = open_app("Papers", **{"papers tab": paper.title})
    assert [metric.label for metric in app.metric][1:] == ["Reproduced", "Leak-free"]
    for study in STUDIES[paper.name]:
        app.session_state["papers tab"], app.session_state[f"{paper.name} tab"] = paper.title, study
        assert drawn(app.run())
        assert not app.metric


def test_the_leaderboard_ranks_the_stored_predictions(open_app):
    held = open_artifacts(BUILT_IN["cleveland"].task).table("predictions")
    expected = [roc_auc_score(held["outcome"], held[name]) for name in held.columns[3:]]
    app = open_app("Benchmark", task="cleveland")
    assert app.dataframe[0].value["AUC"].tolist() == pytest.approx(sorted(expected, reverse=True))
    app.selectbox("rank by").set_value("log_loss").run()
    assert app.dataframe[0].value["Log loss"].is_monotonic_increasing


def test_the_threshold_moves_the_confusion_matrix(open_app):
    held = open_artifacts(BUILT_IN["heart"].task).table("predictions")
    app = open_app("Benchmark", cut=15, **{"benchmark tab": "Threshold"})
    expected = pd.crosstab(held["ensemble"] < 0.15, 1 - held["outcome"])
    assert app.dataframe[0].value.iloc[:, 1:].to_numpy().tolist() == expected.to_numpy().tolist()


def test_the_guideline_curves_say_whom_they_leave_out(open_app):
    app = open_app("Benchmark", **{"benchmark tab": "Decision curves"})
    uncovered = len(BUILT_IN["heart"].table.query("chest_pain == 'none' or age < 30"))
    assert any(f"leaves out the {uncovered} patients" in one.value for one in app.caption)
    assert "ESC 2019" in app.get("plotly_chart")[0].proto.spec


def made_up_table():
    rng = np.random.default_rng(0)
    dose, kind = rng.normal(size=120), rng.choice(["a", "b", "c"], 120)
    return pd.DataFrame({"dose": dose, "kind": kind, "ill": (dose > rng.normal(size=120)) * 1})


def test_a_users_own_task_with_one_model_and_no_sex_age_or_gaps(open_app, tmp_path, monkeypatch):
    levels = tuple(Level(name, f"{MARKUP} {name}") for name in "abc")
    fields = (
        Field(name="dose", label=MARKUP, stage=MARKUP, required=True, decimals=1),
        Field(name="kind", label="Risk", stage=MARKUP, required=True, levels=levels, ordered=False),
    )
    words = dict.fromkeys(["title", "outcome_label", "population", "event"], MARKUP)
    task = Task(
        name="own",
        fields=fields,
        outcome="ill",
        card=BUILT_IN["heart"].task.card,
        folder=tmp_path / "own",
        **words,
    )
    dataset = Dataset(task, made_up_table)
    monkeypatch.setitem(BUILT_IN, "own", dataset)
    train_task(dataset, ["logistic"], BUDGETS["quick"])
    assert stored_importance(task) is None
    store_importance(dataset, task.folder)
    values = stored_importance(task).values.sort_index()
    np.testing.assert_allclose(values, load(task).explain(dataset.table).values, atol=1e-4)

    tabs = every_tab(open_app("Benchmark", task="own"), "benchmark tab")
    assert all(tabs.values())
    assert not {"Significance", "Subgroups", "Tests not done"} & set(tabs)
    app = open_app("Data", task="own")
    assert MARKUP not in app.subheader[0].value
    for tab in ("Distributions", "Correlations", "Importance"):
        app.session_state["data tab"] = tab
        assert drawn(app.run()) == 2
        assert "level&lt;" in app.get("plotly_chart")[0].proto.spec


def test_the_pages_open_with_an_empty_cache_and_without_any_model(tmp_path, monkeypatch):
    monkeypatch.setenv("HDP_HOME", str(tmp_path))
    script = """
import sys
from streamlit.testing.v1 import AppTest
tabs = {"Benchmark": "Decision curves", "Papers": "All claims", "Data": "Importance"}
for page, tab in tabs.items():
    app = AppTest.from_file(sys.argv[1], default_timeout=120).switch_page(f"pages/{page}.py")
    app.session_state[f"{page.lower()} tab"] = tab
    assert not app.run().exception and not app.error
print(*{"torch", "sklearn", "xgboost", "shap"} & set(sys.modules))
"""
    command = [sys.executable, "-c", script, home.ROOT / "app.py"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "\n"


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("name", "first"), [("Benchmark", "Model"), ("Papers", "Paper"), ("Data", "Field")]
)
def test_a_direct_link_opens_in_a_browser_and_its_table_downloads(page, name, first):
    page.goto(f"/{name}")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").first.click()
    table = pd.read_csv(download.value.path())
    assert table.columns[0] == first
    assert len(table) > 10
