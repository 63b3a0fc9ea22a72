"""The table within a sheet: its header, if it has one, and the rows below. It knows no task."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hdp.errors import InputError
from hdp.tables.cells import decimal_mark, is_gap, parse_numbers
from hdp.tables.sheet import HEAD, MAX_ROWS, Sheet, too_many_rows


@dataclass(frozen=True, eq=False)
class Table:
    cells: pd.DataFrame  # text as typed, indexed by line; headers may be empty or repeat
    faults: pd.Series  # by line, why a row's cells may be under the wrong headers
    header_line: int | None  # without a header, the columns are "column 1", "column 2", ...
    decimal: str | None  # the file's decimal mark, for `parse_numbers`
    form: str
    other_sheets: tuple[str, ...]


def find_table(sheet: Sheet, is_known: Callable[[str], bool] = lambda _header: False) -> Table:
    """Skip any titles. The header is the row with the most known names, then the most words."""
    head = sheet.cells.head(HEAD)
    flat = pd.Series(head.to_numpy().ravel(), dtype="str")
    filled = (flat.str.strip() != "").to_numpy().reshape(head.shape)
    numbers = ~np.isnan(parse_numbers(flat.str.replace(",", "."))).reshape(head.shape)
    words = ~is_gap(flat).reshape(head.shape) & ~numbers
    known = flat.map({cell: is_known(cell) for cell in flat.unique()}).to_numpy(bool)
    names = known.reshape(head.shape).sum(axis=1)

    wide = 2 * filled.sum(axis=1) > np.median(filled.sum(axis=1)[-5:])
    best = max(
        np.flatnonzero(wide | (names > 1)).tolist(), key=lambda row: (names[row], words[row].sum())
    )
    recurs = (head.iloc[best + 1 :] == head.iloc[best]).any().to_numpy() & words[best]
    wordy = words[best].sum() > (1 if names[best] else 2) * numbers[best].sum()
    wordy = wordy and (recurs.all() or not recurs.any())
    if names[best] > 1 or (names[best] and not numbers[best].any()) or wordy:
        headers, first, line = head.iloc[best].tolist(), best + 1, int(head.index[best])
        width = int(np.flatnonzero(filled[best])[-1]) + 1
    else:
        first, line = int(wide.argmax()), None
        width = int(np.median(filled.shape[1] - filled[first:, ::-1].argmax(axis=1)))
        headers = [f"column {number + 1}" for number in range(head.shape[1])]

    cells, widths = sheet.cells.iloc[first:], sheet.widths[first:]
    if cells.empty:
        raise InputError("The file has a header but no rows below it.")
    if len(cells) > MAX_ROWS:
        raise too_many_rows()
    faults = _faults(cells, widths, width, int(sheet.widths[best]))
    used = [i for i in cells if (line and headers[i].strip()) or cells[i].str.strip().ne("").any()]
    if line is None:  # here a column's place is its name
        used = list(range(max(used) + 1))
    decimal = decimal_mark(cells[i].head(2000) for i in used)
    cells = cells[used].set_axis([headers[i] for i in used], axis=1)
    return Table(cells, faults, line, decimal, sheet.form, sheet.other_sheets)


def _faults(cells: pd.DataFrame, widths: np.ndarray, named: int, written: int) -> pd.Series:
    """A missing or stray separator moves every cell after it, so such a row cannot be trusted.

    Cells past the header are harmless if they are empty, or if the header row reaches over them.
    """
    beyond = np.zeros(len(cells), dtype=bool)
    for position in cells.columns[named:]:
        beyond |= cells[position].str.strip().ne("").to_numpy()
    wrong = (beyond & (widths > written)) | (widths < named)
    counts = pd.Series(widths[wrong], cells.index[wrong]).astype("str")
    return "the row has " + counts + f" cells where {named} are expected"
