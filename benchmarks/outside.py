"""Held-out log loss beside the peers, on the tables that were kept aside. It resumes."""

import pandas as pd

from benchmarks.accuracy import MEAN_FILLED, compare
from benchmarks.common import table
from benchmarks.outside_tables import KEPT_ASIDE
from hdp.training.jobs import workers


def measure() -> str:
    with workers():
        found = pd.concat(compare(one.dataset, 42) for one in KEPT_ASIDE)
    losses = found.pivot_table("loss", "task", "model", sort=False).drop(columns=MEAN_FILLED)

    def figures(values: pd.Series, digits: int) -> list[str]:
        marks = ["**" if value == values.min() else "" for value in values]
        return [f"{mark}{one:.{digits}f}{mark}" for one, mark in zip(values, marks, strict=True)]

    rows = [
        [
            f"{one.about} (`{one.source}`)",
            f"{len(one.dataset.codes):,}",
            *figures(losses.loc[one.name], 3),
        ]
        for one in KEPT_ASIDE
    ]
    rows.append(["Mean log loss", "", *figures(losses.mean(), 3)])
    rows.append(["Mean rank", "", *figures(losses.rank(axis=1).mean(), 2)])
    return table(["Outcome", "Rows", *losses.columns], rows)
