"""Scoring beside AutoGluon, trained on the same patients. Each is held to one core."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
import psutil

import hdp
from benchmarks.common import ask_peer, duration, faster_by, seconds, simulated_patients, table
from hdp.tasks.heart import HEART, HEART_DATA


@contextmanager
def _one_core() -> Iterator[None]:
    """For this process, and for those that it starts."""
    process = psutil.Process()
    every = process.cpu_affinity()
    process.cpu_affinity(every[:1])
    try:
        yield
    finally:
        process.cpu_affinity(every)


def measure() -> str:
    patients, rows = simulated_patients(100_000), []
    part = np.arange(len(HEART_DATA.codes)), HEART.encode(patients)
    with _one_core():
        theirs = ask_peer("AutoGluon", HEART_DATA, [part])[0].seconds
        for setting in ("training", "clinic"):
            risk = hdp.load("heart", setting=setting).risk
            for work, key, asked in (
                ("1 row", "one", patients[:1]),
                ("100,000 rows", "all", patients),
            ):
                ours = seconds(partial(risk, asked))
                times = duration(ours), duration(theirs[key]), faster_by(ours, theirs[key])
                rows.append((work, f"`{setting}`", *times))
    return table(["Work", "Setting", "hdp", "AutoGluon", "Faster by"], rows)
