"""From a model's window probabilities to which intervals are AF."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d

from hdp.rhythm import windows

SHORTEST_EPISODE = 30.0  # seconds, the clinical convention


@dataclass(frozen=True)
class Rule:
    """Ours: average the probabilities of `span` neighbouring windows, apply one threshold, and
    drop episodes shorter than 30 seconds."""

    span: int
    threshold: float

    def apply(self, probabilities: np.ndarray, intervals: np.ndarray) -> np.ndarray:
        smoothed = uniform_filter1d(probabilities, self.span, mode="reflect")
        af = windows.spread(smoothed, len(intervals)) > self.threshold
        for start, stop in runs(af):
            af[start:stop] = intervals[start:stop].sum() >= SHORTEST_EPISODE
        return af


def runs(flags: np.ndarray) -> np.ndarray:
    """The start and the stop (one past the end) of each run of true values, one run a row."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def burden(af: np.ndarray, intervals: np.ndarray) -> float:
    """The share of time in AF. Ours: this is our reading of the paper's "AF rate"."""
    return float(intervals[af].sum() / intervals.sum())
