"""Tables as CSV, Parquet and Excel files in which a user's text stays text."""

import codecs
import csv
import io
import zlib
from collections.abc import Iterable, Iterator
from functools import partial

import pandas as pd

_NUMBER = r" *[+-]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][+-]?[0-9]+)? *"
# What Excel would show again as typed: not 007, 1.50 or a 16-digit identifier.
_EXCEL_NUMBER = r"0|-?(?:[1-9][0-9]{0,9}|(?:0|[1-9][0-9]{0,5})\.[0-9]{0,8}[1-9])"
_EXCEL_CHARACTERS, _EXCEL_CELLS = 32_767, 3_000_000
_CHUNK = 50_000


def to_csv(table: pd.DataFrame) -> bytes:
    return b"".join(csv_chunks(table))


def csv_chunks(table: pd.DataFrame, separator: str = ",") -> Iterator[bytes]:
    """UTF-8, with the byte-order mark that Excel needs if anything is not ASCII.

    Text that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    headers = _defused(pd.Series(map(str, table.columns), dtype="str"))
    texts = (column for _, column in table.items() if not pd.api.types.is_numeric_dtype(column))
    if not all(text.astype("str").dropna().str.isascii().all() for text in (headers, *texts)):
        yield codecs.BOM_UTF8
    for start in range(0, max(len(table), 1), _CHUNK):
        rows = table.iloc[start : start + _CHUNK]
        safe = pd.DataFrame({i: _defused(column) for i, (_, column) in enumerate(rows.items())})
        header = not start and headers.tolist()
        write = partial(safe.to_csv, sep=separator, index=False, header=header, lineterminator="\n")
        text = write()
        # Python leaves a lone carriage return unquoted, and a spreadsheet starts a row there.
        yield (write(quoting=csv.QUOTE_ALL) if "\r" in text else text).encode()


def gzipped(chunks: Iterable[bytes]) -> Iterator[bytes]:
    packer = zlib.compressobj(wbits=31)  # with gzip's wrapper
    yield from map(packer.compress, chunks)
    yield packer.flush()


def to_parquet(table: pd.DataFrame) -> bytes:
    """Parquet takes a name once, so a second `chol` becomes `chol (2)`."""
    names = pd.Series(table.columns, dtype="str")
    turn = names.groupby(names).cumcount() + 1
    names = names.where(turn == 1, names + " (" + turn.astype("str") + ")")
    return table.set_axis(names, axis=1).to_parquet(index=False)


def _defused(column: pd.Series) -> pd.Series:
    column = column.reset_index(drop=True)
    if pd.api.types.is_numeric_dtype(column):
        return column
    text = column.astype("str")
    risky = text.str.lstrip().str.startswith(tuple("=+-@")) | text.str.startswith(("\t", "\r"))
    if not risky.any():
        return text
    return text.mask(risky & ~text.str.fullmatch(_NUMBER), "'" + text)


def excel_obstacle(cells: pd.DataFrame) -> str | None:
    """Why these cells of text cannot go into a workbook, if they cannot."""
    if cells.size > _EXCEL_CELLS:
        return f"Excel output is limited to files of {_EXCEL_CELLS:,} cells. Use CSV."
    if any(column.str.len().max() > _EXCEL_CHARACTERS for _, column in cells.items()):
        return f"Excel holds at most {_EXCEL_CHARACTERS:,} characters in a cell. Use CSV."
    return None


def to_excel(sheets: dict[str, pd.DataFrame]) -> bytes:
    """A workbook with a sheet per table. Text is stored as text, never as a formula or a link."""
    import xlsxwriter

    file = io.BytesIO()
    # In memory: otherwise the library spools patients' rows through temporary files.
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True})
        for name, table in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            for position, (header, column) in enumerate(table.items()):
                sheet.write_string(0, position, str(header), bold)
                longest = column.head(200).astype("str").str.len().fillna(0).tolist()
                sheet.set_column(position, position, min(60, 2 + max([len(str(header)), *longest])))
                for row, value in enumerate(_excel_values(column), 1):
                    if isinstance(value, float):
                        sheet.write_number(row, position, value)
                    elif value:
                        sheet.write_string(row, position, value)
    return file.getvalue()


def _excel_values(column: pd.Series) -> list[float | str]:
    if pd.api.types.is_numeric_dtype(column):
        return column.astype(float).astype(object).where(column.notna(), "").tolist()
    text = column.astype("str").fillna("")
    numbers = text.str.fullmatch(_EXCEL_NUMBER).tolist()
    cells = zip(text.tolist(), numbers, strict=True)
    return [float(cell) if number else cell for cell, number in cells]
