"""A column counts only when its meaning is settled, in a file and in a DataFrame alike."""

import csv
import io
import json

import numpy as np
import pandas as pd
import pytest

import hdp
from hdp.cohort import samples
from hdp.tables.questions import Question
from hdp.tasks import get_task
from hdp.tasks.headers import recognise
from hdp.tasks.heart import HEART


def column(header, cells, task="heart", **options):
    """Patients who differ in one column, or in several if `header` names several."""
    known = {"age": 50, "sex": "M"}
    known |= {"chest_pain": "typical"} if task == "heart" else {"troponin": 0.01, "ck_mb": 2}
    if found := recognise(get_task(task), header.partition(";")[0]):
        known.pop(found.field.name, None)
    rows = "".join(f"{';'.join(map(str, known.values()))};{cell}\n" for cell in cells)
    return hdp.read_cohort(f"{';'.join(known)};{header}\n{rows}".encode(), task, **options)


@pytest.mark.parametrize(
    ("header", "cells", "name", "meant"),
    [
        ("Sex (male=0, female=1)", [0, 1], "sex", ["male", "female"]),
        ("Sex (1 - female, 2 - male)", [1, 2], "sex", ["female", "male"]),
        ("Gender: 1=F 2=M", [1, 2], "sex", ["female", "male"]),
        ("Sex (M/F = 0/1)", [0, 1], "sex", ["male", "female"]),
        ("Sex (0/1: male/female)", [0, 1], "sex", ["male", "female"]),
        ("oldpeak", ["0.5-", 1], "st_depression", [-0.5, 1]),
        ("Calcium score (Agatston units)", [120], "calcium_score", [120]),
        ("chol;unit", ["2.4;g/L"], "cholesterol", [240]),
        ("Sex (1=female)", [0, 1], "sex", ["male", "female"]),
        ("Sex (M=female, H=male)", ["H", "M"], "sex", ["male", "female"]),
        ("female", [0, 1], "sex", ["male", "female"]),
        ("is_female (1=yes, 2=no)", [2, 1], "sex", ["male", "female"]),
        ("exang (1=no, 2=yes, 0=not done)", [1, 2, 0], "exercise_angina", ["no", "yes", None]),
        ("exerc ind ang", ["+", "-"], "exercise_angina", ["yes", "no"]),
        ("BP", ["120/80", "145 / 95 mmHg", "130"], "resting_bp", [120, 145, 130]),
        ("SBP (kPa)", [16], "resting_bp", [120.00992]),
        ("ST depression (mV)", [0.15], "st_depression", [1.5]),
        ("chol (999=missing)", [999, 240], "cholesterol", [None, 240]),
        ("chol", ["<100", "≥ 400", 240], "cholesterol", [100, 400, 240]),
        ("major vessels", ["None", "one", "2 vessels"], "calcified_vessels", [0, 1, 2]),
        ("chol", [240, 200, "Total 440"], "cholesterol", [240, 200]),
    ],
)
def test_what_a_header_or_a_cell_says_is_followed(header, cells, name, meant):
    read = column(header, cells).patients[name]
    assert read.astype(object).where(read.notna(), None).tolist() == meant


@pytest.mark.parametrize(
    ("header", "cells", "said"),
    [
        ("sex", ["M"] * 40 + ["H"], "such as 'H'"),
        ("sex", ["F", "H", "F", "H"], "--value sex:F=female"),
        ("Sex (1=hombre, 2=mujer)", [1, 2], "do not fit"),
        ("Sex (0=male, 1=female)", [1, 2, 1, 2], "do not fit"),
        ("sex;exang", ["1;1", "1;2"], "only 1, where other columns hold 1 and 2"),
        ("exang", [0] * 80 + [1] * 15 + [2] * 5, "holds 0, 1 and 2"),
        ("fbs", [95, 130, 1, 102], "do not fit"),
        ("chol", [240, 200, 5.8, 4.9, 260, 210, 6.1], "3 of 7 values do not fit"),
        ("chol", [2.1, 2.4, 1.9], "mmol/L or in g/L"),
        ("chol (mg/dL)", [5.8, 4.9], "states mg/dL, but its values look like mmol/L"),
        ("chol (mmol/L)", [240, 200], "states mmol/L, but its values look like mg/dL"),
        ("chol", [240, 200, 999, 180], "--value cholesterol:999="),
        ("Max HR (%)", [85, 92], "in %, which cannot be converted"),
        ("Age (months)", [60, 72], "in months"),
        ("BP", [70, 85, 80, 90], "may not be systolic pressure"),
        ("major vessels", ["a few", "some", 1], "do not fit"),
        ("Ca", [2, 2, 3], "may not be calcified vessels"),
    ],
)
def test_a_doubt_about_a_column_is_asked_and_each_answer_settles_it(header, cells, said):
    with pytest.raises(Question) as asked:
        column(header, cells)
    assert said in str(asked.value)
    for answer in asked.value.answers:
        given = {k: v for k, v in vars(answer.choices).items() if v}
        try:
            column(header, cells, **given)
        except Question as again:
            assert again.text != asked.value.text


