import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats import contingency_tables
from statsmodels.stats.multitest import multipletests

from hdp.evaluation.paired import every_pair, holm, mcnemar, paired_tests, verdict


def test_holm_agrees_with_statsmodels():
    p = [0.04, 0.001, 0.3, 0.04, 0.9, 0.011]
    assert holm(p) == pytest.approx(multipletests(p, method="holm")[1])


@pytest.mark.parametrize(("wins", "losses"), [(12, 3), (0, 7), (5, 5), (0, 0)])
def test_mcnemar_agrees_with_statsmodels(wins, losses):
    first, second = np.repeat([[1, 0, 1], [0, 1, 1]], [wins, losses, 20], axis=1)
    expected = contingency_tables.mcnemar([[20, wins], [losses, 0]]).pvalue
    assert mcnemar(first, second) == pytest.approx(expected)


def test_mcnemar_counts_a_subject_once():
    subjects = np.repeat(np.arange(15), 6)
    once = contingency_tables.mcnemar([[0, 12], [3, 0]], exact=False, correction=False).pvalue
    assert mcnemar(subjects < 12, subjects >= 12, subjects) == pytest.approx(once)


def test_the_bootstrap_agrees_with_a_paired_t_test_and_with_delong(simulated):
    y, risks = simulated
    found = paired_tests(y, risks, "good").set_index("metric")
    good, noisy = (-np.log(np.where(y, risk, 1 - risk)) for risk in risks.values())
    t_test = stats.ttest_rel(noisy, good)
    assert found.loc["log_loss", "difference"] == pytest.approx((noisy - good).mean())
    ends = found.loc["log_loss", ["low", "high"]].tolist()
    assert ends == pytest.approx(t_test.confidence_interval(), abs=0.015)
    assert stats.norm.isf(found.loc["log_loss", "p"] / 2) == pytest.approx(t_test.statistic, 0.07)

    good, noisy = (np.sign(risk[y == 1, None] - risk[y == 0]) / 2 for risk in risks.values())
    gap = noisy - good
    variance = sum(gap.mean(axis).var(ddof=1) / gap.shape[1 - axis] for axis in (0, 1))
    assert found.loc["auc", "difference"] == pytest.approx(gap.mean())
    assert stats.norm.ppf(found.loc["auc", "p"] / 2) == pytest.approx(
        gap.mean() / variance**0.5, 0.07
    )


def test_the_sentence_names_the_better_model_whichever_is_the_reference(simulated):
    y, risks = simulated
    for reference, other in (("good", "noisy"), ("noisy", "good")):
        said = verdict(paired_tests(y, risks, reference), other, other, reference)
        assert said.startswith("good is better at ranking patients by risk and at giving")


def test_a_model_is_no_better_than_itself(simulated):
    y, risks = simulated
    tests = paired_tests(y, risks | {"twin": risks["good"]}, "good")
    assert (tests.query("model == 'twin'")["p"] == 1).all()
    noisy = tests.query("model == 'noisy'")
    pd.testing.assert_series_equal(noisy["p_holm"], (2 * noisy["p"]).clip(0, 1), check_names=False)
    assert "do not show" in verdict(tests, "twin", "B", "A")


def test_among_every_pair_a_swap_changes_only_the_sign(simulated):
    y, risks = simulated
    tests = every_pair(y, risks | {"mean": (risks["good"] + risks["noisy"]) / 2})
    tests = tests.query("metric == 'auc'").set_index(["model", "reference"])
    once = tests[[one < other for one, other in tests.index]]
    assert once["p_holm"].tolist() == pytest.approx(multipletests(once["p"], method="holm")[1])
    swapped = tests.loc[once.index.swaplevel()]
    assert swapped["p_holm"].tolist() == once["p_holm"].tolist()
    assert (-swapped["high"]).tolist() == once["low"].tolist()
