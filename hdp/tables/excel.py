"""Tables as an Excel workbook in which a user's text stays text.

XlsxWriter makes the workbook with its header rows. It would take microseconds over each cell
below them, so Arrow writes those a column at a time.
"""

import io
import re
import zipfile
from collections.abc import Iterator, Mapping
from html import escape

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hdp.tables.export import joined_rows

# What Excel would show again as typed: not 007, 1.50 or a 16-digit identifier.
_NUMBER = r"0|-?(?:[1-9][0-9]{0,9}|(?:0|[1-9][0-9]{0,5})\.[0-9]{0,8}[1-9])"
# What XML cannot hold is written as _x000B_, and so is the start of text that looks like that.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4})")
_MOST_CHARACTERS, _MOST_CELLS = 32_767, 3_000_000
_STRINGS = "xl/sharedStrings.xml"  # each text stands there once, and a cell holds its number
_CHUNK = 20_000


def excel_obstacle(cells: pd.DataFrame) -> str | None:
    """Why these cells of text cannot go into a workbook, if they cannot."""
    if cells.size > _MOST_CELLS:
        return f"Excel output is limited to files of {_MOST_CELLS:,} cells. Use CSV."
    if any(column.str.len().max() > _MOST_CHARACTERS for _, column in cells.items()):
        return f"Excel holds at most {_MOST_CHARACTERS:,} characters in a cell. Use CSV."
    return None


def to_excel(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    """A workbook with a sheet per table. Text is stored as text, never as a formula or a link."""
    parts, file = _with_headers_only(sheets), io.BytesIO()
    tables = {f"xl/worksheets/sheet{i}.xml": table for i, table in enumerate(sheets.values(), 1)}
    start, *strings = parts.pop(_STRINGS).removesuffix("</sst>").split("<si>")
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=2) as book:
        for path, xml in parts.items():
            with book.open(path, "w") as part:
                pieces = _filled(xml, tables[path], strings) if path in tables else [xml.encode()]
                part.writelines(pieces)
        start = re.sub(r' (?:count|uniqueCount)="\d+"', "", start)  # both are optional
        book.writestr(_STRINGS, "<si>".join([start, *strings]) + "</sst>")
    return file.getvalue()


def _with_headers_only(sheets: Mapping[str, pd.DataFrame]) -> dict[str, str]:
    """The workbook's parts, by their paths."""
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True})
        for name, table in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            for position, (header, column) in enumerate(table.items()):
                sheet.write_string(0, position, str(header), bold)
                longest = column.head(200).astype("str").str.len().fillna(0).tolist()
                sheet.set_column(position, position, min(60, 2 + max([len(str(header)), *longest])))
    with zipfile.ZipFile(file) as archive:
        return {path: archive.read(path).decode() for path in archive.namelist()}


def _filled(sheet: str, table: pd.DataFrame, strings: list[str]) -> Iterator[bytes]:
    """A sheet's XML, with the table's rows below its header."""
    above, end, below = sheet.partition("</sheetData>")
    corner = f"{_letters(max(table.shape[1] - 1, 0))}{len(table) + 1}"
    yield re.sub('(?<=<dimension ref=")[^"]*', f"A1:{corner}", above).encode()
    columns = [_contents(column, strings) for _, column in table.items()]
    for start in range(0, len(table), _CHUNK):
        lines = pa.array(np.arange(start, min(start + _CHUNK, len(table))) + 2).cast(pa.string())
        cells = [
            pc.binary_join_element_wise(
                f'<c r="{_letters(place)}', lines, contents[start : start + _CHUNK], ""
            )
            for place, contents in enumerate(columns)
        ]
        yield joined_rows(['<row r="', lines, '">', *cells], "", "</row>")
    yield (end + below).encode()


def _contents(column: pd.Series, strings: list[str]) -> pa.Array:
    """Each cell's XML after its address, and null for an empty one. Its texts join `strings`."""
    numeric = pd.api.types.is_numeric_dtype(column)
    column = column.astype(float if numeric else "str")
    places, values = pd.factorize(column.where(np.isfinite(column) if numeric else column != ""))
    cells = pd.Series(pa.array(values).cast(pa.string()), dtype="str")
    words = ~(numeric | cells.str.fullmatch(_NUMBER))
    numbers = (words.cumsum() + len(strings) - 1).astype("str")
    strings += map(_shared_string, cells[words].tolist())
    contents = ('"><v>' + cells).mask(words, '" t="s"><v>' + numbers) + "</v></c>"
    return pa.array(contents, pa.string()).take(pa.array(places, mask=places < 0))


def _shared_string(text: str) -> str:
    text = _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", text[:_MOST_CHARACTERS])
    return f'<t xml:space="preserve">{escape(text, quote=False)}</t></si>'


def _letters(place: int) -> str:
    from xlsxwriter.utility import xl_col_to_name

    return xl_col_to_name(place)