@pytest.mark.parametrize(
    ("header", "cells", "meant"),
    [
        ("hs-cTnT (ng/L)", ["<5", ">10000", 14], [0.005, 10, 0.014]),
        ("troponin", [0.004, 0.01, 3.2], [0.004, 0.01, 3.2]),
        ("troponin (ng/mL)", [3, 5], [3, 5]),
        ("troponin (ngL-1)", [3], [0.003]),
    ],
)
def test_troponin_as_laboratories_report_it(header, cells, meant):
    assert column(header, cells, "heart_attack").patients["troponin"].tolist() == meant


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("troponin", ["<5", 7, 0, 0.5, 12]),
        ("troponin", [0.004, 0.01, 0.008, 0.003, 0.02, 5, 8, 14]),
        ("troponin;Unit", ["0.004;ng/mL", "0.9;ng/L"]),
        ("CK-MB (IU)", [14]),
        ("CK-MB;CK-MB units", ["14;U/L"]),
        ("troponin (ng/mL)", [3, 5, 8, 4, 62]),
        ("troponin (ng/L)", [0.003, 0.005, 0.008, 0.004, 0.062]),
        ("troponin (ng/L)", ["1.250", 14, "2.300", 5]),
    ],
)
def test_troponin_that_could_be_a_thousand_times_off_is_asked_about(header, cells):
    with pytest.raises(Question):
        column(header, cells, "heart_attack")


def test_one_column_of_pressures_gives_both_and_swapped_ones_are_asked_about():
    patients = column("Blood pressure", ["120/80", "150"], "heart_attack").patients
    np.testing.assert_array_equal(
        patients[["systolic_bp", "diastolic_bp"]], [[120, 80], [150, np.nan]]
    )
    with pytest.raises(Question, match="'dbp' is above 'sbp' in 2 rows"):
        column("sbp;dbp", ["80;120", "95;150"], "heart_attack")


def test_a_stated_unit_is_not_overruled_and_messages_are_in_it():
    with pytest.raises(hdp.InputError, match="states mmol/L, which suits its values"):
        column("chol (mmol/L)", [5.8], units={"cholesterol": "mg/dL"})
    assert column("chol (mmol/L)", [5.8, 5, 17, 40]).checks["notes"][2:].tolist() == [
        "cholesterol is outside the training range (2.2 to 15.6 mmol/L)",
        "cholesterol must be a number from 1.29 to 25.9 mmol/L",
    ]


@pytest.mark.parametrize(
    "header",
    [
        "LDL cholesterol",
        "Chol/HDL",
        "ST depression at rest",
        "Resting heart rate",
        "BP (diastolic)",
    ],
)
def test_a_header_that_only_contains_a_fields_name_is_not_that_field(header):
    cohort = column(header, [100, 110])
    assert (cohort.unrecognised, set(cohort.checks["status"])) == ((header,), {"warning"})


def test_names_dates_and_sites_raise_no_warning():
    cells = [f"{i};Ann;2024-01-0{i};North;seen twice;" for i in range(1, 4)]
    assert set(column("id;Name;Seen;Hospital;Notes;extra", cells).checks["status"]) == {"ok"}


def test_a_first_patient_is_not_taken_for_a_second_header_row(read):
    for first in "sixty,M,typical,", "61 y,F,atypical,240 mg/dL", "NA,F,none,pending":
        assert len(read(f"age,sex,cp,chol\n{first}\n50,M,none,200\n55,M,none,210\n").checks) == 3


def test_a_legend_in_any_spelling_holds_and_two_that_differ_are_asked_about(read):
    text = "age,g_0male_1female,cp\n-,-,-\n50,0,none\n"
    assert read(text, columns={"column 2": "sex"}).patients["sex"].tolist() == ["male"]
    with pytest.raises(Question):
        read("age,sex (1=male),cp\nyears,1=female,\n50,1,none\n51,1,none\n")


