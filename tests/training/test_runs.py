"""A run as a user meets it: stopped, resumed, failing in part, or sent to a cluster."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest

from hdp import home
from hdp.errors import InputError
from hdp.methods import plain
from hdp.tasks.heart import CLEVELAND, CLEVELAND_DATA
from hdp.training.store import open_artifacts

RUN = ("train", "--task", "cleveland", "--budget", "quick")


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HDP_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*.*") if path.stem != "costs"}


def test_a_smaller_run_never_silently_replaces_a_fuller_one(command, own_home):
    shipped = contents(home.ARTIFACTS / "cleveland")
    for smaller, why in (
        (RUN, "standard budget"),
        ((*RUN, "--models", "tree"), "also has ensemble"),
    ):
        refused = command(*smaller)
        assert refused.exit_code == 2
        assert why in refused.stderr
    done = command(*RUN, "--models", "tree", "--jobs", 1, "--replace")
    assert "takes roughly" in done.stderr.splitlines()[0]
    assert open_artifacts(CLEVELAND).models == ["tree"]
    assert open_artifacts(CLEVELAND).folder.is_relative_to(own_home)
    assert contents(home.ARTIFACTS / "cleveland") == shipped


def test_one_failing_method_is_reported_and_costs_no_other(command, tmp_path, monkeypatch):
    monkeypatch.setattr(plain.SupportVectors, "model", lambda *_, **__: 1 / 0)
    result = command(*RUN, "--models", "svm,tree", "--jobs", 1, "--out", tmp_path)
    assert "svm failed" in result.stderr
    artifacts = open_artifacts(CLEVELAND, tmp_path / "cleveland")
    assert artifacts.models == ["tree"]
    assert "ZeroDivisionError" in artifacts.manifest["failed"]["svm"]


@pytest.mark.skipif(os.name != "posix", reason="uses SIGKILL")
def test_a_killed_run_leaves_the_earlier_artifacts_whole_and_resumes(command, tmp_path, own_home):
    out = ("--jobs", "1", "--out", str(tmp_path / "out"))
    command(*RUN, "--models", "tree", *out)
    earlier, jobs = contents(tmp_path / "out/cleveland"), own_home / "cache/cleveland/jobs"
    fuller = (*RUN, "--models", "tree,forest,adaboost", *out)
    process = subprocess.Popen([sys.executable, "-m", "hdp", *fuller], stderr=subprocess.DEVNULL)
    while not list(jobs.glob("forest-*")):
        assert process.poll() is None
        time.sleep(0.02)
    process.send_signal(signal.SIGKILL)
    process.wait()
    assert contents(tmp_path / "out/cleveland") == earlier

    finished = {path: path.stat().st_mtime_ns for path in jobs.glob("[!.]*")}
    assert command(*fuller).exit_code == 0
    assert {path: path.stat().st_mtime_ns for path in finished} == finished
    assert len(list(jobs.glob("[!.]*"))) == 18 > len(finished)


def test_a_folder_caught_in_mid_swap_is_put_back(tmp_path, monkeypatch):
    folder = tmp_path / "task"
    folder.mkdir()
    (folder / "kept").write_text("earlier")
    shutil.copy(home.ARTIFACTS / "heart/manifest.json", folder)
    rename = type(folder).rename

    def killed_before_the_second(path, target):
        if target == folder:
            raise KeyboardInterrupt
        return rename(path, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(type(folder), "rename", killed_before_the_second)
        with home.atomic_folder(folder) as draft:
            (draft / "kept").write_text("later")
    assert (home.recovered(folder) / "kept").read_text() == "earlier"


@pytest.mark.filterwarnings("ignore")  # Dask's own
def test_a_two_worker_cluster_gives_the_same_artifacts(command, tmp_path, monkeypatch):
    from distributed import LocalCluster

    run = (*RUN, "--models", "logistic,xgboost,mlp_ae")
    command(*run, "--jobs", 1, "--out", tmp_path / "here")
    monkeypatch.setenv("HDP_HOME", str(tmp_path / "nothing cached"))
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        result = command(
            *run, "--scheduler", cluster.scheduler_address, "--out", tmp_path / "there"
        )
        assert cluster.scheduler.n_tasks > 0
    assert result.exit_code == 0, result.stderr
    here, there = (tmp_path / side / "cleveland" for side in ("here", "there"))
    assert contents(here) == contents(there)
    assert len(pd.read_csv(there / "predictions.csv").columns) == 3 + 5


def test_artifacts_of_a_newer_format_or_other_patients_are_refused(tmp_path):
    manifest = open_artifacts(CLEVELAND).manifest
    for index, (change, message) in enumerate(
        [({"format": 3}, "format version 3"), ({"data_hash": "other"}, "have changed")]
    ):
        (folder := tmp_path / str(index)).mkdir()
        (folder / "manifest.json").write_text(json.dumps(manifest | change))
        with pytest.raises(InputError, match=message):
            open_artifacts(CLEVELAND, folder).check_patients(CLEVELAND_DATA)
