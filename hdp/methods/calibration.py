"""Platt's calibration, shrunk toward no change and with a positive slope."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from hdp.methods.logistic import fit_logistic

PRECISION = 4.0  # slope and intercept each have a prior deviation of 0.5
FIRM_PRECISION = 100.0  # 0.1, for a method that is fitted to log loss and so starts out calibrated
_MIN_SLOPE = 0.05


class Platt(NamedTuple):
    slope: float = 1.0
    intercept: float = 0.0

    def __call__(self, log_odds: np.ndarray) -> np.ndarray:
        return self.slope * log_odds + self.intercept


def to_log_odds(probability: np.ndarray, limit: float = 1e-6) -> np.ndarray:
    return logit(np.clip(np.asarray(probability, dtype=float), limit, 1 - limit))


def subject_weights(groups: np.ndarray | None, rows: int) -> np.ndarray:
    """One per person in all: six recordings of one voice are not six pieces of evidence."""
    return np.ones(rows) if groups is None else 1 / np.bincount(groups)[groups]


def losses(log_odds: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    """Each row's log loss."""
    return np.logaddexp(0, np.where(outcomes == 1, -log_odds, log_odds))


def fit_platt(
    log_odds: np.ndarray, outcomes: np.ndarray, weights: np.ndarray, precision: float = PRECISION
) -> Platt:
    design = np.column_stack([log_odds, np.ones(len(log_odds))])
    fit = partial(fit_logistic, cases=weights * outcomes, rows=weights, precision=precision)
    slope, intercept = fit(design, prior=Platt())
    if slope < _MIN_SLOPE:
        slope, (intercept,) = _MIN_SLOPE, fit(design[:, 1:], offset=_MIN_SLOPE * log_odds)
    return Platt(round(float(slope), 6), round(float(intercept), 6))


def calibrated_loss(
    log_odds: np.ndarray, outcomes: np.ndarray, weights: np.ndarray, precision: float = PRECISION
) -> float:
    """The log loss that these scores would have once calibrated: what every search minimises."""
    calibrated = fit_platt(log_odds, outcomes, weights, precision)(log_odds)
    return float(np.average(losses(calibrated, outcomes), weights=weights))
