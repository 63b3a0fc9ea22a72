"""Validation and recalibration, against scikit-learn and statsmodels."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn.metrics import brier_score_loss, roc_auc_score

import hdp
from hdp.risk.guideline import esc_2019
from hdp.tasks.heart import HEART, HEART_DATA
from hdp.tasks.parkinsons import PARKINSONS_DATA
from hdp.training.store import open_artifacts
from hdp.validation import refitting, wording
from hdp.validation.recalibration import load_setting, saved_settings


@pytest.fixture(scope="module")
def validated(read, model):
    def validate_it(patients, served=model):
        cohort = read(patients, served.task)
        return hdp.validate(served, cohort)

    return validate_it


@pytest.fixture(scope="module")
def found(validated, clinic):
    return validated(clinic)


@pytest.fixture
def home(monkeypatch, tmp_path):
    monkeypatch.setenv("HDP_HOME", str(tmp_path))
    return tmp_path


def test_the_figures_and_the_lines(found, clinic, model):
    ill, risk = clinic["disease"].to_numpy(), model.risk(clinic)
    level, slope = sm.Logit(ill, sm.add_constant(logit(risk))).fit(disp=0).params
    (shift,) = sm.GLM(ill, np.ones(len(ill)), sm.families.Binomial(), logit(risk)).fit().params
    headline = found.headline
    expected = [roc_auc_score(ill, risk), brier_score_loss(ill, risk), slope, shift]
    assert headline["estimate"].tolist() == pytest.approx(expected, abs=1e-4)
    assert (
        (headline["low"] < headline["estimate"]) & (headline["estimate"] < headline["high"])
    ).all()
    assert found.refits["slope"].line == pytest.approx((slope, level), abs=1e-4)
    assert found.refits["intercept"].line == pytest.approx((1, shift), abs=1e-4)
    assert (found.advised, wording.cautions(found)) == ("slope", [])

    women = (clinic["sex"] == "female").to_numpy()
    (row,) = found.subgroups.query("level == 'female' and metric == 'auc'").itertuples()
    assert (row.patients, row.events) == (women.sum(), ill[women].sum())
    assert row.estimate == pytest.approx(roc_auc_score(ill[women], risk[women]))
    shown = wording.subgroup_table(found).set_index("Group").loc["Sex: female", "AUC"]
    assert shown.startswith(f"{row.estimate:.2f} (")


def test_a_published_score_is_validated_on_the_patients_that_it_covers(read):
    found = hdp.validate(esc_2019, read(HEART_DATA.table))
    covered = HEART_DATA.table.query("chest_pain != 'none' and age >= 30")
    assert found.left_out == {"that the score does not cover": 918 - len(covered)}
    expected = roc_auc_score(covered["disease"], esc_2019(covered))
    assert found.headline.loc["auc", "estimate"] == pytest.approx(expected)


def test_a_recalibration_is_the_same_from_any_setting(found, validated, clinic, model):
    shifted = validated(clinic, model.at_prevalence(0.1))
    assert shifted.risk.mean() < found.risk.mean()
    assert shifted.refits["slope"].line == pytest.approx(found.refits["slope"].line, abs=1e-4)


def test_a_patients_own_outcome_plays_no_part_in_their_recalibrated_risk():
    rng = np.random.default_rng(0)
    log_odds = rng.normal(size=200)
    ill, people = (rng.random(200) < expit(log_odds)).astype(int), np.arange(200) // 2
    held_out = refitting.cross_validate(log_odds, ill, people)["intercept"].held_out
    shifts = (held_out - log_odds).round(6)
    assert len(set(shifts)) == 5
    assert (shifts[::2] == shifts[1::2]).all()
    for shift in set(shifts):
        others = shifts != shift
        assert expit(log_odds[others] + shift).mean() == pytest.approx(ill[others].mean(), abs=1e-5)


def test_risks_that_are_already_right_are_left_alone():
    advice = []
    for rng in map(np.random.default_rng, range(10)):
        log_odds, people = 2 * rng.normal(size=400), np.arange(400)
        ill = (rng.random(400) < expit(log_odds)).astype(int)
        refits = refitting.cross_validate(log_odds, ill, people)
        held_out = {"none": log_odds} | {name: one.held_out for name, one in refits.items()}
        advice.append(refitting.best_method(held_out, ill, people))
    assert advice.count("none") >= 9


def test_training_patients_repeats_and_unknown_outcomes_are_left_out(
    validated, clinic, model, made_up
):
    complete = made_up(2, seed=5, gaps=0)
    parts = [
        clinic[:200],
        complete,
        complete,
        HEART_DATA.table[:300],
        clinic[200:205].assign(disease=np.nan),
    ]
    result = validated(pd.concat(parts))
    np.testing.assert_allclose(result.risk, model.risk(pd.concat(parts[:2])), atol=1e-9)
    assert (
        "5 rows with no outcome; 300 rows of training patients; 2 rows repeating"
        in wording.summary(result)
    )


def test_a_copy_is_judged_by_held_out_risks(validated, in_layout, model):
    result = validated(in_layout(pd.concat([HEART_DATA.table[:303]] * 2), "kaggle"))
    held_out = open_artifacts(HEART).table("predictions")[:303]
    np.testing.assert_allclose(result.risk, held_out["logistic"], atol=1e-5)
    assert result.outcomes.tolist() == held_out["outcome"].tolist()
    assert "no external validation" in wording.summary(result)


def test_too_few_events_are_said_plainly_and_counted_by_person(validated, clinic):
    few = validated(pd.concat([clinic.query("disease == 0"), clinic.query("disease == 1")[:9]]))
    assert (few.events, few.enough) == (9, False)
    with pytest.raises(hdp.InputError, match="Too few events"):
        few.save("Few")
    assert "Too few events for firm conclusions" in wording.cautions(validated(clinic[:150]))[0]
    voices = validated(
        PARKINSONS_DATA.table.drop(columns="subject"), hdp.load("parkinsons", "logistic")
    )
    assert (voices.fewest, voices.enough) == (8, False)


def test_an_outcome_the_wrong_way_round_is_pointed_out(validated, clinic):
    result = validated(clinic.assign(disease=1 - clinic["disease"]))
    assert "other way round" in wording.cautions(result)[0]
    with pytest.raises(hdp.InputError, match="No positive slope"):
        result.save("Backwards", "slope")


def test_a_saved_recalibration_fits_the_clinic_and_is_not_overwritten(found, clinic, model, home):
    path = found.save("City clinic")
    (setting,) = saved_settings(HEART, "logistic")
    assert load_setting(HEART, "city CLINIC", model) == setting
    assert model.in_setting(setting).risk(clinic).mean() == pytest.approx(
        clinic["disease"].mean(), abs=1e-4
    )
    assert saved_settings(HEART, "forest") == []
    for patients, same in (clinic, True), (clinic[:700], False):
        again = hdp.validate(model.in_setting(setting), hdp.read_cohort(patients))
        assert ("fitted to these same patients" in " ".join(wording.cautions(again))) == same

    before = path.read_bytes()
    for name, message in [("City Clinic", "already saved"), ("../x", "name is"), ("", "name is")]:
        with pytest.raises(hdp.InputError, match=message):
            found.save(name, "intercept")
    assert path.read_bytes() == before
    found.save("City clinic", "intercept", replace=True)
    assert load_setting(HEART, "City clinic", model).slope == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({}, None),
        ({"format": 3}, "format version 3"),
        ({"format": 2, "model_version": "0123456789ab"}, "another version"),
        ({"slope": "steep"}, "damaged"),
    ],
)
def test_a_stored_recalibration_of_format_1(change, message, model, home):
    stored = json.loads((Path(__file__).parent / "format_1" / "city_clinic.json").read_text())
    stored |= {"model_version": open_artifacts(HEART).version("logistic")} | change
    path = home / "recalibrations" / "heart" / "logistic" / "city clinic.json"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps(stored))
    assert len(saved_settings(HEART, "logistic")) == (message is None)
    if message:
        with pytest.raises(hdp.InputError, match=message):
            load_setting(HEART, "City clinic", model)
    else:
        assert load_setting(HEART, "City clinic", model)(np.array(2.0)) == pytest.approx(0.1)


def test_a_released_recalibration_passes_to_the_retrained_model_as_due(model, home):
    stored = json.loads((Path(__file__).parent / "format_1" / "city_clinic.json").read_text())
    path = home / "recalibrations" / "heart" / "logistic" / "city clinic.json"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps(stored | {"model_version": "ced5a5ac9f2d"}))  # the release's
    setting = load_setting(HEART, "City clinic", model)
    assert "due" in setting.name
    assert (setting.base, setting(np.array(2.0))) == ("training", pytest.approx(0.1))
