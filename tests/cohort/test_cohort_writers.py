"""The CSV and Excel writers against pandas and two independent readers."""

import csv
import io
from functools import partial

import numpy as np
import openpyxl
import pandas as pd
import pytest
from python_calamine import load_workbook

from hdp.tables import excel, export

TEXTS = [
    "a,b",
    'say "no"',
    "two\nlines",
    "a\rb",
    "a\tb",
    " padded ",
    "<t>&amp;",
    "_x0041_",
    "é李😀",
]
TEXTS += ["a\x0bb", "_x005F_x0041_", "</sst><si>", "007", "1.50", "1234567890123456", "NA"]


@pytest.mark.parametrize("separator", ",\t")
def test_csv_has_the_bytes_that_pandas_writes(separator):
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=2000) * 10.0 ** rng.integers(-9, 20, 2000)
    table = pd.DataFrame(
        {
            "any size": numbers,
            "a risk": np.where(numbers > 0, (rng.random(2000) ** 8).round(6), np.nan),
            "whole": numbers.round() + 0.0,
            "single": numbers.astype("float32"),
            "count": pd.array(rng.choice([1, -2, None], 2000), "Int64"),
            "flag": numbers > 0,
            'a "word", or two': rng.choice([*TEXTS[:3], *TEXTS[4:8], "", None], 2000),
            "nothing": np.nan,
        }
    )
    expected = table.to_csv(sep=separator, index=False, lineterminator="\n")
    assert b"".join(export.csv_chunks(table, separator)) == expected.encode()


def test_a_csv_of_one_column_loses_no_row():
    text = export.to_csv(pd.DataFrame({"a": ["", *TEXTS]})).decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(text, newline=""))) == [[c] for c in ["a", "", *TEXTS]]


def test_a_workbook_holds_every_cell_in_its_place(monkeypatch):
    monkeypatch.setattr(excel, "_CHUNK", 3)
    count = len(TEXTS)
    wide = pd.DataFrame(np.arange(count * 30).reshape(count, 30) / 8).add_prefix("n")
    table = wide.assign(text=TEXTS, mixed=["12", "", None, "-0.5"] * 4, gap=[np.nan, 1e-7] * 8)
    data = excel.to_excel({"One": table, "Empty": table[:0], "Two": table[["text"]][::-1]})

    mixed, gaps = [12, "", "", -0.5] * 4, ["", 1e-7] * 8
    sheet = partial(load_workbook(io.BytesIO(data)).get_sheet_by_name, load_merged_cells=False)
    rows = table.assign(mixed=mixed, gap=gaps).to_numpy().tolist()
    assert sheet("One").to_python() == [list(table), *rows]
    assert sheet("Two").to_python() == [[text] for text in ["text", *TEXTS[::-1]]]
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True)
    assert [one.calculate_dimension() for one in book] == ["A1:AG17", "A1:AG1", "A1:A17"]
    assert next(book["One"].iter_rows(17, values_only=True))[-3:] == ("NA", -0.5, 1e-7)
