"""Our Shapley values beside shap's, on the same function."""

import time

import numpy as np
import shap

import hdp
from benchmarks.common import duration, seconds, simulated_patients, table
from hdp.tasks.heart import HEART, HEART_DATA
from hdp.training.store import open_artifacts

_CHECKED = 100  # of the 1,000 patients, whose exact values are worked out


def measure() -> str:
    model, patients = hdp.load("heart", setting="training"), simulated_patients(1000)
    codes, full = HEART.encode(patients), patients.dropna().head(1)

    background = shap.utils.sample(HEART_DATA.codes, 100, random_state=0)
    default = shap.Explainer(model.risk_of_codes, background)
    default(HEART.encode(full), silent=True)  # compiles
    theirs = seconds(lambda: default(HEART.encode(full), silent=True))
    ours = seconds(lambda: model.explain(full))
    rows = [["One patient, 13 fields", duration(ours), duration(theirs), f"{theirs / ours:.1f}×"]]

    permutation = shap.explainers.Permutation(model.risk_of_codes, np.full((1, 13), np.nan), seed=0)
    permutation(codes[:1], silent=True)
    started = time.perf_counter()
    their_values = permutation(codes, silent=True).values
    theirs, ours = time.perf_counter() - started, seconds(lambda: model.explain(patients), 3)
    rows.append(["1,000 patients", duration(ours), duration(theirs), f"{theirs / ours:.1f}×"])

    exact = model.explain(patients.head(_CHECKED), exact=True).values.to_numpy()
    errors = [
        100 * np.abs(values[:_CHECKED] - exact)[~np.isnan(codes[:_CHECKED])].mean()
        for values in (model.explain(patients).values.to_numpy(), their_values)
    ]
    rows.append(["Their mean error, in points", *(f"{error:.3f}" for error in errors), ""])

    def explaining(name: str) -> float:
        other = hdp.load("heart", name, "training")
        return seconds(lambda: other.explain(full), 3)

    slowest, name = max((explaining(name), name) for name in open_artifacts(HEART).models)
    rows.append([f"One patient, slowest model (`{name}`)", duration(slowest), "", ""])
    return table(["Work", "hdp", "shap", "Faster by"], rows)
