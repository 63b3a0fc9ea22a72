"""The served model: which intervals of each unbroken stretch are AF."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from hdp.methods.nets.trainer import seeded
from hdp.rhythm import windows
from hdp.rhythm.decision import Decoder, Rule
from hdp.rhythm.detectors import Network

_BEAT_STRIDE = windows.WINDOW // 2
# A beat near a window's edge is seen from one side only, so that score counts for less.
_TAPER = np.hanning(windows.WINDOW + 2)[1:-1]


@dataclass(frozen=True)
class WindowFinder:
    """AMCCNet alone, as the comparison scores it. It also serves a model with no beat network."""

    amccnet: Network
    rule: Rule

    def __call__(self, stretches: list[np.ndarray]) -> list[np.ndarray]:
        with seeded(0):  # for its one thread
            _, scores = _score(self.amccnet, stretches, windows.STRIDE)
        return [self.rule.apply(*pair) for pair in zip(scores, stretches, strict=True)]


@dataclass(frozen=True)
class BeatFinder:
    amccnet: Network
    beats: Network
    decoder: Decoder

    def __call__(self, stretches: list[np.ndarray]) -> list[np.ndarray]:
        # The networks take about as long, so each gets a core. `seeded` holds PyTorch to one thread
        # for each: on a busy computer, more would spend their time waiting for one another.
        with seeded(0), ThreadPoolExecutor(1) as other_core:
            by_beat = other_core.submit(beat_scores, self.beats, stretches)
            scores = window_scores(self.amccnet, stretches), by_beat.result()
        return [self.decoder.apply(*each) for each in zip(*scores, stretches, strict=True)]


Finder = WindowFinder | BeatFinder


def window_scores(amccnet: Network, stretches: list[np.ndarray]) -> list[np.ndarray]:
    """Log odds for each interval, interpolated between the middles of the windows."""
    places, scores = _score(amccnet.log_odds, stretches, windows.STRIDE)
    return [
        np.interp(np.arange(len(stretch)), rows.mean(axis=1), score)
        for stretch, rows, score in zip(stretches, places, scores, strict=True)
    ]


def beat_scores(beats: Network, stretches: list[np.ndarray]) -> list[np.ndarray]:
    """Log odds for each interval, averaged over the windows that hold it."""
    return [
        np.bincount(rows.ravel(), (score * _TAPER).ravel())
        / np.bincount(rows.ravel(), np.tile(_TAPER, len(rows)))
        for rows, score in zip(*_score(beats.log_odds, stretches, _BEAT_STRIDE), strict=True)
    ]


def _score(
    network: Callable[[np.ndarray], np.ndarray], stretches: list[np.ndarray], stride: int
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Each stretch's windows, as positions, and their scores, from one call of the network."""
    places = [windows.covering(len(stretch), stride) for stretch in stretches]
    cut = [stretch[rows] for stretch, rows in zip(stretches, places, strict=True)]
    scores = network(np.concatenate(cut, dtype=np.float32))
    return places, np.split(scores, np.cumsum([len(rows) for rows in places[:-1]], dtype=int))
