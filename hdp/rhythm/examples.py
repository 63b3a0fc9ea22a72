"""Simulated recordings for demonstration. They come from no patient, and prove nothing."""

from collections.abc import Callable

import numpy as np

from hdp.rhythm.recording import Recording

Rhythm = Callable[[int, np.random.Generator], np.ndarray]
_FASTEST_RATE = 3  # beats a second, to draw enough of them


def sinus(count: int, rng: np.random.Generator) -> np.ndarray:
    """About 70 beats a minute, varying with breathing and drifting over minutes and hours."""
    beats = np.arange(count)
    waves = {4.3: 0.02, 11: 0.015, 170: 0.02, 710: 0.03, 5300: 0.04, 23_000: 0.06}
    swing = sum(
        depth * np.sin(2 * np.pi * (beats / period + rng.random()))
        for period, depth in waves.items()
    )
    return 0.86 * np.exp(swing + rng.normal(0, 0.012, count))


def fibrillation(count: int, rng: np.random.Generator) -> np.ndarray:
    """About 100 beats a minute: a refractory period, then a random wait for the next impulse."""
    return 0.34 + rng.gamma(3.5, 0.075, count)


def ectopy(count: int, rng: np.random.Generator) -> np.ndarray:
    """Sinus rhythm with about one beat in eight early, each followed by a pause."""
    intervals = sinus(count, rng)
    early = np.cumsum(rng.integers(2, 15, count))
    early = early[early < count - 1]
    lost = intervals[early] * rng.normal(0.35, 0.02, len(early))
    intervals[early] -= lost
    intervals[early + 1] += lost
    return intervals


# Each example's rhythms in order, with their minutes.
EXAMPLES: dict[str, list[tuple[Rhythm, float]]] = {
    "Simulated: paroxysmal AF, 24 h": [
        (sinus, 205),
        (fibrillation, 48),
        (sinus, 310),
        (ectopy, 70),
        (fibrillation, 172),
        (sinus, 395),
        (fibrillation, 21),
        (sinus, 219),
    ],
    "Simulated: continuous AF, 1 h": [(fibrillation, 60)],
    "Simulated: ectopic beats, 1 h": [(ectopy, 60)],
    "Simulated: sinus rhythm, 1 h": [(sinus, 60)],
}


def simulate(stretches: list[tuple[Rhythm, float]], seed: int = 0) -> Recording:
    rng = np.random.default_rng(seed)
    parts = []
    for rhythm, minutes in stretches:
        intervals = rhythm(round(60 * minutes * _FASTEST_RATE), rng).round(3)
        parts.append(intervals[np.cumsum(intervals) <= 60 * minutes])
    return Recording(np.concatenate(parts), "A simulated recording, from no patient.")
