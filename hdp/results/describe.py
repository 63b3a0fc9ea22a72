"""A task's patients in tables: who they are, what is missing, and what goes with what."""

import numpy as np
import pandas as pd

from hdp.tasks import Dataset, Field
from hdp.wording import quartiles

WITH, WITHOUT = "With the outcome", "Without it"
CORRELATED_ROWS = 5000  # a larger table is thinned to about this many
_BANDS = 20


def fields(dataset: Dataset) -> pd.DataFrame:
    """With the range of each number in training, which an imported task also knows."""
    ends = zip(dataset.task.fields, dataset.seen.low, dataset.seen.high, strict=True)
    return pd.DataFrame(
        {
            "Field": field.title,
            "Column": field.name,
            "Stage": field.stage,
            "Range": "" if field.levels or np.isnan(low) else f"{low:g} to {high:g}",
            "Required": field.required,
        }
        for field, low, high in ends
    )


def by_outcome(dataset: Dataset) -> pd.DataFrame:
    """The usual Table 1: a median with quartiles, or a level's count, among those measured."""
    rows, ill = [], dataset.outcomes == 1
    for field, codes in zip(dataset.task.fields, dataset.codes.T, strict=True):
        known = ~np.isnan(codes)
        sides = codes[known], codes[known & ill], codes[known & ~ill]
        gaps = _counted(~known)
        if not field.levels:
            rows.append((field.title, *map(quartiles, sides), gaps))
        for level in range(len(field.levels) == 2, len(field.levels)):  # one of two says it all
            counts = [_counted(side == level) for side in sides]
            rows.append((f"{field.label}: {field.brief(level)}", *counts, gaps))
    return pd.DataFrame(rows, columns=["Finding", "All", WITH, WITHOUT, "Not done"])


def _counted(which: np.ndarray) -> str:
    return f"{which.sum():,} ({which.mean():.0%})" if len(which) else ""


def logarithmic(dataset: Dataset, field: Field) -> bool:
    return field.skewed and dataset.seen.low[dataset.task.names.index(field.name)] > 0


def distribution(dataset: Dataset, field: Field) -> pd.DataFrame:
    """`value` (a level, or a band's middle), and the share of each outcome that has it."""
    codes = dataset.codes[:, dataset.task.names.index(field.name)]
    known = ~np.isnan(codes)
    distinct = np.unique(codes[known])
    if field.levels or len(distinct) <= _BANDS:
        edges = np.append(distinct, np.inf)
        values = [field.brief(code) for code in distinct] if field.levels else distinct
    elif logarithmic(dataset, field):
        edges = np.geomspace(distinct[0], distinct[-1], _BANDS + 1)
        values = np.sqrt(edges[:-1] * edges[1:])
    else:  # bands a whole number of reporting steps wide, so that none holds more values
        step = 10.0**-field.decimals
        width = step * np.ceil(np.ptp(distinct) / _BANDS / step)
        edges = distinct[0] - step / 2 + width * np.arange(np.ptp(distinct) // width + 3)
        values = edges[:-1] + width / 2
    table = pd.DataFrame({"value": values})
    for name, outcome in ((WITH, 1), (WITHOUT, 0)):
        counts = np.histogram(codes[known & (dataset.outcomes == outcome)], edges)[0]
        table[name] = counts / max(1, counts.sum())
    return table


def gaps(dataset: Dataset) -> tuple[pd.DataFrame, dict[str, int]]:
    """The share not done of each field that has a gap, and the patients: by hospital and in all."""
    missing = pd.DataFrame(
        np.isnan(dataset.codes), columns=[field.label for field in dataset.task.fields]
    )
    parts = (
        list(missing.groupby(dataset.table[dataset.task.site].to_numpy(), sort=False))
        if dataset.task.site
        else []
    )
    parts.append(("All", missing))
    shares = pd.DataFrame({name: part.mean() for name, part in parts})
    return shares[missing.any()], {name: len(part) for name, part in parts}


def correlations(dataset: Dataset) -> pd.DataFrame:
    """Spearman's, over the patients who have both. An unordered category counts level by level."""
    names, columns = [dataset.task.outcome_label], [dataset.outcomes.astype(float)]
    for field, codes in zip(dataset.task.fields, dataset.codes.T, strict=True):
        in_order = field.ordered and not field.indicator_levels
        if in_order:
            names.append(field.rising)
            columns.append(codes)
        for level in range(0 if in_order else len(field.levels)):
            names.append(f"{field.label}: {field.brief(level)}")
            columns.append(np.where(np.isnan(codes), np.nan, codes == level))
    thinned = np.column_stack(columns)[:: -(-len(dataset.outcomes) // CORRELATED_ROWS)]
    return pd.DataFrame(thinned, columns=names).corr("spearman")


def importance(dataset: Dataset, values: pd.DataFrame) -> pd.DataFrame:
    """`field`, and its mean absolute SHAP value over `everyone` and over those `tested`."""
    sizes = values.abs()
    tested = sizes.mask(np.isnan(dataset.codes[values.index]))
    table = pd.DataFrame({"everyone": sizes.mean(), "tested": tested.mean()})
    return table.sort_values("everyone", ascending=False).rename_axis("field").reset_index()
