"""A fold whose predictions calibrate a method has no say in which fields they are made from."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from hdp.methods import ad_svm, features, rfe_hybrid
from hdp.methods.budget import BUDGETS
from hdp.methods.modular import Mlp
from hdp.methods.training_part import TrainingPart, stratified_folds
from hdp.tasks.diabetes import DIABETES, DIABETES_DATA
from hdp.tasks.parkinsons import PARKINSONS

ROWS = 120


def noise(seed, task=PARKINSONS):
    """Findings that say nothing of the outcome."""
    rng = np.random.default_rng(seed)
    codes, outcomes = rng.lognormal(size=(ROWS, len(task.fields))), np.arange(ROWS) % 2
    return TrainingPart(task, codes, outcomes, None, BUDGETS["quick"], seed)


def test_elimination_finds_no_skill_in_noise():
    def auc(part):
        params = {"fields": rfe_hybrid.eliminate(part), "members": {"logistic": {}}}
        return roc_auc_score(part.outcomes, part.held_out(rfe_hybrid.RfeHybrid, params))

    # With the six fields chosen on the whole part, this is 0.65.
    assert np.mean([auc(noise(seed)) for seed in range(12)]) == pytest.approx(0.5, abs=0.04)


SELECTIONS = {
    rfe_hybrid.RfeHybrid: lambda part: {"fields": rfe_hybrid.eliminate(part)},
    ad_svm.AdaptiveDeepSvm: lambda part: {"weights": ad_svm.choose_weights(part), "epochs": 3},
}


@pytest.mark.parametrize("estimator", SELECTIONS)
def test_a_folds_own_outcomes_do_not_move_its_predictions(estimator, monkeypatch):
    select = SELECTIONS[estimator]
    folds = stratified_folds(noise(0).outcomes, None, 3, 0)
    monkeypatch.setattr(TrainingPart, "folds", lambda *_: folds)
    honest, changed, held = noise(0), noise(0), folds[0][1]
    changed.outcomes[held] = 1 - changed.outcomes[held]
    assert select(honest) != select(changed)
    before, after = (part.held_out(estimator, select(part)) for part in (honest, changed))
    np.testing.assert_array_equal(before[held], after[held])


def test_rfecv_gives_each_inner_fold_the_features_eliminated_without_it(monkeypatch):
    codes = np.nan_to_num(DIABETES_DATA.codes[:ROWS], nan=50)
    part = replace(noise(0, DIABETES), codes=codes, budget=BUDGETS["standard"])
    part.prepared = selection = features.select(part)
    assert {len(one) for one in selection.by_fold} == {len(selection.kept)}
    assert any(one != selection.kept for one in selection.by_fold)

    used, fit = [], Mlp.fit
    monkeypatch.setattr(Mlp, "fit", lambda m, *rows: used.append(m.params) or fit(m, *rows))
    part.held_out(Mlp, {"features": selection.kept, "epochs": 1})
    assert [params["features"] for params in used] == selection.by_fold