@pytest.mark.parametrize(
    ("title", "footnote"),
    [
        ('"Sex: 0=male, 1=female. Chol in g/L"', ""),
        ("Codes\nsex (0 = male, 1 = female); chol: g/L", ""),
        ("", "* Sex: 0=male\nChol: g/L"),
    ],
)
def test_a_title_or_a_footnote_may_hold_the_legend(title, footnote, read):
    patients = read(f"{title}\nage,sex,cp,chol\n50,0,none,2\n51,1,none,3\n{footnote}").patients
    assert patients[["sex", "cholesterol"]].to_numpy().tolist() == [["male", 200], ["female", 300]]


def test_a_frame_is_warned_of_as_a_files_rows_are(model, made_up):
    with pytest.warns(UserWarning, match="may be in 'Blutdruck'"):
        model.risk(made_up(3).rename(columns={"resting_bp": "Blutdruck"}).assign(id=1))


def test_a_row_above_the_header_is_evidence_too(read):
    cohort = read(",,,mmol/L\nage,sex,cp,chol\n50,M,none,5\n")
    assert cohort.columns["cholesterol"].says.unit.name == "mmol/L"
    cohort = read("Patient,,,Cholesterol,\nage,sex,cp,LDL,Total\n50,M,none,110,280\n")
    assert cohort.patients["cholesterol"].tolist() == [280]
    with pytest.raises(Question, match="described as 'fraction B'"):
        read("age,sex,cp,chol\nyears,,,fraction B\n50,M,none,110\n")


@pytest.mark.parametrize(
    ("header", "cells", "asked"),
    [
        ("Class", [0, 1], True),
        ("Result", ["Positive", "Negative"], True),
        ("Outcome;Cath", ["1;0", "0;1"], True),
        ("target;outcome", ["1;0", "0;1"], True),
        ("Result", ["CAD", "Normal"], False),
        ("Result;disease", ["1;0", "0;1"], False),
        ("Outcome;Married", ["1;0", "0;1"], False),
    ],
)
def test_the_outcome_is_asked_about_where_its_name_is_not_enough(header, cells, asked):
    cohort = column(header, cells)
    assert (cohort.outcomes is None, cohort.outcome_question is not None) == (asked, asked)


def test_a_frame_is_read_by_the_names_that_files_use(model, made_up):
    patients = made_up(20)
    names = {"max_heart_rate": "MaxHeartRate", "st_depression": "STDepression", "age": "Age"}
    template = dict(
        zip(HEART.names, pd.read_csv(io.BytesIO(samples.template(HEART))).columns[1:], strict=False)
    )
    in_mmol = patients.assign(cholesterol=patients["cholesterol"] / 38.67)
    for frame in (
        patients.rename(columns=names).assign(id=1, ldl_cholesterol=100),
        patients.rename(columns=template),
        in_mmol.rename(columns={"cholesterol": "Chol (mmol/L)"}),
    ):
        np.testing.assert_allclose(model.risk(frame), model.risk(patients), atol=1e-9)
        np.testing.assert_allclose(hdp.read_cohort(frame).codes, HEART.encode(patients))


@pytest.mark.parametrize(
    "names",
    [
        {"max_heart_rate": "max_hart_rate"},
        {"max_heart_rate": "Max HR (%)"},
        {"cholesterol": "Chol"},
        {"calcified_vessels": "Ca"},
        {"exercise_angina": "exang (0=yes, 1=no)"},
    ],
)
def test_a_frame_that_would_need_the_reader_is_refused(names, model, made_up):
    with pytest.raises(hdp.InputError, match=f"looks like '{next(iter(names))}'"):
        model.risk(made_up(3).rename(columns=names))


