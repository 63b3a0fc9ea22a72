"""What else the intervals show that is worth a look at the ECG. None of it is a diagnosis."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.ndimage import uniform_filter1d

from hdp.rhythm import windows
from hdp.rhythm.decision import runs
from hdp.rhythm.recording import Recording

LONGEST_PAUSE = 30.0  # seconds; a longer interval is taken for a loss of signal
_MINUTE = 60.0
# Flutter conducted two to one is regular, at about 150 a minute.
_FLUTTER_RATES = (135, 165)
_STEADY = 0.025  # seconds between one interval and the next
_STEADY_BEATS, _STEADY_SHARE = 31, 0.75


@dataclass(frozen=True)
class Check:
    """Times are in seconds from the start."""

    kind: Literal["pause", "regular_near_150", "fastest_minute", "slowest_minute"]
    start: float
    end: float
    heart_rate: float | None = None


def is_pause(intervals: np.ndarray) -> np.ndarray:
    return (intervals > windows.LONGEST) & (intervals <= LONGEST_PAUSE)


def find_checks(recording: Recording, stretches: list[np.ndarray]) -> tuple[Check, ...]:
    """Pauses anywhere in the recording, and the rest within the stretches that were analysed."""
    times, intervals = recording.times, recording.intervals
    pauses = [
        Check("pause", float(times[at] - intervals[at]), float(times[at]))
        for at in np.flatnonzero(is_pause(intervals))
    ]
    regular, minutes = [], []
    for stretch in stretches:
        regular += _regular_runs(times[stretch], intervals[stretch])
        minutes += _extreme_minutes(times[stretch], intervals[stretch])
    extremes = []
    if minutes:
        (slow, slow_end), (fast, fast_end) = min(minutes), max(minutes)
        extremes = [
            Check("fastest_minute", max(fast_end - _MINUTE, 0), fast_end, fast),
            Check("slowest_minute", max(slow_end - _MINUTE, 0), slow_end, slow),
        ]
    return (*extremes, *regular, *pauses)


def _extreme_minutes(times: np.ndarray, intervals: np.ndarray) -> list[tuple[float, float]]:
    """The heart rate and the end of a stretch's slowest minute, and of its fastest."""
    elapsed = np.append(0, np.cumsum(intervals))
    ends = np.flatnonzero(elapsed >= _MINUTE)
    if not len(ends):
        return []
    beats = ends - np.interp(elapsed[ends] - _MINUTE, elapsed, np.arange(len(elapsed)))
    return [
        (float(beats[at]), float(times[ends[at] - 1])) for at in (beats.argmin(), beats.argmax())
    ]


def _regular_runs(times: np.ndarray, intervals: np.ndarray) -> list[Check]:
    low, high = _FLUTTER_RATES
    steady = np.abs(np.diff(intervals, prepend=intervals[0])) <= _STEADY
    fitting = steady & (60 / intervals >= low) & (60 / intervals <= high)
    found = []
    for first, stop in runs(uniform_filter1d(1.0 * fitting, _STEADY_BEATS) >= _STEADY_SHARE):
        if (seconds := intervals[first:stop].sum()) >= _MINUTE:
            start, rate = times[first] - intervals[first], 60 * (stop - first) / seconds
            found.append(
                Check("regular_near_150", float(start), float(times[stop - 1]), float(rate))
            )
    return found
