"""Whether intervals were resampled to an even rate, as HRV programs do before taking a spectrum.

Resampling puts several values in each beat. That smooths away the irregularity of AF, and makes
the recording seem longer. A clock shows it directly; without one, the values' pattern must.

The limits were set on the training records, on simulated slow breathing, which gives the smoothest
real series, and on resampled copies of both.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hdp.rhythm.windows import WINDOW, usable

_PIECE = 512  # values that are judged together
_FRAME = 32  # values in each of a piece's spectra
_ROUNDING = 0.0015  # seconds by which three values, each rounded to 1 ms, can miss a straight line
_COARSEST_STEP = 0.0105  # seconds, of a device that takes 100 samples a second


def is_interpolated(intervals: np.ndarray) -> bool:
    """Whether straight lines or curves were drawn between the beats."""
    changes = np.diff(intervals[usable(intervals)])
    if len(changes) + 1 < WINDOW:
        return False
    size = min(_PIECE, len(changes))
    pieces = changes[: len(changes) // size * size].reshape(-1, size)
    power = _band_power(pieces)
    # One piece in twenty is enough, as AF may fill little of a recording.
    like_af = np.quantile(_smoothed_af(pieces, power), 0.95, method="lower")
    return bool(
        like_af > 1 + 10 / np.sqrt(len(changes))  # a short series scores high more easily
        or np.median(_share_on_lines(pieces)) > 0.1 + 1.2 / np.sqrt(len(changes))
        or np.mean(_is_noiseless(power)) > 0.5
    )


def is_held(intervals: np.ndarray) -> bool:
    """Whether a beat's value is written again until the next beat.

    A paced or steady heart repeats a value too, but as often misses it by the smallest step.
    """
    values = intervals[usable(intervals)].round(4)
    firsts = np.flatnonzero(np.diff(values, prepend=0))
    levels, repeated = values[firsts], np.diff(firsts, append=len(values)) > 1
    if repeated.sum() < 20:
        return False
    steps = np.diff(levels)
    if repeated.mean() > 0.95:  # a pacemaker's own log can be so, but its rate seldom turns
        turning = np.mean(steps[1:] * steps[:-1] < 0) > 0.25
        return bool(turning and len(values) < 30 * len(levels))
    smallest = 1.5 * np.quantile(np.abs(steps), 0.03)
    varied = np.median(np.abs(np.diff(levels[repeated]))) > smallest
    return bool(varied and repeated.mean() > 0.05 + 2 * np.mean(np.abs(steps) <= smallest))


def _share_on_lines(pieces: np.ndarray) -> np.ndarray:
    """Of each piece's changes of over 20 ms, the share that equal the change before.

    Those that do so by chance are taken off: they come with near misses on either side.
    """
    large, bends = np.abs(pieces[:, 1:]) > 0.02, np.abs(np.diff(pieces))
    equal = bends < _ROUNDING
    near = ~equal & (bends < _COARSEST_STEP)
    return np.sum(large * (equal - near / 2), axis=1) / np.maximum(large.sum(axis=1), 60)


def _band_power(pieces: np.ndarray) -> np.ndarray:
    """The values' power by piece, frame and band. Three bands are slow, and the last is fastest."""
    taper = np.hanning(_FRAME + 2)[1:-1]
    frames = sliding_window_view(pieces, _FRAME, axis=1)[:, :: _FRAME // 2]
    # Changes leak less between bands than values do. This undoes the differencing.
    gain = 4 * np.sin(np.pi * np.fft.rfftfreq(_FRAME)) ** 2 * np.sum(taper**2)
    spectra = np.abs(np.fft.rfft(frames * taper)) ** 2
    bands = (slice(2, 4), slice(4, 6), slice(6, 8), slice(13, 17))
    return np.stack([np.mean(spectra[..., at] / gain[at], axis=-1) for at in bands], -1) + 1e-12


def _is_noiseless(power: np.ndarray) -> np.ndarray:
    """Under 1 ms of change from one value to the next, beside ten times as much slow change."""
    slow, *_, fast = np.sqrt(np.median(power, axis=1)).T
    return (fast < 0.001) & (slow > 10 * fast)


def _smoothed_af(pieces: np.ndarray, power: np.ndarray) -> np.ndarray:
    """How like interpolated AF each piece is: seldom over 0.5 for real beats, often 2 for that.

    Its changes are large and follow no cycle, as those of breathing do, and yet the fast ones are
    missing. It also falls faster than it rises, since a short interval takes less time to reach.
    """
    cliff = np.median(np.log10(power[..., :-1] / power[..., -1:]), axis=1).min(axis=1)
    variance = np.mean(pieces**2, axis=1) + 1e-12
    skew = np.mean(pieces**3, axis=1) / variance**1.5
    echoes = [np.mean(pieces[:, lag:] * pieces[:, :-lag], axis=1) for lag in range(4, 25)]
    cyclic = np.maximum(np.max(echoes, axis=0) / variance - 0.2, 0)
    mostly_small = np.median(np.abs(pieces), axis=1) < np.maximum(0.025, 0.45 * np.sqrt(variance))
    return cliff - np.clip(skew, -0.5, 1) - 6 * cyclic - mostly_small
