"""The studies' machinery, on small cases whose answers are known another way."""

from functools import partial
from itertools import combinations
from math import factorial

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from sklearn.metrics import accuracy_score

from hdp.errors import InputError
from hdp.methods import ad_svm
from hdp.methods.budget import BUDGETS
from hdp.methods.plain import Logistic
from hdp.results.importance import pair_effects
from hdp.studies import contrasts, ehad, optimisers, store, summaries, trials
from hdp.studies.datasets import DATASETS
from hdp.studies.published import UNBLANKED
from hdp.studies.run import run_studies
from hdp.studies.trials import Plan, Variant

PLAN, TASK = Plan(BUDGETS["quick"], 7), DATASETS["cleveland"]


@pytest.mark.parametrize(
    ("name", "rows", "distinct"),
    [("kaggle", 1025, 302), ("five_sets", 1190, 918), ("with_statlog", 1188, 918)],
)
def test_the_papers_tables_repeat_patients(name, rows, distinct):
    table = DATASETS[name].table
    assert (len(table), len(table.drop_duplicates())) == (rows, distinct)


def test_the_kaggle_copy_is_decoded_to_clevelands_own_values():
    complete = DATASETS["kaggle_once"].table.dropna()
    assert len(complete.merge(TASK.table)) == len(complete) > 290


def test_a_fit_learns_from_its_training_part_only_and_is_not_run_twice(tmp_path, monkeypatch):
    monkeypatch.setenv("HDP_HOME", str(tmp_path))
    seen = []

    def spy(inner, asked):
        seen.append(inner.codes)
        return {"age": asked[:, 0]}

    folds = PLAN.holdouts(TASK, 0.3, 2)
    for _ in range(2):
        answers = trials.held_out(PLAN, TASK, "Test", folds, [spy])
    assert len(seen) == 2
    for codes, answer in zip(seen, answers, strict=True):
        others = TASK.table.drop(answer.index)
        assert sorted(codes[:, 0]) == sorted(others["age"])
        assert answer["age"].tolist() == TASK.table.loc[answer.index, "age"].tolist()


def test_variants_do_not_share_a_cached_result():
    fits = [[Variant("m", Logistic, {"C": strength})] for strength in (1e-4, 1.0)]
    weak, strong = (trials.held_out(PLAN, TASK, "Test", PLAN.folds(TASK, 2), one) for one in fits)
    assert weak[0]["m"].std() < 0.05 < strong[0]["m"].std()


def test_a_failed_fit_stops_its_study():
    def fail():
        raise ValueError("no luck")

    with pytest.raises(RuntimeError, match="no luck"):
        trials.resumably(TASK, "Test", [partial(fail)])


def test_the_tests_on_ten_folds_agree_with_scipy():
    rng, y = np.random.default_rng(0), TASK.outcomes
    noise = {"a": 0.3, "b": 0.4, "c": 0.9}
    risks = pd.DataFrame(
        {n: (y + rng.normal(0, s, len(y))).clip(0.01, 0.99) for n, s in noise.items()}
    )
    answers = [risks.loc[held] for _, held in PLAN.folds(TASK, 10)]
    folds = {n: [accuracy_score(y[f.index], f[n] >= 0.5) for f in answers] for n in risks}
    found = contrasts.tested_by_fold(TASK, "test", answers, "a")
    expected = [test(*folds.values()).pvalue for test in (stats.friedmanchisquare, stats.f_oneway)]
    assert found["omnibus"]["p"].tolist() == pytest.approx(expected)
    worst = found["differences"].set_index(["model", "metric"]).loc["c", "accuracy"]
    assert worst["wilcoxon_holm"] == pytest.approx(
        2 * stats.wilcoxon(folds["c"], folds["a"]).pvalue
    )
    assert worst["estimate"] == pytest.approx(accuracy_score(y, risks["c"] >= 0.5))
    assert trials.scores(TASK, answers, folds=10)["accuracy"][0] == pytest.approx(
        np.mean(folds["a"])
    )


def test_q_and_kappa_of_a_worked_example():
    # Both right 6 times, only the first twice, only the second once, neither once.
    first, second = pd.Series([1] * 8 + [0] * 2), pd.Series([1] * 6 + [0, 0, 1, 0])
    by_chance = 0.8 * 0.7 + 0.2 * 0.3
    expected = (6 - 2) / (6 + 2), (0.7 - by_chance) / (1 - by_chance)
    assert ehad.diversity(np.ones(10), first, second) == pytest.approx(expected)


