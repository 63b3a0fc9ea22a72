"""Is the predicted chance of crossing a decision point the share who do cross?"""

from dataclasses import replace

import numpy as np
import pandas as pd

import hdp
from benchmarks.common import table
from hdp.methods.calibration import Platt
from hdp.methods.predictor import Predictor
from hdp.methods.registry import METHODS
from hdp.risk.decision import DecisionPoints
from hdp.risk.next_test import prospects, tests_of
from hdp.tasks.heart import HEART, HEART_DATA
from hdp.training.protocol import splits
from hdp.training.store import open_artifacts


def measure() -> str:
    """Each fold's own ensemble and training patients, on the patients whom neither has seen."""
    served, points, found = hdp.load("heart", setting="training"), DecisionPoints(), []
    artifacts = open_artifacts(HEART)
    seed, folds = artifacts.manifest["seed"], artifacts.entry("ensemble")["folds"]
    for split in (one for one in splits(HEART_DATA, seed) if len(one.held) and not one.site):
        estimator = METHODS["ensemble"].estimator_class(HEART, folds[split.name]["params"], seed)
        estimator.fit(HEART_DATA.codes[split.fit], HEART_DATA.outcomes[split.fit])
        calibration = Platt(*folds[split.name]["calibration"])
        part = HEART_DATA.codes[split.fit], HEART_DATA.outcomes[split.fit]
        predictor = Predictor(estimator, calibration).with_averaging(*part).with_adjustment(*part)
        model = replace(served, predictor=predictor)
        for test, fields in tests_of(HEART).items():
            stage = HEART.stages.index(HEART.fields[fields.argmax()].stage)
            had = HEART_DATA.codes[split.held][
                ~np.isnan(HEART_DATA.codes[split.held][:, fields]).any(axis=1)
            ]
            before = np.where(HEART.later_than(HEART.stages[stage - 1]), np.nan, had)
            zones = [
                points.zone(model.risk_of_codes(c)) for c in (before, np.where(fields, had, before))
            ]
            for codes, crossed in zip(before, zones[0] != zones[1], strict=True):
                (one,) = prospects(
                    model, HEART.decode(codes[None]), points, known=split.fit, tests=[test]
                )
                found.append((test, one.crossing, crossed))
    results = pd.DataFrame(found, columns=["test", "predicted", "crossed"])
    parts = [*results.groupby("test", sort=False), ("All", results)]
    parts += [
        (f"Predicted {100 * band.left:.0f} to {100 * band.right:.0f}%", part)
        for band, part in results.groupby(
            pd.cut(results["predicted"], [0, 0.1, 0.3, 0.5, 1.001], right=False)
        )
    ]
    rows = [
        (name, len(part), f"{part['predicted'].mean():.1%}", f"{part['crossed'].mean():.1%}")
        for name, part in parts
    ]
    return table(["Test", "Patients", "Predicted chance", "Share who crossed"], rows)
