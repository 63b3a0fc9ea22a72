"""Where the studies' tables are kept. Reading them imports no model."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from hdp import home
from hdp.errors import InputError
from hdp.tasks import Task
from hdp.training.store import MANIFEST, open_artifacts

FORMAT = 1
FOLDER = "studies"
EXPLAINED = "explained.json"


@dataclass(frozen=True)
class Explained:
    model: str
    values: pd.DataFrame  # SHAP values, indexed by row, with a column per field
    interactions: pd.DataFrame  # first, second, strength


def served_folder() -> Path:
    return home.served_dir(FOLDER)


def manifest(folder: Path | None = None) -> dict[str, Any]:
    return _json((folder or served_folder()) / MANIFEST)


def table(name: str, **where: str) -> pd.DataFrame:
    """A study's table, or its rows that have these values, without the columns that say so."""
    found = _csv(served_folder() / f"{name}.csv")
    for column, value in where.items():
        found = found[found[column] == value].drop(columns=column)
    return found.reset_index(drop=True)


def explained(task: Task) -> Explained | None:
    """The task's global SHAP tables, unless there are none of the model that is served now."""
    artifacts = open_artifacts(task)
    name = artifacts.default_model
    for folder in (artifacts.folder, served_folder() / task.name):
        path = folder / EXPLAINED
        if path.exists() and _json(path)["version"] == artifacts.version(name):
            values = _csv(folder / "shap.csv").set_index("row").set_axis(task.names, axis=1)
            return Explained(name, values, _csv(folder / "interactions.csv", "first", "second"))
    return None


def write(folder: Path, name: str, data: pd.DataFrame) -> None:
    text = data.to_csv(index=False, lineterminator="\n", float_format="%.6g")
    home.write_text(folder / f"{name}.csv", text)


def _present(path: Path) -> Path:
    if not path.exists():
        raise InputError(f"{path.name} of the studies is missing. Run: hdp train --studies")
    return path


def _json(path: Path) -> dict[str, Any]:
    return home.read_json(_present(path), FORMAT, "Delete it, and train again.")


def _csv(path: Path, *words: str) -> pd.DataFrame:
    return _read(path, _present(path).stat().st_mtime_ns, words).copy(deep=False)


@lru_cache(maxsize=64)
def _read(path: Path, _changed: int, words: tuple[str, ...]) -> pd.DataFrame:
    return pd.read_csv(path, dtype=dict.fromkeys(words, str), keep_default_na=False, na_values=[""])
