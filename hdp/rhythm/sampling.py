"""Training windows, drawn afresh for every epoch."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from hdp.rhythm import mimics
from hdp.rhythm.corpus import Record
from hdp.rhythm.windows import LONGEST, MIDDLE, SHORTEST, STRIDE, WINDOW

AF_SHARE = 0.4
_HARD_NEGATIVE_WEIGHT = 10.0
_RATE_CHANGE = 0.2  # the largest change in log heart rate
# Each mimic with the share of calm windows, and of AF windows, that it is applied to.
_MIMICS = (
    (mimics.exaggeration, 0.3, 0.0),
    (mimics.sinus_arrhythmia, 0.2, 0.0),
    (mimics.ventricular_ectopy, 0.45, 0.05),
    (mimics.atrial_ectopy, 0.35, 0.0),
    (mimics.pauses, 0.12, 0.03),
)
_CALM = 0.06  # mean change in log interval
_WITH_FALSE_BEATS, _SPLICED = 0.1, 0.3  # shares of the beat network's windows


class Sampler:
    """Draws windows of the records, with their labels.

    Ours: a window outside AF is drawn the more often the more irregular it is, and some windows
    are given simulated ectopic beats, pauses or sinus arrhythmia, because false AF on those
    rhythms is the commonest error. Every window's heart rate is changed by up to a fifth.
    """

    def __init__(self, records: list[Record]) -> None:
        self._intervals = np.concatenate([r.series for r in records], dtype=np.float32)
        self._af = np.concatenate([r.labels for r in records])
        weights = np.concatenate([_weights(record) for record in records])
        weights[self._af] *= AF_SHARE / weights[self._af].sum()
        weights[~self._af] *= (1 - AF_SHARE) / weights[~self._af].sum()
        self._cumulative = np.cumsum(weights)

    def draw(self, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Each window is labelled with the share of its middle that is AF."""
        windows, af = self._draw(count, rng)
        return windows, af[:, MIDDLE].mean(axis=1)

    def draw_beats(self, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Each interval is labelled. Ours: some windows get false beats, and some are spliced."""
        windows, af = self._draw(count, rng)
        noisy = rng.random(count) < _WITH_FALSE_BEATS
        windows[noisy] = mimics.false_beats(windows[noisy], rng).clip(min=SHORTEST)
        return _splice(windows, af, rng)

    def _draw(self, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        middles = np.searchsorted(
            self._cumulative, np.sort(rng.random(count)) * self._cumulative[-1]
        )
        rows = middles[:, None] + np.arange(-WINDOW // 2, WINDOW // 2)
        windows, af = self._intervals[rows], self._af[rows]
        calm = (np.abs(np.diff(np.log(windows))).mean(axis=1) < _CALM) & ~af.any(axis=1)
        for mimic, of_calm, of_af in _MIMICS:
            chosen = rng.random(count) < of_calm * calm + of_af * af.all(axis=1)
            windows[chosen] = mimic(windows[chosen], rng)
        windows *= np.exp(rng.uniform(-_RATE_CHANGE, _RATE_CHANGE, (count, 1)))
        return windows.clip(SHORTEST, LONGEST), af


def _splice(
    windows: np.ndarray, af: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Replace a part of some windows with another's, since few windows hold a real onset or end.

    The windows are in the records' order, so a near one is mostly the same patient's. It may have
    the same rhythm, so that a seam alone is no sign of AF.
    """
    count = len(windows)
    reach = max(1, count // 100)
    donors = (np.arange(count) + rng.integers(-reach, reach + 1, count)) % count
    start = rng.integers(-WINDOW // 2, WINDOW, (count, 1))
    stop = start + rng.integers(16, 3 * WINDOW // 2, (count, 1))
    places = np.arange(WINDOW)
    taken = (places >= start) & (places < stop) & (rng.random((count, 1)) < _SPLICED)
    return np.where(taken, windows[donors], windows), np.where(taken, af[donors], af)


def _weights(record: Record) -> np.ndarray:
    """How likely each interval is to be the middle of a window."""
    logs, af = np.log(record.series), record.labels
    change = np.abs(np.diff(logs, prepend=logs[0])).clip(max=0.15) / 0.15
    irregularity = uniform_filter1d(change * ~af, 2 * STRIDE)
    weights = np.where(af, 1.0, 1 + _HARD_NEGATIVE_WEIGHT * irregularity)
    # A patient with little of a rhythm has as much to teach as one with a day of it.
    for rhythm in (af, ~af):
        weights[rhythm] /= np.sqrt(weights[rhythm].sum() + 10_000)
    weights[: WINDOW // 2] = weights[-WINDOW // 2 :] = 0  # no window spans two records
    return weights
