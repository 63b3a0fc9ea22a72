import numpy as np
import pytest
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve
from statsmodels.stats.proportion import proportion_confint

from hdp.evaluation import curves
from hdp.ui.charts import curves as curve_charts

# From dcurves 1.1.7, which cannot be installed beside our pandas:
# dca(data, "outcome", ["m"], thresholds=THRESHOLDS), on the patients of the test below.
THRESHOLDS = [0.05, 0.15, 0.3, 0.5, 0.85]
DCURVES = {
    "m": (
        [0.4763157895, 0.4323529412, 0.3571428571, 0.26, 0.05],
        [0.05, 0.1166666667, 0.1666666667, 0.26, 0.4205882353],
    ),
    curves.TREAT_ALL: ([0.4736842105, 0.4117647059, 0.2857142857, 0, -2.3333333333], [0] * 5),
    curves.TREAT_NONE: ([0] * 5, [-9, -2.3333333333, -0.6666666667, 0, 0.4117647059]),
}


def test_net_benefit_and_interventions_avoided_agree_with_dcurves():
    rows = np.arange(200)
    risk = rows * 37 % 100 / 100  # some lie exactly on a threshold
    found = curves.decision_curve(rows * 61 % 101 / 101 < risk, {"m": risk}, None, THRESHOLDS)
    for model, expected in DCURVES.items():
        own = found.loc[found["model"] == model, ["net_benefit", "avoided"]]
        np.testing.assert_allclose(own.T, expected, atol=1e-9)


def test_treating_all_has_the_interval_of_the_prevalence(simulated):
    y, risks = simulated
    found = curves.decision_curve(y, risks, thresholds=[0.5]).set_index("model")
    ends = 2 * np.array(proportion_confint(y.sum(), len(y))) - 1
    assert list(found.loc[curves.TREAT_ALL, ["low", "high"]]) == pytest.approx(ends, abs=0.015)


def test_roc_and_precision_recall_are_scikit_learns(simulated):
    y, risks = simulated
    good = {"good": risks["good"]}
    roc = curves.roc_curve(y, good)[["false_positive_rate", "sensitivity", "threshold"]]
    np.testing.assert_allclose(roc.T, sk.roc_curve(y, good["good"], drop_intermediate=False))
    precision, recall, _ = sk.precision_recall_curve(y, good["good"])
    found = curves.precision_recall_curve(y, good)[["precision", "sensitivity"]]
    np.testing.assert_allclose(found.T, [precision[-2::-1], recall[-2::-1]])


def test_the_roc_band_holds_the_true_curve_of_a_large_sample():
    from scipy.stats import norm

    rng = np.random.default_rng(0)
    y = rng.integers(2, size=20_000)
    curve = curves.roc_curve(y, {"m": norm.cdf(rng.normal(y, 1))})
    truth = norm.cdf(1 + norm.ppf(curve["false_positive_rate"]))
    assert len(curve) <= 201
    assert (curve["high"] - curve["low"]).max() < 0.05
    assert truth[1:-1] == pytest.approx(curve["sensitivity"][1:-1], abs=0.02)
    assert ((curve["low"] <= truth) & (truth <= curve["high"])).mean() > 0.7


def test_the_calibration_curve_is_scikit_learns_with_jeffreys_intervals(simulated):
    y, risks = simulated
    found = curves.calibration_curve(y, {"m": risks["noisy"]})
    expected = calibration_curve(y, risks["noisy"], n_bins=10, strategy="quantile")
    np.testing.assert_allclose(found[["observed", "predicted"]].T, expected)
    ends = proportion_confint(40 * found["observed"], 40, method="jeffreys")
    np.testing.assert_allclose(found[["low", "high"]].T, ends)


def test_the_distribution_counts_every_patient_once():
    found = curves.risk_distribution([0, 0, 1, 1], [0.0, 0.3, 0.3, 1.0], bins=2)
    assert found["patients"].tolist() == [2, 0, 1, 1]
    assert found["share"].tolist() == [1, 0, 0.5, 0.5]


def test_a_chart_draws_its_table_and_keeps_names_as_text(simulated):
    y, risks = simulated
    table = curves.roc_curve(y, {"logistic": risks["good"], "<b>mine</b>": risks["noisy"]})
    lines = {trace.name: trace for trace in curve_charts.roc(table).data if trace.name}
    assert set(lines) == {"Logistic regression", "&lt;b&gt;mine&lt;/b&gt;"}
    drawn = lines["Logistic regression"]
    assert np.trapezoid(drawn.y, drawn.x) == pytest.approx(sk.roc_auc_score(y, risks["good"]))
