"""However a file is saved or typed, it gives the clean file's patients or a message."""

import csv
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import hdp
from hdp.tables import sheet
from hdp.tables.cells import parse_numbers
from hdp.tables.table import find_table

HEADERS = {
    "age": ["Age", "Age (years)", "age_yrs"],
    "sex": ["Gender", "Sex (M/F)"],
    "chest_pain": ["Chest pain type", "CP"],
    "resting_bp": ["trestbps", "Resting BP [mm Hg]", "SBP"],
    "cholesterol": ["Chol", "Total cholesterol (mg/dl)"],
    "max_heart_rate": ["Max HR", "Max. heart rate (bpm)"],
    "st_depression": ["Oldpeak", "ST depression, mm"],
    "disease": ["Heart Disease", "outcome"],
}
WORDS = {
    "male": ["M", "man", "1"],
    "female": ["F", "Woman", "0"],
    "yes": ["Y", "TRUE", "1"],
    "no": ["N", "False", "0.0"],
    "none": ["None", "asymptomatic"],
    "non-anginal": ["Non anginal pain", "nonanginal"],
    "typical": ["Typical angina"],
    "st-t": ["ST-T abnormality", "ST"],
    "up": ["Upsloping"],
    "reversible": ["reversible_defect"],
}


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        page = book.create_sheet(name)
        for row in rows:
            page.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("seed", range(40))
def test_random_cohorts_in_random_forms_read_back_the_same(seed, made_up, assert_same):
    rng = np.random.default_rng(seed)

    def pick(*options):
        return options[rng.integers(len(options))]

    patients = made_up(pick(1, 2, 7, 60), seed)
    patients["Name é"] = [
        pick("Müller", "a, b; c", 'said "no"', "007", "NA") for _ in patients.index
    ]
    patients = patients[rng.permutation(patients.columns)]
    separator, excel = pick(",", ";", "\t", "|"), seed % 5 == 0
    decimal, gap, pad = pick(".", ","), pick("", "?", "NA", "n/a", "-9"), pick("", " ", "\xa0")

    def cell(name, value):
        if name == "Name é" or (excel and isinstance(value, float | int) and pd.notna(value)):
            return value
        if isinstance(value, str):
            return pad + pick(str, str.upper, str.title)(pick(value, *WORDS.get(value, ()))) + pad
        return gap if pd.isna(value) else pad + f"{value:g}".replace(".", decimal)

    header = [pad + pick(str, str.upper)(pick(name, *HEADERS.get(name, ()))) for name in patients]
    rows = [[cell(*item) for item in row.items()] for row in patients.to_dict("records")]
    rows.insert(rng.integers(len(rows) + 1), pick([], [""] * len(header)))
    rows = [*pick([], [["Clinic export, March 2024"], []], [["Ward 3", "2024"]]), header, *rows]
    csv.writer(
        text := io.StringIO(), delimiter=separator, lineterminator=pick("\n", "\r\n", "\r")
    ).writerows(rows)
    encoding = pick("utf-8", "utf-8-sig", "utf-16", "cp1252")

    cohort = hdp.read_cohort(workbook(Data=rows) if excel else text.getvalue().encode(encoding))
    assert_same(cohort, patients)
    (carried,) = cohort.carried
    assert carried.strip().casefold() == "name é"
    assert cohort.cells[carried].tolist() == patients["Name é"].tolist()


@pytest.mark.parametrize(
    ("cells", "decimal", "numbers"),
    [
        (["2,3", "1,234", "1.234,5", "−2", ",5"], None, [2.3, 1.234, 1234.5, -2, 0.5]),
        (["2.3", "1,234", "1 234", "7e-5", "'4"], None, [2.3, 1234, 1234, 7e-5, 4]),
        (["1,234", "1.234"], None, [np.nan, 1.234]),
        (["1,234", "1.234"], ",", [1.234, np.nan]),
        (["\uff16\uff12", "\uff12\uff0e\uff15", "10²", "½"], None, [62, 2.5, np.nan, np.nan]),
        (["inf", "1e999", "1_0", "1,2,3", "0x10", "12a", ""], None, [np.nan] * 7),
    ],
)
def test_a_number_is_read_only_where_its_marks_are_clear(cells, decimal, numbers):
    np.testing.assert_array_equal(parse_numbers(pd.Series(cells), decimal), numbers)


def test_a_header_is_found_without_knowing_a_task():
    table = find_table(sheet.read_sheet(b"Export of 3 May\n\nward;dose;ok\nA;1,5;y\nB;2;n\n"))
    assert (table.header_line, table.decimal) == (3, ",")
    assert table.cells.to_dict("index") == {
        4: {"ward": "A", "dose": "1,5", "ok": "y"},
        5: {"ward": "B", "dose": "2", "ok": "n"},
    }
    assert find_table(sheet.read_sheet(b"1,2,3\n4,5,6\n")).header_line is None


