"""Chaudhari et al.'s 70/30 protocol and their Table 8 (doi:10.46604/aiti.2024.13825).

Ours: splits are stratified, and fields and settings are chosen within each training part.
"""

from itertools import product

import numpy as np
import pandas as pd

from hdp.methods.rfe_hybrid import MEMBERS, RfeHybrid, eliminate
from hdp.methods.training_part import TrainingPart
from hdp.studies.datasets import DATASETS
from hdp.studies.published import UNBLANKED
from hdp.studies.trials import Plan, Tables, fit, held_out, scores

_VOTE = "rfe_hybrid"
_CONDITIONS = {
    (False, False): "Neither",
    (False, True): "Tuning",
    (True, False): "Selection",
    (True, True): "Both",
}


def run(plan: Plan) -> Tables:
    dataset = DATASETS["cleveland_complete"]
    folds = plan.holdouts(dataset, 0.3, plan.count(40, paper=100))
    table = scores(
        dataset, held_out(plan, dataset, "RFE hybrid", folds, [every_condition]), ["accuracy"]
    )
    table[["model", "condition"]] = table["model"].str.split("/", expand=True)
    claimed = table[(table["model"] == _VOTE) & (table["condition"] == "Both")]
    means = table.groupby(["model", "condition"], sort=False)["accuracy"].agg(["mean", "std"])
    kept = [np.isin(dataset.task.names, eliminate(plan.part(dataset, rows))) for rows, _ in folds]
    return {
        "splits": claimed.drop(columns="condition"),
        "rfe_conditions": means.reset_index().rename(columns={"mean": "accuracy"}),
        "rfe_fields": pd.DataFrame({"field": dataset.task.names, "share": np.mean(kept, axis=0)}),
    }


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
