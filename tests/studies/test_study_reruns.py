"""Small studies, run from end to end, give the numbers that are shipped. These fail when a change
to a method leaves the tables stale: run `hdp train --studies`."""

import numpy as np
import pandas as pd
import pytest

from hdp.methods.budget import BUDGETS
from hdp.studies import ad_svm, ehad, modular, multiview, rfe_hybrid, store, trials
from hdp.studies.datasets import DATASETS
from hdp.studies.trials import Plan

MADE = store.manifest()
PLAN = Plan(BUDGETS[MADE["budget"]], MADE["seed"])


def assert_shipped(found, paper, name, keys, atol):
    shipped = found[keys].merge(store.table(name, paper=paper).fillna({"asking": ""}))[list(found)]
    pd.testing.assert_frame_equal(found.reset_index(drop=True), shipped, False, atol=atol)


def test_the_whole_study_of_which_fields_elimination_keeps():
    dataset = DATASETS["cleveland_complete"]
    splits = len(store.table("splits", paper="rfe_hybrid"))
    found = rfe_hybrid.selection(PLAN, dataset, PLAN.holdouts(dataset, 0.3, splits))
    assert_shipped(found["rfe_fields"], "rfe_hybrid", "rfe_fields", ["field"], 1e-6)
    assert_shipped(found["rfe_counts"], "rfe_hybrid", "rfe_counts", ["fields"], 1e-5)
    assert found["rfe_fields"]["share"].sum() == pytest.approx(6)
    assert found["rfe_counts"]["chosen"].sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("study", "data"), [(rfe_hybrid, "cleveland_complete"), (ehad, "kaggle_once")], ids=str
)
def test_the_first_split_of_a_70_30_protocol(study, data):
    dataset, paper = DATASETS[data], study.__name__.rpartition(".")[2]
    found = study.reproduce(PLAN, dataset, PLAN.holdouts(dataset, 0.3, 1))["splits"]
    keys = ["data", "model", "split"]
    # Another processor may call one patient of the 90 differently.
    assert_shipped(found[[*keys, "accuracy"]], paper, "splits", keys, 0.012)


def test_the_first_fold_of_the_adaptive_deep_svm():
    dataset = DATASETS["heart"]
    answers = trials.held_out(PLAN, dataset, "Test", PLAN.folds(dataset, 5)[:1], [ad_svm.deep_svm])
    found = trials.scores(dataset, answers, ["accuracy", "f1"])
    assert_shipped(found, "ad_svm", "ad_svm_folds", ["data", "model", "split"], 0.012)


def test_the_mean_maps():
    found = modular.mean_maps(PLAN, DATASETS["cleveland"])["modular_maps"]
    assert_shipped(found, "modular", "modular_maps", ["data", "map", "asking", "field"], 0.005)


def test_the_multi_view_models_shap_values():
    found = multiview.explain(PLAN)["explanations"].select_dtypes("number")
    shipped = store.table("explanations", paper="multiview")[list(found)]
    assert np.abs(found - shipped).mean(axis=None) < 0.002