def test_a_lone_row_of_words_and_numbers_is_no_header(read):
    cohort = read("56,male,typical,130,240,no,normal,150,no,1.2,flat,0,fixed\n")
    assert cohort.patients.loc[0, ["age", "thallium"]].tolist() == [56, "fixed"]


def test_a_row_whose_cells_may_have_moved_is_rejected_and_a_trailing_separator_is_not(read):
    rows = ["61,M,typical,240,", "50,F,none", "50,F,none,5,8", "55,F,none,"]
    cohort = read("\n".join(["age,sex,cp,chol", *rows]))
    assert cohort.checks["status"].tolist() == ["ok", "rejected", "rejected", "ok"]
    assert cohort.checks["notes"][1] == "the row has 3 cells where 4 are expected"
    assert cohort.patients.loc[0, ["age", "cholesterol"]].tolist() == [61, 240]
    assert cohort.cells.iloc[2].tolist() == ["50", "F", "none", "5", "8"]


def test_a_workbook_gives_the_sheet_with_patients_and_its_errors_are_not_gaps():
    patients = [
        ["age", "sex", "cp", "chol"],
        [61, "M", "typical", 240],
        [50, "F", "none", "#DIV/0!"],
    ]
    data = workbook(Notes=[["Read me", "first"], ["a", "b"]], Data=patients, Old=patients[:2])
    cohort = hdp.read_cohort(data)
    assert cohort.checks["status"].tolist() == ["ok", "rejected"]
    assert cohort.table.other_sheets == ("Notes", "Old")
    assert len(hdp.read_cohort(data, sheet="Old").checks) == 1
    with pytest.raises(hdp.InputError, match="Choose from: Notes, Data, Old"):
        hdp.read_cohort(data, sheet="New")


def test_a_stray_far_cell_is_refused_and_far_formatting_is_not():
    book = openpyxl.Workbook()
    book.active.append(["age", "sex", "cp"])
    book.active.append([61, "M", "typical"])
    book.active["XFD900000"].number_format = "0.0"
    book.save(formatted := io.BytesIO())
    assert hdp.read_cohort(formatted.getvalue()).patients["age"].tolist() == [61]
    book.active["XFD900000"] = 1
    book.save(stray := io.BytesIO())
    with pytest.raises(hdp.InputError, match="16,384 columns"):
        hdp.read_cohort(stray.getvalue())


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf \n,,\n", "is empty"),
        (np.random.default_rng(0).bytes(5000), "neither a text table"),
        (b"PK\x03\x04 cut short", "neither a text table"),
        (b"\xd0\xcf\x11\xe0 cut short", "neither a text table"),
        (b"age,sex,cp\n61,M,typical\0\n", "Line 2 has a NUL"),
        (b"age,sex,cp\r\n" + b"61,M,typical\r\n" * 50 + b"\0,F,none", "Line 52 has a NUL"),
        ("age,sex,cp\n61,M,typical\n5\0,F,none\n".encode("utf-16"), "Line 3 has a NUL"),
        (b"age,sex,cp\n", "no rows below"),
        (b"1,2,3\n4,5,6\n", "No header row"),
        (b"age,sex,pain\n61,M,typical\n", "no column for chest_pain.*'pain'"),
        (b"age,sex,cp,chol,chol\n61,M,typical,200,210\n", r"column 4.*column 5.*cholesterol"),
        (b'age,sex,cp,note\n61,M,typical,"oops\n50,F,none,x\n', "Line 2 has a quotation mark"),
        (b"age,sex,cp\n0.3,M,typical\n", "No row can be scored. On line 2, age must be"),
        (b"Age,Gender,CK-MB,Troponin\n61,1,2.1,0.01\n", "task heart_attack"),
    ],
    ids=range(15),
)
def test_a_file_that_cannot_be_used_gets_its_cause(data, message):
    with pytest.raises(hdp.InputError, match=message):
        hdp.read_cohort(data)


def test_another_tasks_file_is_refused_even_if_it_has_the_required_columns(read):
    with pytest.raises(hdp.InputError, match="task heart_attack"):
        read("age,sex,troponin,ck_mb,glucose\n61,male,0.01,2,140\n", "diabetes")


def test_limits(monkeypatch):
    with pytest.raises(hdp.InputError, match="limit of 10 rows"):
        sheet.read_sheet(b"1,2\n" * 100, max_rows=10)
    monkeypatch.setattr(sheet, "MAX_BYTES", 2**20)
    with pytest.raises(hdp.InputError, match="limit of 1 MB"):
        sheet.read_sheet(b"1,2\n" * 2**19)
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 2**21)
    with pytest.raises(hdp.InputError, match="Unpacked"):
        sheet.read_sheet(packed.getvalue())
