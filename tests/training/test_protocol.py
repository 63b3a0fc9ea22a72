"""Nothing leaks, and the committed artifacts are what the code makes."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import StratifiedKFold

from hdp.evaluation.not_done import shifts
from hdp.methods.calibration import Platt
from hdp.methods.registry import BUDGETS, METHODS
from hdp.tasks import BUILT_IN, CLEVELAND, HEART, PARKINSONS
from hdp.training import nested
from hdp.training.protocol import splits
from hdp.training.store import open_artifacts

QUICK, STANDARD = BUDGETS["quick"], BUDGETS["standard"]


def with_table(task, table):
    return replace(task, read=table.copy)


def test_the_outer_folds_are_scikit_learns_and_move_with_the_seed():
    expected = StratifiedKFold(5, shuffle=True, random_state=42).split(HEART.codes, HEART.outcomes)
    folds = open_artifacts(HEART).table("predictions")["fold"]
    for fold, (_, held) in enumerate(expected):
        np.testing.assert_array_equal(np.flatnonzero(folds == fold), held)
    assert not np.array_equal(splits(HEART, 1)[1].held, splits(HEART, 42)[1].held)


def test_no_subject_or_hospital_crosses_a_split():
    people = PARKINSONS.groups
    for split in splits(PARKINSONS, 42):
        assert not set(people[split.fit]) & set(people[split.held])
        inner = split.inner(PARKINSONS, QUICK, 42)
        for fit, held in inner.folds(3):
            assert not set(inner.groups[fit]) & set(inner.groups[held])
    hospitals = HEART.table["hospital"]
    left_out = [split for split in splits(HEART, 42) if split.site]
    assert [set(hospitals) - set(hospitals[s.fit]) for s in left_out] == [
        {s.name} for s in left_out
    ]


def test_shuffled_outcomes_give_chance():
    table = CLEVELAND.table.assign(disease=np.random.default_rng(0).permutation(CLEVELAND.outcomes))
    task = with_table(CLEVELAND, table)
    names = ["knn", "extra_trees", "xgboost", "rfe_hybrid", "mlp_ae"]
    held_out = nested.tables(nested.cross_validate(task, names, QUICK, 0, splits(task, 0)[1:]))
    for name in names:  # the standard error of a chance AUC is 0.033 here
        assert abs(roc_auc_score(task.outcomes, held_out["predictions"][name]) - 0.5) < 0.1


@pytest.mark.parametrize(
    ("names", "budget"), [(["ensemble"], QUICK), (["logistic", "xgboost", "autoencoder"], STANDARD)]
)
def test_altering_a_test_fold_changes_nothing_that_was_fitted_for_it(names, budget):
    table = CLEVELAND.table.head(130)
    task = with_table(CLEVELAND, table)
    split = splits(task, 0)[1]
    altered, changed = table.copy(), split.held[1:]
    altered.loc[changed, "disease"] = 1 - altered["disease"]
    altered.loc[changed, ["age", "cholesterol", "thallium"]] = 100, 900, None
    before, after = (
        nested.cross_validate(one, names, budget, 0, [split])
        for one in (task, with_table(CLEVELAND, altered))
    )
    assert not before.failures
    for name, results in before.results.items():
        first, second = results[split.name], after.results[name][split.name]
        assert first.tuned.params == second.tuned.params
        assert (first.tuned.calibration, first.threshold) == (
            second.tuned.calibration,
            second.threshold,
        )
        assert first.log_odds[0] == pytest.approx(
            second.log_odds[0], abs=1e-5
        )  # the row left alone


@pytest.mark.parametrize("task", BUILT_IN.values(), ids=BUILT_IN)
def test_every_task_ships_every_model(task):
    artifacts = open_artifacts(task)
    assert artifacts.models == list(METHODS)
    assert (artifacts.manifest["budget"], artifacts.manifest["seed"]) == ("standard", 42)
    held_out = artifacts.table("predictions")
    np.testing.assert_array_equal(held_out["outcome"], task.outcomes)
    assert held_out[artifacts.models].stack().between(0, 1, inclusive="neither").all()
    leak = {"heart": 0.93, "cleveland": 0.93, "diabetes": 0.87, "parkinsons": 0.9}.get(task.name, 1)
    assert max(roc_auc_score(task.outcomes, held_out[name]) for name in METHODS) < leak
    assert {path.suffix for path in artifacts.folder.iterdir()} == {".json", ".csv"}


def test_the_heart_ensemble_does_not_regress():
    artifacts = open_artifacts(HEART)
    held_out = artifacts.table("predictions")
    assert log_loss(HEART.outcomes, held_out["ensemble"]) <= 0.41
    assert roc_auc_score(HEART.outcomes, held_out["ensemble"]) >= 0.89
    assert shifts(held_out, artifacts.table("not_done"), ["ensemble"])["shift"].abs().max() <= 0.035


@pytest.mark.parametrize(
    ("task", "name"),
    [
        pytest.param(
            task,
            name,
            marks=[] if name == "ensemble" or task == "cleveland" else pytest.mark.sweep,
        )
        for task in BUILT_IN
        for name in METHODS
    ],
)
def test_a_refitted_fold_gives_the_committed_predictions(task, name):
    task = BUILT_IN[task]
    artifacts, split = open_artifacts(task), splits(task, 42)[3]
    entry, inner = artifacts.entry(name)["folds"][split.name], split.inner(task, STANDARD, 42)
    model = METHODS[name].kind(task, entry["params"], 42)
    model.fit(inner.codes, inner.outcomes, inner.groups)
    risks = expit(Platt(*entry["calibration"])(model.decision_function(task.codes[split.held])))
    committed = artifacts.table("predictions")[name].to_numpy()[split.held]
    assert np.abs(risks - committed).mean() < 0.01  # another processor rounds differently
