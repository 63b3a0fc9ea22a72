"""Each feature through the API and the command, on a small and a large input."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pandas as pd

import hdp
from benchmarks.common import duration, seconds, simulated_intervals, simulated_patients, table
from hdp.risk import what_if
from hdp.risk.consultation import Consultation
from hdp.risk.next_test import prospects
from hdp.tasks import BUILT_IN
from hdp.tasks.heart import HEART
from hdp.ui.report import pdf_report

# What is done, the call that does it, and the command's words. Either of those may be absent.
Work = tuple[str, Callable[[], object] | None, tuple[object, ...]]


def _run(*words: object, **environment: str) -> None:
    subprocess.run(
        [sys.executable, *map(str, words)],
        check=True,
        capture_output=True,
        env=os.environ | environment,
    )


def _one_patient() -> Iterator[Work]:
    model, patient = hdp.load("heart"), pd.DataFrame([next(iter(HEART.examples.values()))])
    yield "One risk and its interval", lambda: model.estimate(patient), ()
    yield "What-if curve", lambda: what_if.across(model, patient, "age"), ()
    yield "Next test", lambda: prospects(model, patient), ()
    yield "PDF report", lambda: pdf_report(Consultation(model, patient)), ()


def _cohort(folder: Path, rows: int) -> Iterator[Work]:
    model, file = hdp.load("heart"), folder / f"{rows}.csv"
    simulated_patients(rows).to_csv(file, index=False)

    def scored() -> pd.DataFrame:
        return model.estimate(hdp.read_cohort(file).patients)

    def explained() -> object:
        return model.explain(hdp.read_cohort(file).patients)

    def validated() -> object:
        cohort = hdp.read_cohort(file)
        found = hdp.validate(model, cohort)
        return found.headline, found.subgroups

    size = f"{rows:,} rows"
    yield f"Read and score {size}", scored, ("score", file, "-o", folder / "out.csv")
    if rows <= 1000:
        yield f"Read and explain {size}", explained, ("score", file, "--explain")
    if 1000 <= rows <= 100_000:
        yield f"Score {size} to Excel", None, ("score", file, "-o", folder / "out.xlsx")
        yield f"Read and validate {size}", validated, ("validate", file)
        yield f"HTML report of {size}", None, ("validate", file, "-o", folder / "out.html")


def _rhythm(folder: Path, days: int) -> Iterator[Work]:
    file = folder / f"{days}.txt"
    file.write_bytes(simulated_intervals(days))
    yield f"AF burden of {24 * days} hours", partial(hdp.analyse_rhythm, file), ("af", file)


def _from_an_empty_cache(folder: Path) -> list[tuple[str, str, str]]:
    times = []
    for task in BUILT_IN:
        script = f"import hdp; hdp.load('{task}')"
        first, rest = (
            seconds(partial(_run, *words, HDP_HOME=str(folder)), 1)
            for words in (("-c", script), ("-m", "hdp", "prepare", "--task", task))
        )
        times.append((first, first + rest))
    ensemble, every = map(duration, pd.DataFrame(times).max())
    return [
        ("Empty cache to ensemble, slowest task", ensemble, ""),
        ("Empty cache to every model, slowest task", "", every),
    ]


def measure() -> str:
    with tempfile.TemporaryDirectory() as scratch:
        folder, work = Path(scratch), list(_one_patient())
        work += [one for rows in (10, 1000, 100_000, 1_000_000) for one in _cohort(folder, rows)]
        work += [one for days in (1, 7) for one in _rhythm(folder, days)]
        rows = [
            (
                name,
                duration(seconds(call, 3)) if call else "",
                duration(seconds(partial(_run, "-m", "hdp", *words), 1)) if words else "",
            )
            for name, call, words in work
        ]
        return table(["Work", "API", "Command"], rows + _from_an_empty_cache(folder))
