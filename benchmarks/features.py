"""Each feature through the API and the command, on a small and a large input."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd

import hdp
from benchmarks.common import duration, seconds, simulated_patients, table
from hdp.risk import what_if
from hdp.risk.consultation import Consultation
from hdp.risk.next_test import prospects
from hdp.tasks import BUILT_IN, HEART
from hdp.ui.report import pdf_report


def _run(*words: object, **environment: str) -> None:
    subprocess.run(
        [sys.executable, *map(str, words)],
        check=True,
        capture_output=True,
        env=os.environ | environment,
    )


def measure() -> str:
    model, patient = hdp.load("heart"), pd.DataFrame([next(iter(HEART.examples.values()))])
    work = {
        "API: one risk and its interval": seconds(lambda: model.estimate(patient)),
        "API: what-if curve": seconds(lambda: what_if.across(model, patient, "age")),
        "API: next test": seconds(lambda: prospects(model, patient)),
        "API: PDF report": seconds(lambda: pdf_report(Consultation(model, patient))),
    }
    with tempfile.TemporaryDirectory() as scratch:
        source, out = Path(scratch, "in.csv"), Path(scratch, "out.csv")
        for rows in (10, 100_000):
            simulated_patients(rows).to_csv(source, index=False)
            work[f"API: read {rows:,} rows"] = seconds(lambda: hdp.read_cohort(source), 3)
            work[f"`hdp score`, {rows:,} rows"] = seconds(
                lambda: _run("-m", "hdp", "score", source, "-o", out), 1
            )
        work["`hdp validate`, 100,000 rows"] = seconds(
            lambda: _run("-m", "hdp", "validate", source), 1
        )

        cold = []
        for task in BUILT_IN:
            script = f"import hdp; hdp.load('{task}').warm_up()"
            first, rest = (
                seconds(partial(_run, *words, HDP_HOME=scratch), 1)
                for words in (("-c", script), ("-m", "hdp", "prepare", "--task", task))
            )
            cold.append((first, first + rest))
    work["Empty cache to ensemble, slowest task"] = max(first for first, _ in cold)
    work["Empty cache to all 25 models, slowest task"] = max(every for _, every in cold)
    return table(["Work", "Time"], [(name, duration(taken)) for name, taken in work.items()])
