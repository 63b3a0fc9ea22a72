"""From a table that we never tuned to, to an ensemble with held-out figures, beside AutoGluon."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.common import ask_peer, duration, faster_by, seconds, table
from benchmarks.outside_tables import KEPT_ASIDE, Outside
from benchmarks.release import today

_TIMED = ("pbc", "nhefs", "flchain")  # small, wide and long


def _ours(file: Path, cores: int) -> float:
    with today() as checkout:  # whose cache is empty
        checkout.python("-m", "hdp", "train", "--help")
        words = "--data", file, "--target", "outcome", "--name", "timed", "--jobs", cores
        return seconds(partial(checkout.python, "-m", "hdp", "train", *words), 1)


def _row(outside: Outside, file: Path) -> list[str]:
    outside.table.to_csv(file, index=False)
    codes = outside.dataset.codes
    (answer,) = ask_peer("AutoGluon", outside.dataset, [(np.arange(len(codes)), codes[:1])])
    theirs, one, two = answer.seconds["fit"], _ours(file, 1), _ours(file, 2)
    size = f"`{outside.name}`: {len(codes):,} rows, {codes.shape[1]} fields"
    return [size, *map(duration, (theirs, one, two)), faster_by(two, theirs)]


def measure() -> str:
    with tempfile.TemporaryDirectory() as scratch:
        rows = [_row(one, Path(scratch, "table.csv")) for one in KEPT_ASIDE if one.name in _TIMED]
    return table(["Table", "AutoGluon", "hdp, one core", "hdp, two cores", "Faster by"], rows)
