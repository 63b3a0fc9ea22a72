"""The small CSV and JSON files that the studies and the SHAP tables are kept in."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from hdp import home
from hdp.errors import InputError

FORMAT = 1
STUDIES = "studies"  # their folder among the artifacts


def write_table(folder: Path, name: str, data: pd.DataFrame) -> None:
    text = data.to_csv(index=False, lineterminator="\n", float_format="%.6g")
    home.write_text(folder / f"{name}.csv", text)


def _present(path: Path) -> Path:
    if not path.exists():
        raise InputError(f"{path.name} of the studies is missing. Run: hdp train --studies")
    return path


def read_json(path: Path) -> dict[str, Any]:
    return home.read_json(_present(path), FORMAT, "Delete it, and train again.")


def read_csv(path: Path, *words: str) -> pd.DataFrame:
    return _read(path, _present(path).stat().st_mtime_ns, words).copy(deep=False)


@lru_cache(maxsize=64)
def _read(path: Path, _changed: int, words: tuple[str, ...]) -> pd.DataFrame:
    return pd.read_csv(path, dtype=dict.fromkeys(words, str), keep_default_na=False, na_values=[""])
