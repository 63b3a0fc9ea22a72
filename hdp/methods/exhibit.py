"""What a method shows of its inner workings for one patient."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd


@dataclass(frozen=True)
class Exhibit:
    """A small table and how to read it. A screen draws any exhibit by its kind alone.

    fields:  one column, `weight`, indexed by field name
    pairs:   fields by fields
    parts:   one column, `weight`, indexed by labels
    members: `risk` and `weight`, indexed by labels; a risk of one half or more is a vote for
    """

    kind: Literal["fields", "pairs", "parts", "members"]
    title: str
    note: str
    table: pd.DataFrame
