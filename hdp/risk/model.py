"""The fitted model, behind the form, the command and the API alike."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from hdp.errors import InputError
from hdp.methods.exhibit import Exhibit
from hdp.methods.predictor import Predictor
from hdp.methods.registry import METHODS
from hdp.methods.uncertainty import LOG_ODDS, Uncertainty
from hdp.risk.batches import in_batches
from hdp.risk.clinic import Clinic
from hdp.risk.consultation import Consultation
from hdp.risk.decision import DecisionPoints, EscBands, Points
from hdp.risk.setting import CLINIC, TRAINING, Setting, at_prevalence, get_setting, named_settings
from hdp.risk.shapley import FEW_PATIENTS, Explanation, OnShare, shapley_of_sum, shapley_values
from hdp.tasks import Dataset, Task, Unit
from hdp.tasks.dataset import Seen
from hdp.tasks.task import Findings
from hdp.threads import one_thread

if TYPE_CHECKING:
    from hdp.training.model_file import Fitted


@dataclass(frozen=True, eq=False)
class TrainingPatients:
    dataset: Dataset
    held_out: np.ndarray  # each one's risk, from the fold that did not see them


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RiskModel:
    """All that scoring and explaining need. It is a `RiskSource`.

    Methods that take `patients` want a DataFrame of the task's fields, with gaps for tests not
    done. Those that take `codes` want `encode`'s array, and check nothing.
    """

    trained_task: Task  # with only the fields that it learned from
    name: str
    version: str
    predictor: Predictor
    uncertainty: Uncertainty
    youden: float  # the benchmark's threshold, as a risk in the training population
    trained_seen: Seen
    setting: Setting
    setting_chosen: bool = False  # or else it is the task's default
    patients: TrainingPatients | None = None  # only the next test and held-out figures use them

    def __post_init__(self) -> None:
        if self.setting.base != TRAINING:
            get_setting(self.trained_task, self.trained_seen, self.setting.base)

    def __repr__(self) -> str:
        return f"<{self.label} for {self.task.name}, version {self.version}: {self.setting.name}>"

    @cached_property
    def clinic(self) -> Clinic | None:
        """The equation of the `clinic` setting, if its setting is or builds on that."""
        in_clinic = self.setting.base == CLINIC
        return Clinic(self.trained_task, self._trained) if in_clinic else None

    @property
    def task(self) -> Task:
        """With the fields that its setting uses."""
        return self.trained_task.extended if self.clinic else self.trained_task

    @property
    def seen(self) -> Seen:
        return self.trained_seen.widened(len(self.task.fields))

    @property
    def weighs(self) -> np.ndarray:
        """Which fields get their weight from the training patients, in this setting."""
        return self.clinic.tests if self.clinic else np.ones(len(self.task.fields), dtype=bool)

    @property
    def decision_points(self) -> Points:
        return EscBands() if self.clinic else DecisionPoints()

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
            raise InputError("This needs the training patients, and the model came without them.")
        return self.patients

    def in_setting(self, setting: Setting | str) -> Self:
        """Any `Setting`, or "clinic" or "training"."""
        if isinstance(setting, str):
            setting = get_setting(self.trained_task, self.trained_seen, setting)
        return replace(self, setting=setting, setting_chosen=True)

    def at_prevalence(self, prevalence: float) -> Self:
        """The model as trained, shifted to this share of ill patients."""
        return self.in_setting(at_prevalence(self.seen, prevalence))

    def encode(self, patients: pd.DataFrame) -> np.ndarray:
        """The codes of `task`. A finding that the setting does not use is checked, and left out."""
        return self.trained_task.extended.encode(patients)[:, : len(self.task.fields)]

    def covers(self, patients: pd.DataFrame) -> np.ndarray:
        required = [field.name for field in self.task.fields if field.required]
        return patients.reindex(columns=required).notna().all(axis=1).to_numpy()

    def log_odds(self, patients: pd.DataFrame) -> np.ndarray:
        return self.setting(self.base_log_odds(self.encode(patients)))

    def risk(self, patients: pd.DataFrame) -> np.ndarray:
        return expit(self.log_odds(patients))

    def risk_of_codes(self, codes: np.ndarray) -> np.ndarray:
        return expit(self.setting(self.base_log_odds(codes)))

    def estimate(self, patients: pd.DataFrame) -> pd.DataFrame:
        """`risk`, and its 95% range from `risk_low` to `risk_high`.

        In the `clinic` setting the range covers the model's part only, and is NaN without one.
        """
        log_odds, half = in_batches(self._with_range, self.encode(patients)).T
        band = {"risk": log_odds, "risk_low": log_odds - half, "risk_high": log_odds + half}
        return pd.DataFrame({k: expit(self.setting(v)) for k, v in band.items()}, patients.index)

    def explain(
        self, patients: pd.DataFrame, *, exact: bool = False, progress: OnShare | None = None
    ) -> Explanation:
        """Shapley values: exact for a few patients, or on request. See the manual for limits."""
        codes = self.encode(patients)
        codes = self.clinic.used(codes) if self.clinic else codes
        if self.clinic and (exact or len(codes) <= FEW_PATIENTS):
            parts, link = self.clinic.parts, lambda log_odds: expit(self.setting(log_odds))
            with one_thread():
                values = np.reshape(
                    [shapley_of_sum(parts, link, row) for row in codes], codes.shape
                )
            exactly = np.ones(len(codes), dtype=bool)
        else:
            values, exactly = shapley_values(
                self.risk_of_codes, codes, exact=exact, progress=progress
            )
        base, *risk = self.risk_of_codes(np.vstack([np.full(codes.shape[1], np.nan), codes]))
        table = pd.DataFrame(values, patients.index, self.task.names)
        return Explanation(float(base), table, np.array(risk), codes, exactly, self.task.fields)

    def consult(
        self,
        patient: pd.DataFrame | Findings,
        points: Points | None = None,
        units: Mapping[str, Unit] | None = None,
    ) -> Consultation:
        """One patient's risk, interval, explanation and letter."""
        return Consultation(self, _one(patient), points, units)

    def exhibits(self, patient: pd.DataFrame | Findings) -> list[Exhibit]:
        """Attention, Grad-CAM, votes or weights for one patient, as the method has them."""
        codes = self.encode(_one(patient))[:1, : len(self.trained_task.fields)]
        return self.predictor.exhibits(codes)

    def base_log_odds(self, codes: np.ndarray) -> np.ndarray:
        """Before the setting's line."""
        return in_batches(self.clinic.log_odds if self.clinic else self._trained, codes)

    def training_log_odds(self, codes: np.ndarray) -> np.ndarray:
        """Calibrated for the training population, whatever the setting."""
        return in_batches(self._trained, codes)

    def _trained(self, codes: np.ndarray) -> np.ndarray:
        return self.predictor.log_odds(codes[:, : len(self.trained_task.fields)])

    def _terms(self, codes: np.ndarray) -> np.ndarray:
        return self.uncertainty.terms(codes, self._trained(codes))

    def _with_range(self, codes: np.ndarray) -> np.ndarray:
        """Two columns: the log odds before the setting's line, and half their range."""
        if not self.clinic:
            terms = self._terms(codes)
            return np.c_[terms[:, LOG_ODDS], self.uncertainty.half_width(terms)]
        terms = self.clinic.evidence_of(self._terms, self.clinic.used(codes))
        half = np.where(terms.any(axis=1), self.uncertainty.half_width(terms), np.nan)
        return np.c_[self.clinic.published(codes) + terms[:, LOG_ODDS], half]


def assembled(task: Task, name: str, version: str, fitted: "Fitted", youden: float) -> RiskModel:
    """In the task's default setting."""
    return RiskModel(
        trained_task=task,
        name=name,
        version=version,
        predictor=fitted.predictor,
        uncertainty=fitted.uncertainty,
        youden=youden,
        trained_seen=fitted.seen,
        setting=named_settings(task, fitted.seen)[0],
    )


def _one(patient: pd.DataFrame | Findings) -> pd.DataFrame:
    return patient if isinstance(patient, pd.DataFrame) else pd.DataFrame([dict(patient)])
