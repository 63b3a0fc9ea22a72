import numpy as np
import pandas as pd
import pytest

from hdp.errors import InputError
from hdp.tasks import BUILT_IN
from hdp.tasks.entry import parse_entry
from hdp.tasks.heart import HEART, HEART_DATA
from hdp.tasks.heart_attack import HEART_ATTACK, HEART_ATTACK_DATA
from hdp.tasks.parkinsons import PARKINSONS_DATA

PATIENT = {"age": 60, "sex": "male", "chest_pain": "typical"}


@pytest.mark.parametrize(
    ("name", "rows", "ill"),
    [
        ("heart", 918, 508),
        ("cleveland", 303, 139),
        ("heart_attack", 1319, 810),
        ("diabetes", 768, 268),
        ("parkinsons", 195, 147),
    ],
)
def test_each_task_has_its_published_counts_and_examples_that_are_not_real(name, rows, ill):
    dataset = BUILT_IN[name]
    task = dataset.task
    assert (len(dataset.codes), dataset.outcomes.sum()) == (rows, ill)
    np.testing.assert_array_equal(
        task.encode(task.decode(dataset.codes[:50]))[:, 0], dataset.codes[:50, 0]
    )
    for example in task.encode(pd.DataFrame(task.examples.values())):
        assert not np.isclose(dataset.codes, example, equal_nan=True).all(axis=1).any()
        assert not dataset.seen.unfamiliar(example).any()


def test_chest_pain_is_coded_as_the_records_show():
    by_pain = HEART_DATA.table.groupby("chest_pain")["disease"]
    assert by_pain.size().to_dict() == {
        "none": 46,
        "non-anginal": 173,
        "atypical": 203,
        "typical": 496,
    }
    assert by_pain.mean().round(2)[["non-anginal", "atypical", "typical"]].tolist() == [
        0.14,
        0.35,
        0.79,
    ]


def test_a_zero_that_means_not_measured_is_a_gap():
    for dataset in BUILT_IN.values():
        gaps = [field.zero_is_gap for field in dataset.task.fields]
        assert not (dataset.codes[:, gaps] == 0).any()


def test_parkinsons_has_32_people_and_8_controls():
    ill = PARKINSONS_DATA.table.groupby("subject")["parkinsons"].mean()
    assert ill.value_counts().to_dict() == {1: 24, 0: 8}


def test_the_marker_rule_describes_1309_records():
    values = dict(zip(HEART_ATTACK.names, HEART_ATTACK_DATA.codes.T, strict=True))
    assert (HEART_ATTACK.rule.holds(values) == HEART_ATTACK_DATA.outcomes).sum() == 1309


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"age": 250}, "age must be a number from 18 to 110"),
        ({"age": None}, "age is required"),
        ({"chest_pain": 4}, "chest_pain must be one of none, "),
        ({"cholesterol": 5.8}, "cholesterol must be"),
        ({"cholesterol": "high"}, "cholesterol must be"),
        ({"st_depression": np.inf}, "st_depression must be"),
        ({"calcified_vessels": 1.5}, "whole number"),
        ({"Chol": 240}, "looks like 'cholesterol'"),
    ],
)
def test_the_api_refuses_what_it_could_only_misread(change, message):
    with pytest.raises(InputError, match=message):
        HEART.encode(pd.DataFrame([PATIENT | change]))


@pytest.mark.parametrize(
    ("typed", "value"), [("2.7", 2.7), ("2,7", 2.7), (" −0,5 ", -0.5), (".5", 0.5), ("0", 0)]
)
def test_a_typed_number_keeps_its_decimals(typed, value):
    assert parse_entry(HEART.field("st_depression"), typed) == value


@pytest.mark.parametrize("typed", ["1,200", "nan", "inf", "1_0", "0.2.1", "-1", "101", ""])
def test_a_doubtful_or_impossible_entry_is_refused(typed):
    with pytest.raises(InputError):
        parse_entry(HEART_ATTACK.field("troponin"), typed)


def test_another_unit_is_converted_and_shown_as_entered():
    field = HEART.field("cholesterol")
    value = parse_entry(field, "5,8", field.other_units[0])
    assert value == pytest.approx(5.8 * 38.67)
    assert field.brief(value, field.other_units[0]) == "5.8 mmol/L"
    with pytest.raises(InputError, match=r"1\.3 to 25\.9 mmol/L"):
        parse_entry(field, "240", field.other_units[0])
