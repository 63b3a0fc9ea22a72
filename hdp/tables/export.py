"""Tables as CSV and Parquet files in which a user's text stays text."""

import codecs
import zlib
from collections.abc import Iterable, Iterator, Sequence

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hdp.tables.cells import distinct

_NUMBER = r" *[+-]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][+-]?[0-9]+)? *"
_CHUNK = 50_000


def to_csv(table: pd.DataFrame) -> bytes:
    return b"".join(csv_chunks(table))


def csv_chunks(table: pd.DataFrame, separator: str = ",") -> Iterator[bytes]:
    """UTF-8, with the byte-order mark that Excel needs if anything is not ASCII.

    Text that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    headers = pd.Series(map(str, table.columns), dtype="str")
    texts = (column for _, column in table.items() if not pd.api.types.is_numeric_dtype(column))
    if not all(text.astype("str").dropna().str.isascii().all() for text in (headers, *texts)):
        yield codecs.BOM_UTF8
    special = f'[{separator}"\r\n]' + "|^$" * (table.shape[1] == 1)  # or its line would be blank
    yield (separator.join(_cells(headers, special).to_pylist()) + "\n").encode()
    for start in range(0, len(table), _CHUNK):
        rows = table.iloc[start : start + _CHUNK]
        yield joined_rows([_cells(column, special) for _, column in rows.items()], separator, "\n")


def _cells(column: pd.Series, special: str) -> pa.Array:
    """As pandas writes them, which takes ten times as long. Arrow's writer quotes every word."""
    numeric = pd.api.types.is_numeric_dtype(column)
    values, places = distinct(column if numeric else column.astype("str"))
    text = (_figures(values) if numeric else _defused(values)).fillna("")
    text = text.mask(text.str.contains(special), '"' + text.str.replace('"', '""') + '"')
    return pa.array(text, pa.string()).take(places)


def _figures(numbers: pd.Series) -> pd.Series:
    if numbers.dtype != float:
        return numbers.astype("str")
    text = pd.Series(pa.array(numbers).cast(pa.string()), dtype="str")
    unlike = (numbers % 1 == 0) | ~numbers.abs().between(1e-4, 1e9)  # Python writes 2.0 and 1e-05
    return text.mask(unlike, numbers[unlike].astype("str"))


def joined_rows(columns: Sequence[pa.Array | str], separator: str, ending: str) -> bytes:
    """Row after row. A string stands in every row, and a null for nothing."""
    rows = pc.binary_join_element_wise(*columns, separator, null_handling="replace")
    return (ending.join(rows.to_pylist()) + ending).encode()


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


def _defused(text: pd.Series) -> pd.Series:
    risky = text.str.lstrip().str.startswith(tuple("=+-@")) | text.str.startswith(("\t", "\r"))
    if not risky.any():
        return text
    return text.mask(risky & ~text.str.fullmatch(_NUMBER), "'" + text)
