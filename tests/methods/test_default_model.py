"""The additive model, the ensemble, and the adjustment for gaps."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import cross_val_predict
from xgboost import XGBClassifier

from hdp.methods.additive import Additive
from hdp.methods.boosting import XGBoost
from hdp.methods.budget import BUDGETS
from hdp.methods.calibration import Platt
from hdp.methods.ensemble import Ensemble
from hdp.methods.gap_adjustment import fit_gap_adjustment
from hdp.methods.plain import Logistic
from hdp.methods.predictor import Predictor
from hdp.methods.registry import METHODS
from hdp.methods.training_part import TrainingPart, Tuned
from hdp.tasks import Field
from hdp.tasks.heart import HEART, HEART_DATA
from hdp.training.protocol import fit_method

RNG = np.random.default_rng(0)
X = RNG.normal(size=(6000, 3))
TRUTH = 2 * np.maximum(X[:, 0], 0) - X[:, 1] + X[:, 2] ** 2 - 1.5
Y = (RNG.random(len(X)) < expit(TRUTH)).astype(int)


def task_with(*trends):
    fields = [
        Field(name=n, label=n, stage="", required=True, trend=t)
        for n, t in zip("abc", trends, strict=True)
    ]
    return replace(HEART, fields=tuple(fields))


def test_the_curves_find_a_bend_and_never_go_against_a_trend():
    model = Additive(task_with(1, 1, 0)).fit(X, Y)
    curves = model.exhibits(X[:1])[0].table.groupby("field")

    def effect(name, at):
        curve = curves.get_group(name)
        return np.diff(np.interp(at, curve["code"], np.log(curve["odds_ratio"])))

    np.testing.assert_allclose(effect("a", [-1.5, 0, 1.5]), [0, 2.6], atol=0.35)
    assert (np.diff(curves.get_group("b")["odds_ratio"]) >= 0).all()  # though the patients disagree
    np.testing.assert_allclose(effect("c", [-1.2, 0, 1.2]), [-1.25, 1.25], atol=0.3)


def test_without_bends_it_is_logistic_regression():
    inside = np.clip(X, -2, 2)
    ours = Additive(task_with(0, 0, 0), {"slope": 1e-6, "bend": 1e6}).fit(inside, Y)
    theirs = LogisticRegression(C=1e6).fit(inside, Y)
    np.testing.assert_allclose(ours.predict_proba(inside), theirs.predict_proba(inside), atol=0.005)


def test_the_stored_trees_are_xgboosts_own():
    ours = XGBoost(task_with(1, -1, 0), {"trees": 20, "depth": 4, "leaf": 30.0}).fit(
        X[:900], Y[:900]
    )
    theirs = XGBClassifier(
        n_estimators=20,
        max_depth=4,
        min_child_weight=30,  # so that some branches end early
        learning_rate=0.05,
        colsample_bynode=0.3,
        subsample=0.7,
        max_bin=512,
        monotone_constraints=(1, -1, 0),
        random_state=0,
    ).fit(ours.fill(X[:900]), Y[:900], sample_weight=np.ones(900))
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(ours.fill(X)), atol=1e-6)


def part_of(task, codes, outcomes):
    return TrainingPart(task, codes, outcomes, None, BUDGETS["standard"], 0)


def test_fields_that_say_nothing_give_little_but_the_prevalence():
    rng = np.random.default_rng(1)
    codes, outcomes = rng.normal(size=(3200, 30)), rng.integers(2, size=3200)
    fields = tuple(Field(name=str(i), label="", stage="", required=True) for i in range(30))
    for name in ("additive", "xgboost"):
        part = part_of(replace(HEART, fields=fields), codes[:200], outcomes[:200])
        risks = expit(fit_method(METHODS[name], part, codes[200:]).log_odds)
        assert log_loss(outcomes[200:], risks) < np.log(2) + 0.025


def test_a_shorter_run_of_trees_is_judged_as_a_fit_of_that_length_would_be():
    noise = np.random.default_rng(1).permutation(Y[:300])
    part = part_of(task_with(0, 0, 0), X[:300], noise)
    params = XGBoost.search(part)
    assert params["trees"] < XGBoost.fixed["trees"]
    refitted = cross_val_predict(
        XGBoost(part.task, params), X[:300], noise, cv=part.folds(5), method="decision_function"
    )
    np.testing.assert_allclose(part.held_out(XGBoost, params), refitted, atol=1e-5)


def test_an_odds_ratio_is_the_change_in_the_calibrated_odds():
    model = Logistic(HEART).fit(HEART_DATA.codes, HEART_DATA.outcomes)
    predictor, patient = Predictor(model, Platt(1.3, 0.2)), HEART_DATA.table.iloc[[1]]
    ratios = predictor.exhibits(HEART.encode(patient))[0].table["odds_ratio"]
    for label, name, values in [
        ("Age: per 10 years", "age", (50, 60)),
        ("Resting ECG: LV hypertrophy, against Normal", "resting_ecg", ("normal", "lvh")),
        (
            "Chest pain: No anginal features, against Non-anginal",
            "chest_pain",
            ("non-anginal", "none"),
        ),
        ("ST depression: per 1 mm away from 0", "st_depression", (-1, -2)),
    ]:
        pair = HEART.encode(pd.concat(patient.assign(**{name: value}) for value in values))
        assert ratios[label] == pytest.approx(np.exp(np.diff(predictor.log_odds(pair))[0]))


@pytest.mark.parametrize(("noise", "members"), [(0.3, ["additive", "xgboost"]), (3, ["xgboost"])])
def test_only_a_member_that_clearly_trails_is_left_out(noise, members):
    rng = np.random.default_rng(1)
    scores = {
        "additive": TRUTH + rng.normal(0, noise, len(Y)),
        "xgboost": TRUTH + rng.normal(0, 0.3, len(Y)),
    }
    tuned = {name: Tuned({}, Platt(), score) for name, score in scores.items()}
    weights = Ensemble.weigh(TrainingPart(HEART, X, Y, None, BUDGETS["quick"], 0, members=tuned))
    assert weights == pytest.approx(dict.fromkeys(members, 1 / len(members)), abs=0.2)


def test_the_adjustment_gives_a_hidden_field_its_mean_risk():
    def score(codes):
        a, b, _ = np.nan_to_num(codes).T
        return 2 * np.maximum(a, 0) - b - 1

    mean = expit(score(X)).mean()
    adjust, hidden = fit_gap_adjustment(score, X, mean), X * [np.nan, 1, 1]
    assert expit(score(hidden)).mean() < mean - 0.1
    assert expit(adjust(score(hidden), hidden)).mean() == pytest.approx(mean, abs=0.02)
    assert expit(adjust(score(X[:1] * np.nan), X[:1] * np.nan)) == pytest.approx(mean, abs=1e-4)
    np.testing.assert_allclose(adjust(score(X), X * [1, 1, np.nan]), score(X), atol=1e-3)


@pytest.mark.parametrize("name", ["additive", "xgboost", "ann", "svm"])
def test_a_field_or_a_level_that_training_never_saw_moves_no_risk(name):
    table = HEART_DATA.table.iloc[::3].query("resting_ecg != 'lvh'")
    codes = HEART.encode(table.drop(columns="calcified_vessels"))
    part = TrainingPart(HEART, codes, table["disease"].to_numpy(), None, BUDGETS["quick"], 0)
    plain = HEART_DATA.table.head(30).assign(calcified_vessels=np.nan, resting_ecg="normal")
    asked = HEART.encode(pd.concat([plain, plain.assign(calcified_vessels=3, resting_ecg="lvh")]))
    without, with_them = np.split(expit(fit_method(METHODS[name], part, asked).log_odds), 2)
    assert np.ptp(without) > 0.5
    np.testing.assert_allclose(with_them, without, atol=1e-6)


def test_two_methods_with_the_same_settings_do_not_share_held_out_predictions():
    part = TrainingPart(task_with(0, 0, 0), X[:500], Y[:500], None, BUDGETS["quick"], 0)
    assert np.abs(part.held_out(Additive, {}) - part.held_out(Logistic, {})).max() > 0.5
