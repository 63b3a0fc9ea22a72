"""Platt's calibration, shrunk toward no change and with a positive slope."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

_PRIOR_PRECISION = 4.0  # slope and intercept each have a prior deviation of 0.5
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


def fit_platt(log_odds: np.ndarray, outcomes: np.ndarray, weights: np.ndarray) -> Platt:
    """Newton's method with step halving: a search calls this thousands of times."""
    design = np.column_stack([log_odds, np.ones(len(log_odds))])
    no_change = np.array(Platt())

    def penalised(line: np.ndarray) -> float:
        prior = _PRIOR_PRECISION / 2 * np.sum((line - no_change) ** 2)
        return weights @ losses(design @ line, outcomes) + prior

    def solve(line: np.ndarray, free: slice) -> np.ndarray:
        for _ in range(50):
            risk = expit(design @ line)
            slope = design.T @ (weights * (risk - outcomes)) + _PRIOR_PRECISION * (line - no_change)
            curve = (design.T * weights * risk * (1 - risk)) @ design + _PRIOR_PRECISION * np.eye(2)
            step = np.zeros(2)
            step[free] = np.linalg.solve(curve[free, free], slope[free])
            before = penalised(line)
            while penalised(line - step) > before and np.abs(step).max() > 1e-7:
                step /= 2
            line = line - step
            if np.abs(step).max() <= 1e-7:
                break
        return line

    line = solve(np.zeros(2), slice(0, 2))
    if line[0] < _MIN_SLOPE:
        line = solve(np.array([_MIN_SLOPE, line[1]]), slice(1, 2))
    return Platt(*line.round(6).tolist())


def calibrated_loss(log_odds: np.ndarray, outcomes: np.ndarray, weights: np.ndarray) -> float:
    """The log loss that these scores would have once calibrated: what every search minimises."""
    calibrated = fit_platt(log_odds, outcomes, weights)(log_odds)
    return float(np.average(losses(calibrated, outcomes), weights=weights))
