"""Models as numbers: kept through upgrades, handed over, and removed."""

import io
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import numpy as np
import pandas as pd
import pytest
import safetensors.numpy
from sklearn.datasets import load_breast_cancer
from threadpoolctl import threadpool_limits

import hdp
from hdp import home
from hdp.methods import plain
from hdp.methods.space import Between
from hdp.risk import fitting, loading
from hdp.tasks import get_dataset, task_names
from hdp.tasks.heart import HEART
from hdp.training import cache
from hdp.training.model_file import ModelFile
from hdp.training.store import open_artifacts

TABLE = load_breast_cancer(as_frame=True).frame.iloc[::2, [0, 1, 3, 4, 8, 27, -1]]
PATIENTS = TABLE.iloc[:12, :-1].mask(np.eye(12, 6, dtype=bool))
QUICK = {"target": "target", "name": "mine", "budget": "quick", "jobs": 1}
MODELS = ["ensemble", "logistic", "cnn", "knn", "gradient_boosting"]


def train(table=TABLE, models=("logistic",), **options):
    return hdp.train(table.to_csv(index=False).encode(), models=models, **QUICK | options)


@pytest.fixture(scope="module")
def trained_home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hospital")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HDP_HOME", str(folder))
        train(models=MODELS)
    return folder


@pytest.fixture
def move_to(tmp_path, monkeypatch):
    """Work in a home of this name: empty, or a copy of another."""

    def move(name, copy_of=None):
        if copy_of:
            shutil.copytree(copy_of, tmp_path / name)
        monkeypatch.setenv("HDP_HOME", str(tmp_path / name))
        return tmp_path / name

    return move


@pytest.fixture
def mine(move_to, trained_home):
    return move_to("first", trained_home) / "tasks/mine"


def answers(model, patients=PATIENTS):
    return pd.concat([model.estimate(patients), model.explain(patients).values], axis=1)


def as_after_an_upgrade():
    shutil.rmtree(home.cache_dir(), ignore_errors=True)
    loading.serve.cache_clear()
    fitting._slot.cache_clear()


@pytest.mark.parametrize("name", ["ensemble", "logistic", "cnn"])
def test_an_export_gives_the_same_answers_elsewhere_and_holds_no_row(
    name, mine, move_to, command, tmp_path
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
        pd.testing.assert_frame_equal(answers(same), answers(model), atol=1e-6)
        assert same.version == model.version
        for ours, theirs in zip(model.exhibits(PATIENTS), same.exhibits(PATIENTS), strict=True):
            pd.testing.assert_frame_equal(ours.table, theirs.table, atol=1e-6)
    assert command("models", "--task", "theirs").stdout.splitlines() == figures
    TABLE.to_csv(tmp_path / "cohort.csv", index=False)
    scored = pd.read_csv(
        io.StringIO(command("score", tmp_path / "cohort.csv", "--task", "theirs").stdout)
    )
    np.testing.assert_allclose(scored["risk"], model.risk(TABLE), atol=1e-6)
    report = command(
        "validate", tmp_path / "cohort.csv", "--task", "theirs", "-o", tmp_path / "r.html"
    )
    assert "AUC" in report.stdout
    assert "imported without them" in command("train", "--task", "theirs").stderr


def test_an_imported_task_works_on_the_pages_or_they_say_why_not(mine, move_to, open_app):
    data = hdp.export_model(hdp.load("mine"))
    move_to("empty")
    state = {"task": hdp.import_model(data), "patient": PATIENTS.iloc[-1].to_dict()}
    for page in ("Patient", "Compare"):
        assert open_app(page, **state).get("plotly_chart")
    assert not open_app("Cohort", **state).error
    app = open_app(**state, tab="Next test")
    assert "imported without them" in app.info[0].value
    assert app.slider[0].label == "Decision points"
    for page in ("Benchmark", "Data"):
        assert any("imported without them" in one.value for one in open_app(page, **state).info)


def test_a_built_in_model_keeps_its_setting_and_needs_a_new_name(move_to):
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


def test_no_later_default_or_edit_changes_a_stored_models_answer(mine, monkeypatch):
    before = {name: hdp.load("mine", name) for name in MODELS}
    monkeypatch.setitem(plain.XGBoost.fixed, "trees", 5)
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
        np.testing.assert_allclose(new.risk(PATIENTS), old.risk(PATIENTS), atol=1e-9)
        assert new.version == old.version


def test_a_refit_that_strays_is_another_version_and_loses_its_recalibration(
    mine, monkeypatch, command, tmp_path
):
    (TABLE * [1.01, 1, 1, 1, 1, 1, 1]).to_csv(tmp_path / "new.csv", index=False)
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
    monkeypatch.setattr(plain.XGBoost, "model", None)
    as_after_an_upgrade()
    model = hdp.load(hdp.import_model(hdp.export_model(hdp.load("clinic", "xgboost")), "copy"))
    np.testing.assert_allclose(model.risk(expected[HEART.names]), expected["xgboost"], atol=1e-4)
    assert model.version == version
    assert all((folder / path.name).read_bytes() == path.read_bytes() for path in stored.iterdir())
    with pytest.raises(hdp.InputError, match="ensemble cannot be exported"):  # it has an SVM
        monkeypatch.undo()
        move_to("released")
        hdp.export_model(hdp.load("clinic"))


def test_a_second_training_under_one_name_is_refused_while_the_first_runs(move_to):
    move_to("empty")
    started, go_on = Event(), Event()
    with ThreadPoolExecutor(1) as thread:
        first = thread.submit(train, on_progress=lambda _: (started.set(), go_on.wait(60)))
        assert started.wait(60)
        try:
            with pytest.raises(hdp.InputError, match="being trained"):
                train(TABLE.head(150), replace=True)
        finally:
            go_on.set()
        first.result()
    assert len(hdp.load("mine").training_patients.held_out) == len(TABLE)


def test_out_never_touches_files_that_hdp_did_not_make(move_to, tmp_path):
    move_to("empty")
    (folder := tmp_path / "out/mine").mkdir(parents=True)
    files = {
        "table.csv": TABLE.to_csv(index=False),
        "manifest.json": '{"format": 1}',
        "sites.csv": "a",
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    with pytest.raises(hdp.InputError, match="did not make"):
        hdp.train(
            folder / "table.csv", models=["logistic"], out=folder.parent, replace=True, **QUICK
        )
    assert {path.name: path.read_text() for path in folder.iterdir()} == files

    (ours,) = train(out=tmp_path / "other")
    (ours / "sites.csv").write_text("my notes")
    train(out=tmp_path / "other", replace=True)
    assert (ours / "sites.csv").read_text() == "my notes"


def test_standard_input_is_not_replaced_by_the_report(tmp_path):
    (path := tmp_path / "visits").write_text("age,sex,chest_pain,disease\n50,male,typical,1\n")
    with path.open() as file:
        words = [sys.executable, "-m", "hdp", "validate", "-", "-o", path]
        done = subprocess.run(words, stdin=file, capture_output=True, text=True)
    assert "would replace the input" in done.stderr
    assert path.read_text().startswith("age")


def test_a_removed_patient_and_a_removed_task_leave_no_trace(mine, command):
    cached = set((home.cache_dir() / "mine").rglob("*-*.joblib"))
    train(TABLE[1:], replace=True)
    assert cached
    assert not any(path.exists() for path in cached)
    assert [path.stem for path in (mine / "models").iterdir()] == ["logistic"]

    (home.data_dir() / "recalibrations/mine/logistic").mkdir(parents=True)
    assert command("remove", "mine").exit_code == 0
    assert not [path for path in home.data_dir().rglob("*") if "mine" in path.name]
    for name in ("mine", "heart", ".."):
        assert command("remove", name).exit_code == 2


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("predictions.csv", lambda _: b""),
        ("predictions.csv", lambda data: data.splitlines()[0]),
        ("manifest.json", lambda data: data.replace(b'"seed"', b'"sown"')),
        ("manifest.json", lambda data: data.replace(b'"calibration"', b'"other"')),
        ("manifest.json", lambda data: json.dumps(json.loads(data) | {"models": {}}).encode()),
        ("models/ensemble.safetensors", lambda data: data[:-9]),
    ],
)
def test_a_damaged_task_names_the_file(mine, name, change):
    (mine / name).write_bytes(change((mine / name).read_bytes()))
    with pytest.raises(hdp.InputError, match=f"{Path(name).name} is (missing or )?damaged"):
        hdp.load("mine")


