"""Stored files stay whole through rival runs, damage and kills, and go when removed."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import hdp
from hdp import home
from hdp.tasks.heart import HEART
from hdp.training import cache
from hdp.training.store import open_artifacts


def test_a_second_training_under_one_name_is_refused_while_the_first_runs(
    move_to, train_mine, biopsies
):
    move_to("empty")
    started, go_on = Event(), Event()
    with ThreadPoolExecutor(1) as thread:
        first = thread.submit(train_mine, on_progress=lambda _: (started.set(), go_on.wait(60)))
        assert started.wait(60)
        try:
            with pytest.raises(hdp.InputError, match="being trained"):
                train_mine(biopsies.head(150), replace=True)
        finally:
            go_on.set()
        first.result()
    assert len(hdp.load("mine").training_patients.held_out) == len(biopsies)


def test_out_never_touches_files_that_hdp_did_not_make(move_to, tmp_path, train_mine, biopsies):
    move_to("empty")
    (folder := tmp_path / "out/mine").mkdir(parents=True)
    files = {
        "table.csv": biopsies.to_csv(index=False),
        "manifest.json": '{"format": 1}',
        "sites.csv": "a",
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    with pytest.raises(hdp.InputError, match="did not make"):
        hdp.train(
            folder / "table.csv", target="target", name="mine", out=folder.parent, replace=True
        )
    assert {path.name: path.read_text() for path in folder.iterdir()} == files

    (ours,) = train_mine(out=tmp_path / "other")
    (ours / "sites.csv").write_text("my notes")
    train_mine(out=tmp_path / "other", replace=True)
    assert (ours / "sites.csv").read_text() == "my notes"


def test_standard_input_is_not_replaced_by_the_report(tmp_path):
    (path := tmp_path / "visits").write_text("age,sex,chest_pain,disease\n50,male,typical,1\n")
    with path.open() as file:
        words = [sys.executable, "-m", "hdp", "validate", "-", "-o", path]
        done = subprocess.run(words, stdin=file, capture_output=True, text=True)
    assert "would replace the input" in done.stderr
    assert path.read_text().startswith("age")


def test_a_removed_patient_and_a_removed_task_leave_no_trace(mine, command, train_mine, biopsies):
    cached = set((home.cache_dir() / "mine").rglob("*-*.joblib"))
    train_mine(biopsies[1:], replace=True)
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
def test_killed_at_any_step_a_task_is_the_old_or_the_new_and_the_next_run_sweeps_up(
    work, move_to, train_mine, biopsies
):
    released = move_to("released")
    shutil.copytree(Path(__file__).parent / "format_1", released / "tasks/mine")
    move_to("other")
    train_mine(biopsies.iloc[:, -3:])
    new, finished_jobs = hdp.load("mine"), home.cache_dir()
    data = hdp.export_model(new)
    run = {
        "training": lambda: train_mine(biopsies.iloc[:, -3:], replace=True),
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
