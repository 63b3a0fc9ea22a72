"""Simulated disturbances that make a regular rhythm look like AF, or hide AF.

Ours: all of them. Each takes windows of intervals, one a row, and draws its strength per row.
None changes whether the rhythm is AF.
"""

import numpy as np
from scipy.ndimage import uniform_filter1d


def sinus_arrhythmia(windows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Quicken and slow the heart with breaths of uneven length and depth."""
    beats_per_breath = np.exp(_per_row(windows, rng, np.log(3), np.log(12)))
    unevenness = _per_row(windows, rng, 0.05, 0.5) * rng.normal(size=windows.shape)
    phase = np.cumsum(2 * np.pi / beats_per_breath * (1 + unevenness), axis=1)
    depth = 1 + uniform_filter1d(rng.normal(size=windows.shape), 8, axis=1)
    return windows * np.exp(_per_row(windows, rng, 0.02, 0.13) * depth * np.sin(phase))


def exaggeration(windows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Widen the variation that is already there, by up to twice."""
    middle = np.median(windows, axis=1, keepdims=True)
    return middle * (windows / middle) ** _per_row(windows, rng, 1, 2)


def ventricular_ectopy(windows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Early beats that leave the underlying rhythm alone, so a pause makes up for them."""
    early = _ectopic_beats(windows, rng)
    shortened = np.where(early, _coupling(windows, rng), windows)
    lost = windows - shortened
    compensation = np.minimum(_per_row(windows, rng, 0.3, 2.5), 1)  # most often in full
    return shortened + compensation * ~early * np.roll(lost, 1, axis=1)


def atrial_ectopy(windows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Early beats that reset the sinus node, so the pause after them is short."""
    early = _ectopic_beats(windows, rng)
    pause = 1 + _per_row(windows, rng, 0, 0.3) * rng.uniform(0.5, 1, windows.shape)
    resumed = np.where(np.roll(early, 1, axis=1), windows * pause, windows)
    return np.where(early, _coupling(windows, rng), resumed)


def pauses(windows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Beats that were blocked, or that the detector missed."""
    missed = rng.random(windows.shape) < _per_row(windows, rng, 0.1, 0.55) ** 2
    spread = _per_row(windows, rng, 0, 0.25) * rng.normal(size=windows.shape)
    return np.where(missed, windows * (1 + np.exp(spread)), windows)


def false_beats(windows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Noise or a T wave that the detector took for a beat, which splits an interval in two."""
    split = rng.random(windows.shape) < _per_row(windows, rng, 0.05, 0.35) ** 2
    first = windows * rng.uniform(0.25, 0.75, windows.shape)
    second = np.roll(windows - first, 1, axis=1)
    return np.where(np.roll(split, 1, axis=1), second, np.where(split, first, windows))


def _per_row(windows: np.ndarray, rng: np.random.Generator, low: float, high: float) -> np.ndarray:
    return rng.uniform(low, high, (len(windows), 1))


def _ectopic_beats(windows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Which beats come early: singly, in bigeminy or trigeminy, and in couplets and runs."""
    # The chance of an early beat depends on how many beats ago the last one was.
    chance = np.repeat(_per_row(windows, rng, 0.03, 0.4), 4, axis=1)
    chance[:, 0] = rng.uniform(-0.4, 0.6, len(windows))
    chance[np.arange(len(windows)), rng.integers(1, 4, len(windows))] = rng.uniform(
        0.05, 0.9, len(windows)
    )
    draws = rng.random(windows.shape)
    early = np.zeros(windows.shape, dtype=bool)
    rows, since = np.arange(len(windows)), np.full(len(windows), 3)
    for beat in range(windows.shape[1]):
        early[:, beat] = draws[:, beat] < chance[rows, since]
        since = np.where(early[:, beat], 0, np.minimum(since + 1, 3))
    return early


def _coupling(windows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """How soon an early beat follows the one before it, from either of two foci."""
    first, second = _per_row(windows, rng, 0.5, 0.88), _per_row(windows, rng, 0.5, 0.88)
    share = np.where(rng.random(windows.shape) < _per_row(windows, rng, -0.5, 0.5), second, first)
    jitter = np.exp(_per_row(windows, rng, 0.01, 0.11) * rng.normal(size=windows.shape))
    return np.minimum(np.median(windows, axis=1, keepdims=True) * share * jitter, windows)
