"""Whether a series of numbers can be RR intervals and, if not, what it is likely to be."""

import numpy as np

from hdp.errors import InputError
from hdp.rhythm.files.resampling import is_held, is_interpolated
from hdp.rhythm.windows import usable

_TYPICAL = (0.28, 2.0)  # seconds: a median heart rate of 30 to 215
_EXPECTED = "RR intervals are the times between beats: typically 800 ms, or 0.8 s."


def is_typical(intervals: np.ndarray) -> bool:
    known = intervals[intervals > 0]
    return len(known) > 0 and bool(_TYPICAL[0] <= np.median(known) <= _TYPICAL[1])


def check_intervals(intervals: np.ndarray) -> None:
    """Refuse what is not RR intervals. They are in seconds, with 0 for an unreadable value."""
    known = intervals[intervals > 0]
    changes = np.diff(known)
    several = len(changes) >= 20
    if not len(known):
        problem = "There is no positive number among them."
    elif several and not changes.any():
        problem = "Every value is the same."
    elif several and np.mean(changes >= 0) > 0.99 and np.mean(changes > 0) > 0.5:
        problem = "The values only rise, like times or row numbers."
    elif 0.03 <= np.median(known) <= 0.22:
        problem = (
            f"The values are around {1000 * np.median(known):.0f}, like heart rates. "
            "Those are averaged over beats, which hides AF."
        )
    elif not is_typical(intervals) or not usable(known).any():
        problem = "The values are too large or too small for a heart."
    elif several and _is_waveform(changes):
        problem = (
            "The values rise and fall like an ECG trace, or like intervals resampled to an even "
            "rate. Export one interval for each beat."
        )
    elif is_held(known):
        problem = (
            "Many values are written more than once, as when they are resampled to an even rate. "
            "That hides AF. Export each beat just once."
        )
    else:
        return
    raise InputError(f"These are not RR intervals. {problem} {_EXPECTED}")


def check_not_resampled(intervals: np.ndarray) -> None:
    """For intervals that no clock has shown to be one to a beat."""
    if is_interpolated(intervals):
        raise InputError(
            "These intervals look resampled to an even rate, such as 4 Hz: they change more "
            "smoothly than a heart's beats do. That hides AF, so export one interval for each "
            "beat. If you did, give a table that also has the time of each beat."
        )


def _is_waveform(changes: np.ndarray) -> bool:
    """A trace has spikes many samples wide. In RR intervals a spike is one or two beats wide."""
    power = np.mean(changes**2)
    smooth = np.mean(changes[1:] * changes[:-1]) > 0.6 * power
    return bool(smooth and np.mean(changes**4) > 8 * power**2)
