"""Global SHAP values and interactions of a task's default model, in the same game as the
waterfall: a field outside a coalition is not done."""

import json
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from hdp import home
from hdp.results.explained import EXPLAINED
from hdp.results.files import FORMAT, write_table
from hdp.risk.loading import serve
from hdp.risk.setting import TRAINING
from hdp.risk.shapley import RiskFunction, shapley_values
from hdp.tasks import Dataset
from hdp.threads import one_thread
from hdp.training.store import open_artifacts

_PATIENTS = 300
_PAIRED_PATIENTS, _PAIRED_FIELDS, _DRAWS = 150, 8, 24


def store_importance(dataset: Dataset, folder: Path, into: Path | None = None) -> None:
    """Explain the default model of the artifacts in `folder`, and write the tables beside them or
    `into` another folder. They name patients by row number only."""
    artifacts, target = open_artifacts(dataset.task, folder), into or folder
    name, risk = (
        artifacts.default_model,
        serve(dataset, artifacts).in_setting(TRAINING).risk_of_codes,
    )
    rows = np.random.default_rng(0).permutation(len(dataset.outcomes))[:_PATIENTS]
    with one_thread():
        values = shapley_values(risk, dataset.codes[rows])[0]
        leading = np.argsort(-np.abs(values).mean(axis=0))[:_PAIRED_FIELDS].tolist()
        effects = pair_effects(risk, dataset.codes[rows[:_PAIRED_PATIENTS]], leading, _DRAWS)
    pairs = pd.DataFrame(
        combinations([dataset.task.names[index] for index in leading], 2),
        columns=["first", "second"],
    )
    by_row = pd.DataFrame(values.round(4), columns=dataset.task.names).add_prefix("shap_")
    target.mkdir(parents=True, exist_ok=True)
    write_table(target, "shap", by_row.set_index(pd.Index(rows, name="row")).reset_index())
    write_table(target, "interactions", pairs.assign(strength=np.abs(effects).mean(axis=0)))
    about = {"format": FORMAT, "model": name, "version": artifacts.version(name)}
    home.write_text(target / EXPLAINED, json.dumps(about) + "\n")


def pair_effects(
    risk: RiskFunction, codes: np.ndarray, fields: list[int], draws: int
) -> np.ndarray:
    """SHAP interaction values of each patient, for each pair of `fields` in `combinations`' order.
    As in `shap`, a value is half of the pair's joint effect.

    Ours: they are estimated by Owen's integral. A coalition holds each field with a chance that
    runs from 0 to 1 over the draws, and one coalition with its neighbours serves every pair.
    """
    rng, width = np.random.default_rng(0), codes.shape[1]
    if not (pairs := list(combinations(range(len(fields)), 2))):
        return np.zeros((len(codes), 0))
    first, second = np.transpose(pairs)
    one = np.eye(width, dtype=bool)[fields]
    flips = np.vstack([np.zeros(width, dtype=bool), one, one[first] | one[second]])
    total = np.zeros((len(codes), len(pairs)))
    for chance in (np.arange(draws) + 0.5) / draws:
        known = rng.random(codes.shape) < chance
        masked = np.where(known[:, None] ^ flips, codes[:, None], np.nan)
        worth = risk(masked.reshape(-1, width)).reshape(len(codes), -1)
        drawn, single, double = np.split(worth, [1, 1 + len(fields)], axis=1)
        sign = np.where(known[:, fields], -1, 1)  # flipping a known field takes it away
        joint = double - single[:, first] - single[:, second] + drawn
        total += joint * sign[:, first] * sign[:, second]
    return total / (2 * draws)
