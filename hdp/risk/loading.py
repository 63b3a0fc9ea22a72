"""From what training stored to a fitted model."""

from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
from scipy.special import expit

from hdp.methods.calibration import Platt
from hdp.methods.registry import METHODS
from hdp.risk import averaging, interval
from hdp.risk.batches import score
from hdp.risk.fitting import fitted
from hdp.risk.model import RiskModel, TrainingPatients
from hdp.risk.setting import training_setting
from hdp.tasks import Dataset, Task, get_dataset
from hdp.training import cache
from hdp.training.store import SERVED, Artifacts, open_artifacts

_PROBE_TOLERANCE = 0.03


def load(task: str | Task | Dataset = "heart", model: str | None = None) -> RiskModel:
    """A served model, by default the ensemble. Its first use on a machine takes some seconds."""
    dataset = get_dataset(task)
    return serve(dataset, open_artifacts(dataset.task), model)


@lru_cache(maxsize=128)  # a model holds no state of any caller's
def serve(dataset: Dataset, artifacts: Artifacts, name: str | None = None) -> RiskModel:
    """As `load`, from any training run."""
    artifacts.check_patients(dataset)
    name = name or artifacts.default_model
    served, version = artifacts.entry(name)["folds"][SERVED], artifacts.version(name)
    estimator = fitted(dataset, name, served["params"], artifacts.manifest["seed"])
    calibration = Platt(*served["calibration"])
    held_out = artifacts.table("predictions")[name].to_numpy()
    code = METHODS[name].module, averaging.__name__, interval.__name__
    averaged, covariance = cache.load_or_make(
        cache.path_for(dataset, "served", name, code, version),
        lambda: (
            averaging.find_averaging(partial(score, estimator, calibration), dataset),
            interval.line_covariance(held_out, dataset.outcomes, dataset.groups),
        ),
    )
    model = RiskModel(
        task=dataset.task,
        name=name,
        version=version,
        estimator=estimator,
        calibration=calibration,
        averaging=averaged,
        covariance=covariance,
        youden=served["threshold"],
        seen=dataset.seen,
        setting=training_setting(dataset.task, dataset.seen),
        patients=TrainingPatients(dataset, held_out),
    )
    probes = expit(model.training_log_odds(np.array(artifacts.manifest["probes"])))
    strayed = np.abs(probes - artifacts.entry(name)["probes"]).max() > _PROBE_TOLERANCE
    return replace(model, version=f"{version} (local refit)") if strayed else model
