"""From a model's scores to which intervals are AF."""

from dataclasses import dataclass
from itertools import accumulate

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
        return _episodes_only(windows.spread(smoothed, len(intervals)) > self.threshold, intervals)


@dataclass(frozen=True)
class Decoder:
    """Ours: a hidden Markov model of two rhythms, whose evidence for each beat is a weighted mean
    of AMCCNet's and the beat network's log odds. Episodes shorter than 30 seconds are dropped."""

    window_weight: float  # AMCCNet's
    threshold: float  # log odds above which a beat speaks for AF
    change_cost: float  # the summed log odds that a change of rhythm must earn

    def apply(
        self, window_scores: np.ndarray, beat_scores: np.ndarray, intervals: np.ndarray
    ) -> np.ndarray:
        scores = self.window_weight * window_scores + (1 - self.window_weight) * beat_scores
        return _episodes_only(likeliest_path(scores - self.threshold, self.change_cost), intervals)


def likeliest_path(evidence: np.ndarray, change_cost: float) -> np.ndarray:
    """Viterbi's algorithm: the beats to call AF for the most evidence, less the cost of changes.

    With two states, only the lead of the best path that ends in AF over the best that does not
    need be kept. A lead beyond the cost settles its beat, and every open one before it.
    """
    low, high = -change_cost, change_cost

    def step(lead: float, score: float) -> float:
        return score + (low if lead < low else high if lead > high else lead)

    leads = np.fromiter(accumulate(evidence.tolist(), step), float, len(evidence))
    settled = np.append(np.flatnonzero(np.abs(leads[:-1]) > change_cost), len(leads) - 1)
    return np.repeat(leads[settled] > 0, np.diff(settled, prepend=-1))


def _episodes_only(af: np.ndarray, intervals: np.ndarray) -> np.ndarray:
    for start, stop in runs(af):
        af[start:stop] = intervals[start:stop].sum() >= SHORTEST_EPISODE
    return af


def runs(flags: np.ndarray) -> np.ndarray:
    """The start and the stop (one past the end) of each run of true values, one run a row."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def burden(af: np.ndarray, intervals: np.ndarray) -> float:
    """The share of time in AF. Ours: this is our reading of the paper's "AF rate"."""
    return float(intervals[af].sum() / intervals.sum())
