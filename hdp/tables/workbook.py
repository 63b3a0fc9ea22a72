"""A workbook's sheet as a grid of text, with notes on what its cells do not show."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from xml.etree import ElementTree

import pandas as pd
import python_calamine as calamine

from hdp.errors import InputError
from hdp.tables.grid import NOT_A_TABLE, Row, Sheet, check_size, pack
from hdp.wording import counted

NO_VALUE = "#formula with no value"
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# The reader fills the whole rectangle around the cells, at 32 bytes each.
_SPARSE_CELLS, _SPARSENESS = 3_000_000, 10
_SMALL = 2**20  # bytes of XML in which every cell's place is checked

_CELL = rb'<c r="([A-Z]+)(\d+)"'
_DECLARED = re.compile(rb'dimension ref="\w+:([A-Z]+)(\d+)"')
_FILLED = re.compile(rb'c r="([A-Z]+)(\d+)"[^>/]*><(?!/)')
_FORMULA = re.compile(_CELL + rb"([^>]*)><f\b[^>]*?(?:/>|>[^<]*</f>)(?:<v>([^<]*))?")
_HIDDEN_ROW = re.compile(rb'<row r="(\d+)"[^>]* hidden="(?:1|true)"')


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


@contextmanager
def _opened(data: bytes, max_bytes: int) -> Iterator[calamine.CalamineWorkbook]:
    try:
        parts = zipfile.ZipFile(io.BytesIO(data)).infolist() if data.startswith(_ZIP) else []
        if sum(part.file_size for part in parts) > max_bytes:
            raise InputError(
                f"Unpacked, the workbook is larger than the limit of {max_bytes >> 20} MB. "
                "Save it as CSV, or split it."
            )
        yield calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    except calamine.PasswordError:
        raise InputError("The workbook has a password. Save a copy without one.") from None
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError):
        raise InputError(NOT_A_TABLE) from None


def _visible(book: calamine.CalamineWorkbook) -> list[str]:
    visible = calamine.SheetVisibleEnum.Visible
    return [sheet.name for sheet in book.sheets_metadata if sheet.visible == visible]


def sheet_names(data: bytes, max_bytes: int) -> list[str]:
    with _opened(data, max_bytes) as book:
        return _visible(book)


def read_workbook(data: bytes, worksheet: str | None, max_rows: int, max_bytes: int) -> Sheet:
    with _opened(data, max_bytes) as book:
        names = _visible(book)
        if worksheet is not None and worksheet not in book.sheet_names:
            raise InputError(f"There is no sheet {worksheet!r}. Choose from: {', '.join(names)}.")
        for name in names if worksheet is None else [worksheet]:
            markup = _Markup(data, name)
            markup.check_extent(max_rows)
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            if sheet.start is None:
                continue
            cells, widths = pack(_rows(sheet), max_rows)
            notes = markup.mend(cells, sheet.start[1])
            hidden = [other for other in book.sheet_names if other not in (*names, name)]
            if hidden:
                notes.append(f"Hidden sheets were left out: {', '.join(map(repr, hidden))}.")
            others = tuple(other for other in names if other != name)
            form = f"sheet {name!r} of a workbook"
            return Sheet(cells, widths, form, others, name=name, notes=tuple(notes))
    if worksheet is None:
        raise InputError("The file is empty.")
    raise InputError(f"That sheet is empty. Choose from: {', '.join(names)}.")


def _rows(sheet: calamine.CalamineSheet) -> Iterator[Row]:
    rows: Iterator[Any] = sheet.iter_rows(preserve_errors=True)
    for line, row in enumerate(rows, 1):
        yield line, [cell if type(cell) is str else _shown(cell) for cell in row]


def _shown(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"  # Excel's precision
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ")
    return cell.value if isinstance(cell, calamine.CellError) else str(cell)


class _Markup:
    """What only an .xlsx sheet's XML tells. For other workbooks it has nothing to say."""

    def __init__(self, data: bytes, name: str) -> None:
        self.book = self.styles = self.xml = b""
        if not data.startswith(_ZIP):
            return
        archive = zipfile.ZipFile(io.BytesIO(data))

        def part(path: str) -> bytes:
            return archive.read(path) if path in archive.namelist() else b""

        self.book, links = part("xl/workbook.xml"), part("xl/_rels/workbook.xml.rels")
        if not (self.book and links):
            return
        paths = {one.get("Id"): one.get("Target", "") for one in ElementTree.fromstring(links)}
        for sheet in ElementTree.fromstring(self.book).iterfind(".//{*}sheet"):
            if sheet.get("name") == name:
                link = next((to for key, to in sheet.items() if key.endswith("}id")), None)
                self.xml = part("xl/" + paths.get(link, "").removeprefix("/xl/"))
        self.styles = part("xl/styles.xml")

    def check_extent(self, max_rows: int) -> None:
        """One stray cell makes a huge rectangle. The declared one also counts mere formatting."""
        rows, columns = _extent(_DECLARED.findall(self.xml[:4096]))
        if len(self.xml) > _SMALL and 0 < rows * columns <= _SPARSE_CELLS:
            return
        places = _FILLED.findall(self.xml)
        rows, columns = _extent(places)
        check_size(0, columns, max_rows)
        if rows * columns > max(_SPARSE_CELLS, _SPARSENESS * len(places)):
            raise InputError(
                f"The sheet is nearly empty, yet reaches over {rows:,} rows and {columns:,} "
                f"columns. Delete the stray cells, such as {b''.join(places[-1]).decode()}."
            )

    def mend(self, cells: pd.DataFrame, first_column: int) -> list[str]:
        """Write into `cells` what the reader of values leaves out, and give the notes."""
        notes = []
        for letters, lines, zeros in self._padded():
            if (column := _number(letters) - 1 - first_column) in cells:
                shown = cells.loc[cells.index.intersection(lines), column]
                shown = shown[shown.str.isdigit()]
                cells.loc[shown.index, column] = shown.str.zfill(zeros)
        if empty := self._formulas_without_values():
            for letters, lines in _by_column(empty).items():
                if (column := _number(letters) - 1 - first_column) in cells:
                    cells.loc[cells.index.intersection(lines), column] = NO_VALUE
            notes.append(
                f"No value is stored for {counted(len(empty), 'formula')}, first in "
                f"{b''.join(empty[0]).decode()}. Open the workbook in Excel and save it again."
            )
        rows = _HIDDEN_ROW.findall(self.xml) if b' hidden="' in self.xml else []
        if len(hidden := cells.index.intersection(list(map(int, rows)))):
            notes.append(
                f"Rows that are hidden or filtered out were read too: {len(hidden):,}, first on "
                f"line {hidden[0]:,}. Delete them to leave them out."
            )
        return notes

    def _formulas_without_values(self) -> list[tuple[bytes, bytes]]:
        """A program that does not calculate stores nothing, or else 0 for every formula."""
        formulas = _FORMULA.findall(self.xml) if b"</f>" in self.xml else []
        zeros = b'fullCalcOnLoad="1"' in self.book and all(f[3] == b"0" for f in formulas)
        return [
            (column, row)
            for column, row, kind, value in formulas
            if zeros or not (value or b't="str"' in kind)
        ]

    def _padded(self) -> Iterator[tuple[bytes, list[int], int]]:
        """Per column, the lines whose format shows 7 as 00007, and its width."""
        if not re.search(rb'formatCode="00+"', self.styles):
            return
        styles = ElementTree.fromstring(self.styles)
        codes = {
            f.get("numFmtId"): f.get("formatCode", "") for f in styles.iterfind(".//{*}numFmt")
        }
        for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
            if re.fullmatch("00+", code := codes.get(style.get("numFmtId"), "")):
                places = re.findall(_CELL + b'[^>]* s="%d"' % index, self.xml)
                yield from ((*column, len(code)) for column in _by_column(places).items())


def _by_column(places: list[tuple[bytes, bytes]]) -> dict[bytes, list[int]]:
    lines: dict[bytes, list[int]] = {}
    for letters, row in places:
        lines.setdefault(letters, []).append(int(row))
    return lines


def _number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def _extent(places: list[tuple[bytes, bytes]]) -> tuple[int, int]:
    columns = max(map(_number, {column for column, _ in places}), default=0)
    return max((int(row) for _, row in places), default=0), columns
