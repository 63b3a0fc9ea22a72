"""Find the RR intervals in a table, their unit, and the gaps that its clock shows."""

import re

import numpy as np
import pandas as pd

from hdp.errors import InputError
from hdp.rhythm.analysis import MOST_INTERVALS, Recording
from hdp.rhythm.plausibility import check_intervals, is_typical
from hdp.rhythm.windows import LONGEST, usable
from hdp.tables.cells import parse_numbers, tidy
from hdp.tables.sheet import HEAD, Sheet, read_sheet

# Names for the column, the surer first.
_RR_NAMES = (
    re.compile(r"(?<![a-z])(r[-_ ]?r|nn|ibi)(i|s|ms|int[a-z]*)?(?![a-z])"),
    re.compile(r"interval|inter-?beat"),
)
_OTHER_SIGNALS = re.compile(r"(?<![a-z])(ecg|ekg|ppg|pleth|mlii|mv|[uµμ]v|bpm|rmssd|sdnn)(?![a-z])")
_CLOCK_NAMES = re.compile(r"time|date|since start|elapsed")
_SPACED = r"(?!\d \d{3}$)[\d.]+ +[\d.]+"  # two numbers, and not 1 024
_LONGEST_GAP = 86_400.0  # seconds; a larger value is an error code


def read_rr_table(name: str, content: bytes) -> Recording:
    sheet = read_sheet(content, max_rows=MOST_INTERVALS)
    header, body = _header_and_body(_regrouped(sheet))
    column = _rr_column(header, body)
    intervals, unit = _seconds(body[column])
    check_intervals(intervals)
    for clock in (other for other in body if _CLOCK_NAMES.search(header[other].lower())):
        if clock != column and (gaps := _gaps(body[clock], intervals)) is not None:
            before = np.flatnonzero(gaps)
            intervals = np.insert(intervals, before, gaps[before])
            break
    intervals = intervals[: np.flatnonzero(usable(intervals))[-1] + 1]  # a footer is no gap
    where = f"column “{header[column]}”" if header[column] else f"column {column + 1}"
    place = f", from {where}" if body.shape[1] > 1 else ""
    return Recording(intervals, f"{name}: intervals in {unit}{place}.")


def _regrouped(sheet: Sheet) -> pd.DataFrame:
    """The cells, put right for the layouts that only a list of numbers has."""
    cells = sheet.cells.apply(tidy)
    if cells.shape[1] == 1 and cells[0].head(2 * HEAD).str.match(_SPACED).mean() > 0.5:
        cells = cells[0].str.split(expand=True).fillna("")
    if cells.shape[1] > max(HEAD, len(cells)) and len(cells) == 1:  # all on one line
        return cells.T.set_axis([0], axis=1)
    if cells.shape[1] > 1:
        # In one column of 0,812 or 1,024, the comma has been taken for a separator.
        numeric = cells[0].str.fullmatch(r"[-+.\d]+").to_numpy()
        alone = numeric & (sheet.widths == 1)
        split = (sheet.widths == 2) & cells[0].str.fullmatch(r"\d") & cells[1].str.fullmatch(r"\d+")
        if split.any() and np.sum(alone | split) > 0.9 * numeric.sum():
            cells[0] = cells[0].mask(split, cells[0] + "," + cells[1])
            cells.loc[split, 1] = ""
    return cells


def _header_and_body(cells: pd.DataFrame) -> tuple[pd.Series, pd.DataFrame]:
    """Split where the rows of numbers begin, and keep the columns that they fill."""
    top = cells.head(2 * HEAD)
    numbers = np.column_stack([~np.isnan(parse_numbers(_pointed(top[one]))) for one in top])
    usual = numbers.mean(axis=0) > 0.3
    if not usual.any():
        raise InputError(
            "The file has no column of numbers. It should hold RR intervals, one a line, in "
            "milliseconds or seconds."
        )
    start = int(np.argmax(numbers[:, usual].sum(axis=1) > usual.sum() / 2))
    titles, body = cells.iloc[:start], cells.iloc[start:]
    body = body.loc[:, (body.head(HEAD) != "").mean() > 0.3]
    rows = [row for _, row in titles.iterrows()]
    named = [row for row in rows if _RR_NAMES[0].search(" ".join(row).lower())]
    header = (named or rows or [pd.Series("", cells.columns)])[-1]
    if body.shape[1] == 1:  # the words of its name may have been split
        header = pd.Series(" ".join(header).strip(), body.columns)
    return header[body.columns], body


