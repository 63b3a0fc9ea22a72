import matplotlib
import numpy as np
import pandas as pd
import pytest
import shap

import hdp
from hdp.methods.registry import METHODS
from hdp.risk.setting import Setting
from hdp.risk.shapley import shapley_values
from hdp.risk.waterfall import steps
from hdp.tasks import BUILT_IN, get_task
from hdp.tasks.heart import HEART, HEART_DATA
from hdp.training.store import open_artifacts

pytestmark = pytest.mark.filterwarnings("ignore:::shap")


@pytest.mark.parametrize(
    ("task", "name"),
    [
        pytest.param(
            task, name, marks=[] if task == "heart" or name == "logistic" else pytest.mark.sweep
        )
        for task in BUILT_IN
        for name in open_artifacts(get_task(task)).models
    ],
)
def test_contributions_reach_the_risk_and_a_test_not_done_gets_zero(task, name):
    model = hdp.load(task, name, "training")
    patients = pd.DataFrame(model.task.examples.values(), columns=model.task.names)
    explanation = model.explain(patients)
    total = explanation.base + explanation.values.sum(axis=1)
    np.testing.assert_allclose(total, model.risk(patients), atol=1e-5)
    assert (explanation.values.to_numpy()[patients.isna()] == 0).all()
    assert "local refit" not in model.version


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[] if n == "ensemble" else pytest.mark.sweep) for n in METHODS]
)
def test_one_patients_values_are_those_of_shaps_exact_explainer(name):
    model, patient = hdp.load("heart", name, "training"), HEART_DATA.table.iloc[[1]]
    nothing_known = shap.maskers.Independent(np.full((1, 13), np.nan))
    oracle = shap.explainers.Exact(model.risk_of_codes, nothing_known)(HEART.encode(patient))
    ours = model.explain(patient).to_shap()
    np.testing.assert_allclose(ours.values, oracle.values, atol=1e-5)
    np.testing.assert_allclose(ours.base_values, oracle.base_values, atol=1e-5)
    assert ours.feature_names == HEART.names


@pytest.mark.parametrize(
    "setting", [Setting("rare", "", intercept=-2.5), Setting("local", "", 0.7, 0.4)]
)
def test_the_waterfall_ends_at_the_displayed_risk_in_any_setting(setting):
    model = hdp.load("heart").in_setting(setting)
    patients = HEART_DATA.table.iloc[[1, 500, 700]]
    explanation = model.explain(patients)
    for index, risk in enumerate(model.estimate(patients)["risk"]):
        for most in (13, 4):
            assert steps(HEART, explanation, index, most)["end"].iloc[-1] == pytest.approx(
                risk, abs=1e-5
            )


@pytest.mark.parametrize("dataset", BUILT_IN.values(), ids=list(BUILT_IN))
def test_the_waterfall_starts_at_the_prevalence(dataset):
    base = hdp.load(dataset, setting="training").explain(dataset.table.head(1)).base
    assert base == pytest.approx(dataset.outcomes.mean(), abs=0.001)


def test_a_raised_troponin_gets_the_credit_for_a_heart_attack():
    model = hdp.load("heart_attack")
    patient = pd.DataFrame([model.task.examples["Man, 66, raised troponin"]])
    parts = model.explain(patient).values.iloc[0]
    assert parts["troponin"] > 0.35
    assert parts.drop(["troponin", "ck_mb"]).abs().max() < 0.03


def test_a_cohorts_estimates_sum_exactly_and_are_near_the_exact_values():
    model, patients = hdp.load("heart", "xgboost", "training"), HEART_DATA.table.iloc[::2]
    estimated = model.explain(patients)
    np.testing.assert_allclose(
        estimated.base + estimated.values.sum(axis=1), estimated.risk, atol=1e-5
    )
    exact = model.explain(patients.head(20), exact=True)
    assert exact.exact.all()
    assert not estimated.exact[:20].any()
    assert 0 < np.abs(estimated.values.head(20) - exact.values).mean(axis=None) < 0.007


@pytest.mark.parametrize("exact", [False, True])
def test_a_wide_game_with_known_values(exact):
    """Each field adds its own value, and the first two share a bonus."""

    def game(codes):
        return np.nansum(codes, axis=1) + 10 * ~np.isnan(codes[:, :2]).any(axis=1)

    codes, seen = np.arange(16.0)[None], []
    values, enumerated = shapley_values(game, codes, exact=exact, progress=seen.append)
    np.testing.assert_allclose(values[0], [5, 6, *range(2, 16)], atol=1e-6)
    assert enumerated[0] == exact
    assert seen[-1] == 1


def test_shaps_own_plots_show_findings_in_words():
    matplotlib.use("agg")
    patient = {"age": 61, "sex": "female", "chest_pain": "typical", "resting_bp": 150}
    model = hdp.load("heart", setting="training")
    why = model.explain(pd.DataFrame([patient, patient | {"sex": "male"}])).to_shap()
    axes = shap.plots.waterfall(why[0], max_display=13, show=False)
    labels = {label.get_text() for label in axes.figure.axes[0].get_yticklabels()}
    assert labels >= {"Female = sex", "150 mmHg = resting_bp", "not done = thallium"}
    assert why.data[:, 1].tolist() == [0, 1]
    shap.plots.beeswarm(why, show=False)
    matplotlib.pyplot.close("all")
