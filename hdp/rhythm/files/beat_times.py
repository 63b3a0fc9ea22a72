"""A column of the times of beats, whose differences are the intervals."""

import numpy as np

from hdp.errors import InputError
from hdp.rhythm.files import names
from hdp.rhythm.files.alignment import unwrap
from hdp.rhythm.files.clocks import read_clock
from hdp.rhythm.files.columns import labelled_beats
from hdp.rhythm.files.layout import BeatTable
from hdp.rhythm.files.options import OptionNeeded
from hdp.rhythm.files.plausibility import check_intervals
from hdp.rhythm.recording import Recording, Start

_TYPICAL = 0.8  # seconds
_COARSEST = 0.025  # seconds; rounding beyond this would look like AF
_EPOCH_MILLISECONDS = 1e12


def from_beats(seconds: np.ndarray, source: str, start: Start | None = None) -> Recording:
    """Times are their own clock. A beat that is marked twice counts once."""
    intervals = np.diff(seconds)
    intervals = intervals[intervals != 0].clip(min=0)
    check_intervals(intervals)
    return Recording(intervals, source, np.zeros(len(intervals)), start)


def read_beat_times(name: str, table: BeatTable, column: int, rate: float | None) -> Recording:
    clock = read_clock(labelled_beats(table), column)
    readings = clock.readings.dropna()[:: -1 if clock.newest_first else 1]
    times = readings.to_numpy()
    steps = np.diff(times)
    if len(np.unique(steps[steps > 0].round(9))) < 2:
        raise InputError(
            "These are not RR intervals. The values only rise, in equal steps, like row numbers "
            "or the times of a signal's samples."
        )
    step = np.median(steps[steps > 0])
    unit = min(clock.units, key=lambda unit: abs(np.log(unit * step / _TYPICAL)))
    if unit == 1e-3 and times[0] < _EPOCH_MILLISECONDS and not (times % 1).any():
        if not (rate or names.MILLISECONDS.search(table.header[column])):
            text = (
                "The beat times are whole numbers. How many make a second (1000 for milliseconds)?"
            )
            raise OptionNeeded(text, "rate")
        unit = 1 / (rate or 1000)
    distinct = np.unique((unit * steps).round(3))
    if len(distinct) > 1 and np.diff(distinct).min() > _COARSEST:
        raise InputError(
            "These are not RR intervals. The values only rise, like times, but are too coarse to "
            "time beats: those need hundredths of a second."
        )
    seconds, _ = unwrap(unit * times, clock, readings.index.to_numpy(), _TYPICAL)
    source = f"{name}: the differences of beat times."
    return from_beats(seconds, source, clock.start(seconds[0], unit))
