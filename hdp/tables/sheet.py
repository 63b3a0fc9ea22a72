"""Any file, or a DataFrame, as a grid of text cells. It knows no task."""

import csv
import gzip
import io
import os
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from hdp.errors import InputError
from hdp.tables import frames, workbook
from hdp.tables.grid import HEAD, MAX_ROWS, NOT_A_TABLE, Row, Sheet, pack

Source = bytes | str | os.PathLike[str] | BinaryIO  # a file's content, its path, or an upload

MAX_BYTES = 200 * 2**20
# What spreadsheets and hospital systems write. In a short file, rarer ones win by chance.
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("gb18030", "cp932", "cp949"),
)
# With a few accents to go by, the detector rates encodings nearly alike, and Peña may become Peńa.
_PRIOR_ODDS = {"Windows-1252": 1.5}
_CONTROLS = re.compile("[\x01-\x08\x0e-\x1f]")  # which only a binary file has
_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_GZIP = b"\x1f\x8b"
_ARFF = re.compile(r"(?:\s*%.*\n)*\s*@relation\s", re.IGNORECASE)


def read_sheet(
    source: Source | pd.DataFrame,
    *,
    worksheet: str | None = None,
    encoding: str | None = None,
    separators: str = ",;\t|",
    max_rows: int = MAX_ROWS,
) -> Sheet:
    """A workbook gives its first visible sheet that has cells."""
    if isinstance(source, pd.DataFrame):
        return frames.from_frame(source, "a DataFrame", max_rows)
    data = read_bytes(source)
    if workbook.is_workbook(data):
        return workbook.read_workbook(data, worksheet, max_rows, MAX_BYTES)
    if typed := frames.read_typed(data, encoding, max_rows):
        return typed
    text, encoding = decode(data, encoding)
    if _ARFF.match(text[:50_000]):
        return frames.read_arff(text, max_rows)
    separator = _separator(text, separators)
    layout = f"separated by {_SEPARATORS[separator]}" if separator else "in one column"
    grid = pack(_text_rows(text, separator or "\0"), max_rows)
    return Sheet(*grid, f"text {layout} ({encoding})", separator=separator)


def read_bytes(source: Source) -> bytes:
    """A file's content, unpacked if it is gzipped."""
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
    if source.startswith(_GZIP):
        try:
            source = gzip.GzipFile(fileobj=io.BytesIO(source)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error):
            raise InputError("The gzip file is damaged or cut short.") from None
    if len(source) > MAX_BYTES:
        raise InputError(f"The file is larger than the limit of {MAX_BYTES >> 20} MB. Split it.")
    return source


def decode(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    encoding = encoding or _encoding(data)
    try:
        text = data.decode(encoding or "latin-1").removeprefix("\ufeff")
    except LookupError:
        raise InputError(f"There is no encoding {encoding!r}. Try utf-8 or cp1252.") from None
    except UnicodeError:
        raise InputError(f"The file is not {encoding} text. Name its --encoding.") from None
    if "\0" in text and not _CONTROLS.search(text):
        line = len(text[: text.index("\0") + 1].encode().splitlines())
        raise InputError(
            f"Line {line:,} has a NUL character, which no text holds. Remove it or export the "
            "file again. If every line has them, name the file's --encoding."
        )
    if encoding is None or "\0" in text or text.startswith("%PDF"):
        raise InputError(NOT_A_TABLE)
    return text, encoding.upper() if encoding.startswith(("utf", "ascii")) else encoding


def _encoding(data: bytes) -> str | None:
    import chardet

    guesses = chardet.detect_all(
        data,
        ignore_threshold=True,
        max_bytes=len(data) + 1,
        include_encodings=ENCODINGS,
        no_match_encoding=None,
    )
    best = max(
        guesses, key=lambda one: one["confidence"] * _PRIOR_ODDS.get(one["encoding"] or "", 1)
    )
    return best["encoding"]


def _separator(text: str, separators: str) -> str:
    """Empty for a file of one column."""
    import clevercsv  # late, as it is slow to load and other formats have no need of it

    sample = "\n".join(line[:2000] for line in text[:50_000].strip().splitlines()[:HEAD])
    dialect = clevercsv.Detector().detect(sample, delimiters=list(separators))
    return (dialect and dialect.delimiter) or ""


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
