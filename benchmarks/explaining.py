"""Our Shapley values beside shap's, on the same function."""

from functools import partial

import numpy as np
import pandas as pd
import shap

import hdp
from benchmarks.common import duration, faster_by, seconds, simulated_patients, table
from hdp.risk.model import RiskModel
from hdp.tasks.heart import HEART, HEART_DATA
from hdp.training.store import open_artifacts

_CHECKED = 100  # of the 1,000 patients, whose exact values are worked out


def _times(work: str, setting: str, ours: float, theirs: float) -> list[str]:
    return [work, f"`{setting}`", duration(ours), duration(theirs), faster_by(ours, theirs)]


def _one_patient(model: RiskModel, patient: pd.DataFrame) -> list[str]:
    background = shap.utils.sample(model.encode(HEART_DATA.table), 100, random_state=0)
    theirs = partial(
        shap.Explainer(model.risk_of_codes, background), model.encode(patient), silent=True
    )
    theirs()  # compiles
    ours = seconds(partial(model.explain, patient), 9)
    return _times("One patient, 13 findings", model.setting.key, ours, seconds(theirs, 9))


def _cohort(model: RiskModel, patients: pd.DataFrame) -> list[list[str]]:
    codes, found = model.encode(patients), []
    nothing_known = np.full((1, codes.shape[1]), np.nan)
    permutation = shap.explainers.Permutation(model.risk_of_codes, nothing_known, seed=0)
    permutation(codes[:1], silent=True)
    theirs = seconds(lambda: found.append(permutation(codes, silent=True).values), 1)
    ours = seconds(lambda: found.append(model.explain(patients).values.to_numpy()), 3)

    exact = model.explain(patients.head(_CHECKED), exact=True).values.to_numpy()
    errors = [
        100 * np.abs(values[:_CHECKED] - exact)[~np.isnan(codes[:_CHECKED])].mean()
        for values in (found[-1], found[0])
    ]
    return [
        _times("1,000 patients", model.setting.key, ours, theirs),
        ["Their mean error, in points", "", *(f"{error:.3f}" for error in errors), ""],
    ]


def measure() -> str:
    patients = simulated_patients(1000)
    full, trained = patients.dropna().head(1), hdp.load("heart", setting="training")
    rows = [_one_patient(hdp.load("heart"), full), _one_patient(trained, full)]
    slowest, name = max(
        (seconds(partial(hdp.load("heart", name, "training").explain, full), 3), name)
        for name in open_artifacts(HEART).models
    )
    rows.append([f"One patient, slowest model (`{name}`)", "`training`", duration(slowest), "", ""])
    return table(["Work", "Setting", "hdp", "shap", "Faster by"], rows + _cohort(trained, patients))
