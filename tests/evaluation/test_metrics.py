import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.special import logit
from sklearn import metrics as sk

from hdp.evaluation import intervals
from hdp.evaluation.metrics import METRICS, estimates, metrics, resampled


def reference(y, risk, threshold=0.5):
    called, x, family = risk >= threshold, logit(risk), sm.families.Binomial()
    bands = np.minimum((10 * risk).astype(int), 9)
    return {
        "auc": sk.roc_auc_score(y, risk),
        "pr_auc": sk.average_precision_score(y, risk),
        "log_loss": sk.log_loss(y, risk),
        "brier": sk.brier_score_loss(y, risk),
        "ece": sum(abs((y - risk)[bands == band].sum()) for band in range(10)) / len(y),
        "slope": sm.GLM(y, sm.add_constant(x), family).fit().params[1],
        "intercept": sm.GLM(y, np.ones(len(y)), family, offset=x).fit().params[0],
        "accuracy": sk.accuracy_score(y, called),
        "sensitivity": sk.recall_score(y, called),
        "specificity": sk.recall_score(y, called, pos_label=0),
        "precision": sk.precision_score(y, called),
        "f1": sk.f1_score(y, called),
        "mcc": sk.matthews_corrcoef(y, called),
    }


@pytest.mark.parametrize("model", ["good", "noisy"])
def test_every_metric_agrees_with_scikit_learn_or_statsmodels(simulated, model):
    y, risks = simulated
    table = metrics(y, risks, thresholds={"good": 0.3, "noisy": np.full(len(y), 0.3)})
    found = table[table["model"] == model].set_index("metric")["estimate"].to_dict()
    assert found == pytest.approx(reference(y, risks[model], 0.3), abs=1e-6)
    assert estimates(y, risks[model]) == pytest.approx(reference(y, risks[model]), abs=1e-6)


def test_a_weighted_resample_equals_one_with_its_rows_copied(simulated):
    y, risks = simulated
    drawn = np.hstack(list(intervals.weights(len(y))))[:, 7].astype(int)
    rows = np.repeat(np.arange(len(y)), drawn)
    expected = reference(y[rows], risks["good"][rows])
    found = dict(zip(METRICS, resampled(y, risks, None, 0.5)["good"][:, 7], strict=True))
    for name in METRICS.keys() - {"ece"}:  # whose interval is made otherwise, and tested below
        close = 0.01 if name in ("slope", "intercept") else 1e-9  # these two are approximated
        assert found[name] == pytest.approx(expected[name], abs=close), name


def test_the_interval_of_auc_agrees_with_scipys_bootstrap(simulated):
    y, risks = simulated

    def auc(y, risk, axis):
        ranks, cases = stats.rankdata(risk, axis=axis), y.sum(axis)
        return ((ranks * y).sum(axis) - cases * (cases + 1) / 2) / (cases * (400 - cases))

    expected = stats.bootstrap(
        (y, risks["good"]), auc, paired=True, method="percentile", n_resamples=3000, rng=1
    )
    found = metrics(y, risks).iloc[0]
    assert (found["low"], found["high"]) == pytest.approx(expected.confidence_interval, abs=0.006)


def test_repeating_a_subject_adds_no_certainty(simulated):
    y, risks = simulated
    once = metrics(y[:100], {"m": risks["good"][:100]})
    rows = np.repeat(np.arange(100), 6)
    repeated = metrics(y[rows], {"m": risks["good"][rows]}, groups=[f"s{row}" for row in rows])
    np.testing.assert_allclose(repeated[["low", "high"]], once[["low", "high"]], atol=1e-6)


@pytest.mark.filterwarnings("error")
def test_what_is_undefined_is_nan_and_the_rest_is_still_given():
    all_ill = metrics([1, 1, 1], {"m": [0.0, 0.6, 1.0]}).set_index("metric")["estimate"]
    assert all_ill[["auc", "slope", "intercept", "specificity"]].isna().all()
    assert all_ill["sensitivity"] == pytest.approx(2 / 3)
    assert np.isfinite(all_ill["log_loss"])
    separated = estimates([0, 0, 1, 1], [0.1, 0.2, 0.8, 0.9])
    assert separated["auc"] == 1
    assert np.isnan(separated["slope"])


def test_a_patient_without_a_risk_is_refused():
    with pytest.raises(ValueError, match="needs a risk"):
        metrics([0, 1], {"m": [0.2, np.nan]})


@pytest.mark.parametrize("excess", [0, 0.1])
def test_the_interval_of_ece_holds_the_estimate_and_the_true_value(excess):
    rng, held = np.random.default_rng(1), []
    for _ in range(20):
        risk = rng.uniform(0.05, 0.85, 300)
        found = metrics(rng.random(300) < risk + excess, {"model": risk}).set_index("metric")
        estimate, low, high = found.loc["ece", ["estimate", "low", "high"]]
        assert 0 <= low <= estimate < high < estimate + 0.13
        held.append(low <= excess <= high)
    assert sum(held) >= 18
