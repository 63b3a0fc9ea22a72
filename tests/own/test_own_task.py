"""From a table that no built-in task covers to a task like any other."""

import io
import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.metrics import roc_auc_score

import hdp
from hdp.tables.questions import Choices
from hdp.tasks import get_dataset, get_task, task_names
from hdp.tasks.heart import HEART_DATA
from hdp.training.store import open_artifacts
from hdp.ui.patient.tabs import TABS

FAST = ("--budget", "quick", "--jobs", 1, "--models")


def tumours():
    data, rng = load_breast_cancer(as_frame=True), np.random.default_rng(0)
    table = data.data.mask(rng.random(data.data.shape) < 0.03)
    table.insert(0, "Patient ID", [f"P{number:04}" for number in range(len(table))])
    table["Side ![x](y)"] = rng.choice(["Left", "left ", "Right", "<b>Both</b>", "n/a"], len(table))
    table["Clinic"] = "North"
    return table.assign(diagnosis=data.target.map({0: "malignant", 1: "benign"}))


@pytest.fixture
def train(command, tmp_path, monkeypatch):
    monkeypatch.setenv("HDP_HOME", str(tmp_path / "home"))

    def trained(table, *options, models="logistic"):
        table.to_csv(tmp_path / "table.csv", index=False)
        return command(
            "train", "--data", tmp_path / "table.csv", "--name", "mine", *options, *FAST, models
        )

    return trained


TARGET = ("--target", "diagnosis", "--positive", "malignant")


def test_one_command_gives_a_form_a_waterfall_a_benchmark_and_scoring(
    train, command, open_app, tmp_path
):
    table = tumours()
    result = train(table, *TARGET, models="logistic,xgboost")
    assert result.exit_code == 0, result.stderr
    for said in (
        "'Patient ID': it looks like an identifier",
        "'Clinic': it never varies",
        "by you only",
    ):
        assert said in result.stderr
    task = get_task("mine")
    assert len(task.fields) == 31
    assert sorted(map(str.lower, task.fields[-1].level_names)) == ["<b>both</b>", "left", "right"]
    assert "P0001" not in "".join(path.read_text() for path in task.folder.glob("*.*"))
    if os.name == "posix":
        assert not (task.folder.stat().st_mode | (task.folder / "table.csv").stat().st_mode) & 0o077

    scored = pd.read_csv(
        io.StringIO(command("score", tmp_path / "table.csv", "--task", "mine").stdout)
    )
    assert roc_auc_score(table["diagnosis"] == "malignant", scored["risk"]) > 0.99
    np.testing.assert_allclose(
        scored["risk"], hdp.load("mine").risk(get_dataset("mine").table), atol=1e-5
    )

    state = {"task": "mine", "patient": next(iter(task.examples.values()))}
    for tab in TABS:
        app = open_app(**state, tab=tab)
        assert not app.error
    assert len(open_app(**state).text_input) == 30
    assert any('"waterfall"' in one.proto.body for one in open_app(**state).get("html"))
    assert open_app("Compare", **state).get("plotly_chart")
    assert any("569 rows" in text.value for text in open_app("Data", **state).markdown)
    assert open_app("Benchmark", **state).dataframe


def test_a_new_task_gets_the_ensemble_first_and_says_how_to_add_the_rest(train, command):
    done = train(tumours().iloc[::3, [1, 2, -1]], *TARGET, models="")
    assert "To add the other methods, run: hdp train --task mine" in done.stderr
    first = ["ensemble", "additive", "logistic", "xgboost"]
    assert open_artifacts(get_dataset("mine").task).models == first
    with pytest.raises(hdp.InputError, match="run: hdp train --task mine --models all,knn"):
        hdp.load("mine", "knn")


