"""Nothing leaks, and the committed artifacts are what the code makes."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import StratifiedKFold

from hdp.evaluation.metrics import estimates
from hdp.evaluation.not_done import at_stage, shifts
from hdp.methods.budget import BUDGETS
from hdp.methods.calibration import Platt
from hdp.methods.predictor import Predictor
from hdp.methods.registry import METHODS, usual_methods
from hdp.risk.loading import stored_model
from hdp.tasks import BUILT_IN, Dataset, Field
from hdp.tasks.heart import CLEVELAND, CLEVELAND_DATA, HEART, HEART_DATA
from hdp.tasks.parkinsons import PARKINSONS_DATA
from hdp.training import nested
from hdp.training.protocol import splits
from hdp.training.store import open_artifacts

QUICK, STANDARD = BUDGETS["quick"], BUDGETS["standard"]


def with_table(dataset, table):
    return Dataset(dataset.task, table.copy)


def test_the_outer_folds_are_scikit_learns_and_move_with_the_seed():
    expected = StratifiedKFold(5, shuffle=True, random_state=42).split(
        HEART_DATA.codes, HEART_DATA.outcomes
    )
    folds = open_artifacts(HEART).table("predictions")["fold"]
    for fold, (_, held) in enumerate(expected):
        np.testing.assert_array_equal(np.flatnonzero(folds == fold), held)
    assert not np.array_equal(splits(HEART_DATA, 1)[1].held, splits(HEART_DATA, 42)[1].held)


def test_no_subject_or_hospital_crosses_a_split():
    people = PARKINSONS_DATA.groups
    for split in splits(PARKINSONS_DATA, 42):
        assert not set(people[split.fit]) & set(people[split.held])
        inner = split.part(PARKINSONS_DATA, QUICK, 42)
        for fit, held in inner.folds(3):
            assert not set(inner.groups[fit]) & set(inner.groups[held])
    hospitals = HEART_DATA.table["hospital"]
    left_out = [split for split in splits(HEART_DATA, 42) if split.site]
    assert [set(hospitals) - set(hospitals[s.fit]) for s in left_out] == [
        {s.name} for s in left_out
    ]


def test_shuffled_outcomes_give_chance():
    table = CLEVELAND_DATA.table.assign(
        disease=np.random.default_rng(0).permutation(CLEVELAND_DATA.outcomes)
    )
    dataset = with_table(CLEVELAND_DATA, table)
    names = ["knn", "extra_trees", "xgboost", "rfe_hybrid", "mlp_ae"]
    held_out = nested.tables(
        nested.cross_validate(dataset, names, QUICK, 0, splits(dataset, 0)[1:])
    )
    for name in names:  # the standard error of a chance AUC is 0.033 here
        assert abs(roc_auc_score(dataset.outcomes, held_out["predictions"][name]) - 0.5) < 0.1


@pytest.mark.parametrize(
    ("names", "budget"), [(["ensemble"], QUICK), (["logistic", "xgboost", "autoencoder"], STANDARD)]
)
def test_altering_a_test_fold_changes_nothing_that_was_fitted_for_it(names, budget):
    table = CLEVELAND_DATA.table.head(130)
    dataset = with_table(CLEVELAND_DATA, table)
    split = splits(dataset, 0)[1]
    altered, changed = table.copy(), split.held[1:]
    altered.loc[changed, "disease"] = 1 - altered["disease"]
    altered.loc[changed, ["age", "cholesterol", "thallium"]] = 100, 900, None
    before, after = (
        nested.cross_validate(one, names, budget, 0, [split])
        for one in (dataset, with_table(CLEVELAND_DATA, altered))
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


@pytest.mark.parametrize("dataset", BUILT_IN.values(), ids=BUILT_IN)
def test_every_task_ships_every_model(dataset):
    artifacts = open_artifacts(dataset.task)
    assert artifacts.models == usual_methods(dataset.task.more_methods)
    assert (artifacts.manifest["budget"], artifacts.manifest["seed"]) == ("standard", 42)
    held_out = artifacts.table("predictions")
    np.testing.assert_array_equal(held_out["outcome"], dataset.outcomes)
    assert held_out[artifacts.models].stack().between(0, 1, inclusive="neither").all()
    leak = {"heart": 0.93, "cleveland": 0.93, "diabetes": 0.87, "parkinsons": 0.9}.get(
        dataset.name, 1
    )
    assert max(roc_auc_score(dataset.outcomes, held_out[name]) for name in artifacts.models) < leak
    assert {path.suffix for path in artifacts.folder.glob("*.*")} == {".json", ".csv"}
    files = {name: stored_model(artifacts, name) for name in artifacts.models}
    assert not any(files[name].needs_refit for name in ("ensemble", "logistic", "ft_ae", "lstm"))
    assert all(files.values())


@pytest.mark.parametrize(
    ("dataset", "loss", "shift"),
    [(HEART_DATA, 0.405, 0.022), (CLEVELAND_DATA, 0.374, 0.03)],
    ids=repr,
)
def test_the_ensemble_keeps_its_promises(dataset, loss, shift):
    held_out, hidden = map(open_artifacts(dataset.task).table, ("predictions", "not_done"))
    assert log_loss(dataset.outcomes, held_out["ensemble"]) <= loss
    assert roc_auc_score(dataset.outcomes, held_out["ensemble"]) >= 0.89
    assert shifts(held_out, hidden, ["ensemble"])["shift"].abs().max() <= shift
    history = at_stage(held_out, hidden, "History")
    assert 0.9 < estimates(history["outcome"], history["ensemble"])["slope"] < 1.1


def test_the_held_out_tables_average_over_a_decisive_field_as_serving_does():
    rng = np.random.default_rng(0)
    marker = np.where(rng.random(400) < 0.4, rng.uniform(2, 9, 400), rng.random(400))
    table = pd.DataFrame({"marker": marker, "pulse": rng.normal(size=400), "disease": marker > 1})
    fields = tuple(Field(name=name, label=name, stage="All") for name in ("marker", "pulse"))
    dataset = Dataset(replace(CLEVELAND, name="toy", fields=fields), table.copy)
    run = nested.cross_validate(dataset, ["ensemble"], QUICK, 0, splits(dataset, 0)[1:3])
    without = nested.tables(run)["not_done"].query("name == 'marker'")["ensemble"]
    np.testing.assert_allclose(without, table["disease"].mean(), atol=0.07)


@pytest.mark.parametrize(
    ("dataset", "name"),
    [
        pytest.param(
            dataset,
            name,
            marks=[] if name == "ensemble" or dataset == "cleveland" else pytest.mark.sweep,
        )
        for dataset in BUILT_IN
        for name in usual_methods(BUILT_IN[dataset].task.more_methods)
    ],
)
def test_a_refitted_fold_gives_the_committed_predictions(dataset, name):
    dataset = BUILT_IN[dataset]
    artifacts, split = open_artifacts(dataset.task), splits(dataset, 42)[3]
    entry, inner = artifacts.entry(name)["folds"][split.name], split.part(dataset, STANDARD, 42)
    model = METHODS[name].estimator_class(dataset.task, entry["params"], 42)
    model.fit(inner.codes, inner.outcomes, inner.groups)
    rows = inner.codes, inner.outcomes
    served = Predictor(model, Platt(*entry["calibration"])).with_averaging(*rows)
    risks = expit(served.with_adjustment(*rows).log_odds(dataset.codes[split.held]))
    committed = artifacts.table("predictions")[name].to_numpy()[split.held]
    assert np.abs(risks - committed).mean() < 0.01  # another processor rounds differently
