"""The 95% calibration range: how well held-out patients pin down scores like this one.

It covers neither tests not done nor a change of population.
"""

from functools import lru_cache

import numpy as np

from hdp.methods.calibration import fit_platt, to_log_odds
from hdp.tasks import Task
from hdp.training import cache
from hdp.training.store import Artifacts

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


@lru_cache(maxsize=256)
def held_out_covariance(task: Task, artifacts: Artifacts, model: str) -> np.ndarray:
    def bootstrap() -> np.ndarray:
        risks = artifacts.table("predictions")[model].to_numpy()
        return line_covariance(risks, task.outcomes, task.groups)

    path = cache.path_for(task, "intervals", model, artifacts.version(model), _RESAMPLES)
    return cache.remembered(path, bootstrap)


def half_width(covariance: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
    """In log odds, at these log odds of the training population."""
    (slope, both), (_, intercept) = covariance
    return 1.96 * np.sqrt(slope * log_odds**2 + 2 * both * log_odds + intercept)
