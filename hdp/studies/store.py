"""Where the studies' tables are kept. Reading them imports no model."""

from pathlib import Path
from typing import Any

import pandas as pd

from hdp import home
from hdp.results.files import STUDIES, read_csv, read_json
from hdp.training.store import MANIFEST


def served_folder() -> Path:
    return home.served_dir(STUDIES)


def manifest() -> dict[str, Any]:
    return read_json(served_folder() / MANIFEST)


def table(name: str, **where: str) -> pd.DataFrame:
    """A study's table, or its rows that have these values, without the columns that say so."""
    found = read_csv(served_folder() / f"{name}.csv")
    for column, value in where.items():
        found = found[found[column] == value].drop(columns=column)
    return found.reset_index(drop=True)
