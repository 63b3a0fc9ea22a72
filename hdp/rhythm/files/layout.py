"""Where a sheet's titles end and its rows of beats begin."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from hdp.errors import InputError
from hdp.rhythm.files import names
from hdp.rhythm.files.values import numbers
from hdp.tables.cells import tidy
from hdp.tables.sheet import HEAD, Sheet

# Two cells or more, and neither 1 024 nor a date with its time.
_SPACED = r"(?!\d \d{3}$)(?:\d[\d./-]+ )?[\d.:]+[ \t]+(?:[\d.]+(?![\d:])|[A-Za-z](?: |$))"
_TIME_OR_LIST = r".*\d:\d\d|[\[(]?\d[\d.]+[ ,;|/\])]+(?:\d|$)|\[\]"


@dataclass(frozen=True, eq=False)
class BeatTable:
    header: pd.Series  # by column; empty where there is none
    body: pd.DataFrame  # text, indexed by line in the file

    def label(self, column: int) -> str:
        name = self.header[column]
        return name if name and (self.header == name).sum() == 1 else f"column {column + 1}"

    def rows(self, chosen: np.ndarray | pd.Series | slice) -> "BeatTable":
        return replace(self, body=self.body.loc[chosen])


def find_beat_table(sheet: Sheet) -> BeatTable:
    cells = _regrouped(sheet)
    top = cells.head(2 * HEAD)
    data = np.column_stack([_is_data(top[column]) for column in top])
    usual = data.mean(axis=0) > 0.3
    if not usual.any():
        raise InputError(
            "The file has no column of numbers. It should hold RR intervals, one a line, in "
            "milliseconds or seconds."
        )
    filled = data[:, usual].sum(axis=1)
    wordless = (data | (top == "").to_numpy()).all(axis=1)
    start = int(np.argmax((filled > usual.sum() / 2) | (wordless & (filled > 1))))
    titles, body = cells.iloc[:start], cells.iloc[start:]
    counts = (body != "").sum()
    # Beside a lone column, a footer or a stray remark makes no second one.
    body = body.loc[:, counts >= (3 if (counts >= 3).sum() == 1 else 1)]
    # A first row of beats whose value is unreadable is no header.
    timed = data[:start, usual].any(axis=1)
    if body.shape[1] > 1 and ((titles[~timed] != "").sum(axis=1) > 1).any():
        titles = titles[~timed]
    return BeatTable(_header(titles, body.columns), body)


def _is_data(cells: pd.Series) -> np.ndarray:
    return ~np.isnan(numbers(cells)) | cells.str.match(_TIME_OR_LIST).to_numpy()


def _header(titles: pd.DataFrame, columns: pd.Index) -> pd.Series:
    """The last row that names the intervals or the time, with any row of units under it."""
    if len(columns) == 1:  # the words of its name may have been split
        rows = [pd.Series(" ".join(row).strip(), columns) for row in titles.to_numpy()]
    else:
        rows = [row for _, row in titles[columns].iterrows() if (row != "").sum() > 1]
    for pattern in (names.RR, names.INTERVAL, names.TIME):
        if named := [at for at, row in enumerate(rows) if pattern.search(" ".join(row))]:
            return pd.concat(rows[named[-1] :][:2], axis=1).agg(" ".join, axis=1).str.strip()
    return rows[-1] if rows else pd.Series("", columns)


def _regrouped(sheet: Sheet) -> pd.DataFrame:
    """The cells, put right for the layouts that only a list of numbers has."""
    cells = sheet.cells.apply(tidy)
    if cells.shape[1] == 1 and cells[0].head(2 * HEAD).str.match(_SPACED).mean() > 0.5:
        # A unit in brackets belongs to the name before it.
        cells = cells[0].str.replace(r" +([(\[])", r"\1", regex=True).str.split(expand=True)
        cells = cells.fillna("")
    if cells.shape[1] > max(HEAD, len(cells)) and len(cells) == 1:  # all on one line
        return cells.T.set_axis([0], axis=1)
    if cells.shape[1] > 1:
        # In one column of 0,812 or 1,024, the comma has been taken for a separator.
        numeric = cells[0].str.fullmatch(r"[-+.\d]+").to_numpy()
        alone = numeric & (sheet.widths == 1)
        split = (sheet.widths == 2) & cells[0].str.fullmatch(r"\d") & cells[1].str.fullmatch(r"\d+")
        above = cells[1].iloc[: np.argmax(numeric)].tail(1)
        named = any(names.RR.search(name) or names.INTERVAL.search(name) for name in above)
        if not named and split.any() and np.sum(alone | split) > 0.9 * numeric.sum():
            cells[0] = cells[0].mask(split, cells[0] + "," + cells[1])
            cells.loc[split, 1] = ""
    return cells
