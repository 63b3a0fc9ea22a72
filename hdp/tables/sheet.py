"""A text file or a workbook as a grid of text cells, each as it was typed. It knows no task."""

import csv
import datetime
import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import charset_normalizer
import clevercsv
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import python_calamine as calamine

from hdp.errors import InputError

Source = bytes | str | os.PathLike[str] | BinaryIO  # a file's content, its path, or an upload
Row = tuple[int, list[str]]  # its line in the file, and its cells

MAX_ROWS = 1_000_000
MAX_BYTES = 200 * 2**20
MAX_CELLS = 50_000_000
MAX_COLUMNS = 2_000
HEAD = 50  # rows that may hold titles and the header

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_NOT_A_TABLE = "This is neither a text table nor an Excel workbook. Save it as CSV or .xlsx."
_DECLARED = re.compile(rb'dimension ref="\w+:([A-Z]+)(\d+)"')
_FILLED = re.compile(rb'c r="([A-Z]+)(\d+)"[^>/]*><(?!/)')
_CHUNK = 250  # rows: so few that the garbage collector seldom runs while they are held


@dataclass(frozen=True, eq=False)
class Sheet:
    """Empty rows are left out. `cells` is indexed by line in the file, counting from 1."""

    cells: pd.DataFrame  # text; short rows are padded with ""
    widths: np.ndarray  # how many cells each row had before that
    form: str  # in words: "text separated by commas"
    other_sheets: tuple[str, ...] = ()  # of a workbook


def read_sheet(
    source: Source,
    *,
    worksheet: str | None = None,
    separators: str = ",;\t|",
    max_rows: int = MAX_ROWS,
) -> Sheet:
    """Read a path or a file's bytes. A workbook gives its first visible sheet that has cells."""
    data = read_bytes(source)
    if data.startswith((_ZIP, _OLD_EXCEL)):
        return _read_workbook(data, worksheet, max_rows)
    decoded = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=1).best()
    if decoded is None or "\0" in (text := str(decoded)) or text.startswith("%PDF"):
        raise InputError(_NOT_A_TABLE)
    sample = "\n".join(line[:2000] for line in text[:50_000].strip().splitlines()[:HEAD])
    dialect = clevercsv.Detector().detect(sample, delimiters=list(separators))
    separator = dialect.delimiter if dialect else ""
    form = f"text separated by {_SEPARATORS[separator]}" if separator else "text in one column"
    return Sheet(*_grid(_text_rows(text, separator or "\0"), max_rows), form)


def read_bytes(source: Source) -> bytes:
    if isinstance(source, str | os.PathLike):
        try:
            with Path(source).expanduser().open("rb") as file:
                source = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise InputError(f"{source!s} cannot be read: {error.strerror}.") from None
    elif not isinstance(source, bytes):
        if source.seekable():  # an upload that was read before
            source.seek(0)
        source = source.read(MAX_BYTES + 1)
    if len(source) > MAX_BYTES:
        raise InputError(f"The file is larger than the limit of {MAX_BYTES >> 20} MB. Split it.")
    return source


def _text_rows(text: str, separator: str) -> Iterator[Row]:
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")
    spaced = separator == " "
    # Strict, because a quote that never closes would swallow the rows after it.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=spaced, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"Line {line:,} has a quotation mark that does not close its cell, or a cell of more "
            f"than {csv.field_size_limit():,} characters."
        ) from None


def _read_workbook(data: bytes, worksheet: str | None, max_rows: int) -> Sheet:
    try:
        if data.startswith(_ZIP):
            _check_unpacked(zipfile.ZipFile(io.BytesIO(data)), max_rows)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        visible = calamine.SheetVisibleEnum.Visible
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == visible]
        if worksheet is not None and worksheet not in book.sheet_names:
            raise InputError(f"There is no sheet {worksheet!r}. Choose from: {', '.join(names)}.")
        for name in names if worksheet is None else [worksheet]:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            if sheet.start is not None:
                rows: Iterable[tuple[int, Any]] = enumerate(
                    sheet.iter_rows(preserve_errors=True), 1
                )
                grid = _grid(((line, list(map(_shown, row))) for line, row in rows), max_rows)
                others = tuple(other for other in names if other != name)
                return Sheet(*grid, f"sheet {name!r} of a workbook", others)
    except calamine.PasswordError:
        raise InputError("The workbook has a password. Save a copy without one.") from None
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error):
        raise InputError(_NOT_A_TABLE) from None
    raise InputError("The file is empty." if worksheet is None else "That sheet is empty.")


def _check_unpacked(archive: zipfile.ZipFile, max_rows: int) -> None:
    """A small workbook can unpack to a huge one, and one stray cell makes a huge rectangle."""
    if sum(part.file_size for part in archive.infolist()) > MAX_BYTES:
        raise InputError(
            f"Unpacked, the workbook is larger than the limit of {MAX_BYTES >> 20} MB. "
            "Save it as CSV, or split it."
        )
    for part in archive.infolist():
        if part.filename.startswith("xl/worksheets/") and not part.flag_bits & 1:
            with archive.open(part) as xml:
                rows, columns = _extent(_DECLARED.findall(xml.read(4096)))
            if rows * columns > MAX_CELLS:  # which also counts cells that are only formatted
                _check_size(*_extent(_FILLED.findall(archive.read(part))), max_rows)


def _extent(places: list[tuple[bytes, bytes]]) -> tuple[int, int]:
    letters = max({column for column, _ in places}, key=lambda x: (len(x), x), default=b"")
    columns = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
    return max((int(row) for _, row in places), default=0), columns


def _shown(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        return f"{cell:.15g}"  # Excel's precision
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ")
    return cell.value if isinstance(cell, calamine.CellError) else str(cell)


def _grid(rows: Iterable[Row], max_rows: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Packed a chunk at a time: Python's strings take ten times the memory of Arrow's."""
    filled = (row for row in rows if "".join(row[1]).strip())
    lines: list[int] = []
    chunks, width = [], 0
    while chunk := list(islice(filled, _CHUNK)):
        numbers, cells = zip(*chunk, strict=True)
        lines += numbers
        width = max(width, *map(len, cells))
        _check_size(len(lines), width, max_rows)
        chunks.append(pa.array(cells, pa.list_(pa.string())))
    if not chunks:
        raise InputError("The file is empty.")
    packed = pa.concat_arrays(chunks)
    chunks.clear()
    grid = pd.DataFrame({i: pd.array(_column(packed, i), dtype="str") for i in range(width)})
    return grid.set_axis(pd.Index(lines, name="line")), pc.list_value_length(packed).to_numpy()


def _column(rows: pa.ListArray, position: int) -> pa.Array:
    offsets = rows.offsets.to_numpy()
    places = offsets[:-1] + position
    return rows.values.take(pa.array(places, mask=places >= offsets[1:])).fill_null("")


def _check_size(rows: int, columns: int, max_rows: int) -> None:
    if rows > max_rows + HEAD:
        raise too_many_rows(max_rows)
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"The table has {columns:,} columns, and the limits are {MAX_COLUMNS:,} columns and "
            f"{MAX_CELLS:,} cells. Delete the columns that are not needed."
        )


def too_many_rows(limit: int = MAX_ROWS) -> InputError:
    return InputError(f"The file has more than the limit of {limit:,} rows. Split it.")
