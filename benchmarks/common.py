"""What the benchmarks share: a clock, a table, simulated patients and the peers."""

import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from hdp.rhythm.examples import EXAMPLES, simulate
from hdp.tasks import Dataset
from hdp.tasks.heart import HEART, HEART_DATA

# AutoGluon cannot be installed beside our pandas, so the peers have an environment of their own.
PEERS_PYTHON = os.environ.get("PEERS_PYTHON", Path(__file__).parents[1] / ".venv-peers/bin/python")


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The median wall-clock time."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def duration(time_taken: float) -> str:
    return f"{1000 * time_taken:.3g} ms" if time_taken < 0.0995 else f"{time_taken:.2f} s"


def faster_by(ours: float, theirs: float) -> str:
    return f"{theirs / ours:.1f}×"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def simulated_patients(rows: int, seed: int = 0) -> pd.DataFrame:
    """Training patients drawn at random with their numbers jittered, and their gaps kept."""
    rng = np.random.default_rng(seed)
    patients = HEART_DATA.table.sample(rows, replace=True, random_state=seed, ignore_index=True)
    for name, spread in {"age": 2, "resting_bp": 6, "cholesterol": 9, "max_heart_rate": 5}.items():
        patients[name] = (patients[name] + rng.uniform(-2 * spread, 2 * spread, rows)).round()
    return patients[[*HEART.names, HEART.outcome]]


def simulated_intervals(days: int) -> bytes:
    """A file of RR intervals: the Rhythm page's simulated day, over and over."""
    day = simulate(next(iter(EXAMPLES.values()))).intervals
    return "".join(f"{1000 * interval:.0f}\n" for interval in day).encode() * days


class Answer(NamedTuple):
    risks: np.ndarray
    seconds: dict[str, float]  # to `fit`, and to score `one` row and `all`


def ask_peer(
    peer: str, dataset: Dataset, parts: Sequence[tuple[np.ndarray, np.ndarray]]
) -> list[Answer]:
    """Each part is the rows to fit on, and the codes to ask about."""
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(tempfile.mkdtemp(dir=scratch)) for _ in parts]
        for folder, (fit, asked) in zip(folders, parts, strict=True):
            train = dataset.task.decode(dataset.codes[fit])
            train.assign(outcome=dataset.outcomes[fit]).to_csv(folder / "train.csv", index=False)
            dataset.task.decode(asked).to_csv(folder / "asked.csv", index=False)
        script = Path(__file__).with_name("peers.py")
        subprocess.run([PEERS_PYTHON, script, peer, *folders], check=True)
        return [
            Answer(np.loadtxt(one / "risks.csv"), json.loads((one / "seconds.json").read_text()))
            for one in folders
        ]
