from dataclasses import replace

import numpy as np

from hdp.methods.gaussian import Gaussian
from hdp.methods.imputer import Imputer, blank
from hdp.tasks import Field
from hdp.tasks.heart import HEART, HEART_DATA
from hdp.tasks.heart_attack import HEART_ATTACK, HEART_ATTACK_DATA

GAUSSIAN = replace(HEART, fields=tuple(Field(name=n, label=n, stage="all") for n in "abc"))
COVARIANCE = np.array([[1, 0.8, 0.3], [0.8, 1, 0.5], [0.3, 0.5, 1]])


def test_a_gap_gets_its_conditional_mean_even_when_the_gaps_are_not_random():
    rows = np.random.default_rng(0).multivariate_normal([0, 0, 0], COVARIANCE, 5000)
    rows[rows[:, 0] > 0.3, 1] = np.nan  # so the mean of what is left is far too low
    imputer = Imputer(GAUSSIAN, rows)
    filled = imputer.values(imputer.fill(np.array([[1.0, np.nan, -1.0], [np.nan] * 3])))
    known = [0, 2]
    expected = COVARIANCE[1, known] @ np.linalg.solve(COVARIANCE[np.ix_(known, known)], [1, -1])
    np.testing.assert_allclose(filled["b"], [expected, 0], atol=0.06)


def test_any_number_of_gaps_gets_the_textbook_conditional_mean():
    rng = np.random.default_rng(0)
    mean, covariance = rng.normal(size=9), np.cov(rng.normal(size=(9, 20)))
    rows = rng.normal(size=(200, 9))
    rows[rng.random(rows.shape) < np.linspace(0, 1, 200)[:, None]] = np.nan
    for row, filled in zip(rows, Gaussian(mean, np.linalg.inv(covariance)).fill(rows), strict=True):
        known = ~np.isnan(row)
        pull = np.linalg.solve(covariance[np.ix_(known, known)], (row - mean)[known])
        np.testing.assert_allclose(filled, mean + covariance[:, known] @ pull, atol=1e-10)


def test_known_values_come_back_as_they_were():
    for dataset in (HEART_DATA, HEART_ATTACK_DATA):
        imputer = Imputer(dataset.task, dataset.codes)
        back = np.column_stack(list(imputer.values(imputer.fill(dataset.codes)).values()))
        known = ~np.isnan(dataset.codes)
        # ST elevation comes back as the same distance from zero.
        np.testing.assert_allclose(back[known], np.abs(dataset.codes[known]), atol=1e-9)
        assert np.isfinite(back).all()


def test_a_worse_finding_fills_no_gap_with_a_better_value():
    rng = np.random.default_rng(0)
    imputer = Imputer(HEART, HEART_DATA.codes)
    patients = np.where(rng.random(HEART_DATA.codes.shape) < 0.5, np.nan, HEART_DATA.codes)
    for name, better, worse in [
        ("age", 40, 70),
        ("max_heart_rate", 170, 110),
        ("resting_ecg", 0, 2),
    ]:
        before, after = (
            np.where(np.array(HEART.names) == name, v, patients) for v in (better, worse)
        )
        change = imputer.fill(after) - imputer.fill(before)
        assert (change * imputer.trends >= -1e-9).all()
        assert not change[:, imputer.trends == 0].any()
        free = Imputer(HEART, HEART_DATA.codes, directed=False)
        assert ((free.fill(after) - free.fill(before)) * free.trends < -0.01).any()


def test_directions_that_the_patients_bear_out_change_nothing():
    rows = np.random.default_rng(0).multivariate_normal([0, 0, 0], 0.5 + np.eye(3), 2000) * [
        1,
        -1,
        1,
    ]
    fields = [replace(f, trend=t) for f, t in zip(GAUSSIAN.fields, (1, -1, 0), strict=True)]
    task, asked = replace(GAUSSIAN, fields=tuple(fields)), rows * [np.nan, 1, 1]
    np.testing.assert_allclose(
        Imputer(task, rows).fill(asked), Imputer(task, rows, directed=False).fill(asked), atol=1e-6
    )


def test_a_troponin_of_zero_is_a_low_value():
    patient = np.repeat(HEART_ATTACK_DATA.codes[:1], 2, axis=0)
    patient[:, 2] = 0, 0.001
    zero, lowest = Imputer(HEART_ATTACK, HEART_ATTACK_DATA.codes).fill(patient)[:, 2]
    assert lowest - 1 < zero < lowest


def test_blanking_hides_and_changes_nothing_else():
    hidden = blank(HEART, HEART_DATA.codes, np.random.default_rng(0))
    left = ~np.isnan(hidden)
    np.testing.assert_array_equal(hidden[left], HEART_DATA.codes[left])
    assert left[:, 0].all()  # age is a required number
    assert left[:, 3].mean() < 0.6 * (~np.isnan(HEART_DATA.codes[:, 3])).mean()
