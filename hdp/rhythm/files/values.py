"""The cells of an RR column as numbers, and those as seconds."""

import numpy as np
import pandas as pd

from hdp.tables.cells import decimal_mark, distinct, parse_numbers

SAMPLE = 1000  # filled cells that show what a column holds
_LONGEST_GAP = 86_400.0  # seconds; a larger value is an error code
_ONE = r"(?:\d{3,5}(?:\.\d+)?|\d\.\d+)"
_SEVERAL = rf"{_ONE}(?:(?:[ ;|/]+|, +){_ONE})+[ ;|,]*"
# 812,790 is two intervals only in a column whose other cells are whole milliseconds.
_BARE_COMMAS = r"\d{3,4}(?:,(?:[2-9]\d\d|[1-9]\d{3}))+"


def sample(cells: pd.Series) -> pd.Series:
    return cells[cells != ""].head(SAMPLE)


def numbers(cells: pd.Series) -> np.ndarray:
    """With a point in 1,024, which is the same interval whether it is 1024 ms or 1.024 s."""
    return parse_numbers(_pointed(cells))


def times(cells: pd.Series) -> np.ndarray:
    """In a clock, 12,406 has a decimal comma if no other cell shows which it is."""
    text = _pointed(cells)
    comma = text.str.contains(",", regex=False).any() and not decimal_mark([text])
    return parse_numbers(cells, ",") if comma else parse_numbers(text)


def one_a_row(cells: pd.Series) -> pd.Series:
    """Split cells such as "456 449" or "[456, 449]". Each part keeps its row's label."""
    if not cells.str.contains(r"[ ,;|/\[(]").any():
        return cells
    listed = cells.str.match(r"[\[(].*[\])]$")
    cells = cells.mask(listed, cells.str.strip("[]() "))
    several = cells.str.fullmatch(_SEVERAL) | (listed & cells.str.contains(",", regex=False))
    if cells.str.fullmatch(r"\d{3,4}").any() and not cells.str.fullmatch(r"\d{3,},\d\d?").any():
        several |= cells.str.fullmatch(_BARE_COMMAS)
    if not several.any():
        return cells
    parted = cells.mask(several, cells.str.strip(" ;|,").str.replace("[ ,;|/]+", "\n", regex=True))
    return parted.str.split("\n").explode().astype(str)


def seconds(cells: pd.Series, rate: float | None = None) -> tuple[np.ndarray, str]:
    """The intervals, with 0 for what is unreadable, and their unit.

    Without a sampling rate the values show the unit: no heart beats every 10 s, or every 10 ms.
    """
    text, places = distinct(cells)  # a week has only thousands
    text = _pointed(text)
    three_places = text.str.fullmatch(r"\d\.\d{3}").to_numpy()
    values = parse_numbers(text.mask(three_places, ""))
    counts = np.bincount(places, minlength=len(values))
    counted = bool(counts[values > 10].sum() > counts[(values > 0) & (values <= 10)].sum())
    values[three_places] = text[three_places].astype(float) * (1000 if counted else 1)
    if counted:
        values /= rate or 1000
    values = np.where((values > 0) & (values <= _LONGEST_GAP), values, 0)[places]
    if counted and rate:
        return values, f"samples at {rate:g} Hz"
    return values, "milliseconds" if counted else "seconds"


def _pointed(cells: pd.Series) -> pd.Series:
    return cells.str.replace(r"^(\d),(\d{3})$", r"\1.\2", regex=True).str.replace(
        r"\s*m?s$", "", regex=True
    )
