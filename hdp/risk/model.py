"""The served model, behind the form, the command and the API alike."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from hdp.methods.calibration import Platt
from hdp.methods.exhibit import Exhibit
from hdp.methods.registry import METHODS
from hdp.risk.batches import score
from hdp.risk.fitting import OnFit, fitted
from hdp.risk.interval import half_width, held_out_covariance
from hdp.risk.setting import Setting, at_prevalence, training_setting
from hdp.risk.shapley import Explanation, Progress, shapley_values
from hdp.risk.stand_ins import StandIns, find_stand_ins
from hdp.tasks import Task, get_task
from hdp.training import cache
from hdp.training.store import SERVED, Artifacts, open_artifacts

if TYPE_CHECKING:
    from hdp.methods.base import Classifier

_PROBE_TOLERANCE = 0.03
_STAND_IN_CODE = Path(__file__).with_name("stand_ins.py").read_text(encoding="utf-8")


@dataclass(frozen=True, eq=False)
class RiskModel:
    """Methods that take `patients` want a DataFrame of the task's fields, with gaps for tests not
    done. Those that take `codes` want `task.encode`'s array, and check nothing."""

    task: Task
    name: str
    artifacts: Artifacts
    estimator: "Classifier"
    calibration: Platt
    stand_ins: StandIns
    setting: Setting

    @property
    def label(self) -> str:
        return METHODS[self.name].label

    @cached_property
    def version(self) -> str:
        """The hash of its manifest entry, marked if this machine's fit strays from training's."""
        probes = np.array(self.artifacts.manifest["probes"])
        strayed = np.abs(
            expit(self.training_log_odds(probes)) - self.artifacts.entry(self.name)["probes"]
        )
        local = " (local refit)" if strayed.max() > _PROBE_TOLERANCE else ""
        return self.artifacts.version(self.name) + local

    @property
    def threshold(self) -> float:
        """Youden's threshold as a risk in this setting: for benchmarks, not for the bedside."""
        trained = self.artifacts.entry(self.name)["folds"][SERVED]["threshold"]
        return float(expit(self.setting(logit(trained))))

    def warm_up(self) -> None:
        """Do now what the first estimate would otherwise wait for."""
        held_out_covariance(self.task, self.artifacts, self.name)

    def in_setting(self, setting: Setting) -> Self:
        return replace(self, setting=setting)

    def at_prevalence(self, prevalence: float) -> Self:
        return self.in_setting(at_prevalence(self.task, prevalence))

    def risk(self, patients: pd.DataFrame) -> np.ndarray:
        return self.risk_of_codes(self.task.encode(patients))

    def risk_of_codes(self, codes: np.ndarray) -> np.ndarray:
        return expit(self.setting(self.training_log_odds(codes)))

    def estimate(self, patients: pd.DataFrame) -> pd.DataFrame:
        """`risk`, and its 95% calibration range from `risk_low` to `risk_high`."""
        log_odds = self.training_log_odds(self.task.encode(patients))
        half = half_width(held_out_covariance(self.task, self.artifacts, self.name), log_odds)
        band = {"risk": log_odds, "risk_low": log_odds - half, "risk_high": log_odds + half}
        return pd.DataFrame({k: expit(self.setting(v)) for k, v in band.items()}, patients.index)

    def explain(
        self, patients: pd.DataFrame, *, exact: bool = False, progress: Progress | None = None
    ) -> Explanation:
        """Shapley values: exact for a few patients of up to 13 fields, or on request."""
        codes = self.task.encode(patients)
        values, exactly = shapley_values(self.risk_of_codes, codes, exact=exact, progress=progress)
        base, *risk = self.risk_of_codes(np.vstack([np.full(codes.shape[1], np.nan), codes]))
        table = pd.DataFrame(values, patients.index, self.task.names)
        return Explanation(float(base), table, np.array(risk), codes, exactly)

    def exhibits(self, patient: pd.DataFrame) -> list[Exhibit]:
        """Attention, Grad-CAM, votes or weights for one patient, as the method has them."""
        return self.estimator.exhibits(self.estimator.imputer_.fill(self.task.encode(patient)[:1]))

    def training_log_odds(self, codes: np.ndarray) -> np.ndarray:
        """Calibrated for the training population, whatever the setting."""
        return self.stand_ins.log_odds(partial(score, self.estimator, self.calibration), codes)


def load(
    task: str | Task = "heart", model: str | None = None, *, on_fit: OnFit | None = None
) -> RiskModel:
    """A served model, by default the ensemble. Its first use on a machine takes some seconds."""
    task = get_task(task)
    return serve(task, open_artifacts(task), model, on_fit)


def serve(
    task: Task, artifacts: Artifacts, model: str | None = None, on_fit: OnFit | None = None
) -> RiskModel:
    """As `load`, from any training run."""
    name = model or artifacts.default_model
    served = artifacts.entry(name)["folds"][SERVED]
    estimator = fitted(task, name, served["params"], artifacts.manifest["seed"], on_fit)
    calibration = Platt(*served["calibration"])
    stand_ins = cache.remembered(
        cache.path_for(task, "stand-ins", name, artifacts.version(name), _STAND_IN_CODE),
        lambda: find_stand_ins(partial(score, estimator, calibration), task),
    )
    setting = training_setting(task)
    return RiskModel(task, name, artifacts, estimator, calibration, stand_ins, setting)
