"""A grid of text cells, each as it was typed, and the limits on its size."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hdp.errors import InputError

Row = tuple[int, list[str]]  # its line in the file, and its cells

MAX_ROWS = 1_000_000
MAX_CELLS = 50_000_000
MAX_COLUMNS = 2_000
HEAD = 50  # rows that may hold titles and the header
NOT_A_TABLE = "This is neither a text table nor an Excel workbook. Save it as CSV or .xlsx."
_CHUNK = 250  # rows: so few that the garbage collector seldom runs while they are held


@dataclass(frozen=True, eq=False)
class Sheet:
    """Empty rows are left out. `cells` is indexed by line in the file, counting from 1."""

    cells: pd.DataFrame  # text; short rows are padded with ""
    widths: np.ndarray  # how many cells each row had before that
    form: str  # in words: "UTF-8 text separated by commas"
    other_sheets: tuple[str, ...] = ()  # of a workbook
    name: str = ""  # of a workbook's sheet
    separator: str = ""  # of a text file
    notes: tuple[str, ...] = ()  # what the file holds that its cells do not show
    # Where the format keeps names apart from values, the first row has the names, and these
    # describe each column.
    labels: tuple[str, ...] | None = None


def pack(rows: Iterable[Row], max_rows: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Packed a chunk at a time: Python's strings take ten times the memory of Arrow's."""
    filled = (row for row in rows if "".join(row[1]).strip())
    lines: list[int] = []
    chunks, width = [], 0
    while chunk := list(islice(filled, _CHUNK)):
        numbers, cells = zip(*chunk, strict=True)
        lines += numbers
        width = max(width, *map(len, cells))
        check_size(len(lines), width, max_rows)
        chunks.append(pa.array(cells, pa.list_(pa.string())))
    if not chunks:
        raise InputError("The file is empty.")
    packed = pa.concat_arrays(chunks)
    chunks.clear()
    grid = pd.DataFrame({i: pd.array(_column(packed, i), dtype="str") for i in range(width)})
    index = pd.Index(np.array(lines), name="line")
    return grid.set_axis(index), pc.list_value_length(packed).to_numpy()


def _column(rows: pa.ListArray, position: int) -> pa.Array:
    offsets = rows.offsets.to_numpy()
    places = offsets[:-1] + position
    return rows.values.take(pa.array(places, mask=places >= offsets[1:])).fill_null("")


def check_size(rows: int, columns: int, max_rows: int) -> None:
    if rows > max_rows + HEAD:
        raise too_many_rows(max_rows)
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"The table has {columns:,} columns, and the limits are {MAX_COLUMNS:,} columns and "
            f"{MAX_CELLS:,} cells. Delete the columns that are not needed."
        )


def too_many_rows(limit: int = MAX_ROWS) -> InputError:
    return InputError(f"The file has more than the limit of {limit:,} rows. Split it.")
