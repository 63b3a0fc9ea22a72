"""Saved recalibrations: a line in log odds under a name, for one version of one model."""

import json
from contextlib import suppress
from dataclasses import replace as changed
from pathlib import Path
from typing import Any

from hdp import home
from hdp.errors import InputError
from hdp.risk.loading import load
from hdp.risk.model import RiskModel
from hdp.risk.setting import TRAINING, Setting
from hdp.tasks import Task
from hdp.training.store import open_artifacts

FORMAT = 2
DUE = " (due for a new validation)"
_REMEDY = "Validate the cohort and save it again."


def save_setting(
    model: RiskModel,
    name: str,
    *,
    slope: float,
    intercept: float,
    patients: int,
    events: int,
    replace: bool = False,
) -> Path:
    """Store the line and two counts. Nothing about any one patient is written."""
    path = check_name(model, name, replace=replace)
    stored = {
        "format": FORMAT,
        "name": name.strip(),
        "task": model.task.name,
        "model": model.name,
        "model_version": model.version,
        "setting": model.setting.base,
        "slope": slope,
        "intercept": intercept,
        "patients": patients,
        "events": events,
    }
    _setting(stored)  # refuses a line that could not be read back
    home.private_dir(path.parent)
    home.write_text(path, json.dumps(stored, indent=1, ensure_ascii=False) + "\n")
    return path


def check_name(model: RiskModel, name: str, *, replace: bool = False) -> Path:
    """Where a recalibration of this name would be saved, if it may be."""
    path = _path(model.task, model.name, name)
    if path.exists() and not replace:
        raise InputError(
            f"A recalibration named {name!r} is already saved for this model. "
            "Choose another name, or replace it."
        )
    return path


def saved_settings(task: Task, model_name: str) -> list[Setting]:
    """Those that suit the model as it now is. `load_setting` says why any other does not."""
    settings = []
    for path in sorted(_folder(task, model_name).glob("[!.]*.json")):
        with suppress(InputError):
            settings.append(_read(path, task, model_name))
    return settings


def load_setting(task: Task, name: str, model: RiskModel | str) -> Setting:
    model_name = model if isinstance(model, str) else model.name
    path = _path(task, model_name, name)
    if not path.exists():
        saved = ", ".join(setting.name for setting in saved_settings(task, model_name))
        raise InputError(
            f"No recalibration named {name!r} is saved for {model_name} on {task.name}. "
            + (
                f"Choose from: {saved}."
                if saved
                else "Make one with: hdp validate FILE --save NAME"
            )
        )
    return _read(path, task, model_name)


def _folder(task: Task, model_name: str) -> Path:
    return home.data_dir() / "recalibrations" / task.name / model_name


def _path(task: Task, model_name: str, name: str) -> Path:
    return _folder(task, model_name) / home.saved_file(name, "recalibration", "City clinic 2025")


def _setting(stored: dict[str, Any]) -> Setting:
    name, prevalence = str(stored["name"]), stored["events"] / stored["patients"]
    line = float(stored["slope"]), float(stored["intercept"])
    base = stored.get("setting", TRAINING)  # the only one in format 1
    return Setting(name, f"in the setting “{name}”", *line, prevalence, base)


def _read(path: Path, task: Task, model_name: str) -> Setting:
    stored, artifacts = home.read_json(path, FORMAT, _REMEDY), open_artifacts(task)
    try:
        setting, version = _setting(stored), stored["model_version"]
    except (ValueError, KeyError, TypeError, ZeroDivisionError):
        raise InputError(f"{path} is damaged. {_REMEDY}") from None
    if version == load(task.name, model_name).version:
        return setting
    # An upgrade retrains the built-in models on the same patients, and the successor's log odds
    # estimate what its forerunner's did. After the user's own training, they need not.
    if task.folder or stored["format"] >= artifacts.manifest["format"]:
        raise InputError(
            f"The recalibration {setting.name!r} was made for another version of {model_name}. "
            + _REMEDY
        )
    return changed(setting, name=setting.name + DUE, population=setting.population + DUE)
