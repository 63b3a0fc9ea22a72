"""The columns of a table that tell the time, and the unit that each one counts in."""

import datetime
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hdp.rhythm.files import names, values
from hdp.rhythm.files.columns import runs_one_way
from hdp.rhythm.files.layout import BeatTable
from hdp.rhythm.files.timestamps import (
    DAY,
    EPOCH,
    Timestamps,
    is_date,
    is_time,
    read_timestamps,
    with_colons,
)
from hdp.rhythm.recording import Start

UNITS = (1, 1e-3, 1e-6, 1e-9, 60, 3600, DAY)  # seconds in one step of a clock of numbers
_EPOCH_SECONDS = (1e9, 4e9)  # 2001 to 2096
_EXCEL_DAYS, _EXCEL_1970 = (30_000, 70_000), 25_569
_ELAPSED = 60  # a time that starts within so many seconds of zero is no time of day


@dataclass(frozen=True, eq=False)
class Clock:
    label: str
    readings: pd.Series  # by line in the file; NaN where unreadable
    stamps: Timestamps | None = None  # if it is written as times rather than numbers
    origin: float = 0.0  # seconds since 1970 from which it counts, as Empatica's header gives
    certain: bool = True  # false for a column that merely rises

    @property
    def units(self) -> tuple[float, ...]:
        if self.stamps is None:
            return UNITS
        return (1, 1 / 60) if self.stamps.maybe_minutes else (1,)

    @property
    def newest_first(self) -> bool:
        return bool(np.sign(np.diff(self.readings.dropna())).sum() < 0)

    @property
    def tells_the_hour(self) -> bool:
        return self.stamps is not None or self.readings.max() > _EPOCH_SECONDS[0]

    def start(self, seconds: float, unit: float) -> Start | None:
        """What a reading of so many seconds means, if it is more than a time since the start."""
        seconds += self.origin
        if stamps := self.stamps:
            if not stamps.time_of_day or unit != 1 or (seconds < _ELAPSED and not stamps.has_days):
                return None
            return _start(seconds, stamps.dated, stamps.zone)
        if unit <= 1 and _EPOCH_SECONDS[0] <= seconds <= _EPOCH_SECONDS[1]:
            return _start(seconds, True, datetime.UTC)
        if unit == DAY and _EXCEL_DAYS[0] <= seconds / DAY <= _EXCEL_DAYS[1]:
            return _start(seconds - _EXCEL_1970 * DAY, True)
        return _start(seconds, False) if unit == DAY and _ELAPSED <= seconds < DAY else None


def find_clocks(table: BeatTable, besides: list[int]) -> list[Clock]:
    """The likelier first. A real clock comes before a running total, which shows no gap."""
    table = _with_times_joined(table)
    samples = {each: values.sample(table.body[each]) for each in table.body if each not in besides}
    dates = [each for each, cells in samples.items() if is_date(cells)]
    clocks = []
    for column, cells in samples.items():
        timed = is_time(cells) or names.TIME.search(table.header[column])
        if column not in dates and (timed or (runs_one_way(cells) and not _row_numbers(cells))):
            clocks.append(read_clock(table, column, table.body[dates[0]] if dates else None))
    return sorted(clocks, key=lambda clock: (not clock.tells_the_hour, not clock.certain))


def read_clock(table: BeatTable, column: int, dates: pd.Series | None = None) -> Clock:
    cells, name, label = table.body[column], table.header[column], table.label(column)
    if is_time(sample := values.sample(cells)):
        if dates is not None and sample.str.match(r"\d+:").all():
            days = dates.str.replace(r" 00:00(:00)?$", "", regex=True).replace("", None).ffill()
            cells = (days + " " + cells).fillna("")
        stamps = read_timestamps(cells)
        return Clock(label, pd.Series(stamps.seconds, cells.index), stamps)
    readings = pd.Series(values.times(cells), cells.index)
    origin = values.numbers(pd.Series([name], dtype=str))[0]
    if _EPOCH_SECONDS[0] <= origin <= _EPOCH_SECONDS[1]:
        return Clock(f"column {column + 1}", readings, origin=origin)
    return Clock(label, readings, certain=not name or bool(names.TIME.search(name)))


def _with_times_joined(table: BeatTable) -> BeatTable:
    """Times written with no colons, or across three columns, in the usual form."""
    body = table.body.copy()
    for column in body:
        if names.TIME.search(table.header[column]):
            body[column] = with_colons(body[column])
    parts = [
        [each for each in body if name.fullmatch(table.header[each])] for name in names.CLOCK_PARTS
    ]
    if all(parts):
        hours, minutes, seconds = (body.pop(found[0]) for found in parts)
        minutes, seconds = (
            part.str.replace(r"^(\d)\b", r"0\1", regex=True) for part in (minutes, seconds)
        )
        body[parts[0][0]] = hours + ":" + minutes + ":" + seconds
    return BeatTable(table.header, body)


def _row_numbers(cells: pd.Series) -> bool:
    numbers = values.numbers(cells)
    return bool(np.mean(np.abs(np.diff(numbers)) == 1) > 0.98 and np.nanmax(numbers) < 1e9)


def _start(seconds: float, dated: bool, zone: datetime.timezone | None = None) -> Start:
    moment = EPOCH + datetime.timedelta(seconds=seconds if dated else seconds % DAY)
    return Start(moment.replace(tzinfo=zone), dated)
