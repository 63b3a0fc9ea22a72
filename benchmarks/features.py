"""The commands beside the release's, and each feature through the API and the command."""

import statistics
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import hdp
from benchmarks.common import (
    duration,
    faster_by,
    seconds,
    simulated_intervals,
    simulated_patients,
    table,
)
from benchmarks.release import Checkout, release, today
from hdp.risk import what_if
from hdp.risk.next_test import prospects
from hdp.tasks.heart import HEART
from hdp.ui.report import pdf_report
from hdp.ui.report.development import development_report

FEW, SMALL, LARGE, HUGE, LIMIT = 10, 1000, 100_000, 300_000, 1_000_000  # rows


class Work(NamedTuple):
    name: str
    command: Sequence[object] = ()  # the words after `hdp`
    call: Callable[[], object] | None = None  # the same through the API
    rows: int = 0

    @property
    def repeats(self) -> int:
        return 3 if self.rows <= SMALL else 1


def _plain(folder: Path, rows: int) -> Path:
    if not (file := folder / f"{rows}.csv").exists():
        simulated_patients(rows).to_csv(file, index=False)
    return file


def _exported(folder: Path, rows: int) -> Path:
    """As a hospital's system writes it: further columns, semicolons and decimal commas."""
    if not (file := folder / f"export {rows}.csv").exists():
        rng = np.random.default_rng(0)
        further = {
            "patient_id": [f"P{number:07d}" for number in rng.permutation(rows)],
            "site": rng.choice(["Köln", "Zürich", "Besançon"], rows),
            "comment": rng.choice(["", 'seen again; "stable"'], rows),
            "old_score": rng.random(rows).round(3),
        }
        patients = simulated_patients(rows).assign(**further)
        patients.to_csv(file, index=False, sep=";", decimal=",", encoding="cp1252")
    return file


def _in_both_versions(folder: Path) -> Iterator[Work]:
    def work(name: str, rows: int, verb: str, out: str, *options: str) -> Work:
        words = verb, _plain(folder, rows), "-o", folder / out, *options
        return Work(name.format(f"{rows:,} rows"), words, rows=rows)

    yield from (work("Score {}", rows, "score", "out.csv") for rows in (FEW, HUGE))
    words = "score", _exported(folder, HUGE), "-o", folder / "out.csv"
    yield Work(f"Score {HUGE:,} rows with text columns and decimal commas", words, rows=HUGE)
    yield work("Score and explain {}", SMALL, "score", "out.csv", "--explain")
    yield from (work("Score {} to Excel", rows, "score", "out.xlsx") for rows in (SMALL, LARGE))
    yield from (work("HTML report of {}", rows, "validate", "out.html") for rows in (SMALL, LARGE))


def _one_patient() -> Iterator[Work]:
    model, patient = hdp.load("heart"), pd.DataFrame([next(iter(HEART.examples.values()))])
    yield Work("One risk and its interval", call=lambda: model.estimate(patient))
    yield Work("What-if curve", call=lambda: what_if.across(model, patient, "age"))
    yield Work("Next test", call=lambda: prospects(model, patient))
    yield Work("PDF report", call=lambda: pdf_report(model.consult(patient)))


def _cohort(folder: Path, rows: int) -> Iterator[Work]:
    model, file, size = hdp.load("heart"), _exported(folder, rows), f"{rows:,} rows"

    def scored() -> object:
        return model.estimate(hdp.read_cohort(file).patients)

    def validated() -> object:
        found = hdp.validate(model, hdp.read_cohort(file), compare=["old_score"], by=["site"])
        return found.to_dict()

    yield Work(f"Read and score {size}", ("score", file), scored, rows)
    words = "validate", file, "--compare", "old_score", "--by", "site", "--json"
    yield Work(f"Validate {size}, by site and beside another score", words, validated, rows)
    proposed = partial(hdp.propose, file, target=HEART.outcome)
    yield Work(f"Read and check {size} for training", call=proposed, rows=rows)


def _handing_over(folder: Path) -> Iterator[Work]:
    """Importing is not timed through the API, where it would add a task to the reader's own."""
    file = folder / "heart.hdp"
    exported = partial(hdp.export_model, hdp.load("heart"), file)
    yield Work("Export a model", ("export", "-o", file), exported)
    yield Work("Import a model", ("import", file, "--name", "copy", "--replace"))
    words = "report", "-o", folder / "out.html"
    yield Work("Development report", words, partial(development_report, "heart"))


def _rhythm(folder: Path, days: int) -> Work:
    file = folder / f"{days}.txt"
    file.write_bytes(simulated_intervals(days))
    return Work(f"AF burden of {24 * days} hours", ("af", file), partial(hdp.analyse_rhythm, file))


def _features(folder: Path) -> Iterator[Work]:
    yield from _one_patient()
    yield from (work for rows in (SMALL, LARGE) for work in _cohort(folder, rows))
    yield Work(f"Read and score {LIMIT:,} rows", ("score", _plain(folder, LIMIT)), rows=LIMIT)
    yield from _handing_over(folder)
    yield from (_rhythm(folder, days) for days in (1, 7))
    yield Work("Empty cache to every model of `heart`", ("prepare", "--task", "heart"))


def _command(version: Checkout, work: Work) -> float:
    return seconds(partial(version.python, "-m", "hdp", *work.command), 1)


def _side_by_side(old: Checkout, new: Checkout, work: Work) -> tuple[str, ...]:
    """They take turns, so that whatever else slows the machine slows both."""
    turns = [(_command(old, work), _command(new, work)) for _ in range(work.repeats)]
    before, now = map(statistics.median, zip(*turns, strict=True))
    return work.name, duration(before), duration(now), faster_by(now, before)


def _alone(new: Checkout, work: Work) -> tuple[str, ...]:
    call = duration(seconds(work.call, work.repeats)) if work.call else ""
    return work.name, call, duration(_command(new, work)) if work.command else ""


def measure() -> str:
    with tempfile.TemporaryDirectory() as scratch, release() as old, today() as new:
        folder = Path(scratch)
        for version in (old, new):  # to compile the source, and to fill the release's cache
            version.python("-m", "hdp", "score", _plain(folder, FEW))
        both = [_side_by_side(old, new, work) for work in _in_both_versions(folder)]
        alone = [_alone(new, work) for work in _features(folder)]
    beside = table(["Command, from file to file", "Version 0.1.0", "Today", "Faster by"], both)
    return f"{beside}\n\n{table(['Work', 'API', 'Command'], alone)}"