def test_a_cached_file_with_trailing_zeros_is_read_at_once(tmp_path):
    cache.save(path := tmp_path / "kept.joblib", np.arange(5))
    path.write_bytes(path.read_bytes() + bytes(4096))
    assert cache.load(path).tolist() == [0, 1, 2, 3, 4]


@pytest.mark.skipif(os.name != "posix", reason="forks")
@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("work", ["training", "import", "migration"])
def test_killed_at_any_step_a_task_is_the_old_or_the_new_and_the_next_run_sweeps_up(work, move_to):
    released = move_to("released")
    shutil.copytree(Path(__file__).parent / "format_1", released / "tasks/mine")
    move_to("other")
    train(TABLE.iloc[:, -3:])
    new, finished_jobs = hdp.load("mine"), home.cache_dir()
    data = hdp.export_model(new)
    run = {
        "training": lambda: train(TABLE.iloc[:, -3:], replace=True),
        "import": lambda: hdp.import_model(data, replace=True),
        "migration": lambda: hdp.load("mine"),
    }[work]
    old = open_artifacts(HEART, released / "tasks/mine").version("logistic")

    for step in range(100):
        tasks = move_to(f"step {step}", released) / "tasks"
        shutil.copytree(finished_jobs, home.cache_dir())
        if not (child := os.fork()):
            changes = []

            def die_at_the_step(event, arguments, changes=changes, step=step, tasks=tasks):
                moves = event in ("os.rename", "os.chmod", "shutil.rmtree")
                if moves and str(tasks) in str(arguments[0]):
                    changes.append(event)
                    if len(changes) > step:
                        os._exit(9)

            try:
                threadpool_limits(1)  # a fork has none of its parent's OpenMP threads
                sys.addaudithook(die_at_the_step)
                run()
                os._exit(0)
            finally:
                os._exit(1)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, 9)
        assert hdp.load("mine").version in (old, new.version)
        hdp.import_model(data, "mine" if work == "migration" else "another", replace=True)
        assert not list(tasks.rglob(".*"))
        if status == 0:
            break
    assert step > 1
