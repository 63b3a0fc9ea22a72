"""The choices made on the development records: AMCCNet's settings, and each model's rule."""

from collections.abc import Callable
from itertools import product

import numpy as np

from hdp.methods import eavsro
from hdp.methods.nets.trainer import ACTIVATIONS
from hdp.rhythm import windows
from hdp.rhythm.corpus import Record
from hdp.rhythm.decision import Rule
from hdp.rhythm.detectors import Detector, Settings

_HIDDEN = (5, 255)
_LOG_RATE = (-3, -1)
_SPANS = (1, 3, 5, 7, 11, 15)
_THRESHOLDS = [step / 20 for step in range(4, 19)]
_PIECE = 2048  # intervals: about half an hour


def search(
    rmse: Callable[[Settings], float], *, population: int, iterations: int, seed: int
) -> Settings:
    """Equation 16: the hidden size, learning rate and activation with the least RMSE.

    Ours: the learning rate runs from 0.001 to 0.1 on a log scale, since the paper's 0.01 to 0.99
    is mostly too large for Adam; and the default settings are one of the first members.
    """
    default = Settings()
    start = [
        np.interp(default.hidden, _HIDDEN, (0, 1)),
        np.interp(np.log10(default.learning_rate), _LOG_RATE, (0, 1)),
        (list(ACTIVATIONS).index(default.activation) + 0.5) / len(ACTIVATIONS),
    ]
    best = eavsro.minimise(
        lambda position: rmse(_settings(position)),
        np.zeros(3),
        np.ones(3),
        population=population,
        iterations=iterations,
        seed=seed,
        start=start,
    )
    return _settings(best.position)


def _settings(position: np.ndarray) -> Settings:
    hidden, rate, activation = position
    return Settings(
        hidden=round(float(np.interp(hidden, (0, 1), _HIDDEN))),
        learning_rate=round(float(10 ** np.interp(rate, (0, 1), _LOG_RATE)), 5),
        activation=list(ACTIVATIONS)[min(int(activation * len(ACTIVATIONS)), len(ACTIVATIONS) - 1)],
    )


def probabilities(detector: Detector, records: list[Record]) -> list[np.ndarray]:
    return [detector(windows.cut(record.intervals[record.kept])) for record in records]


def window_rmse(estimates: list[np.ndarray], records: list[Record]) -> float:
    """Equation 17. Ours: the score compared is the share of AF in each window's middle."""
    shares = [windows.cut(r.af[r.kept])[:, windows.MIDDLE].mean(axis=1) for r in records]
    return float(np.sqrt(np.mean((np.concatenate(estimates) - np.concatenate(shares)) ** 2)))


def choose_rule(estimates: list[np.ndarray], records: list[Record]) -> Rule:
    """The smoothing and the threshold with the least error in burden.

    Ours: the error is taken over half-hour pieces, since over a whole day false and missed AF
    would cancel.
    """
    kept = [(record.intervals[record.kept], record.af[record.kept]) for record in records]

    def misjudged_seconds(rule: Rule) -> float:
        total = 0.0
        for estimate, (intervals, af) in zip(estimates, kept, strict=True):
            excess = intervals * rule.apply(estimate, intervals) - intervals * af
            total += np.abs(np.add.reduceat(excess, np.arange(0, len(excess), _PIECE))).sum()
        return total

    return min((Rule(*pair) for pair in product(_SPANS, _THRESHOLDS)), key=misjudged_seconds)
