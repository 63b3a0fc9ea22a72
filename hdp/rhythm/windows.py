"""Which intervals are used, and how a recording is cut into the windows that a model reads."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

SHORTEST = 0.2  # seconds; anything shorter is an artefact
LONGEST = 3.0  # anything longer is a gap
WINDOW = 128  # intervals that a model reads
STRIDE = 32  # intervals, in the middle of the window, that its answer is about
MIDDLE = slice((WINDOW - STRIDE) // 2, (WINDOW + STRIDE) // 2)


def usable(intervals: np.ndarray) -> np.ndarray:
    return (intervals >= SHORTEST) & (intervals <= LONGEST)


def cut(values: np.ndarray) -> np.ndarray:
    """Overlapping windows, one a row, whose middles follow one another."""
    return sliding_window_view(values, WINDOW)[::STRIDE]


def spread(per_window: np.ndarray, count: int) -> np.ndarray:
    """One value per interval, interpolated between the middles of the windows."""
    middles = np.arange(len(per_window)) * STRIDE + (WINDOW - 1) / 2
    return np.interp(np.arange(count), middles, per_window)


def covering(count: int, stride: int) -> np.ndarray:
    """The positions in each of the windows that cover a stretch from end to end.

    A stretch shorter than a window is repeated to fill one.
    """
    last = max(count - WINDOW, 0)
    starts = np.append(np.arange(0, last, stride), last)
    return (starts[:, None] + np.arange(WINDOW)).astype(np.int32) % count
