"""Training patients show a file's coding; else words mean what they say; else the user is asked."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import hdp
from hdp.tables.questions import Question
from hdp.tasks import Dataset
from hdp.tasks.heart import CLEVELAND_DATA, HEART, HEART_DATA

KNOWN = ["uci", "kaggle", "zero-based", "letters", "code book words"]
TRAINING = CLEVELAND_DATA.table


@pytest.mark.parametrize("layout", [*KNOWN, "words on the wrong codes", "never seen before"])
def test_a_public_copy_is_decoded_by_its_patients(layout, read, in_layout, assert_same):
    shuffled = TRAINING.sample(frac=1, random_state=0)
    cohort = read(in_layout(shuffled, layout))
    assert_same(cohort, shuffled)
    assert cohort.public_copy
    assert cohort.training_row.tolist() == shuffled.index.tolist()


@pytest.mark.parametrize("layout", KNOWN)
@pytest.mark.parametrize("count", [1, 6])
def test_so_are_its_first_few_rows(layout, count, read, in_layout, assert_same):
    assert_same(read(in_layout(TRAINING.head(count), layout)), TRAINING.head(count))


@pytest.mark.parametrize("separator", [",", " "])
def test_the_publishers_headerless_files(separator, read, in_layout, assert_same):
    rows = in_layout(HEART_DATA.table, "uci").fillna({"chol": 0})
    rows["target"] = rows["target"].where(rows["target"] == "0", np.resize(list("1234"), len(rows)))
    cohort = read(rows.to_csv(index=False, header=False, na_rep="?", sep=separator))
    assert_same(cohort, HEART_DATA.table)
    assert cohort.training_row.tolist() == list(range(918))


def test_kaggles_codes_for_a_gap(read, in_layout, assert_same):
    assert_same(read(in_layout(TRAINING, "kaggle").fillna({"ca": 4, "thal": "0"})), TRAINING)


@pytest.mark.parametrize("sexes", [{"0": "1", "1": "0"}, {"0": "2", "1": "1"}])
def test_a_copy_with_sex_recoded(sexes, read, in_layout, assert_same):
    rows = in_layout(TRAINING, "uci")
    assert_same(read(rows.assign(sex=rows["sex"].map(sexes))), TRAINING)


def test_rows_of_a_copy_that_match_nobody_follow_its_coding(read, in_layout, made_up, assert_same):
    filled = HEART_DATA.table[HEART_DATA.table["max_heart_rate"].isna()].fillna(
        {"max_heart_rate": 111}
    )
    patients = pd.concat([TRAINING, filled, made_up(60)], ignore_index=True)
    cohort = read(in_layout(patients, "code book words"))
    assert_same(cohort, patients)
    assert cohort.maybe_training[303 : 303 + len(filled)].all()
    assert cohort.maybe_training.tail(60).mean() < 0.2


@pytest.mark.parametrize(
    "task", [CLEVELAND_DATA, Dataset(replace(HEART, name="mine"), TRAINING[:50].copy)]
)
def test_a_copy_is_decoded_for_any_task_of_that_layout(task, read, in_layout, assert_same):
    cohort = read(in_layout(HEART_DATA.table, "kaggle"), task)
    assert_same(cohort, HEART_DATA.table)
    assert (cohort.training_row >= 0).sum() == len(task.table)


def test_a_copy_that_mixes_codings_is_refused(read, in_layout):
    halves = [in_layout(TRAINING[:150], "kaggle"), in_layout(TRAINING[150:], "zero-based")]
    with pytest.raises(hdp.InputError, match="mixes codings"):
        read(pd.concat(halves))


def test_a_slip_in_a_copy_is_rejected_and_not_mended_from_the_record(read, in_layout):
    rows = in_layout(TRAINING, "uci")
    rows.loc[[3, 4], "cp"] = ["7", "banana"]
    assert read(rows).checks.query("status == 'rejected'").index.tolist() == [3, 4]


def test_a_training_patient_with_another_pain_in_our_own_words_is_taken_as_written(read):
    cohort = read(TRAINING.head(1).assign(chest_pain="typical"))
    assert cohort.patients["chest_pain"].tolist() == ["typical"]
    assert "whose chest_pain differs" in cohort.checks["notes"][0]


def test_words_of_new_patients_mean_what_they_say(read, in_layout, made_up):
    cohort = read(in_layout(made_up(4), "code book words"))
    assert cohort.patients["chest_pain"].tolist() == ["typical", "atypical", "non-anginal", "none"]


@pytest.mark.parametrize(
    ("layout", "offered"),
    [
        ("uci", ["uci", "codebook"]),
        ("codebook", ["uci", "codebook"]),
        ("letters", ["uci", "codebook"]),
        ("kaggle", ["kaggle"]),
        ("zero-based", ["kaggle", "zero-based"]),
    ],
)
def test_codes_of_new_patients_are_never_guessed(
    layout, offered, read, in_layout, made_up, assert_same
):
    patients = made_up(40)
    with pytest.raises(Question) as asked:
        read(in_layout(patients, layout))
    assert [answer.choices.coding for answer in asked.value.answers] == offered
    assert "= Typical angina" in str(asked.value)
    assert_same(
        read(in_layout(patients, layout), coding=layout.replace("letters", "uci")), patients
    )


def test_a_few_training_patients_do_not_settle_the_codes_of_many_new_ones(read, in_layout, made_up):
    with pytest.raises(Question):
        read(in_layout(pd.concat([TRAINING[:30], made_up(40)]), "uci"))


def test_other_codes_are_asked_about_only_where_the_codings_differ(read):
    assert read("age,sex,cp,thal\n50,M,typical,7\n").patients["thallium"][0] == "reversible"
    with pytest.raises(Question, match="'slope'"):
        read("age,sex,cp,slope\n50,M,typical,1\n")


def test_a_coding_that_does_not_fit_is_refused(read, in_layout, made_up):
    with pytest.raises(hdp.InputError, match="'cp' holds codes that the coding uci lacks"):
        read(in_layout(made_up(40), "kaggle"), coding="uci")
    with pytest.raises(hdp.InputError, match="Choose from: uci, codebook, kaggle, zero-based"):
        read(made_up(1), coding="cleveland")


def test_a_legend_in_the_header_defines_the_codes(read):
    header = "age,Sex (0=male; 1=female),cp (1: typical angina / 2: no pain)"
    patients = read(f"{header}\n50,0,1\n60,1,2\n70,1,3\n").patients
    assert patients[["sex", "chest_pain"]].to_numpy().tolist() == [
        ["male", "typical"],
        ["female", "none"],
    ]


def test_ones_and_twos_are_asked_about(read):
    text = "age,sex,cp,outcome\n50,1,typical,1\n60,2,none,2\n"
    with pytest.raises(Question, match="--value sex:1=male --value sex:2=female"):
        read(text)
    values = {"sex": {"1": "male", "2": "female"}}
    cohort = read(text, values=values)
    assert cohort.patients["sex"].tolist() == ["male", "female"]
    assert cohort.outcomes is None
    assert "'outcome' holds 1 and 2" in cohort.outcome_question.text
    assert read(text, values=values | {"disease": {"1": "0", "2": "1"}}).outcomes.tolist() == [0, 1]