def test_a_name_is_replaced_only_when_told_and_edits_take_effect(train, command):
    table = tumours().iloc[:, [1, 2, -1]]
    train(table, *TARGET)
    path = get_task("mine").folder / "task.toml"
    path.write_text(path.read_text().replace('label = "mean radius"', 'label = "Radius"'))
    assert "--replace" in train(table.head(300), *TARGET).stderr
    assert command("train", "--task", "mine", *FAST, "logistic,tree").exit_code == 0
    assert (get_task("mine").fields[0].label, len(get_dataset("mine").codes)) == ("Radius", 569)

    path.write_text(path.read_text().replace("low = 0", 'low = "none"'))
    assert "low has the wrong kind of value" in command("models", "--task", "mine").stderr
    assert train(table.head(300), *TARGET, "--replace").exit_code == 0
    assert len(get_dataset("mine").codes) == 300


def test_a_known_task_is_retrained_through_the_cohort_reader(train):
    cohort = HEART_DATA.table.query("hospital == 'Hungary'").rename(
        columns={"max_heart_rate": "Max HR"}
    )
    assert (
        train(cohort.replace({"sex": {"male": "M", "female": "F"}}), "--task", "heart").exit_code
        == 0
    )
    np.testing.assert_array_equal(get_dataset("mine").codes, HEART_DATA.codes[cohort.index])
    assert hdp.load("mine").setting.name == f"Training population ({cohort['disease'].mean():.0%})"
    assert "mine" in task_names()


def visits():
    table = tumours().iloc[:, [0, 1, 2, 3, -1]].head(200)
    return pd.concat([table, table.assign(**{"mean radius": table["mean radius"] + 0.1})])


def test_a_group_keeps_a_patients_rows_in_one_fold(train):
    assert train(visits(), *TARGET, "--group", "patient id").exit_code == 0
    folds = open_artifacts(hdp.load("mine").task).table("predictions")["fold"].to_numpy()
    np.testing.assert_array_equal(folds[:200], folds[200:])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.assign(diagnosis="malignant"), "one class only"),
        (lambda t: t.head(40), "Too few events"),
        (lambda t: t.assign(diagnosis=t["diagnosis"].mask(t.index < 9, "unsure")), "has 3 values"),
        (lambda t: t.assign(therapy=t["diagnosis"].str[0]), "'therapy' gives the outcome away"),
        (
            lambda t: t.assign(grade=(t["mean area"].fillna(1)).where(t["diagnosis"] != "benign")),
            "its gaps alone",
        ),
        (lambda t: pd.concat([t, t.head(3)]).drop(columns="Patient ID"), "3 rows repeat"),
        (lambda t: visits(), "'Patient ID' repeats"),
        (lambda t: t.assign(**{"mean area": ["5..", *t["mean area"][1:]]}), "line 2 has '5..'"),
        (
            lambda t: t.assign(size=[f"{i % 50} {'mm' if i % 2 else 'cm'}" for i in t.index]),
            "mixes the units 'cm', 'mm'",
        ),
        (lambda t: t.assign(size=["big", *(f"{i % 50} mm" for i in t.index[1:])]), "has 'big'"),
        (lambda t: t.drop(columns="diagnosis"), "no single column 'diagnosis'"),
    ],
)
def test_a_table_that_cannot_be_learned_from_honestly_is_refused(train, change, message):
    result = train(change(tumours()), *TARGET)
    assert result.exit_code == 2
    assert message in result.stderr
    assert "mine" not in task_names()


@pytest.mark.parametrize("unit", [" mm", "%", " kg/m2"])
def test_units_typed_in_the_cells_give_the_bare_numbers(train, unit):
    table = tumours().iloc[:, [1, 2, -1]]
    typed = table["mean radius"].map(f"{{}}{unit}".format, na_action="ignore")
    others = {
        "stage": [("1a", "1b", "2")[i % 3] for i in table.index],
        "seen": [f"{1 + i % 28} Jan 2020" for i in table.index],
    }
    assert train(table.assign(**{"mean radius": typed}, **others), *TARGET).exit_code == 0
    task = get_task("mine")
    assert task.names == ["mean radius", "mean texture", "stage"]
    assert (task.fields[0].unit, task.fields[2].level_names) == (unit.strip(), ("1a", "1b", "2"))
    np.testing.assert_array_equal(get_dataset("mine").codes[:, 0], table["mean radius"])
    again = hdp.read_cohort(task.folder.parents[2] / "table.csv", "mine")
    np.testing.assert_array_equal(again.codes, get_dataset("mine").codes)


