"""The stored results of a task's external validation."""

import pandas as pd

from hdp import home
from hdp.results.files import read_csv
from hdp.tasks import Task
from hdp.training.store import open_artifacts

FOLDER = "external"
PUBLISHED = "published"  # in place of a setting, for a published score
ABOUT = (
    "303 patients who had angiography in Tehran in 2011 and 2012 (Alizadehsani, Roshanzamir and "
    "Sani, doi:10.24432/C5Q31T). They had no exercise test or imaging. They were chosen for "
    "angiography and 71% had disease, so they test how the clinic setting orders patients, and not "
    "its level. Nothing was fitted to them, but the choice to let pressure, glucose and "
    "cholesterol count beside the risk factors was made after seeing them."
)


def external_validation(task: Task) -> pd.DataFrame | None:
    """`model`, `label`, `setting`, the `patients` and `events` covered and their mean `predicted`
    risk, then each `metric` with its `estimate`, `low` and `high`.

    None if the task has no such results, or if its default model has been retrained since.
    """
    paths = (
        folder / f"{task.name}.csv"
        for folder in (home.trained_dir(FOLDER), home.ARTIFACTS / FOLDER)
    )
    if not (path := next((path for path in paths if path.exists()), None)):
        return None
    table, artifacts = read_csv(path, "version"), open_artifacts(task)
    served = table["version"].isin(map(artifacts.version, artifacts.models))
    if not served[table["model"] == artifacts.default_model].any():
        return None
    return table[served | (table["setting"] == PUBLISHED)].drop(columns="version")
