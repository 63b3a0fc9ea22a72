"""What a test not yet done could change for this patient."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import softmax

from hdp.methods.imputer import Imputer
from hdp.risk.decision import DecisionPoints
from hdp.risk.model import RiskModel
from hdp.tasks import Task

_DONORS = 80


@dataclass(frozen=True)
class Forecast:
    """The risks that a test's results would bring, and how likely each is."""

    test: str
    risks: np.ndarray
    weights: np.ndarray
    crossing: float  # the chance of landing in another zone of the decision points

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
    points: DecisionPoints = DecisionPoints(),  # noqa: B008 (a tuple)
    *,
    tests: Collection[str] | None = None,
    known: np.ndarray | None = None,
) -> list[Forecast]:
    """For each test with a field not yet done, try the real results of similar training patients.

    `tests` limits which are tried. `known` picks the training rows to draw from, for a check on
    held-out patients.
    """
    task, codes = model.task, model.task.encode(patient)[0]
    dataset = model.training_patients.dataset
    rows = np.arange(len(dataset.codes)) if known is None else known
    now = model.risk_of_codes(codes[None])[0]
    # In another setting the patient is more or less likely to be ill than similar training
    # patients were, and so to get the results of those who were ill.
    trained = model.training_log_odds(codes[None])[0]
    tilt = model.setting(trained) - trained
    found = []
    for test, fields in tests_of(task).items():
        wanted = fields & np.isnan(codes)
        if not wanted.any() or (tests is not None and test not in tests):
            continue
        donors = rows[
            similar_patients(model.predictor.estimator.imputer_, dataset.codes[rows], codes, wanted)
        ]
        if not len(donors):
            continue
        risks = model.risk_of_codes(np.where(wanted, dataset.codes[donors], codes))
        weights = softmax(tilt * dataset.outcomes[donors])
        crossing = weights @ (points.zone(risks) != points.zone(now))
        found.append(Forecast(test, risks, weights, float(crossing)))
    return found
