"""Discrimination and calibration within groups of patients."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hdp.evaluation.intervals import Risks, columns, stacked
from hdp.evaluation.metrics import Thresholds, metrics


def age_bands(ages: ArrayLike) -> pd.Categorical:
    """Under 50, 50 to 59, and 60 or more; or thirds, where those would leave a band near empty."""
    years, edges = np.asarray(ages, dtype=float), [50, 60]
    known = years[~np.isnan(years)]
    if len(known) and np.bincount(np.digitize(known, edges), minlength=3).min() < len(known) / 10:
        edges = np.unique(np.quantile(known, [1 / 3, 2 / 3]).round()).astype(int).tolist()
    middle = [f"{edges[0]} to {edges[-1] - 1}"] if len(edges) > 1 else []
    labels = [f"Under {edges[0]}", *middle, f"{edges[-1]} or more"]
    return pd.cut(years, [-np.inf, *edges, np.inf], right=False, labels=labels)


def subgroups(
    outcomes: ArrayLike,
    risks: Risks,
    by: Mapping[str, ArrayLike] | pd.DataFrame,
    groups: ArrayLike | None = None,
    thresholds: Thresholds = 0.5,
) -> pd.DataFrame:
    """`metrics` within each `level` of each `factor` of `by`, with the level's `patients`, `events`
    and mean `predicted` risk. A patient whose level is missing is left out of that factor."""
    outcomes, risks, tables = np.asarray(outcomes), columns(risks), {}

    def within(rows: np.ndarray) -> pd.DataFrame:
        own = {name: risk[rows] for name, risk in risks.items()}
        cuts = thresholds
        if isinstance(thresholds, Mapping):
            cuts = {name: np.broadcast_to(thresholds[name], len(outcomes))[rows] for name in own}
        owners = None if groups is None else np.asarray(groups)[rows]
        table = metrics(outcomes[rows], own, owners, cuts)
        predicted = table["model"].map({name: risk.mean() for name, risk in own.items()})
        return table.assign(patients=len(rows), events=outcomes[rows].sum(), predicted=predicted)

    for factor, values in by.items():
        codes, levels = pd.factorize(pd.Series(values), sort=True)
        found = {str(level): within(np.flatnonzero(codes == i)) for i, level in enumerate(levels)}
        if found:
            tables[factor] = stacked(found, "level")
    if tables:
        return stacked(tables, "factor")
    names = "factor level model metric estimate low high patients events predicted"
    return pd.DataFrame(columns=names.split())
