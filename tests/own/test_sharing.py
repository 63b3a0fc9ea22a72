"""Models as numbers: kept through upgrades, and handed over."""

import io
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import safetensors.numpy

import hdp
from hdp import home
from hdp.methods import plain
from hdp.methods.boosting import XGBoost
from hdp.methods.space import Between
from hdp.risk import fitting, loading
from hdp.tasks import get_dataset, task_names
from hdp.tasks.heart import HEART
from hdp.training.model_file import ModelFile
from hdp.training.store import open_artifacts


@pytest.fixture
def patients(biopsies):
    return biopsies.iloc[:12, :-1].mask(np.eye(12, 6, dtype=bool))


def answers(model, patients):
    return pd.concat([model.estimate(patients), model.explain(patients).values], axis=1)


def as_after_an_upgrade():
    shutil.rmtree(home.cache_dir(), ignore_errors=True)
    loading.serve.cache_clear()
    fitting._slot.cache_clear()


@pytest.mark.parametrize("name", ["ensemble", "logistic", "cnn"])
def test_an_export_gives_the_same_answers_elsewhere_and_holds_no_row(
    name, mine, move_to, command, tmp_path, biopsies, patients
):
    file, model = tmp_path / "model.hdp", hdp.load("mine", name)
    figures = [
        line
        for line in command("models", "--task", "mine").stdout.splitlines()
        if line.startswith(name)
    ]
    assert command("export", "--task", "mine", "--model", name, "-o", file).exit_code == 0
    rows = get_dataset("mine").codes
    arrays = safetensors.numpy.load(file.read_bytes())
    text = arrays.pop("header").tobytes().decode()
    stored = np.concatenate([values.ravel().astype(float) for values in arrays.values()])
    for form in (rows, model.predictor.estimator.imputer_.fill(rows)):
        assert (
            not np.isclose(form[..., None], stored, rtol=1e-7, atol=0).any(axis=2).all(axis=1).any()
        )
    assert not any(all(repr(value) in text for value in row) for row in rows.tolist())

    move_to("empty")
    assert command("import", file, "--name", "theirs").exit_code == 0
    for same in (hdp.load("theirs"), hdp.load(file), hdp.load(str(file))):
        pd.testing.assert_frame_equal(answers(same, patients), answers(model, patients), atol=1e-6)
        assert same.version == model.version
        for ours, theirs in zip(model.exhibits(patients), same.exhibits(patients), strict=True):
            pd.testing.assert_frame_equal(ours.table, theirs.table, atol=1e-6)
    assert command("models", "--task", "theirs").stdout.splitlines() == figures
    biopsies.to_csv(tmp_path / "cohort.csv", index=False)
    scored = pd.read_csv(
        io.StringIO(command("score", tmp_path / "cohort.csv", "--task", "theirs").stdout)
    )
    np.testing.assert_allclose(scored["risk"], model.risk(biopsies), atol=1e-6)
    report = command(
        "validate", tmp_path / "cohort.csv", "--task", "theirs", "-o", tmp_path / "r.html"
    )
    assert "AUC" in report.stdout
    assert "imported without them" in command("train", "--task", "theirs").stderr


def test_an_imported_task_works_on_the_pages_or_they_say_why_not(mine, move_to, open_app, patients):
    data = hdp.export_model(hdp.load("mine"))
    move_to("empty")
    state = {"task": hdp.import_model(data), "patient": patients.iloc[-1].to_dict()}
    assert any('"waterfall"' in one.proto.body for one in open_app(**state).get("html"))
    assert open_app("Compare", **state).get("plotly_chart")
    assert not open_app("Cohort", **state).error
    app = open_app(**state, tab="Next test")
    assert "imported without them" in app.info[0].value
    assert app.slider[0].label == "Decision points"
    figures = open_app("Benchmark", **state).dataframe[0].value.set_index("Measure")
    assert figures.loc["AUC", "Estimate"] > 0.95
    for page in ("Benchmark", "Data"):
        assert any("imported without them" in one.value for one in open_app(page, **state).info)


def test_a_built_in_model_keeps_its_setting_and_needs_a_new_name(move_to, patients):
    move_to("empty")
    patients = pd.DataFrame(HEART.extended.examples.values())
    for name, model in {
        "today": hdp.load("heart"),
        "rare": hdp.load("heart").at_prevalence(0.1),
    }.items():
        data = hdp.export_model(model)
        with pytest.raises(hdp.InputError, match="name of its own"):
            hdp.import_model(data)
        same = hdp.load(hdp.import_model(data, name))
        assert same.setting == model.setting
        pd.testing.assert_frame_equal(answers(same, patients), answers(model, patients), atol=1e-6)


