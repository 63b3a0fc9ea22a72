"""Measurements as clinics write them: 5.8 mmol/L, <0.01, 120/80, two, and codes for a gap."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from hdp.tables.cells import GAP_CODES, decimal_mark, is_gap, parse_numbers, split_unit, tidy
from hdp.tables.table import Table

COUNT_WORDS = {"none": 0, "nil": 0} | {
    word: number
    for number, word in enumerate(
        ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
    )
}
_LIMIT = r"(?i)^(?:[<>]=?|[≤≥＜＞]|less than|(?:greater|more) than|below|above)\s*"  # noqa: RUF001
_PAIR = r"^(\d{2,3})\s*/\s*(\d{2,3})(\s*[a-zA-Z ]*)$"
_GROUPED = r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}"
_NINES = (9, 9.9, 99, 99.9, 888, 999, 999.9, 8888, 9999, 99_999, 999_999)


@dataclass(frozen=True, eq=False)
class Figures:
    """One entry a cell."""

    numbers: np.ndarray  # NaN where it has none
    gaps: np.ndarray
    units: np.ndarray  # what follows the number, if anything
    limits: np.ndarray  # beyond a laboratory's limit, and read as that limit
    doubtful: np.ndarray  # its mark could be a decimal or a thousands separator
    diastolic: np.ndarray  # the 80 of 120/80, whose number is 120

    def take(self, places: np.ndarray) -> "Figures":
        return Figures(*(entries[places] for entries in vars(self).values()))


def read_figures(cells: pd.Series, table: Table, decimal: str | None = None) -> Figures:
    """`decimal` is the mark that the user named. Without it, the column or the file shows it."""
    text, gaps = tidy(cells).reset_index(drop=True), is_gap(cells)
    units, limits = np.full(len(text), "", dtype=object), np.zeros(len(text), dtype=bool)
    diastolic = np.full(len(text), np.nan)
    if (ornate := ~gaps & ~text.str.fullmatch(r"-?[0-9.,]+").to_numpy()).any():
        ornate &= np.isnan(parse_numbers(text, "."))
        bare = text[ornate].str.replace(_LIMIT, "", regex=True)
        limits[ornate] = bare != text[ornate]
        bare = bare.str.replace(r"^([0-9.,]+)-$", r"-\1", regex=True)
        pairs = bare.str.extract(_PAIR)
        paired = pairs[0].astype(float) > pairs[1].astype(float)
        diastolic[ornate] = pairs[1].astype(float).where(paired)
        bare = bare.mask(paired, pairs[0] + pairs[2])
        figures, endings = split_unit(bare)
        units[ornate] = endings
        text[ornate] = figures.str.strip().where(endings != "", bare)

    grouped = text.str.fullmatch(_GROUPED).to_numpy()
    mark = decimal or table.decimal
    if grouped.any() and not decimal and mark is None and _dots_may_group(text, grouped, table):
        text = text.mask(grouped, "")
    elif decimal and grouped.any():
        thousands = grouped & ~text.str.contains(decimal, regex=False).to_numpy()
        text = text.mask(thousands & (decimal_mark([text]) in (None, decimal)), _digits(text))
    numbers = parse_numbers(text, mark)
    found = ~np.isnan(numbers)
    return Figures(
        numbers, gaps, np.where(found, units, ""), limits & found, grouped & ~found, diastolic
    )


def _digits(text: pd.Series) -> pd.Series:
    return text.str.replace("[.,]", "", regex=True)


def _dots_may_group(text: pd.Series, grouped: np.ndarray, table: Table) -> bool:
    """4.435 beside 991, or in a file with the semicolons of a country of decimal commas."""
    if not table.separator or decimal_mark([text]):  # only a text file has lost its numbers' type
        return False
    whole = parse_numbers(text[~grouped])
    return table.separator == ";" or bool((whole >= 100).any())


def far_below(numbers: np.ndarray, low: float, high: float) -> np.ndarray:
    """Which are codes such as -999, given the range of the real values."""
    return np.isin(numbers, GAP_CODES) & ((low >= 0) | (numbers < min(2 * low - high, -9)))


def lone_code(numbers: np.ndarray, counts: np.ndarray) -> float | None:
    """A value such as 999 or -9 that stands so far from the others that it may mean a gap."""
    known = np.isfinite(numbers)
    values, places = np.unique(numbers[known], return_inverse=True)
    rows = np.bincount(places, counts[known], len(values))
    if len(values) < 3:
        return None
    for end, inner, span, codes in (
        (-1, -2, values[-2] - values[0], _NINES),
        (0, 1, values[-1] - values[1], GAP_CODES),
    ):
        apart = abs(values[end] - values[inner]) / span
        # A lone 99 may be an old patient. A lone 999 is seldom a result.
        often = rows[end] >= 3 and rows[end] >= rows[inner]
        if values[end] in codes and apart > 0.25 and (often or abs(values[end]) > 500):
            return float(values[end])
    return None