def test_a_mapping_is_saved_without_patients_and_offered_next_month(command, tmp_path, monkeypatch):
    monkeypatch.setenv("HDP_HOME", str(tmp_path))
    january = b"Name,Edad,Sexo,cp\nPepe,61,H,4\nLola,57,M,2\n"
    february = b"cp,Sexo,Edad,Name,Extra\n3,M,44,Inma,\n"
    told = {"columns": {"column 2": "age", "Sexo": "sex"}, "coding": "uci"}
    cohort = hdp.read_cohort(january, values={"sex": {"H": "male", "M": "female"}}, **told)
    stored = json.dumps(json.loads(cohort.save_mapping("Monthly").read_text()))
    assert not any(cell in stored for cell in ("Pepe", "Lola", "61", "57"))
    with pytest.raises(hdp.InputError, match="already saved"):
        cohort.save_mapping("monthly")

    (tmp_path / "feb.csv").write_bytes(february)
    assert "suits this file: --mapping Monthly" in command("score", tmp_path / "feb.csv").stderr
    patient = hdp.read_cohort(february, mapping="Monthly").patients.iloc[0].dropna()
    assert patient.tolist() == [44, "female", "atypical"]
    with pytest.raises(hdp.InputError, match="does not suit this file, which lacks 'Sexo'"):
        hdp.read_cohort(february.replace(b"Sexo", b"Genre"), mapping="Monthly")


NAMES = {
    "utf-8": "Łukasz 李",
    "utf-8-sig": "Müller",
    "utf-16": "Иванов",
    "cp1252": "Jürgen Müller",
    "cp1250": "Jiří Šťastný",
    "cp1251": "Иванов Пётр",
    "gbk": "王小明",
}
MEASURES = {
    "heart": {
        "cholesterol": {"mg/dL": 1, "mmol/L": 38.67, "g/L": 100},
        "resting_bp": {"mmHg": 1, "kPa": 7.50062},
    },
    "heart_attack": {
        "troponin": {"ng/mL": 1, "ng/L": 0.001, "pg/mL": 0.001, "µg/L": 1},
        "glucose": {"mg/dL": 1, "mmol/L": 18.016, "g/L": 100},
    },
}


@pytest.mark.parametrize("seed", range(120))
def test_any_way_to_write_a_cohort_gives_the_clean_patients_or_a_question(seed, made_up):
    rng = np.random.default_rng(seed)

    def pick(*options):
        return options[rng.integers(len(options))]

    task, count = get_task(pick("heart", "heart_attack")), pick(8, 40)
    patients = made_up(count, seed).drop(columns="disease")
    if task.name == "heart_attack":
        patients = patients[["age", "sex"]].assign(
            troponin=rng.lognormal(np.log(0.012), 1, count).round(4),
            ck_mb=rng.integers(10, 90, count) / 10,
            glucose=rng.integers(70, 250, count),
        )
    typed, says = patients.astype(object), {}
    for name, units in MEASURES[task.name].items():
        unit = pick(*units)
        typed[name] = (patients[name] / units[unit]).map("{:.9g}".format, na_action="ignore")
        says[name] = pick(unit, unit, unit, "")
    for name in {"sex", "exercise_angina"} & set(patients):
        codes = pick(("0", "1"), ("1", "0"), ("1", "2"), ("2", "1"))
        legend = dict(zip(task.field(name).level_names, codes, strict=True))
        typed[name] = patients[name].map(legend)
        form = pick("{1}={0}", "{1}: {0}", "{0} = {1}", "{1} - {0}")
        listed = pick(", ", "; ").join(form.format(*pair) for pair in legend.items())
        # Without a legend, 1 is male and yes by convention, so the reverse needs one.
        says[name] = pick(listed, listed, listed if codes == ("1", "0") else "")
    gap = pick("", "NA", "?", "-9", "-999", "9999")
    rows = typed.fillna(gap).assign(name=NAMES[encoding := pick(*NAMES)]).to_numpy().tolist()
    headers = [*typed, "name"]
    remarks = [says.get(name, "") for name in headers]
    inline = [f"{a} ({b})" if b else a for a, b in zip(headers, remarks, strict=True)]
    top = [*pick([], [["Export, March"], []]), *pick([inline], [headers, remarks])]
    csv.writer(text := io.StringIO(), delimiter=pick(",", ";", "\t")).writerows([*top, *rows])
    data = text.getvalue().replace("µ", "µ" if encoding != "gbk" else "u").encode(encoding)
    try:
        cohort = hdp.read_cohort(data, task)
    except Question:
        assert not all(says.values()) or gap == "9999"
        return
    assert len(cohort.checks) == count
    assert len(cohort.codes) == count or gap == "9999"
    np.testing.assert_allclose(cohort.codes, task.encode(patients)[cohort.patients.index], 1e-6)
    # One name is too little to tell old code pages apart, so those are named.
    named = hdp.read_cohort(data, task, encoding=None if "utf" in encoding else encoding)
    assert set(named.cells["name"]) == {NAMES[encoding]}
