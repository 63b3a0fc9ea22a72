"""What a test not yet done could change for this patient."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
import pandas as pd
from scipy.special import softmax

from hdp.methods.imputer import Imputer
from hdp.risk.clinic import RATIOS, REPLACED_BY, STRESS_IMAGES
from hdp.risk.decision import Points
from hdp.risk.likelihood import CALCIUM_BANDS
from hdp.risk.model import RiskModel
from hdp.tasks import Task

_DONORS = 80
# A test, the patient with each of its results, their chances, and any words for them.
_Results = tuple[str, np.ndarray, np.ndarray, tuple[str, ...]]


@dataclass(frozen=True)
class Forecast:
    """The risks that a test's results would bring, and how likely each is."""

    test: str
    risks: np.ndarray
    weights: np.ndarray  # NaN where we have no data on how often each result comes
    crossing: float  # the chance of landing in another zone of the decision points, or NaN
    results: tuple[str, ...] = ()  # in words, for a test that has only a few

    def quantiles(self, *shares: float) -> np.ndarray:
        return np.quantile(self.risks, shares, weights=self.weights, method="inverted_cdf")


def tests_of(task: Task) -> dict[str, np.ndarray]:
    """Each test that can be ordered, with the optional fields that it gives."""
    names = np.array([field.test or field.stage for field in task.fields])
    return {
        str(name): task.optional & (names == name) for name in dict.fromkeys(names[task.optional])
    }


def similar_patients(
    imputer: Imputer, known: np.ndarray, patient: np.ndarray, wanted: np.ndarray
) -> np.ndarray:
    """Rows of `known` who had the `wanted` fields, and who looked most like this patient before.

    This is predictive mean matching: likeness is in the results that the patient's findings
    predict, so a finding counts only as far as it bears on this test.
    """
    had = (~np.isnan(known[:, wanted])).sum(axis=1)
    rows = np.flatnonzero(had >= max(1, min(wanted.sum(), np.sort(had)[-min(_DONORS, len(had))])))
    before = np.where(np.isnan(patient), np.nan, known[rows])
    columns = wanted[imputer.owner]
    expected = imputer.fill(np.vstack([patient, before]))[:, columns]
    distance = ((expected[1:] - expected[0]) ** 2).sum(axis=1)
    return rows[np.argsort(distance, kind="stable")[:_DONORS]]


def prospects(
    model: RiskModel,
    patient: pd.DataFrame,
    points: Points | None = None,
    *,
    tests: Collection[str] | None = None,
    known: np.ndarray | None = None,
) -> list[Forecast]:
    """For each test not yet done, the risks that its results would bring.

    `tests` limits which are tried. `known` picks the training rows to draw from, for a check on
    held-out patients.
    """
    codes, points = model.encode(patient)[0], points or model.decision_points
    now = points.zone(model.risk_of_codes(codes[None])[0])
    found = []
    for test, outcomes, weights, results in chain(
        _learned(model, codes, known), _modern(model, codes)
    ):
        if tests is None or test in tests:
            risks = model.risk_of_codes(outcomes)
            crossing = float(weights @ (points.zone(risks) != now))
            found.append(Forecast(test, risks, weights, crossing, results))
    return found


def _learned(model: RiskModel, codes: np.ndarray, known: np.ndarray | None) -> Iterator[_Results]:
    """The real results of similar training patients."""
    task, dataset = model.trained_task, model.training_patients.dataset
    rows, own = np.arange(len(dataset.codes)) if known is None else known, codes[: len(task.fields)]
    # In another setting the patient is more or less likely to be ill than similar training
    # patients were, and so to get the results of those who were ill.
    tilt = model.setting(model.base_log_odds(codes[None])) - model.training_log_odds(codes[None])
    imputer = model.predictor.estimator.imputer_
    no_longer_done = np.isin(task.names, list(REPLACED_BY) if model.clinic else [])
    for test, fields in tests_of(task).items():
        wanted = fields & np.isnan(own) & ~no_longer_done
        if not wanted.any():
            continue
        donors = rows[similar_patients(imputer, dataset.codes[rows], own, wanted)]
        if len(donors):
            outcomes = np.tile(codes, (len(donors), 1))
            outcomes[:, np.flatnonzero(wanted)] = dataset.codes[donors][:, wanted]
            yield test, outcomes, softmax(tilt * dataset.outcomes[donors]), ()


def _modern(model: RiskModel, codes: np.ndarray) -> Iterator[_Results]:
    """Each possible result. A test's two likelihood ratios say how often it is positive."""
    if not model.clinic:
        return
    task, risk = model.task, model.risk_of_codes(codes[None])[0]
    stressed = model.clinic.has_any(codes[None], "thallium", *STRESS_IMAGES)[0]
    for name in ("calcium_score", *RATIOS):
        field, index = task.field(name), task.names.index(name)
        if not np.isnan(codes[index]) or (stressed and name in STRESS_IMAGES):
            continue
        if name in RATIOS:
            negative, positive = RATIOS[name]
            chance = (1 - negative) / (positive - negative) * (1 - risk + risk * positive)
            values, weights = np.arange(2), np.array([1 - chance, chance])
            results = field.level_names
        else:
            values, weights = CALCIUM_BANDS, np.full(len(CALCIUM_BANDS), np.nan)
            middle = (f"{low} to {high - 1}" for low, high in pairwise(values[1:]))
            results = ("0", *middle, f"{values[-1]:,} or more")
        outcomes = np.where(np.arange(len(codes)) == index, values[:, None], codes)
        yield field.label, outcomes, weights, results
