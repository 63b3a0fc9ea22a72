"""Real exports' faults, a file each. Every one gives the right patients or a question."""

import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import hdp
from hdp.cohort.remarks import remarks
from hdp.tables.questions import Question
from hdp.validation import wording

CASES = Path(__file__).parent / "cases"
SPANISH = {"Edad": "age", "Sexo": "sex", "Dolor": "chest_pain", "Colesterol": "cholesterol"}


def case(name, task="heart", **options):
    return hdp.read_cohort(CASES / name, task, **options)


def flagged(cohort):
    return " ".join(remark.text for remark in remarks(cohort) if remark.check)


@pytest.mark.parametrize(
    ("name", "options", "said"),
    [
        ("troponin_ngL_one_below_1.csv", ["--task", "heart_attack"], "--unit troponin=ng/L"),
        ("ckmb_UL_header.csv", ["--task=heart_attack", "--column=CK-MB (U/L)=ck_mb"], "in U/L"),
        ("ckmb_UL_header.csv", ["--task=heart_attack", "--unit=ck_mb=ng/mL"], "in U/L"),
        ("ckmb_units_row.csv", ["--task", "heart_attack"], "in U/L, which cannot be converted"),
        ("exang_1no_2yes_0notdone.csv", [], "--value exercise_angina:1=no"),
        ("spanish.csv", [f"--column={a}={b}" for a, b in SPANISH.items()], "--value sex:M=female"),
        ("another_study.csv", [], "hdp train --data"),
        ("heart.arff", [], "--coding uci"),
        ("far_cell_AV1000000.xlsx", [], "stray cells, such as AV1000000"),
    ],
)
def test_the_command_stops_and_names_the_remedy(name, options, said, command):
    result = command("score", CASES / name, *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert said in result.stderr
    assert "task diabetes" not in result.stderr


def test_the_answers_give_the_patients_that_were_meant():
    troponin = case("troponin_ngL_one_below_1.csv", "heart_attack", units={"troponin": "ng/L"})
    assert troponin.patients["troponin"].tolist() == [0.003, 0.005, 0.0008, 0.008, 0.004, 0.062]
    told = {"exercise_angina": {"1": "no", "2": "yes", "0": None}}
    angina = case("exang_1no_2yes_0notdone.csv", values=told).patients["exercise_angina"]
    assert angina.fillna("").tolist() == ["no", "no", "yes", "", "yes"]
    told = {"sex": {"H": "male", "M": "female"}}
    spanish = case("spanish.csv", columns=SPANISH, values=told, coding="uci").patients
    assert (len(spanish), *spanish["sex"][:2]) == (12, "male", "female")
    arff = case("heart.arff", coding="uci")
    assert (arff.patients["st_depression"].tolist(), arff.outcomes.tolist()) == ([1.6, 0], [1, 0])


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_unit_and_a_legend_hold_whoever_maps_the_column(by_hand):
    columns = {"column 4": "cholesterol"} if by_hand else {}
    assert case("cholesterol_g_per_l.csv", columns=columns).patients["cholesterol"][0] == 224
    for name in "legend_mapped_by_hand.csv", "legend_in_second_row.csv":
        cohort = case(name, columns={"column 2": "sex"} if by_hand else {})
        assert cohort.patients["sex"].tolist() == ["male", "female"]
        assert cohort.checks["status"].tolist() == ["ok", "ok"]


def test_a_merged_header_is_read_with_its_second_row():
    patients = case("merged_header_ldl_as_total.xlsx").patients
    assert patients[["cholesterol", "resting_bp"]].to_numpy().tolist() == [[280, 170]]


def test_serum_calcium_is_no_count_of_vessels():
    cohort = case("serum_calcium.csv")
    assert len(cohort.patients) == 20
    assert cohort.patients["calcified_vessels"].isna().all()
    assert "'Ca': its values do not fit calcified_vessels" in flagged(cohort)


def test_rows_are_warned_of_until_the_unknown_columns_are_settled():
    cohort = case("german_tests.csv")
    assert set(cohort.checks["status"]) == {"warning"}
    assert cohort.checks["notes"].str.contains("'Blutdruck', 'Puls max'").all()
    columns = {"Blutdruck": "resting_bp", "Puls max": "max_heart_rate", "ST-Senkung": None}
    assert case("german_tests.csv", columns=columns).unrecognised == ("Belastungsangina",)
    done = case("german_tests.csv", columns=columns | {"Belastungsangina": "exercise_angina"})
    assert not done.checks["notes"].str.contains("not recognised").any()


def test_a_tests_result_is_not_taken_for_the_outcome(model):
    with pytest.raises(Question, match="--column Angiography=disease"):
        hdp.validate(model, case("result_is_a_test.csv"))
    found = hdp.validate(model, case("result_is_a_test.csv", columns={"Angiography": "disease"}))
    assert found.events == 48
    assert "The outcome is the column 'Angiography'" in wording.summary(found)


def test_three_visits_are_no_more_evidence_than_one(model):
    def width(found):
        return found.headline.loc["auc", "high"] - found.headline.loc["auc", "low"]

    visits = hdp.validate(model, case("heart_three_visits_each.csv"))
    first = pd.read_csv(CASES / "heart_three_visits_each.csv").drop_duplicates("patient_id")
    assert "By 'patient_id' these are 200 patients" in wording.summary(visits)
    assert width(visits) == pytest.approx(width(hdp.validate(model, hdp.read_cohort(first))), 0.2)


def test_doctors_are_not_taken_for_patients(model, clinic):
    cohort = hdp.read_cohort(clinic[:300].assign(doctor_id=np.arange(300) % 30))
    assert not hdp.validate(model, cohort).grouped


def test_a_value_below_the_limit_is_read_and_noted():
    cohort = case("troponin_below_limit.csv", "heart_attack")
    assert len(cohort.patients) == 300
    assert cohort.checks["notes"].str.contains("beyond a limit").sum() == 157
    typed = pd.read_csv(CASES / "troponin_below_limit.csv")
    limits = typed["troponin (ng/mL)"].str.lstrip("<").astype(float)
    assert cohort.patients["troponin"].tolist() == limits.tolist()
    assert roc_auc_score(cohort.outcomes, cohort.patients["troponin"]) > 0.8


def test_a_copy_that_counts_only_severe_disease_is_scored_and_says_so(model):
    cohort = case("outcome_grade_2.csv")
    assert (len(cohort.patients), cohort.outcomes.sum()) == (40, 15)
    assert "grade 2 or more" in flagged(cohort)
    assert "grade 2 or more" in wording.cautions(hdp.validate(model, cohort))[0]


def test_long_and_plain_headers_are_all_read():
    pima, slope = case("pima_long_headers.csv", "diabetes"), case("slope_headers.csv")
    assert pima.carried == slope.carried == ()
    np.testing.assert_array_equal(pima.codes[0], [47, 151, 3, 0.51, 34.2, 74, 31, 140])
    assert slope.patients.loc[0, ["st_depression", "st_slope"]].tolist() == [1.6, "flat"]
    assert pima.outcomes.tolist() == slope.outcomes.tolist() == [1, 0]


def test_men_are_told_that_the_diabetes_model_knows_only_women():
    notes = case("another_study.csv", "diabetes").checks["notes"]
    assert notes.str.contains("all women").tolist() == [True, False, True]


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("names_utf8.csv", "Иванов"),
        ("names_cp1250.csv", "Šťastný Jiří"),
        ("xlsx_id_format_00000.xlsx", "00007"),
    ],
)
def test_names_and_numbers_come_back_as_they_were_shown(name, cell, command):
    scored = command("score", CASES / name, "--model", "logistic").stdout_bytes
    assert pd.read_csv(io.BytesIO(scored), dtype=str).iloc[0, 0] == cell


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory as Linux gives it")
def test_a_far_cell_takes_little_memory():
    code = (
        "import contextlib, sys, hdp\n"
        "with contextlib.suppress(hdp.InputError): hdp.read_cohort(sys.argv[1])\n"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    peak = subprocess.check_output([sys.executable, "-c", code, CASES / "far_cell_AV1000000.xlsx"])
    assert int(peak) < 500_000  # kB
