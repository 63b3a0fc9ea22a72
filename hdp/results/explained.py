"""A task's stored global SHAP tables. Reading them imports no model."""

from dataclasses import dataclass

import pandas as pd

from hdp import home
from hdp.results.files import STUDIES, read_csv, read_json
from hdp.tasks import Task
from hdp.training.store import open_artifacts

EXPLAINED = "explained.json"


@dataclass(frozen=True)
class Explained:
    model: str
    values: pd.DataFrame  # SHAP values, indexed by row, with a column per field
    interactions: pd.DataFrame  # first, second, strength


def stored_importance(task: Task) -> Explained | None:
    """None if there are no tables of the model that is served now."""
    artifacts = open_artifacts(task)
    name = artifacts.default_model
    for folder in (artifacts.folder, home.served_dir(STUDIES) / task.name):
        path = folder / EXPLAINED
        if path.exists() and read_json(path)["version"] == artifacts.version(name):
            values = read_csv(folder / "shap.csv").set_index("row").set_axis(task.names, axis=1)
            return Explained(name, values, read_csv(folder / "interactions.csv", "first", "second"))
    return None
