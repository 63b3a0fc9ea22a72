"""Tables that keep names apart from values: DataFrames, Parquet, SPSS, Stata, SAS and ARFF."""

import io
import re
from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa

from hdp.errors import InputError
from hdp.tables.grid import Sheet, check_size

# How each file begins, and its reader in pyreadstat.
_STATISTICAL = (
    (rb"\$FL[23]", "an SPSS file", "read_sav"),
    (rb"<stata_dta>|[\x69-\x73][\x01\x02]\x01\x00", "a Stata file", "read_dta"),
    (rb"\x00{12}\xc2\xea\x81\x60", "a SAS file", "read_sas7bdat"),
    (rb"HEADER RECORD\*{7}LIB", "a SAS transport file", "read_xport"),
)


def from_frame(
    frame: pd.DataFrame, form: str, max_rows: int, labels: Mapping[str, str | None] | None = None
) -> Sheet:
    """Lines are counted as in a CSV of it, whose header would be line 1."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    if not frame.shape[1]:
        raise InputError("The table has no columns.")
    check_size(len(frame), frame.shape[1], max_rows)
    names, columns = [], {}
    for place, (name, column) in enumerate(frame.items()):
        names.append(" ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name))
        columns[place] = pd.concat([pd.Series(names[-1:]), _as_text(column)], ignore_index=True)
    cells = pd.DataFrame(columns).set_axis(pd.RangeIndex(1, len(frame) + 2, name="line"))
    described = tuple((labels or {}).get(name) or "" for name in names)
    return Sheet(cells, np.full(len(cells), len(names)), form, labels=described)


def _as_text(column: pd.Series) -> pd.Series:
    if pd.api.types.is_float_dtype(column):  # Arrow writes 60.0 as 60
        return pd.Series(pa.array(column).cast(pa.string()), dtype="str").fillna("")
    return column.astype("str").fillna("")


def read_typed(data: bytes, encoding: str | None, max_rows: int) -> Sheet | None:
    """None for a file of any other format."""
    if data.startswith(b"PAR1\x15"):
        return _read_parquet(data, max_rows)
    for start, form, reader in _STATISTICAL:
        if re.match(start, data):
            return _read_statistical(data, form, reader, encoding, max_rows)
    return None


def _read_parquet(data: bytes, max_rows: int) -> Sheet:
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(io.BytesIO(data))
        check_size(file.metadata.num_rows, file.metadata.num_columns, max_rows)
        return from_frame(file.read().to_pandas(), "a Parquet file", max_rows)
    except (pa.ArrowException, OSError):
        raise InputError("The Parquet file is damaged or cut short.") from None


def _read_statistical(
    data: bytes, form: str, reader: str, encoding: str | None, max_rows: int
) -> Sheet:
    """A code is replaced by its value label, which is the file's own legend."""
    import pyreadstat

    try:
        frame, about = getattr(pyreadstat, reader)(
            io.BytesIO(data), encoding=encoding, row_limit=2 * max_rows
        )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError):
        raise InputError(f"This is {form} that is damaged, or needs an --encoding.") from None
    frame = pyreadstat.set_value_labels(frame, about, formats_as_category=False)
    return from_frame(frame, form, max_rows, about.column_names_to_labels)


def read_arff(text: str, max_rows: int) -> Sheet:
    from scipy.io import arff

    try:
        frame = pd.DataFrame(arff.loadarff(io.StringIO(text))[0])
    except (arff.ArffError, NotImplementedError, ValueError, IndexError, StopIteration):
        raise InputError(
            "This is an ARFF file with text, sparse or damaged rows. Save it as CSV."
        ) from None
    words = frame.select_dtypes(exclude=["number", "datetime"]).map(bytes.decode)
    return from_frame(frame.assign(**words), "an ARFF file", max_rows)
