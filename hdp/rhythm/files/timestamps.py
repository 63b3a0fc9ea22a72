"""Dates and times of day, as devices and spreadsheets write them, in seconds."""

import datetime
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

DAY = 86_400
EPOCH = datetime.datetime(1970, 1, 1)
_STAMP = (
    r"^(?P<date>.*?)[ T_,]*(?P<hours>\d{1,3}):(?P<minutes>\d\d)(?::(?P<seconds>\d\d))?"
    r"(?:[.,:](?P<fraction>\d+))? *(?P<half>[AaPp])?(?:\.?[Mm]\.?)?"
    r" *(?P<zone>Z|(?:UTC|GMT)?[+-]\d\d:?(?:\d\d)?|UTC|GMT)?(?P<rest>.*)$"
)
_DATE = r"\d{1,4}[-./ ]\w{1,9}[-./, ]+\d{1,4}|[A-Za-z]{3,9}\.? \d\d?,? \d{4}"
_HOUR, _SIXTY = r"([01]?\d|2[0-3])", r"([0-5]\d)"
# 20240301T235500, 235500, and 01.03.2024 23.55.00
_WITHOUT_COLONS = (
    rf"^(20\d\d[01]\d[0-3]\d)[T_ -]?(\d\d){_SIXTY}{_SIXTY}(\.\d+)?$",
    rf"^(){_HOUR}{_SIXTY}{_SIXTY}(\.\d+)?$",
    rf"^(\S+)[ T_]{_HOUR}[.-]{_SIXTY}[.-]{_SIXTY}([.,]\d+)?$",
)
_MOST_DATES = 400
_OLDEST_YEAR = 1971  # spreadsheets and unset clocks put a bare time on a day before this


@dataclass(frozen=True, eq=False)
class Timestamps:
    seconds: np.ndarray  # since 1970, or since midnight; NaN where unreadable
    dated: bool = False  # the date is known, beyond the doubt of 01/02/2024
    time_of_day: bool = True  # false for minutes and seconds alone
    has_days: bool = False
    zone: datetime.timezone | None = None
    maybe_minutes: bool = False  # 12:34 is read as hours and minutes, but may not be


def with_colons(cells: pd.Series) -> pd.Series:
    """A plain number is told from such times because, in so many steps, it would pass 59."""
    if cells.str.replace(r"^(\d+)\.\d+$", r"\1", regex=True).nunique() <= 60:
        return cells
    for pattern in _WITHOUT_COLONS:
        if all(part.str.fullmatch(pattern).all() for part in (cells.head(), cells[cells != ""])):
            return cells.str.replace(pattern, r"\1 \2:\3:\4\5", regex=True).str.strip()
    return cells


def is_time(cells: pd.Series) -> bool:
    return bool(cells.str.contains(r"\d:\d\d").mean() > 0.5)


def is_date(cells: pd.Series) -> bool:
    return bool(cells.str.fullmatch(rf"(?:{_DATE})(?: 00:00(?::00)?)?").mean() > 0.5)


def read_timestamps(cells: pd.Series) -> Timestamps:
    found = pc.extract_regex(pa.array(cells, pa.string()), _STAMP)
    parts = pd.DataFrame(
        {
            field.name: pd.array(part, "str")
            for field, part in zip(found.type, found.flatten(), strict=True)
        }
    ).fillna("")

    def number(text: pd.Series, blank: str = "0") -> np.ndarray:
        return pa.array(text.mask(text == "", blank)).cast(pa.float64()).to_numpy()

    hours, half = number(parts["hours"], "nan"), parts["half"].str.lower()
    hours = np.where(half == "", hours, hours % 12 + 12 * (half == "p"))
    seconds = 3600 * hours + 60 * number(parts["minutes"])
    fraction, dates = (
        number("0." + parts["fraction"]),
        (parts["date"] + " " + parts["rest"]).str.strip(),
    )
    two_parts = (parts["seconds"] == "").all() and (dates == "").all() and (half == "").all()
    if two_parts and fraction.any():
        return Timestamps(seconds / 60 + fraction, time_of_day=False)
    seconds += number(parts["seconds"]) + fraction

    codes, zones = pd.factorize(parts["zone"])
    offsets = np.array([_offset(zone) for zone in zones])[codes]
    first = int(np.argmax(np.isfinite(seconds)))
    zone = datetime.timezone(datetime.timedelta(seconds=int(offsets[first])))
    days, dated = _days(dates)
    return Timestamps(
        seconds + offsets[first] - offsets + (0 if days is None else DAY * days),
        dated=dated,
        has_days=days is not None,
        zone=zone if dated and parts["zone"].iloc[first] else None,
        maybe_minutes=bool(two_parts),
    )


def _offset(zone: str) -> int:
    digits = re.sub(r"\D", "", zone).ljust(4, "0")
    return (3600 * (int(digits[:2]) % 24) + 60 * int(digits[2:])) * (-1 if "-" in zone else 1)


def _days(dates: pd.Series) -> tuple[np.ndarray | None, bool]:
    """Days since 1970, and whether the date is certain.

    Where day and month could be either way round, the reading that spans fewer days is right. If
    both span the same, the steps between days are still known.
    """
    codes, texts = pd.factorize(dates)
    if any(re.fullmatch(r"\d+ days?", text) for text in texts):  # a spreadsheet's duration
        return np.array([int(re.sub(r"\D", "", text) or 0) for text in texts])[codes], False
    if len(texts) > _MOST_DATES:
        return None, False
    readings = [np.array([_day(text, first) for text in texts]) for first in (True, False)]
    if np.isnan(readings[0][codes]).mean() > 0.5:
        return None, False
    spans = [np.nanmax(days) - np.nanmin(days) for days in readings]
    days = readings[int(np.argmin(spans))]
    certain = spans[0] != spans[1] or np.array_equal(readings[0], readings[1], equal_nan=True)
    return days[codes], bool(certain and np.nanmin(days) >= 365 * (_OLDEST_YEAR - 1970))


def _day(text: str, day_first: bool) -> float:
    # A year that comes first is always followed by the month, and points mark a day first.
    day_first = not re.match(r"\d{4}", text) and (day_first or bool(re.match(r"\d+\.\d", text)))
    try:
        return (parser.parse(text, dayfirst=day_first, default=EPOCH, ignoretz=True) - EPOCH).days
    except (ValueError, OverflowError):
        return np.nan
