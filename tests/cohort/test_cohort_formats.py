"""Formats in and out, and what a workbook holds that its cells do not show."""

import gzip
import io

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

import hdp
from hdp.cohort import scoring
from hdp.cohort.remarks import remarks
from hdp.tables import export

AS_TRAINED = ("--model", "logistic", "--setting", "training")
ROWS = [["age", "sex", "cp", "chol"], [61, "M", "typical", 240], [50, "F", "none", 200]]


def about_file(cohort):
    return next(remark for remark in remarks(cohort) if remark.topic == "File")


def saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.fixture
def book():
    made = openpyxl.Workbook()
    for row in ROWS:
        made.active.append(row)
    return made


@pytest.mark.parametrize(
    "write",
    [
        lambda frame, path: frame.to_parquet(path),
        lambda frame, path: frame.to_csv(path, index=False, compression="gzip"),
        lambda frame, path: frame.to_stata(path, write_index=False, version=118),
        lambda frame, path: frame.to_stata(path, write_index=False, version=114),
        pyreadstat.write_sav,
        pyreadstat.write_xport,
    ],
    ids=["Parquet", "gzip", "Stata", "old Stata", "SPSS", "SAS"],
)
def test_a_format_is_known_by_its_content(write, made_up, assert_same, tmp_path):
    patients = made_up(12)
    words = patients.select_dtypes(exclude="number").fillna("")
    write(patients.assign(**words), tmp_path / "file")
    assert_same(hdp.read_cohort(tmp_path / "file"), patients)
    with pytest.raises(hdp.InputError):
        hdp.read_cohort((tmp_path / "file").read_bytes()[:200])


def test_the_labels_of_an_spss_file_are_its_legend_and_its_units(tmp_path):
    frame = pd.DataFrame(
        {"age": [61, 50], "sex": [0, 1], "cp": [1, 2], "v4": [5.0, 99], "chol": 90}
    )
    pyreadstat.write_sav(
        frame,
        tmp_path / "file.sav",
        column_labels={"v4": "Total cholesterol (mmol/L)", "chol": "LDL", "age": "Age at entry"},
        variable_value_labels={"sex": {0: "Male", 1: "Female"}, "cp": {1: "Typical", 2: "No pain"}},
        missing_ranges={"v4": [99]},
    )
    patients = hdp.read_cohort(tmp_path / "file.sav").patients
    assert patients[["sex", "chest_pain"]].to_numpy().tolist() == [
        ["male", "typical"],
        ["female", "none"],
    ]
    np.testing.assert_array_equal(patients["cholesterol"], [193.35, np.nan])


def test_a_frame_of_any_types_is_read_as_its_file_would_be(made_up, assert_same):
    patients = made_up(9)
    typed = patients.convert_dtypes().astype({"sex": "category", "st_depression": "float32"})
    typed["high_glucose"] = patients["high_glucose"].map({"yes": True, "no": False})
    cohort = hdp.read_cohort(typed.set_axis(pd.Index(list("abcdefghi"), name="id")))
    assert_same(cohort, patients)
    assert cohort.cells["id"].tolist() == list("abcdefghi")


def test_the_encoding_is_named_and_can_be_overruled():
    text = "name,age,sex,cp\n" + "Smith,60,M,none\n" * 20_000 + "Peña,60,M,none\n"
    late = hdp.read_cohort(text.encode())
    assert (late.cells["name"].iloc[-1], "UTF-8" in about_file(late).text) == ("Peña", True)
    assert hdp.read_cohort(text.encode("cp850"), encoding="cp850").cells["name"].iloc[-1] == "Peña"
    for encoding, message in ("utf-8", "is not utf-8 text"), ("klingon", "no encoding"):
        with pytest.raises(hdp.InputError, match=message):
            hdp.read_cohort(text.encode("cp850"), encoding=encoding)


@pytest.mark.parametrize("name", ["Peña", "Ibañez", "NUÑO", "Åsa"])
@pytest.mark.parametrize("rows", [1, 10])
def test_a_western_name_is_not_made_polish(name, rows):
    text = "name,age,sex,chest_pain\n" + f"{name},60,M,typical\n" * rows
    assert hdp.read_cohort(text.encode("cp1252")).cells["name"].tolist() == [name] * rows


def test_hidden_rows_and_sheets_are_pointed_out(book):
    book.active.row_dimensions[3].hidden = True
    book.create_sheet("Old").sheet_state = "hidden"
    cohort = hdp.read_cohort(saved(book))
    remark = about_file(cohort)
    assert (len(cohort.patients), remark.check) == (2, True)
    assert "read too: 1, first on line 3" in remark.text
    assert "left out: 'Old'" in remark.text


def test_a_formula_with_no_value_is_not_a_test_not_done(book):
    book.active["D3"] = "=5*38.67"
    cohort = hdp.read_cohort(saved(book))
    assert cohort.checks["status"].tolist() == ["ok", "rejected"]
    assert "No value is stored for 1 formula, first in D3" in about_file(cohort).text

    def written(*values):
        with xlsxwriter.Workbook(file := io.BytesIO()) as made:
            sheet = made.add_worksheet()
            sheet.write_row("B2", ["age", "sex", "cp", "oldpeak"])
            for row, value in enumerate(values, 2):
                sheet.write_row(row, 1, ROWS[1][:3])
                sheet.write_formula(row, 4, "=1+1", value=value)
        return file.getvalue()

    assert hdp.read_cohort(written(2, 0)).patients["st_depression"].tolist() == [2, 0]
    with pytest.raises(hdp.InputError, match="No value is stored for 2 formulas"):
        hdp.read_cohort(written(0, 0))


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("out.tsv", lambda path: pd.read_csv(path, sep="\t")),
        ("out.CSV.gz", lambda path: pd.read_csv(io.BytesIO(gzip.decompress(path.read_bytes())))),
        ("out.parquet", pd.read_parquet),
    ],
)
def test_the_output_has_the_format_of_its_suffix(name, read, command, made_up, model, tmp_path):
    made_up(3).to_csv(tmp_path / "in.csv", index=False)
    command("score", tmp_path / "in.csv", *AS_TRAINED, "-o", tmp_path / name)
    np.testing.assert_allclose(read(tmp_path / name)["risk"], model.risk(made_up(3)), atol=1e-6)


@pytest.mark.parametrize(
    ("verb", "name"), [("score", "out.xls"), ("score", "out.xlsx.gz"), ("validate", "out.pdf")]
)
def test_any_other_suffix_is_refused(verb, name, command, made_up, tmp_path):
    made_up(3).to_csv(tmp_path / "in.csv", index=False)
    result = command(verb, tmp_path / "in.csv", "-o", tmp_path / name)
    assert (result.exit_code, name in result.stderr, (tmp_path / name).exists()) == (2, True, False)


@pytest.mark.parametrize("name", ["Smith", "Müller"])
def test_the_commands_csv_has_the_pages_bytes(name, command, made_up, model, tmp_path):
    made_up(3).assign(name=name).to_csv(tmp_path / "in.csv", index=False)
    cohort = hdp.read_cohort(tmp_path / "in.csv")
    page = export.to_csv(scoring.scored_table(cohort, model, scoring.estimate(cohort, model)))
    assert command("score", tmp_path / "in.csv", *AS_TRAINED).stdout_bytes == page
    assert page.startswith(b"\xef\xbb\xbf") == (name == "Müller")
