"""The 95% calibration range: how well held-out patients pin down scores like this one.

It covers neither tests not done nor a change of population.
"""

import numpy as np

from hdp.methods.calibration import fit_platt, to_log_odds

_RESAMPLES = 400


def line_covariance(
    risks: np.ndarray, outcomes: np.ndarray, groups: np.ndarray | None
) -> np.ndarray:
    """The bootstrap covariance of a logistic recalibration's slope and intercept."""
    people = np.arange(len(risks)) if groups is None else groups
    count, rng = people.max() + 1, np.random.default_rng(0)
    log_odds = to_log_odds(risks)
    draws = (
        np.bincount(rng.integers(count, size=count), minlength=count) for _ in range(_RESAMPLES)
    )
    return np.cov([fit_platt(log_odds, outcomes, drawn[people]) for drawn in draws], rowvar=False)


def half_width(covariance: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
    """In log odds, at these log odds of the training population."""
    (slope, both), (_, intercept) = covariance
    return 1.96 * np.sqrt(slope * log_odds**2 + 2 * both * log_odds + intercept)
