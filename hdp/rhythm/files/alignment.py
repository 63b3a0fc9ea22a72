"""Set a recording's intervals against a clock: they must add up to it, but for its gaps."""

from dataclasses import replace

import numpy as np
import pandas as pd

from hdp.errors import InputError
from hdp.rhythm.files.clocks import UNITS, Clock
from hdp.rhythm.files.options import SAMPLING_RATES
from hdp.rhythm.files.timestamps import DAY
from hdp.rhythm.recording import Recording
from hdp.rhythm.windows import LONGEST

_HOUR = 3600
_CATCH_UP = 64  # beats within which a late delivery is made good
_COARSEST = 300  # seconds between readings
_DRIFT = 0.05  # by which intervals and clock may disagree
_SET_BACK = 60  # seconds; a clock that goes back by less has only been corrected
_MOST_TURNS = 200  # of a dial; more steps back are rows out of order


class UnusableClock(Exception):
    """The column tells nothing about the recording. The message says why."""


def align(recording: Recording, clock: Clock, lines: np.ndarray) -> Recording:
    """Add what the clock shows. `lines` holds each interval's line in the file."""
    readings, intervals = clock.readings.loc[lines].to_numpy(), recording.intervals
    known = np.flatnonzero(np.isfinite(readings))
    if np.diff(known, prepend=-1, append=len(lines)).max() > _CATCH_UP or len(known) < 2:
        raise UnusableClock("it cannot be read")
    unit, tick = _unit_and_tick(readings[known], np.cumsum(intervals)[known], clock)
    seconds, notes = np.full(len(lines), np.nan), list(recording.notes)
    seconds[known], set_back = unwrap(unit * readings[known], clock, lines[known], tick)
    if set_back:
        notes.append("The clock was put back by an hour. Later times are shown as if it was not.")
    if _marks_beginnings(seconds, intervals):
        seconds = seconds + intervals
    # A long value that the clock did not wait for is an error code.
    unwaited = np.diff(seconds, prepend=np.nan) + max(tick, LONGEST) < intervals
    intervals = np.where(unwaited, 0, intervals)

    coarse = tick > LONGEST
    behind = _least_ahead(seconds - np.cumsum(intervals), _CATCH_UP + int(4 * tick))
    lost = _coarse_gaps(seconds, behind, tick) if coarse else np.diff(behind, prepend=behind[0])
    if coarse:
        notes.append(
            f"The clock moves in steps of {tick:.0f} s: gaps under {2 * tick:.0f} s may be missed."
        )
    _check_total(seconds[known], intervals, lost, tick, clock.label)
    # A clock that drops its fractions reads one whole step late at most.
    step = np.diff(np.unique(seconds[known])).min()
    dropped = step if min(abs(step - 1), abs(step - 60)) < 1e-3 else 0
    return replace(
        recording,
        intervals=intervals,
        lost=np.maximum(lost, -intervals / 2),
        start=clock.start(behind[0] + dropped, unit),
        notes=tuple(notes),
    )


def unwrap(
    seconds: np.ndarray, clock: Clock, lines: np.ndarray, tick: float
) -> tuple[np.ndarray, bool]:
    """Carry on past midnight or the end of a dial, and say whether summer time ended."""
    steps, stamps = np.diff(seconds), clock.stamps
    daily = seconds.max() <= DAY and stamps is not None and stamps.time_of_day
    dial = _HOUR if stamps and not stamps.time_of_day and seconds.max() < _HOUR else DAY
    backward, added = np.flatnonzero(steps < -_SET_BACK - tick), np.zeros(len(seconds))
    for at in backward:
        hours = round(-steps[at] / _HOUR)
        if hours and abs(steps[at] + hours * _HOUR) <= LONGEST + tick:
            added[at + 1] = hours * _HOUR
        elif (daily or -dial < steps[at] < -dial / 2) and len(backward) <= _MOST_TURNS:
            added[at + 1] = dial
        else:
            raise InputError(
                f"The clock, “{clock.label}”, runs backward at line {lines[at + 1]:,}. Put the "
                "rows in order of time or, if they are several recordings, give one at a time."
            )
    return seconds + np.cumsum(added), bool(stamps and stamps.time_of_day and _HOUR in added)