@pytest.mark.parametrize(("rows", "raised"), [(600, 0.4), (3000, 0.04)])
def test_a_decisive_test_not_done_gives_the_usual_risk(train, rows, raised):
    """A raised marker means illness. Its mean is a raised value, or where that is rare a normal."""
    rng = np.random.default_rng(0)
    marker = np.where(rng.random(rows) < raised, rng.uniform(2, 9, rows), rng.random(rows))
    ill = (marker > 1) ^ (rng.random(rows) < raised / 20)
    table = pd.DataFrame({"marker": marker, "pulse": rng.normal(70, 9, rows), "ill": ill})
    assert train(table, "--target", "ill", models="xgboost").exit_code == 0
    low, high, blank = hdp.load("mine").risk(pd.DataFrame({"marker": [0.5, 5, None], "pulse": 70}))
    assert low < raised / 5
    assert high > 0.85
    assert blank == pytest.approx(ill.mean(), rel=0.25)


def test_which_value_is_the_outcome_is_never_guessed(train):
    assert "--positive" in train(tumours(), "--target", "diagnosis").stderr


def test_patients_who_are_merely_alike_are_not_repeats(train):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.choice(["yes", "no"], (300, 4)), columns=["a", "b", "c", "ill"])
    assert train(table, "--target", "ill").exit_code == 0


def test_a_method_that_cannot_scale_is_subsampled_and_the_manifest_says_so(train, monkeypatch):
    from hdp.methods.plain import Neighbours

    monkeypatch.setattr(Neighbours, "max_rows", 100)
    train(tumours().iloc[:, [1, 2, -1]], *TARGET, models="knn,logistic")
    model = hdp.load("mine", "knn")
    assert open_artifacts(model.task).entry("knn")["subsampled_to"] == 100
    assert "subsampled_to" not in open_artifacts(model.task).entry("logistic")
    assert len(model.predictor.estimator.model_.points_) == 100 * model.predictor.estimator.copies_


def test_a_task_stored_in_format_1_opens_and_a_newer_one_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("HDP_HOME", str(tmp_path))
    folder = shutil.copytree(Path(__file__).parent / "format_1", tmp_path / "tasks/sample")
    model = hdp.load("sample")
    assert model.task.field("Weight (kg)").unit == "kg"
    assert "local refit" not in model.version
    light, heavy = model.risk(pd.DataFrame({"Weight (kg)": [55, 110], "Smoker": "never"}))
    assert light < 0.5 < heavy

    path = folder / "task.toml"
    path.write_text(path.read_text().replace("format = 1", "format = 3"))
    with pytest.raises(hdp.InputError, match="format version 3"):
        hdp.load("sample")


def test_the_api_asks_then_trains_an_upload_and_prints_nothing(tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("HDP_HOME", str(tmp_path))
    table = tumours().iloc[:, [0, 1, 2, -1]].assign(therapy=lambda t: t["diagnosis"].str[0])
    upload, choices, asked = io.BytesIO(table.to_csv(index=False).encode()), Choices(), []
    while (proposal := hdp.propose(upload, target="diagnosis", choices=choices)).questions:
        answers = proposal.questions[0].answers
        asked.append([answer.option for answer in answers])
        choices |= answers[len(asked) == 1].choices
    assert asked == [
        ["--positive 'benign'", "--positive 'malignant'"],
        ["--drop 'therapy'", "--keep 'therapy'"],
    ]
    assert "'Patient ID': it looks like an identifier" in proposal.notes[0]

    steps = []
    options = {"models": ["logistic"], "budget": "quick", "jobs": 1, "on_progress": steps.append}
    assert hdp.train(proposal, name="mine", **options) == [tmp_path / "tasks/mine"]
    assert [(step.done, step.total) for step in steps if step.total] == [(n, 6) for n in range(7)]
    assert hdp.load("mine").fields == ("mean radius", "mean texture")
    assert capfd.readouterr() == ("", "")
