"""The terms of a model that adds up one part per field, in the fields' own units."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from hdp.methods.exhibit import Exhibit
from hdp.methods.imputer import Imputer
from hdp.tasks import Field

Effects = Callable[[np.ndarray], np.ndarray]  # from filled rows to each column's log odds

_POINTS = 41


def curves(imputer: Imputer, effects: Effects) -> Exhibit:
    tables = []
    for index, field in enumerate(imputer.task.fields):
        codes = _grid(imputer, index)
        ratios = np.exp(_effect(imputer, effects, index, codes))
        tables.append(pd.DataFrame({"field": field.name, "code": codes, "odds_ratio": ratios}))
    note = (
        "How each value multiplies the odds of the average training patient, with the other "
        "findings held as they are. A diamond marks this patient."
    )
    return Exhibit(
        "curves", "Curves of the additive model", note, pd.concat(tables, ignore_index=True)
    )


def odds_ratios(imputer: Imputer, effects: Effects) -> Exhibit:
    ratios = {}
    for index, field in enumerate(imputer.task.fields):
        for words, pair in _contrasts(field, _grid(imputer, index)).items():
            change = np.diff(_effect(imputer, effects, index, np.array(pair, dtype=float)))
            ratios[f"{field.label}: {words}"] = np.exp(change[0])
    note = (
        "How each finding multiplies the odds, with the others known and held as they are. The "
        "ratios are shrunk toward 1, and are not effects of treatment."
    )
    return Exhibit("odds_ratios", "Odds ratios", note, pd.Series(ratios).to_frame("odds_ratio"))


def _effect(imputer: Imputer, effects: Effects, index: int, values: np.ndarray) -> np.ndarray:
    codes = np.full((len(values), len(imputer.task.fields)), np.nan)
    codes[:, index] = values
    return effects(imputer.fill(codes))[:, imputer.owner == index].sum(axis=1)


def _grid(imputer: Imputer, index: int) -> np.ndarray:
    """Codes across the range that training saw."""
    field = imputer.task.fields[index]
    if field.levels:
        return np.arange(len(field.levels), dtype=float)
    grid = imputer.values(np.linspace(imputer.low, imputer.high, _POINTS))[field.name]
    if not np.isnan(normal := imputer.columns.normal[imputer.owner == index][0]):
        grid = np.append(np.maximum(2 * normal - grid, field.low), grid)
    return np.unique(grid.round() if field.count else grid)


def _contrasts(field: Field, grid: np.ndarray) -> dict[str, tuple[float, float]]:
    """Pairs of codes to compare, by the words for the change from the first to the second."""
    if field.levels:
        usual = [name for name in field.level_names if name not in field.indicator_levels]
        base = field.level_names.index(str(field.normal or usual[0]))
        others = [code for code in grid if code != base]
        return {
            f"{field.brief(code)}, against {field.brief(base)}": (base, code) for code in others
        }
    if len(grid) < 2:
        return {}
    if field.skewed:
        return {"per doubling": (grid[-1] / 2, grid[-1])}
    step = 10.0 ** np.floor(np.log10(np.ptp(grid) / 3))
    step = max(step, 1) if field.count else step
    away = "" if field.normal is None else f" away from {field.normal}"
    return {f"per {step:g} {field.unit}".strip() + away: (grid[-1], grid[-1] + step)}