def _unit_and_tick(readings: np.ndarray, elapsed: np.ndarray, clock: Clock) -> tuple[float, float]:
    """The seconds in one of the clock's units, and between one reading and the next."""
    moves = np.append(np.flatnonzero(np.diff(readings)), len(readings) - 1)
    readings, elapsed = readings[moves], elapsed[moves]
    if len(moves) < 3 or (tick := float(np.median(np.diff(elapsed)))) > _COARSEST:
        raise UnusableClock("it hardly moves")
    if np.mean(np.diff(readings) < 0) > 0.25:
        raise InputError(
            f"The clock, “{clock.label}”, goes back and forth. Put the rows in order of time or, "
            "if the column is no clock, delete it."
        )
    # A clock that times each beat shows its unit even where most beats follow a gap.
    ratios = np.diff(elapsed) / np.diff(readings)
    units = clock.units
    if units == UNITS and not clock.certain:  # it may count samples
        units += tuple(1 / rate for rate in SAMPLING_RATES)
    agreement = [np.mean(np.abs(ratios / unit - 1) < 0.01) for unit in units]
    if max(agreement) > 0.25:
        return units[int(np.argmax(agreement))], tick
    span = min(16, len(moves) // 2)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = np.nanmedian(
            (elapsed[span:] - elapsed[:-span]) / (readings[span:] - readings[:-span])
        )
        misfits = np.abs(np.log(ratio / np.array(clock.units)))
    if not clock.certain and not misfits.min() < 0.2:
        raise UnusableClock("it keeps another pace")
    return clock.units[int(np.argmin(misfits))], tick


def _marks_beginnings(seconds: np.ndarray, intervals: np.ndarray) -> bool:
    """Some files give the time at which each interval begins."""
    steps = np.diff(seconds)
    begins, ends = (np.sum(np.abs(steps - x) < 0.002) for x in (intervals[:-1], intervals[1:]))
    return bool(begins > max(ends, len(steps) / 2))


def _least_ahead(values: np.ndarray, count: int) -> np.ndarray:
    """A late delivery catches up again; only time that stays lost is missing."""
    backward = pd.Series(values[::-1])
    return backward.rolling(count, min_periods=1).min().bfill().to_numpy()[::-1]


def _coarse_gaps(seconds: np.ndarray, behind: np.ndarray, tick: float) -> np.ndarray:
    """A coarse clock proves a gap only by skipping a step."""
    steps = np.diff(pd.Series(seconds).ffill(), prepend=np.nan)
    resumes, lost = np.flatnonzero(steps > 1.5 * tick + LONGEST), np.zeros(len(seconds))
    lost[resumes] = np.diff(behind[np.append(0, resumes)])
    return np.where(lost > LONGEST, lost, 0)


def _check_total(
    seconds: np.ndarray, intervals: np.ndarray, lost: np.ndarray, tick: float, label: str
) -> None:
    total = intervals[1:].sum()
    shown = seconds[-1] - seconds[0] - lost[lost > LONGEST].sum()
    allowed = _DRIFT * total + 2 * tick + LONGEST
    totals = f"they last {total:,.0f} s, and “{label}” shows {shown:,.0f} s"
    if total - shown > allowed:
        raise InputError(
            f"The intervals outlast the clock: {totals}. They may have been resampled or repeated, "
            "which hides AF. Export one interval for each beat."
        )
    steps = np.diff(seconds)
    on_a_grid = np.mean(np.abs(steps - np.median(steps)) < 1e-3) > 0.98
    if shown - total > allowed and (on_a_grid or tick > LONGEST):
        raise InputError(
            f"The intervals do not add up to the clock: {totals}. Beats are missing, as when one "
            "value is logged each second. Export every beat, or delete a column that is no clock."
        )
