"""The fitted model, behind the form, the command and the API alike."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from hdp.errors import InputError
from hdp.methods.exhibit import Exhibit
from hdp.methods.predictor import Predictor
from hdp.methods.registry import METHODS
from hdp.risk.batches import in_batches
from hdp.risk.consultation import Consultation
from hdp.risk.decision import DecisionPoints
from hdp.risk.interval import Uncertainty
from hdp.risk.setting import Setting, at_prevalence
from hdp.risk.shapley import Explanation, OnShare, shapley_values
from hdp.tasks import Dataset, Task, Unit
from hdp.tasks.dataset import Seen
from hdp.tasks.task import Findings


@dataclass(frozen=True, eq=False)
class TrainingPatients:
    dataset: Dataset
    held_out: np.ndarray  # each one's risk, from the fold that did not see them


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RiskModel:
    """All that scoring and explaining need. It is a `RiskSource`.

    Methods that take `patients` want a DataFrame of the task's fields, with gaps for tests not
    done. Those that take `codes` want `task.encode`'s array, and check nothing.
    """

    task: Task
    name: str
    version: str
    predictor: Predictor
    uncertainty: Uncertainty
    youden: float  # the benchmark's threshold, as a risk in the training population
    seen: Seen
    setting: Setting
    patients: TrainingPatients | None = None  # only the next test and held-out figures use them

    def __repr__(self) -> str:
        return f"<{self.label} for {self.task.name}, version {self.version}: {self.setting.name}>"

    @property
    def label(self) -> str:
        return METHODS[self.name].label

    @property
    def fields(self) -> tuple[str, ...]:
        return tuple(self.task.names)

    @property
    def threshold(self) -> float:
        """Youden's threshold as a risk in this setting: for benchmarks, not for the bedside."""
        return float(expit(self.setting(logit(self.youden))))

    @property
    def training_patients(self) -> TrainingPatients:
        if self.patients is None:
            raise InputError("This needs the training patients, and the model comes without them.")
        return self.patients

    def in_setting(self, setting: Setting) -> Self:
        return replace(self, setting=setting)

    def at_prevalence(self, prevalence: float) -> Self:
        return self.in_setting(at_prevalence(self.seen, prevalence))

    def covers(self, patients: pd.DataFrame) -> np.ndarray:
        required = [field.name for field in self.task.fields if field.required]
        return patients.reindex(columns=required).notna().all(axis=1).to_numpy()

    def log_odds(self, patients: pd.DataFrame) -> np.ndarray:
        return self.setting(self.training_log_odds(self.task.encode(patients)))

    def risk(self, patients: pd.DataFrame) -> np.ndarray:
        return expit(self.log_odds(patients))

    def risk_of_codes(self, codes: np.ndarray) -> np.ndarray:
        return expit(self.setting(self.training_log_odds(codes)))

    def estimate(self, patients: pd.DataFrame) -> pd.DataFrame:
        """`risk`, and its 95% range from `risk_low` to `risk_high`."""
        codes = self.task.encode(patients)
        log_odds = self.training_log_odds(codes)
        half = self.uncertainty.half_width(self.uncertainty.terms(codes, log_odds))
        band = {"risk": log_odds, "risk_low": log_odds - half, "risk_high": log_odds + half}
        return pd.DataFrame({k: expit(self.setting(v)) for k, v in band.items()}, patients.index)

    def explain(
        self, patients: pd.DataFrame, *, exact: bool = False, progress: OnShare | None = None
    ) -> Explanation:
        """Shapley values: exact for a few patients of up to 13 fields, or on request."""
        codes = self.task.encode(patients)
        values, exactly = shapley_values(self.risk_of_codes, codes, exact=exact, progress=progress)
        base, *risk = self.risk_of_codes(np.vstack([np.full(codes.shape[1], np.nan), codes]))
        table = pd.DataFrame(values, patients.index, self.task.names)
        return Explanation(float(base), table, np.array(risk), codes, exactly)

    def consult(
        self,
        patient: pd.DataFrame | Findings,
        points: DecisionPoints | None = None,
        units: Mapping[str, Unit] | None = None,
    ) -> Consultation:
        """One patient's risk, interval, explanation and letter."""
        return Consultation(self, _one(patient), points or DecisionPoints(), units)

    def exhibits(self, patient: pd.DataFrame | Findings) -> list[Exhibit]:
        """Attention, Grad-CAM, votes or weights for one patient, as the method has them."""
        codes = self.task.encode(_one(patient))[:1]
        return self.predictor.exhibits(codes)

    def training_log_odds(self, codes: np.ndarray) -> np.ndarray:
        """Calibrated for the training population, whatever the setting."""
        return in_batches(self.predictor.log_odds, codes)


def _one(patient: pd.DataFrame | Findings) -> pd.DataFrame:
    return patient if isinstance(patient, pd.DataFrame) else pd.DataFrame([dict(patient)])
