"""The `clinic` setting, against the published equations and a cardiologist's expectations."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

import hdp
from hdp.risk import what_if
from hdp.risk.decision import held_out_performance
from hdp.risk.guideline import esc_2024
from hdp.risk.likelihood import RISK_FACTORS
from hdp.risk.next_test import prospects
from hdp.risk.shapley import shapley_values
from hdp.tasks.heart import HEART
from hdp.training.store import open_artifacts

MAN = {"age": 55, "sex": "male", "chest_pain": "atypical"}
WOMAN = {"age": 60, "sex": "female", "chest_pain": "non-anginal"}
EXERCISE = {"max_heart_rate": 120, "exercise_angina": "yes", "st_depression": 2}


def frame(*patients):
    return pd.DataFrame(patients)


def factors(count):
    return {name: "yes" if i < count else "no" for i, name in enumerate(RISK_FACTORS)}


@pytest.fixture(scope="module")
def model():
    return hdp.load("heart")


PUBLISHED = [
    ({"age": 40, "sex": "male", "chest_pain": "typical"}, 0.14302369),
    ({"age": 79, "sex": "female", "chest_pain": "typical"}, 0.22057821),
    (WOMAN | {"age": 30} | factors(0), 0.00172552),
    (WOMAN | {"age": 39} | factors(5), 0.02291907),
    (WOMAN | {"age": 30, "calcium_score": 0} | factors(0), 0.001648728),
    (WOMAN | {"age": 39, "calcium_score": 400} | factors(3), 0.2377107),
]


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[] if name in ("ensemble", "svm", "mlp") else pytest.mark.sweep)
        for name in open_artifacts(HEART).models
    ],
)
def test_with_no_test_every_model_gives_the_guidelines_figure_and_no_range(name):
    patients, expected = zip(*PUBLISHED, strict=True)
    found = hdp.load("heart", name).estimate(frame(*patients))
    np.testing.assert_allclose(found["risk"], expected, atol=1e-6)
    np.testing.assert_allclose(esc_2024(frame(*patients)), expected, atol=1e-6)
    assert found[["risk_low", "risk_high"]].isna().all(axis=None)


def test_breathlessness_unasked_factors_and_ages_beyond_the_table():
    def risk(patient, **more):
        return esc_2024(frame(patient | more))[0]

    assert risk(WOMAN, breathless="yes") == risk(WOMAN, chest_pain="atypical")
    assert risk(WOMAN, chest_pain="none") == risk(WOMAN, breathless="no") == risk(WOMAN)
    assert (risk(MAN, age=95), risk(MAN, age=20)) == (risk(MAN, age=80), risk(MAN, age=30))
    unasked = risk(MAN, **factors(1) | {"diabetes": None})
    assert unasked == pytest.approx(0.65 * risk(MAN, **factors(1)) + 0.35 * risk(MAN, **factors(2)))
    assert risk(MAN, smoking="no") < risk(MAN) < risk(MAN, smoking="yes")


def test_the_evidence_is_the_models_own_at_a_fixed_history_and_less_for_exercise(model):
    def gain(served, patient, tests):
        return np.diff(served.log_odds(frame(patient, patient | tests)))[0]

    trained = model.in_setting("training")
    for tests, weight in (({"thallium": "reversible", "resting_bp": 160}, 1), (EXERCISE, 0.466)):
        expected = weight * gain(trained, MAN, tests)
        assert gain(model, WOMAN, tests) == pytest.approx(expected, rel=1e-3)
    assert gain(model, WOMAN, {"ct_angiography": "negative"}) == pytest.approx(np.log(0.04))
    images = {"spect": "positive", "pet": "negative", "ct_angiography": "positive"}
    assert gain(model, MAN, images) == pytest.approx(np.log(4.44 * np.sqrt(2.88 * 0.12)))


def test_a_finding_that_does_not_count_is_named(model):
    modern = MAN | {"calcium_score": 50, "spect": "negative"}
    visit = model.consult(modern | {"calcified_vessels": 3, "thallium": "reversible"})
    assert visit.risk == pytest.approx(model.risk(frame(modern))[0])
    assert "takes its place: calcified vessels, thallium scan." in visit.letter()
    assert not visit.explanation.values[["calcified_vessels", "thallium"]].any(axis=None)
    for other in (model.in_setting("training"), model.at_prevalence(0.1)):
        assert other.consult(modern).risk == other.consult(MAN).risk
        assert "Not used in this setting: calcium score, SPECT." in other.consult(modern).cautions


def test_other_tasks_keep_their_population_and_a_shift_acts_on_the_model_as_trained(model):
    assert (model.setting.key, hdp.load("cleveland", "logistic").setting.key) == (
        "clinic",
        "training",
    )
    with pytest.raises(hdp.InputError, match="no setting 'clinic'"):
        hdp.load("cleveland", "logistic", setting="clinic")
    trained = hdp.load("heart", setting="training").log_odds(frame(MAN))
    shifted = trained + logit(0.088) - logit(508 / 918)
    assert model.at_prevalence(0.088).log_odds(frame(MAN)) == pytest.approx(shifted)


def test_the_waterfall_is_exact_with_every_field_known(model):
    some = (
        WOMAN
        | EXERCISE
        | {"smoking": "yes", "diabetes": "no", "calcium_score": 120, "pet": "negative"}
    )
    by_enumeration = shapley_values(model.risk_of_codes, model.encode(frame(some)), exact=True)[0]
    np.testing.assert_allclose(model.explain(frame(some)).values, by_enumeration, atol=1e-7)

    images = dict.fromkeys(("ct_angiography", "stress_echo", "spect", "stress_cmr"), "positive")
    everything = HEART.examples["Man, 64, full work-up"] | factors(2) | images | some
    visit = model.consult(everything | {"breathless": "no"})
    why = visit.explanation
    assert why.exact[0]
    assert why.base + why.values.sum(axis=None) == pytest.approx(visit.risk, abs=1e-7)
    assert 0.08 < why.base < 0.13


def test_a_cohorts_explanations_sum_to_its_risks(model):
    patients = frame(*[MAN | EXERCISE | factors(n % 6) | {"age": 40 + n} for n in range(30)])
    why = model.explain(patients)
    np.testing.assert_allclose(why.base + why.values.sum(axis=1), model.risk(patients), atol=1e-6)
    np.testing.assert_allclose(why.values[:3], model.explain(patients[:3]).values, atol=0.004)


@pytest.mark.parametrize(
    ("patient", "band", "advice"),
    [
        (WOMAN, "Very low", "may be deferred"),
        (MAN | {"age": 35, "chest_pain": "typical"}, "Low", "a calcium score, or CT"),
        (MAN | {"age": 70}, "Moderate", "CT angiography or stress imaging"),
        (MAN | {"ct_angiography": "negative"}, "Very low", "has been done"),
    ],
)
def test_the_band_and_what_the_guideline_suggests(model, patient, band, advice):
    visit = model.consult(patient)
    assert visit.zone == f"{band} likelihood."
    assert advice in visit.advice
    assert "range" not in visit.letter()
    assert f"{model.in_setting('training').risk(frame(patient))[0]:.0%}" in visit.as_trained


@pytest.mark.parametrize(
    "test",
    [
        {"thallium": "reversible"}, {"st_depression": -1}, {"exercise_angina": "yes"},
        {"resting_ecg": "lvh"}, {"calcium_score": 3}, {"calcified_vessels": 1},
        {"spect": "positive", "ct_angiography": "negative"},
    ],
    ids=str,
)  # fmt: skip
def test_after_an_abnormal_test_nothing_says_unlikely_or_defer(model, test):
    visit = model.consult(WOMAN | {"age": 32} | test)
    assert visit.risk < 0.05
    assert "abnormal" in visit.advice
    assert not any(word in visit.letter().lower() for word in ("unlikely", "defer"))


def test_the_next_tests_are_todays(model):
    found = {one.test: one for one in prospects(model, frame(MAN))}
    assert list(found) == [
        "Resting work-up", "Exercise ECG", "Calcium score", "CT angiography", "Stress echo",
        "SPECT", "PET", "Stress CMR",
    ]  # fmt: skip
    now = model.risk(frame(MAN))[0]
    assert found["PET"].weights @ found["PET"].risks == pytest.approx(now)  # by Bayes' rule
    assert found["Exercise ECG"].weights @ found["Exercise ECG"].risks == pytest.approx(
        now, abs=0.04
    )
    assert np.isnan(found["Calcium score"].crossing)
    curve = what_if.across(model, frame(MAN), "calcium_score")["risk"]
    np.testing.assert_allclose(curve.iloc[[0, -1]], found["Calcium score"].risks[[0, -1]])
    assert "SPECT" not in [one.test for one in prospects(model, frame(MAN | {"pet": "negative"}))]
    assert held_out_performance(model, model.decision_points).empty
