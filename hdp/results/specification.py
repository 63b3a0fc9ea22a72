"""A fitted model written out, so that a reader can work out a risk by hand.

Both forms are for a patient with every field known, in the training population.
"""

import numpy as np
import pandas as pd
from scipy.special import expit

from hdp.risk.model import RiskModel
from hdp.tasks import Field

_ROWS = 7  # of the points table, for a number
_MOST_POINTS = 100  # for the field that matters most


def equation(model: RiskModel) -> pd.DataFrame:
    """A logistic model's `coefficient` of each term, whose sum is the log odds.

    By `term`: the `intercept`; 1 if `field` has the level `detail`; the field's `value`; its
    `distance` from `detail`; or the natural `logarithm` of its value or `detail`, if that is more.
    """
    usual, floors = _usual(model), model.predictor.estimator.imputer_.floors
    intercept, rows = model.training_log_odds(usual[None])[0], []
    for index, field in enumerate(model.trained_task.fields):
        terms: list[tuple[str, float | str, float]]
        if field.levels:
            effects = _effects(model, index, np.arange(len(field.levels)))
            terms = [
                ("level", name, effect)
                for name, effect in zip(
                    field.level_names[1:], effects[1:] - effects[0], strict=True
                )
            ]
            intercept += effects[0]
        else:
            term, detail, pair, values = _number_term(model, index, floors[index], usual[index])
            slope = np.diff(_effects(model, index, pair))[0] / np.diff(values)[0]
            terms, intercept = [(term, detail, slope)], intercept - slope * values[0]
        rows += [(field.name, *term) for term in terms]
    return pd.DataFrame(
        [("", "intercept", "", intercept), *rows],
        columns=["field", "term", "detail", "coefficient"],
    )


def _number_term(
    model: RiskModel, index: int, floor: float, usual: float
) -> tuple[str, float | str, np.ndarray, np.ndarray]:
    """Its name and detail, two codes of which the first is `usual`, and its values for them."""
    columns = model.predictor.estimator.imputer_.columns
    column = np.flatnonzero(columns.owner == index)[0]
    pair = np.array([usual, 2 * abs(usual) + floor + 1])
    if columns.logged[column]:
        return "logarithm", floor, pair, np.log(np.maximum(pair, floor))
    if not np.isnan(normal := columns.normal[column]):
        return "distance", normal, pair, np.abs(pair - normal)
    return "value", "", pair, pair


def points_table(model: RiskModel) -> tuple[pd.DataFrame, pd.DataFrame]:
    """An additive model's `points` for each `field` and `code`, and the `risk` of each `total`."""
    seen, tables, lowest = model.trained_seen, [], model.training_log_odds(_usual(model)[None])[0]
    for index, field in enumerate(model.trained_task.fields):
        codes = _round_values(field, seen.low[index], seen.high[index])
        effects = _effects(model, index, codes)
        tables.append(
            pd.DataFrame({"field": field.name, "code": codes, "effect": effects - effects.min()})
        )
        lowest += effects.min()
    table = pd.concat(tables, ignore_index=True)
    unit = max(table["effect"].max(), 1e-9) / _MOST_POINTS
    table["points"] = (table.pop("effect") / unit).round().astype(int)
    totals = np.unique(np.linspace(0, table.groupby("field")["points"].max().sum(), 16).round())
    return table, pd.DataFrame({"total": totals.astype(int), "risk": expit(lowest + unit * totals)})


def _round_values(field: Field, low: float, high: float) -> np.ndarray:
    if field.levels:
        return np.arange(len(field.levels), dtype=float)
    if np.isnan(low):  # no patient had it
        return np.zeros(1)
    spaced = np.geomspace if field.skewed and low > 0 else np.linspace
    values = [*spaced(low, high, _ROWS), *[float(field.normal or 0)] * (field.normal is not None)]
    return np.unique(np.round(values, field.decimals))


def _usual(model: RiskModel) -> np.ndarray:
    """A complete patient. Any would do, as the terms add up."""
    median = np.nan_to_num(model.trained_seen.median)
    return np.where(
        [bool(field.levels) for field in model.trained_task.fields], np.floor(median), median
    )


def _effects(model: RiskModel, index: int, codes: np.ndarray) -> np.ndarray:
    """The change in log odds when the usual patient has each of these codes."""
    patients = np.tile(_usual(model), (len(codes) + 1, 1))
    patients[1:, index] = codes
    usual, *changed = model.training_log_odds(patients)
    return np.array(changed) - usual