def test_a_method_that_holds_rows_is_refused_by_name(mine, command, tmp_path):
    result = command("export", "--task", "mine", "--model", "knn", "-o", tmp_path / "model.hdp")
    assert result.exit_code == 2
    assert "knn cannot be exported" in result.stderr
    assert not (tmp_path / "model.hdp").exists()


def test_a_truncated_altered_or_oversized_file_gets_one_clear_message(mine):
    data, rng = hdp.export_model(hdp.load("mine", "cnn")), np.random.default_rng(0)
    file = ModelFile.from_bytes(data, "")
    wrong = [
        b"",
        b"age,sex\n1,2\n",
        data + b"\0" * 8,
        *(data[:cut] for cut in (4, 200, len(data) - 1)),
    ]
    for place in rng.integers(int.from_bytes(data[:8], "little") + 8, len(data), 30):
        wrong.append(data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :])
    changes = [
        {"model": "knn"}, {"name": "../x"}, {"description": {}}, {"calibration": [3, 3]},
        {"manifest": {}}, {"settings": file.header["settings"] | {"kernel": 10**9}},
    ]  # fmt: skip
    for other in wrong + [file.with_header(**change).to_bytes() for change in changes]:
        with pytest.raises(hdp.InputError, match="not a whole model file"):
            hdp.import_model(other, "theirs")
    with pytest.raises(hdp.InputError, match="at most 20 MB"):
        hdp.import_model(bytes(21 << 20))
    with pytest.raises(hdp.InputError, match="Upgrade hdp"):
        hdp.import_model(file.with_header(format=3).to_bytes())
    assert "theirs" not in task_names()


def test_no_later_default_or_edit_changes_a_stored_models_answer(mine, monkeypatch, patients):
    names = open_artifacts(get_dataset("mine").task).models
    before = {name: hdp.load("mine", name) for name in names}
    monkeypatch.setitem(XGBoost.fixed, "trees", 5)
    monkeypatch.setitem(plain.Neighbours.space, "neighbours", Between(1, 1, 2))
    monkeypatch.setattr(plain.Logistic, "model", None)
    toml = mine / "task.toml"
    toml.write_text(
        toml.read_text()
        .replace("skewed = false", "skewed = true")
        .replace("trend = 0", "trend = -1")
    )
    as_after_an_upgrade()
    for name, old in before.items():
        new = hdp.load("mine", name)
        np.testing.assert_allclose(new.risk(patients), old.risk(patients), atol=1e-9)
        assert new.version == old.version


def test_a_refit_that_strays_is_another_version_and_loses_its_recalibration(
    mine, monkeypatch, command, tmp_path, biopsies
):
    (biopsies * [1.01, 1, 1, 1, 1, 1, 1]).to_csv(tmp_path / "new.csv", index=False)
    words = (tmp_path / "new.csv", "--task", "mine", "--model", "gradient_boosting")
    assert command("validate", *words, "--save", "Ward").exit_code == 0
    old = hdp.load("mine", "gradient_boosting").version
    other = plain.ensemble.GradientBoostingClassifier(n_estimators=3)
    monkeypatch.setattr(plain.GradientBoosting, "model", lambda *_, **__: other)
    as_after_an_upgrade()
    assert old not in hdp.load("mine", "gradient_boosting").version
    assert "another version" in command("score", *words, "--recalibration", "Ward").stderr


def test_a_task_of_format_1_becomes_numbers_at_its_first_use(move_to, monkeypatch):
    stored = Path(__file__).parent / "format_1_every_method"
    folder = shutil.copytree(stored, move_to("released") / "tasks/clinic")
    expected = pd.read_csv(stored / "risks.csv", keep_default_na=False, na_values=[""])
    version = hdp.load("clinic", "xgboost").version
    monkeypatch.setattr(XGBoost, "_fit", None)
    as_after_an_upgrade()
    model = hdp.load(hdp.import_model(hdp.export_model(hdp.load("clinic", "xgboost")), "copy"))
    np.testing.assert_allclose(model.risk(expected[HEART.names]), expected["xgboost"], atol=1e-4)
    assert model.version == version
    assert all((folder / path.name).read_bytes() == path.read_bytes() for path in stored.iterdir())
    with pytest.raises(hdp.InputError, match="ensemble cannot be exported"):  # it has an SVM
        monkeypatch.undo()
        move_to("released")
        hdp.export_model(hdp.load("clinic"))
