"""The table within a sheet: its header rows, if it has any, and the rows below."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from hdp.errors import InputError
from hdp.tables.cells import GAP_WORDS, decimal_mark, is_gap, letters, parse_numbers, spelling
from hdp.tables.grid import HEAD, MAX_ROWS, Sheet, too_many_rows
from hdp.tables.heading import Heading, is_unit, take_legend, with_margins
from hdp.wording import quoted

_FURTHER_ROWS, _FOOTNOTES = 2, 20
_FIGURE = re.compile(r"[<>≤≥=~+−-]*\s*[.,]?\d")
_RANGE = re.compile(r"\d(?:\s*[-–/,]\s*\d)+")  # 0-3 or 0/1, as a header would give it


@dataclass(frozen=True, eq=False)
class Table:
    cells: pd.DataFrame  # text as typed, indexed by line; headers may be empty or repeat
    headings: tuple[Heading, ...]
    faults: pd.Series  # by line, why a row's cells may be under the wrong headers
    header_lines: tuple[int, ...]  # without any, the columns are "column 1", "column 2", ...
    decimal: str | None  # the decimal mark that the file shows
    form: str
    other_sheets: tuple[str, ...] = ()
    sheet: str = ""
    separator: str = ""
    notes: tuple[str, ...] = ()

    @property
    def header_line(self) -> int | None:
        return self.header_lines[0] if self.header_lines else None

    @property
    def headers(self) -> list[str]:
        return [header.strip() for header in self.cells.columns]

    def position(self, text: str) -> int:
        """Of the column that a user means by a header, or by "column 3"."""
        names = [heading.name for heading in self.headings]
        if (number := re.fullmatch(r"column (\d+)", text)) and 0 < int(number[1]) <= len(names):
            return int(number[1]) - 1
        for same in (str.strip, letters):
            for headers in (self.headers, names):
                places = [i for i, header in enumerate(headers) if same(header) == same(text)]
                if len(places) == 1:
                    return places[0]
        raise InputError(
            f"The file has {len(places) or 'no'} columns named {text!r}. Name one by its header, "
            f"or by its place, as in 'column 3'. Its columns are {quoted(self.headers, 40)}."
        )

    def address(self, place: int) -> str:
        """The inverse of `position`."""
        header = self.headers[place]
        return header if header and self.headers.count(header) == 1 else f"column {place + 1}"


def find_table(sheet: Sheet, is_known: Callable[[str], bool] = lambda _header: False) -> Table:
    """Skip any titles. The header is the row with the most known names, then the most words."""
    head = sheet.cells.head(HEAD)
    rows = head.to_numpy().tolist()
    if sheet.labels is not None:
        best, headed, last = 0, True, 0
        headings = [Heading(*pair) for pair in zip(rows[0], sheet.labels, strict=True)]
        headers = rows[0]
    else:
        best, headed = _header_row(head, is_known)
        last = best + _further_rows(rows[best], rows[best + 1 :]) if headed else best - 1
        headings = _headings(rows, best, last, head.index) if headed else []
        headers = [f"{h.name.strip()} ({h.below})" if h.below else h.name for h in headings]
        headings = with_margins(headings, _margins(rows[:best], sheet.cells.iloc[last + 1 :]))

    cells, widths = sheet.cells.iloc[last + 1 :], sheet.widths[last + 1 :]
    if cells.empty:
        raise InputError("The file has a header but no rows below it.")
    if len(cells) > MAX_ROWS:
        raise too_many_rows()
    named = [i for i, header in enumerate(headers) if header.strip()]
    used = [i for i in cells if i in named or cells[i].str.strip().ne("").any()]
    if headed:
        width = max(named, default=0) + 1
    else:  # here a column's place is its name
        used = list(range(max(used) + 1))
        headers = [f"column {number + 1}" for number in used]
        headings = [Heading(header) for header in headers]
        ends = (max(i for i, cell in enumerate(row) if cell.strip()) + 1 for row in rows[best:])
        width = int(np.median(list(ends)))
    return Table(
        cells=cells[used].set_axis([headers[i] for i in used], axis=1),
        headings=tuple(headings[i] for i in used),
        faults=_faults(cells, widths, width, int(sheet.widths[best])),
        header_lines=tuple(head.index[best : last + 1].tolist()),
        decimal=decimal_mark([pd.concat([cells[i].head(2000) for i in used]).drop_duplicates()]),
        form=sheet.form,
        other_sheets=sheet.other_sheets,
        sheet=sheet.name,
        separator=sheet.separator,
        notes=sheet.notes,
    )


def _header_row(head: pd.DataFrame, is_known: Callable[[str], bool]) -> tuple[int, bool]:
    """The header's place and True, or else the first row's place and False."""
    flat = pd.Series(head.to_numpy().ravel(), dtype="str")
    filled = (flat.str.strip() != "").to_numpy().reshape(head.shape)
    numbers = ~np.isnan(parse_numbers(flat.str.replace(",", "."))).reshape(head.shape)
    words = ~is_gap(flat).reshape(head.shape) & ~numbers
    known = flat.isin([cell for cell in flat[words.ravel()].unique() if is_known(cell)])
    names = known.to_numpy().reshape(head.shape).sum(axis=1)

    wide = 2 * filled.sum(axis=1) > np.median(filled.sum(axis=1)[-5:])
    best = max(
        np.flatnonzero(wide | (names > 1)).tolist(), key=lambda row: (names[row], words[row].sum())
    )
    cells = head.to_numpy()
    recurs = (cells[best + 1 :] == cells[best]).any(axis=0) & words[best]
    wordy = words[best].sum() > (1 if names[best] else 2) * numbers[best].sum()
    wordy = wordy and (recurs.all() or not recurs.any())
    if names[best] > 1 or (names[best] and not numbers[best].any()) or wordy:
        return best, True
    return int(wide.argmax()), False


def _further_rows(header: list[str], rows: list[list[str]]) -> int:
    """How many rows below the header belong to it."""
    count = 0
    while count < min(_FURTHER_ROWS, len(rows) - 1) and _describes(header, *rows[count:]):
        count += 1
    return count


def _describes(header: list[str], row: list[str], *body: list[str]) -> bool:
    """A patient's row has figures, or words that others share. A header row has neither, and has
    a unit, a legend, the parts of a merged header, or words over columns of figures."""
    if not "".join(row).strip("-–—= "):  # a rule under the header, or "no unit" throughout
        return True
    signs = 0.0
    for name, cell, *below in zip(header, map(str.strip, row), *body, strict=True):
        if cell.lower() in GAP_WORDS or _RANGE.fullmatch(cell):
            continue
        legend = take_legend(cell)[0]
        explains = legend and set(map(spelling, below)) & set(map(spelling, legend))
        if explains or (is_unit(cell) and cell not in below):
            signs += 1
        elif (_FIGURE.match(cell) and not legend) or cell in below:
            return False
        elif 2 * sum(bool(_FIGURE.match(value.strip())) for value in below) > len(below):
            signs += 0.5 if name.strip() and row[0].strip() else 1
    return signs >= 1


def _headings(rows: list[list[str]], best: int, last: int, lines: pd.Index) -> list[Heading]:
    """A merged cell has its text in its first column only, and covers the blanks to its right."""
    over = [cell.strip() for cell in rows[best - 1]] if best else []
    title = not any(over[1:]) or lines[best] - lines[best - 1] > 1
    headings: list[Heading] = []
    for place, name in enumerate(rows[best]):
        cells = (row[place].strip() for row in rows[best + 1 : last + 1])
        below = "; ".join(cell for cell in cells if cell.strip("-=").lower() not in GAP_WORDS)
        above, left = "" if title else over[place], headings[-1] if headings else Heading("")
        if is_unit(above):
            above, below = "", below or above
        if not name.strip() and above:
            name, above = above, ""
        elif not name.strip() and below:
            name, below = (left.name, below) if left.below else (below, "")
        else:
            above = above or left.above
        headings.append(Heading(name, below, above))
    return headings


def _margins(titles: list[list[str]], body: pd.DataFrame) -> list[str]:
    """The lines above the header, and the footnotes, which begin with words and have a colon."""
    last = body.tail(_FOOTNOTES).to_numpy().tolist()
    notes = [row for row in last if re.match(r"\W*[^\W\d][^:=]*[:=]", row[0]) and not row[-1]]
    return [", ".join(filter(None, row)) for row in (*titles, *notes)]


def joined(tables: Sequence[Table]) -> Table:
    """Sheets with the same header, one under the other. Lines are numbered on through them."""
    first, cells, faults, offset = tables[0], [], [], 0
    for table in tables:
        aligned = table.cells.set_axis(first.cells.columns, axis=1)
        cells.append(aligned.set_axis(aligned.index + offset))
        faults.append(table.faults.set_axis(table.faults.index + offset))
        offset += int(table.cells.index[-1])
    if sum(map(len, cells)) > MAX_ROWS:
        raise too_many_rows()
    names = [table.sheet for table in tables]
    return replace(
        first,
        cells=pd.concat(cells),
        faults=pd.concat(faults),
        form=f"sheets {quoted(names)} of a workbook, with lines numbered on through them",
        other_sheets=tuple(name for name in first.other_sheets if name not in names),
        notes=tuple(note for table in tables for note in table.notes),
    )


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
