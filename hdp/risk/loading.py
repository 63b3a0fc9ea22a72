"""From what training stored to a fitted model."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy.special import expit

from hdp.methods.calibration import Platt
from hdp.methods.gap_adjustment import GapAdjustment
from hdp.methods.predictor import Predictor
from hdp.methods.registry import METHODS
from hdp.risk.fitting import fitted
from hdp.risk.interval import find_uncertainty
from hdp.risk.model import RiskModel, TrainingPatients
from hdp.risk.setting import Setting, named_settings
from hdp.tasks import Dataset, Task, get_dataset
from hdp.threads import one_thread
from hdp.training import cache
from hdp.training.migration import as_trained
from hdp.training.store import SERVED, Artifacts, open_artifacts

_PROBE_TOLERANCE = 0.03


def load(
    task: str | Task | Dataset = "heart",
    model: str | None = None,
    setting: Setting | str | None = None,
) -> RiskModel:
    """A served model, by default the ensemble in the task's default setting.

    Its first use on a machine can take some seconds.
    """
    dataset = get_dataset(task)
    served = serve(dataset, open_artifacts(dataset.task), model)
    return served if setting is None else served.in_setting(setting)


@lru_cache(maxsize=128)  # a model holds no state of any caller's
def serve(dataset: Dataset, artifacts: Artifacts, name: str | None = None) -> RiskModel:
    """As `load`, from any training run."""
    artifacts.check_patients(dataset)
    name = name or artifacts.default_model
    served, version = artifacts.entry(name)["folds"][SERVED], artifacts.version(name)
    predictor = _predictor(as_trained(dataset, artifacts.manifest["format"]), artifacts, name)
    held_out = artifacts.table("predictions")[name].to_numpy()
    imputer = predictor.estimator.imputer_
    model = RiskModel(
        trained_task=dataset.task,
        name=name,
        version=version,
        predictor=predictor,
        uncertainty=find_uncertainty(imputer, dataset.codes, held_out, dataset.groups),
        youden=served["threshold"],
        trained_seen=dataset.seen,
        setting=named_settings(dataset.task, dataset.seen)[0],
        patients=TrainingPatients(dataset, held_out),
    )
    probes = expit(model.training_log_odds(np.array(artifacts.manifest["probes"])))
    strayed = np.abs(probes - artifacts.entry(name)["probes"]).max() > _PROBE_TOLERANCE
    return replace(model, version=f"{version} (local refit)") if strayed else model


def _predictor(dataset: Dataset, artifacts: Artifacts, name: str) -> Predictor:
    entry = artifacts.entry(name)
    estimator = fitted(dataset, name, artifacts.params(name), artifacts.manifest["seed"])
    bare = Predictor(estimator, Platt(*entry["folds"][SERVED]["calibration"]))
    code = METHODS[name].module, Predictor.__module__
    with one_thread():
        averaging = cache.load_or_make(
            cache.path_for(dataset, "averaging", name, code, artifacts.version(name)),
            lambda: bare.with_averaging(dataset.codes, dataset.outcomes).averaging,
        )
    adjustment = GapAdjustment(**entry["gap_adjustment"]) if "gap_adjustment" in entry else None
    return replace(bare, averaging=averaging, adjustment=adjustment)