def test_the_closed_form_agrees_with_linear_programming():
    scores = np.random.default_rng(0).exponential(size=13)
    best = np.sort(scores)[-ad_svm.MAX_FIELDS :]
    fixed_sum = {"A_eq": np.ones((1, len(best))), "b_eq": [ad_svm.MEAN_WEIGHT * len(best)]}
    solved = optimize.linprog(-best, bounds=(ad_svm.MIN_WEIGHT, ad_svm.MAX_WEIGHT), **fixed_sum)
    assert optimisers.best_weighted_score(scores) == pytest.approx(-solved.fun)


def test_roc_bands_are_the_mean_and_spread_of_the_folds_curves():
    ill, well = (np.flatnonzero(TASK.outcomes == outcome)[:4] for outcome in (1, 0))
    perfect = pd.DataFrame({"m": [0.9, 0.8, 0.2, 0.1]}, [*ill[:2], *well[:2]])
    one_missed = pd.DataFrame({"m": [0.9, 0.3, 0.5, 0.1]}, [*ill[2:], *well[2:]])
    only_ill = pd.DataFrame({"m": [0.5, 0.6]}, ill[:2])
    bands = summaries.roc_bands(TASK, [perfect, one_missed, only_ill])
    at = bands.set_index("false_positive_rate")[["sensitivity", "low", "high"]]
    assert at.loc[0.25].tolist() == pytest.approx([0.75, 0.75 - 0.125**0.5, 1])
    assert at.loc[0.75].tolist() == [1, 1, 1]


def test_five_folds_that_all_agree_give_wilcoxons_least_p():
    rng, y = np.random.default_rng(0), TASK.outcomes
    risks = pd.DataFrame({"good": 0.6 * y + 0.4 * rng.random(len(y)), "poor": rng.random(len(y))})
    answers = [risks.loc[held] for _, held in PLAN.folds(TASK, 5)]
    good, poor = contrasts.fold_tests(TASK, answers, "good", ["auc"]).itertuples()
    assert (good.mean, good.spread, poor.p) == pytest.approx((1, 0, 2 / 2**5))


def test_the_anns_grid_search_leaves_the_papers_optimum_where_that_is_undertrained():
    part = PLAN.whole(DATASETS["kaggle_once"])
    chosen = ehad.members(part)["ann"]
    right = [(part.held_out(chosen[0], p) >= 0) == part.outcomes for p in (chosen[1], UNBLANKED)]
    assert right[0].mean() > right[1].mean()


def test_the_papers_methods_are_told_no_directions():
    assert not any(field.trend for dataset in DATASETS.values() for field in dataset.task.fields)


def test_interactions_agree_with_the_shapley_interaction_formula():
    def risk(codes):
        a, b, c, d = np.nan_to_num(codes).T
        return a * b + a * b * c + c + np.tanh(a + d)

    patient = np.array([1.0, 2.0, 0.5, -1.0])

    def exact(i, j):
        def worth(*known):
            return risk(np.where(np.isin(range(4), known), patient, np.nan)[None])[0]

        others = set(range(4)) - {i, j}
        return sum(
            factorial(size) * factorial(2 - size) / (2 * factorial(3))
            * (worth(*s, i, j) - worth(*s, i) - worth(*s, j) + worth(*s))
            for size in range(3)
            for s in combinations(others, size)
        )  # fmt: skip

    found = pair_effects(risk, np.tile(patient, (20, 1)), [0, 1, 2, 3], 200).mean(axis=0)
    assert found == pytest.approx([exact(*pair) for pair in combinations(range(4), 2)], abs=0.02)
    untested = pair_effects(risk, np.array([[1.0, np.nan, 0.5, -1.0]]), [0, 1], 8)
    assert untested.item() == pytest.approx(0, abs=1e-12)


def test_a_smaller_budget_does_not_replace_a_fuller_one(tmp_path):
    (tmp_path / "studies").mkdir()
    (tmp_path / "studies" / "manifest.json").write_text('{"format": 1, "budget": "standard"}')
    with pytest.raises(InputError, match="standard budget"):
        run_studies(BUDGETS["quick"], 42, tmp_path)


@pytest.mark.sweep
def test_a_quick_run_makes_every_table_that_is_shipped(tmp_path):
    def headers(folder):
        return {p.relative_to(folder): list(pd.read_csv(p)) for p in folder.rglob("*.csv")}

    assert headers(run_studies(BUDGETS["quick"], 1, tmp_path)) == headers(store.served_folder())
