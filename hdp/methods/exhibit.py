"""What a method shows of its inner workings for one patient."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import pandas as pd


@dataclass(frozen=True)
class Exhibit:
    """A small table and how to read it. A screen draws any exhibit by its kind alone.

    fields:  one column, `weight`, indexed by field name
    pairs:   fields by fields
    parts:   one column, `weight`, indexed by labels
    members: `risk` and `weight`, indexed by labels; a risk of one half or more is a vote for
    curves:  `field`, `code` and `odds_ratio`, a row for each point
    odds_ratios: one column, `odds_ratio`, indexed by labels
    """

    kind: Literal["fields", "pairs", "parts", "members", "curves", "odds_ratios"]
    title: str
    note: str
    table: pd.DataFrame
    usual: pd.DataFrame | None = None  # the same table, as a mean over the training patients
    flat: bool = False  # the table says nothing, and the note says why

    def calibrated(self, slope: float) -> Self:
        """With any odds ratios as they are once the log odds are multiplied by `slope`."""
        if "odds_ratio" not in self.table:
            return self
        return replace(self, table=self.table.assign(odds_ratio=self.table["odds_ratio"] ** slope))
