"""Columns, units, gaps and rejections, for built-in tasks and for a user's own."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import hdp
from hdp.cohort import samples, summary
from hdp.cohort.remarks import remarks
from hdp.tables.questions import Question
from hdp.tasks import BUILT_IN, Dataset, Field, Level, Task
from hdp.tasks.fields import FileForms
from hdp.tasks.heart import HEART, HEART_DATA


def column(read, header, cells, **options):
    rows = "".join(f"50;M;typical;{cell}\n" for cell in cells)
    return read(f"age;sex;cp;{header}\n{rows}", **options)


def said(cohort):
    return {remark.topic: remark.text for remark in remarks(cohort)}


@pytest.mark.parametrize(
    ("header", "cells", "note"),
    [
        ("Cholesterol (mmol/L)", ["5.8", "4"], ""),
        ("chol_mmol_l", ["5,8", "4"], ""),
        ("chol", ["5.8 mmol/L", "154.68 mg/dl"], ""),
        ("chol", ["5.8", "4"], "cholesterol read as mmol/L"),
    ],
)
def test_cholesterol_in_mmol(header, cells, note, read):
    cohort = column(read, header, cells)
    assert cohort.patients["cholesterol"].tolist() == pytest.approx([224.286, 154.68])
    assert cohort.checks["notes"].tolist() == [note, note]


def test_one_value_in_another_unit_is_rejected(read):
    checks = column(read, "chol", [240, 5.8, 200]).checks
    assert checks["status"].tolist() == ["ok", "rejected", "ok"]
    assert checks["notes"][1] == "cholesterol must be a number from 50 to 1000 mg/dL"


def test_troponin_that_fits_both_units_is_asked_about(read):
    text = "age,sex,ck_mb,{}\n60,M,2,{}\n"

    def troponin(header, value, **options):
        return read(text.format(header, value), "heart_attack", **options).patients["troponin"][0]

    with pytest.raises(Question, match="ng/mL or in ng/L"):
        troponin("troponin", 14)
    assert troponin("troponin", 14, units={"troponin": "ng/l"}) == 0.014
    assert troponin("Troponin (pg/mL)", 14) == troponin("troponin", 0.014) == 0.014
    assert troponin("troponin (ng/mL)", 14) == 14


def test_gaps_are_tests_not_done_and_a_number_taken_for_one_is_a_warning(read):
    cohort = column(read, "chol", ["", "?", "N/A", "None", "-9", "0"])
    assert cohort.patients["cholesterol"].isna().all()
    assert cohort.checks["status"].tolist() == ["ok"] * 4 + ["warning"] * 2
    assert cohort.checks["notes"][5] == "cholesterol 0 read as not done"


def test_bad_rows_get_every_reason_and_the_rest_keep_their_places(read):
    rows = [
        "250,X,typical,1",
        "50,M,,1",
        "50,F,None,inf",
        "50,F,None,1.5",
        "95,F,None,0",
        "50,M,none,two",
    ]
    cohort = read("\n".join(["age,sex,cp,ca", *rows]))
    assert cohort.patients.index.tolist() == [4, 5]
    assert cohort.patients["calcified_vessels"].tolist() == [0, 2]
    vessels = "calcified_vessels must be a whole number from 0 to 3"
    assert cohort.checks["notes"].tolist() == [
        "age must be a number from 18 to 110 years; sex must be one of female, male",
        "chest_pain is required",
        vessels,
        vessels,
        "age is outside the training range (28 to 77)",
        "",
    ]


@pytest.mark.parametrize("header", ["Cholesterol (HDL)", "Cholestrol"])
def test_an_unknown_column_is_carried_and_named_until_it_is_mapped(header, read):
    cohort = column(read, header, [60])
    assert cohort.carried == (header,)
    assert cohort.patients["cholesterol"].isna().all()
    suggested = f"If '{header}' is cholesterol, map it" in said(cohort)["Not recognised"]
    assert suggested == ("HDL" not in header)
    assert (
        column(read, header, [60], columns={header: "cholesterol"}).patients["cholesterol"][0] == 60
    )


def test_mapping_by_hand_chooses_between_twins_and_names_its_mistakes(read):
    text = "age,sex,cp,chol,chol\n61,M,typical,200,210\n"
    assert read(text, columns={"column 5": "cholesterol"}).patients["cholesterol"][0] == 210
    assert read(text, columns={"column 5": None}).patients["cholesterol"][0] == 200
    for columns, message in [({"ldl": "age"}, "no columns named"), ({"age": "x"}, "no field 'x'")]:
        with pytest.raises(hdp.InputError, match=message):
            read(text, columns=columns)


def test_repeats_need_enough_findings_to_be_no_coincidence(read, made_up):
    cohort = read(made_up(3, gaps=0).iloc[[0, 1, 0, 2, 1]])
    assert cohort.repeated.tolist() == [False, False, True, False, True]
    assert said(cohort)["Repeats"].startswith("2 rows")
    assert not read("age,sex,cp\n50,M,typical\n50,M,typical\n").repeated.any()


def test_the_account_of_a_file(read, in_layout):
    cohort = read(in_layout(HEART_DATA.table[:303], "kaggle").drop(columns="thal"))
    assert "0 is read as present and 1 as absent: 139 of 303" in said(cohort)["Outcome"]
    assert said(cohort)["Training data"].startswith("303 rows matched")
    fields = summary.field_table(cohort).set_index("Field")
    assert fields.loc["Chest pain", "Read as"].endswith("0 = typical")
    assert fields.loc["Thallium scan", "Not done"] == "100%"
    assert fields.loc["Sex", ["Your file", "Training"]].tolist() == ["male 68%", "male 79%"]
    assert summary.distributions(cohort)["sex"]["file"].tolist() == [97 / 303, 206 / 303]


@pytest.mark.parametrize("dataset", BUILT_IN.values(), ids=list(BUILT_IN))
def test_every_tasks_template_sample_and_training_table_are_read(dataset, read, assert_same):
    task = dataset.task
    complete = dataset.table.dropna(subset=[field.name for field in task.fields if field.required])
    header = samples.template(task).decode("utf-8-sig")
    cohort = read(
        header
        + complete.reindex(columns=[*task.extended.names, task.outcome]).to_csv(header=False),
        task,
    )
    assert_same(cohort, complete)
    assert cohort.carried == ("id",)
    assert cohort.training_row.tolist() == complete.index.tolist()

    sample = hdp.read_cohort(samples.sample(dataset), task)
    assert len(sample.patients) == len(sample.checks)
    assert (sample.training_row >= 0).tolist() == [task.name != "diabetes"] * len(sample.checks)


def own_task(negative, positive):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "CD4+": rng.normal(size=40).round(3),
            "CD4-": rng.normal(size=40).round(3),
            "Blood group": np.resize(["A+", "A-", "NA"], 40),
            "Died?": np.resize([0, 1], 40),
        }
    )
    levels = tuple(Level(name, name) for name in ("A+", "A-", "NA"))
    fields = [Field(name=name, label=name, stage="All") for name in table.columns[:3]]
    task = Task(
        name="mine",
        title="Mine",
        fields=(*fields[:2], replace(fields[2], levels=levels, ordered=False)),
        outcome="Died?",
        outcome_label="Death",
        population="",
        event="",
        card=HEART.card,
        files=FileForms(outcome_words=((negative,), (positive,))),
    )
    return Dataset(task, table.copy)


@pytest.mark.parametrize(
    "words", [("0", "1"), ("alive", "dead"), ("1", "2"), ("1", "0"), ("yes", "no")]
)
def test_a_task_of_the_users_own(words, read):
    dataset = own_task(*words)
    seen = ",".join(map(str, dataset.table.iloc[7][["Blood group", "CD4-", "CD4+"]]))
    rows = f"a-,-9,2,{words[1]}\nNA,,0,{words[0]}\n{seen},\n,,,{words[0]}\nB,1,1,\n"
    cohort = read(f"blood_group,CD4-,CD4+,died\n{rows}", dataset)
    np.testing.assert_array_equal(cohort.codes[:2], [[2, -9, 1], [0, np.nan, 2]])
    np.testing.assert_array_equal(cohort.outcomes, [1, 0, np.nan])
    assert cohort.training_row.tolist() == [-1, -1, 7]
    assert cohort.checks["notes"][3:].tolist() == [
        "nothing is known",
        "Blood group must be one of A+, A-, NA",
    ]
    assert len(summary.field_table(cohort)) == len(summary.distributions(cohort)) == 3
