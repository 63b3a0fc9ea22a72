"""Scoring beside AutoGluon, trained on the same patients."""

import numpy as np

import hdp
from benchmarks.common import ask_peer, duration, seconds, simulated_patients, table
from hdp.tasks.heart import HEART, HEART_DATA


def measure() -> str:
    model, patients = hdp.load("heart", setting="training"), simulated_patients(100_000)
    part = np.arange(len(HEART_DATA.codes)), HEART.encode(patients)
    theirs = ask_peer("AutoGluon", HEART_DATA, [part])[0].seconds
    ours = (
        seconds(lambda: model.risk(patients.head(1)), 9),
        seconds(lambda: model.risk(patients), 3),
    )
    rows = [
        (work, duration(our), duration(their), f"{their / our:.1f}×")
        for work, our, their in zip(
            ("1 row", "100,000 rows"), ours, (theirs["one"], theirs["all"]), strict=True
        )
    ]
    return table(["Work", "hdp", "AutoGluon", "Faster by"], rows)
