"""From what training stored to a fitted model."""

import os
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import expit

from hdp import home
from hdp.errors import InputError
from hdp.methods.calibration import Platt
from hdp.methods.gap_adjustment import GapAdjustment
from hdp.methods.predictor import Predictor
from hdp.risk.fitting import fitted
from hdp.risk.handover import SUFFIX, read_handover
from hdp.risk.model import RiskModel, TrainingPatients, assembled
from hdp.risk.setting import Setting
from hdp.tasks import Dataset, Task, get_dataset
from hdp.threads import one_thread
from hdp.training.migration import as_trained
from hdp.training.model_file import Fitted, ModelFile, finish
from hdp.training.store import RETRAIN, SERVED, Artifacts, digest, open_artifacts

if TYPE_CHECKING:
    from hdp.methods.base import Classifier

_PROBE_TOLERANCE = 0.005


def load(
    task: str | os.PathLike[str] | Task | Dataset = "heart",
    model: str | None = None,
    setting: Setting | str | None = None,
) -> RiskModel:
    """A task's model, by default the ensemble in the task's default setting, or an exported file's.

    A method that must be refitted takes some seconds at its first use on a machine.
    """
    if isinstance(task, os.PathLike) or (isinstance(task, str) and task.lower().endswith(SUFFIX)):
        served = read_handover(Path(task)).model
        if model not in (None, served.name):
            raise InputError(f"That file holds the model {served.name}, and not {model}.")
    else:
        dataset = get_dataset(task)
        served = serve(dataset, open_artifacts(dataset.task), model)
    return served if setting is None else served.in_setting(setting)


@lru_cache(maxsize=128)  # a model holds no state of any caller's
def serve(dataset: Dataset, artifacts: Artifacts, name: str | None = None) -> RiskModel:
    """As `load`, from any training run."""
    artifacts.check_patients(dataset)
    name = name or artifacts.default_model
    entry, version, path = (
        artifacts.entry(name),
        artifacts.version(name),
        artifacts.model_path(name),
    )
    file = stored_model(artifacts, name)

    def refit(task: Task, settings: dict[str, Any]) -> "Classifier":
        rows = dataset if task is dataset.task else Dataset(task, dataset.read)
        return fitted(rows, name, settings, artifacts.manifest["seed"])

    with one_thread():
        found = (
            file.restore(dataset.task, refit) if file else _from_manifest(dataset, artifacts, name)
        )
        probes = expit(
            found.predictor.log_odds(np.array(artifacts.manifest["probes"], dtype=float))
        )
    if np.abs(probes - entry["probes"]).max() > _PROBE_TOLERANCE:
        version = f"{digest(version, probes.round(2).tolist())} (local refit)"
    elif not file and not path.is_relative_to(home.ARTIFACTS):
        _keep(ModelFile.of(found, name, version), path, artifacts.folder)
    model = assembled(dataset.task, name, version, found, entry["folds"][SERVED]["threshold"])
    if dataset.summary:
        return model
    held_out = artifacts.table("predictions")[name].to_numpy()
    return replace(model, patients=TrainingPatients(dataset, held_out))


def stored_model(artifacts: Artifacts, name: str) -> ModelFile | None:
    """None for a task of format 1 whose model has not been used since."""
    path = artifacts.model_path(name)
    if not path.exists():
        return None
    file = ModelFile.from_bytes(path.read_bytes(), f"{path} is damaged. {RETRAIN}")
    return file if file.header["version"] == artifacts.version(name) else None


def _from_manifest(dataset: Dataset, artifacts: Artifacts, name: str) -> Fitted:
    dataset.check_has_rows()
    dataset, entry = as_trained(dataset, artifacts.manifest["format"]), artifacts.entry(name)
    predictor = Predictor(
        fitted(dataset, name, artifacts.params(name), artifacts.manifest["seed"]),
        Platt(*entry["folds"][SERVED]["calibration"]),
        adjustment=GapAdjustment(**entry["gap_adjustment"]) if "gap_adjustment" in entry else None,
    ).with_averaging(dataset.codes, dataset.outcomes)
    return finish(predictor, dataset, artifacts.table("predictions")[name].to_numpy())


def _keep(file: ModelFile, path: Path, folder: Path) -> None:
    """The migration: from now on this model is numbers. The files of format 1 stay as they are."""
    with suppress(OSError, InputError), home.locked(folder):  # read-only or busy: another time
        path.parent.mkdir(exist_ok=True)
        with home.atomic(path) as draft:
            draft.write_bytes(file.to_bytes())
