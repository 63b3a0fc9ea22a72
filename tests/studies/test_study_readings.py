"""What is read from the committed artifacts, checked against independent sums of the same files."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from hdp import home, load
from hdp.results import describe
from hdp.results.benchmark import LEFT_OUT, REFITTED, STAGE, open_benchmark
from hdp.results.explained import stored_importance
from hdp.studies import chest_pain, claims, report, store
from hdp.studies.papers import MULTIVIEW_COMPARATORS, PAPERS
from hdp.tasks import BUILT_IN
from hdp.tasks.heart import HEART, HEART_DATA


def test_the_manuals_stored_figures_are_current():
    for page, content in report.pages().items():
        assert page.read_text(encoding="utf-8") == content, "Run: python -m hdp.studies.report"


def test_accuracy_uses_each_folds_own_threshold():
    bench = open_benchmark(HEART_DATA)
    held, folds = bench.artifacts.table("predictions"), bench.artifacts.entry("svm")["folds"]
    right = [(r.svm >= folds[str(r.fold)]["threshold"]) == r.outcome for r in held.itertuples()]
    assert bench.scores("svm").loc["accuracy", "estimate"] == pytest.approx(np.mean(right))


def test_subgroups_read_the_hospitals_left_out_and_the_stages():
    bench = open_benchmark(HEART_DATA)

    def auc(factor, level):
        return bench.by(factor, "svm").set_index(["level", "metric"])["estimate"][level, "auc"]

    tables = {
        (LEFT_OUT, "Hungary"): bench.artifacts.table("sites").query("site == 'Hungary'"),
        (STAGE, "Up to History"): bench.artifacts.table("not_done").query("name == 'History'"),
    }
    for key, rows in tables.items():
        assert auc(*key) == pytest.approx(
            roc_auc_score(HEART_DATA.outcomes[rows["row"]], rows["svm"])
        )


def test_the_fair_baseline_is_held_out_and_covers_what_the_guidelines_do():
    bench, patients = open_benchmark(HEART_DATA), HEART_DATA.table
    covered = patients.query("chest_pain != 'none' and age >= 30").index
    assert bench.guidelines.index.equals(covered)
    inputs = pd.get_dummies(patients[["age", "sex", "chest_pain"]], drop_first=True)
    model = LogisticRegression(C=1e6, solver="newton-cholesky")
    folds = PredefinedSplit(bench.predictions["fold"])
    expected = cross_val_predict(
        model, inputs, HEART_DATA.outcomes, cv=folds, method="predict_proba"
    )
    np.testing.assert_allclose(bench.guidelines[REFITTED], expected[covered, 1], atol=0.005)


def test_every_claim_has_its_three_figures():
    for found in claims.findings():
        claim = found.claim
        splits = pd.read_csv(home.ARTIFACTS / "studies" / f"{claim.protocol.table}.csv")
        keyed = splits.groupby(["paper", "data", "model"])[claim.metric]
        expected = keyed.get_group((found.paper.name, claim.data, claim.model))
        assert found.reproduced.mean() == pytest.approx(np.mean(expected))
        assert all(len(values) > 1 for values in (found.reproduced, *found.contrasts.values()))
        assert found.leak_free[1] < found.leak_free[0] < found.leak_free[2]


def test_all_claims_says_whose_the_leak_free_figure_is():
    table = claims.claims_table(claims.findings()).query("Paper == 'Adaptive deep SVM'")
    rows = table[["The paper’s data", "Claimed by the paper", "Leak-free figure is of"]]
    assert rows.to_numpy().tolist() == [
        ["The 1,025-row file", "96.07%", "UCI, 918 patients"],
        ["UCI, 918 patients", "96.58%", "UCI, 918 patients"],
    ]


def test_a_collapsed_fit_is_remarked(monkeypatch):
    splits = pd.DataFrame({"accuracy": [0.8, 0.55, 0.84], "auc": [0.88, 0.5, 0.9]})
    monkeypatch.setattr(store, "table", lambda *_, **__: splits)
    remark = claims.finding(PAPERS["ad_svm"], PAPERS["ad_svm"].claims[1]).measured[1]
    assert remark.startswith("In 1 of 3, training collapsed")
    assert remark.endswith("it is 82.0%.")


@pytest.mark.parametrize("name", MULTIVIEW_COMPARATORS)
def test_each_comparator_has_a_held_out_auc_of_at_least_087_on_heart(name):
    held = open_benchmark(BUILT_IN["heart"]).predictions
    assert roc_auc_score(held["outcome"], held[name]) >= 0.87


@pytest.mark.parametrize("dataset", BUILT_IN.values(), ids=BUILT_IN)
def test_the_shap_tables_are_of_the_served_model_and_give_nothing_to_a_test_not_done(dataset):
    explained = stored_importance(dataset.task)
    assert explained, "Run: hdp train --studies"
    assert not explained.values.to_numpy()[np.isnan(dataset.codes[explained.values.index])].any()


@pytest.mark.sweep
def test_the_stored_shap_values_add_up_to_the_served_risk():
    values = stored_importance(HEART).values
    base = load(HEART, setting="training").risk_of_codes(np.full((1, len(HEART.fields)), np.nan))
    risks = load(HEART, setting="training").risk(HEART_DATA.table.loc[values.index])
    assert np.abs(base + values.sum(axis=1) - risks).mean() < 0.02  # a refit may stray a little


@pytest.mark.parametrize("dataset", BUILT_IN.values(), ids=BUILT_IN)
def test_a_distribution_loses_no_patient(dataset):
    for field in dataset.task.fields:
        table = describe.distribution(dataset, field)
        assert table[[describe.WITH, describe.WITHOUT]].sum().tolist() == pytest.approx([1, 1])


def test_the_descriptions_agree_with_pandas_and_scipy():
    patients = HEART_DATA.table
    expected = spearmanr(patients["age"], patients["cholesterol"], nan_policy="omit").statistic
    assert describe.correlations(HEART_DATA).loc["Age", "Cholesterol"] == pytest.approx(expected)
    shares, counts = describe.gaps(HEART_DATA)
    assert (shares.loc["Cholesterol", "Switzerland"], counts["Switzerland"]) == (1, 123)
    men = describe.by_outcome(HEART_DATA).set_index("Finding").loc["Sex: Male", describe.WITH]
    assert men == f"{508 - 50} ({(508 - 50) / 508:.0%})"


def test_the_chest_pain_evidence():
    counts = chest_pain.features().to_numpy()
    assert (counts.trace(), counts.sum()) == (530, 609)
    check = chest_pain.outside_check()
    assert (check["AUC by the records"] > check["AUC by the code book"]).all()
