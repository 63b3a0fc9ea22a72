"""Chaudhari et al.'s 70/30 protocol and their Tables 5 to 8 (doi:10.46604/aiti.2024.13825).

Ours: splits are stratified, and fields and settings are chosen within each training part.
Precision, recall and F1 are of the patients with disease.
"""

from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from sklearn.feature_selection import RFECV

from hdp.methods.rfe_hybrid import MEMBERS, RfeHybrid, eliminate, ranker, standard_values
from hdp.methods.training_part import Folds, TrainingPart
from hdp.studies.datasets import DATASETS
from hdp.studies.published import UNBLANKED
from hdp.studies.trials import Plan, Tables, fit, held_out, on_training_parts, scores
from hdp.tasks import Dataset

_VOTE = "rfe_hybrid"
_METRICS = ["accuracy", "precision", "sensitivity", "f1"]
_CONDITIONS = {
    (False, False): "Neither",
    (False, True): "Tuning",
    (True, False): "Selection",
    (True, True): "Both",
}


def run(plan: Plan) -> Tables:
    dataset = DATASETS["cleveland_complete"]
    folds = plan.holdouts(dataset, 0.3, plan.count(20, paper=100))
    return reproduce(plan, dataset, folds) | selection(plan, dataset, folds)


def reproduce(plan: Plan, dataset: Dataset, folds: Folds) -> Tables:
    answers = held_out(plan, dataset, "RFE hybrid", folds, [every_condition])
    table = scores(dataset, answers, _METRICS)
    table[["model", "condition"]] = table["model"].str.split("/", expand=True)
    claimed = table[(table["model"] == _VOTE) & (table["condition"] == "Both")]
    means = table.groupby(["model", "condition"], sort=False)[_METRICS].mean()
    return {"splits": claimed.drop(columns="condition"), "rfe_conditions": means.reset_index()}


def every_condition(part: TrainingPart, asked: np.ndarray) -> dict[str, np.ndarray]:
    """Each member and their vote, with and without selection and tuning."""
    found: dict[str, np.ndarray] = {}
    for selected, tuned in product((False, True), repeat=2):
        fields, condition = eliminate(part) if selected else None, _CONDITIONS[selected, tuned]
        members = {n: RfeHybrid.grid_search(part, n, fields) if tuned else {} for n in MEMBERS}
        model = fit(RfeHybrid, {**UNBLANKED, "fields": fields, "members": members}, part)
        risks = [*model.member_risks(model.imputer_.fill(asked)), model.predict(asked)]
        found |= {f"{n}/{condition}": r for n, r in zip([*MEMBERS, _VOTE], risks, strict=True)}
    return found


def selection(plan: Plan, dataset: Dataset, folds: Folds) -> Tables:
    """Which six fields each training part keeps, and how many it would keep if it could choose."""
    names, on_parts = dataset.task.names, partial(on_training_parts, plan, dataset, folds=folds)
    kept = [np.isin(names, fields) for fields in on_parts("Elimination", eliminate)]
    curves = np.array(on_parts("Field counts", accuracy_by_count))
    counts = {
        "fields": np.arange(len(names)) + 1,
        "accuracy": curves.mean(axis=0),
        "low": curves.min(axis=0),
        "high": curves.max(axis=0),
        "chosen": np.bincount(curves.round(12).argmax(axis=1), minlength=len(names)) / len(folds),
    }
    return {
        "rfe_fields": pd.DataFrame({"field": names, "share": np.mean(kept, axis=0)}),
        "rfe_counts": pd.DataFrame(counts),
    }


def accuracy_by_count(part: TrainingPart) -> np.ndarray:
    """The ranking model's accuracy on ten inner folds, with one field left, two, and so on."""
    search = RFECV(ranker(), cv=part.folds(10), scoring="accuracy")
    return search.fit(standard_values(part), part.outcomes).cv_results_["mean_test_score"]