def _rr_column(header: pd.Series, body: pd.DataFrame) -> int:
    for pattern in _RR_NAMES:
        named = [column for column in body if pattern.search(header[column].lower())]
        if len(named) > 1:
            named = [column for column in named if _looks_like_rr(body[column])] or named[:1]
        if len(named) > 1:
            raise InputError(
                f"More than one column holds intervals: {_names(header[named])}. Keep one."
            )
        if named:
            return named[0]
    if body.shape[1] == 1 and not _OTHER_SIGNALS.search(header.iloc[0].lower()):
        return body.columns[0]
    if (header != "").any():
        raise InputError(
            f"No column is named as RR intervals. The columns are {_names(header)}. "
            "If one holds the time between beats, name it RR."
        )
    likely = [column for column in body if _looks_like_rr(body[column])]
    if len(likely) != 1:
        raise InputError(
            f"The table has {body.shape[1]:,} columns and no header, and "
            f"{len(likely) or 'none'} of them could be RR intervals. Add a header row that names "
            "the right one RR."
        )
    return likely[0]


def _looks_like_rr(cells: pd.Series) -> bool:
    values = _seconds(cells.head(1000))[0]
    return is_typical(values) and bool(np.any(np.diff(values[values > 0]) < 0))


def _names(header: pd.Series) -> str:
    return ", ".join(f"“{name[:40]}”" for name in header[:8]) + " and more" * (len(header) > 8)


def _pointed(cells: pd.Series) -> pd.Series:
    """With a point in 1,024, which is the same interval whether it is 1024 ms or 1.024 s."""
    return cells.str.replace(r"^(\d),(\d{3})$", r"\1.\2", regex=True).str.replace(
        r"\s*m?s$", "", regex=True
    )


def _seconds(cells: pd.Series) -> tuple[np.ndarray, str]:
    """The values show the unit: no heart beats every 10 s, or every 10 ms."""
    text = _pointed(cells)
    three_places = text.str.fullmatch(r"\d\.\d{3}").to_numpy()
    values = parse_numbers(text.mask(three_places, ""))
    in_ms = np.sum(values > 10) > np.sum((values > 0) & (values <= 10))
    values /= 1000 if in_ms else 1
    values[three_places] = text[three_places].astype(float)
    values[~((values > 0) & (values <= _LONGEST_GAP))] = 0
    return values, "milliseconds" if in_ms else "seconds"


def _gaps(cells: pd.Series, intervals: np.ndarray) -> np.ndarray | None:
    """Seconds lost before each row, as when a strap loses contact. None if this is no clock."""
    clock = parse_numbers(_pointed(cells))
    if np.isnan(clock).all():
        stamps = pd.to_datetime(cells, format="ISO8601", errors="coerce", utc=True)
        clock = (stamps - stamps.min()).dt.total_seconds().to_numpy()
    steps = np.diff(clock)
    if np.mean(steps > 0) < 0.3:  # too coarse to time beats
        return None
    # A numeric clock may count seconds, milliseconds or finer.
    clock = clock / 1000 ** np.round(
        np.log10(np.median(steps[steps > 0]) / np.median(intervals)) / 3
    )
    # A late delivery catches up again; only time that stays lost is a gap.
    lost = np.fmin.accumulate((clock - np.cumsum(intervals))[::-1])[::-1]
    jumps = np.diff(lost, prepend=lost[0])
    return np.where((jumps > LONGEST) & (jumps <= 30 * _LONGEST_GAP), jumps, 0)
