"""One contract for every method in the registry."""

import json
import subprocess
import sys

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.metrics import roc_auc_score

from hdp.methods.budget import Budget
from hdp.methods.registry import METHODS, with_members
from hdp.methods.training_part import TrainingPart
from hdp.tasks.heart import HEART, HEART_DATA
from hdp.training.protocol import blend_method, fit_method

SHORT = Budget("quick", epochs=10)
TRAINING = 240


@pytest.fixture(scope="module")
def toy():
    """Real findings, gaps and all, with an outcome that age and ST depression decide."""
    codes = HEART_DATA.codes[np.random.default_rng(0).permutation(918)[:400]]
    score = (codes[:, 0] - 54) / 9 + np.nan_to_num(codes[:, 9], nan=0.8) - 0.8
    return codes, (score > 0).astype(int)


@pytest.fixture(scope="module")
def searched(toy):
    codes, outcomes = toy
    results = {}
    for method in with_members(METHODS):
        inner = TrainingPart(HEART, codes[:TRAINING], outcomes[:TRAINING], None, SHORT, seed=3)
        if method.members:
            members = {name: results[name] for name in method.members}
            results[method.name] = blend_method(method, inner, members)
        else:
            results[method.name] = fit_method(method, inner, codes[TRAINING:])[0]
    return results


@pytest.mark.parametrize("name", METHODS)
def test_contract(name, toy, searched):
    codes, outcomes = toy
    tuned, new = searched[name].tuned, codes[TRAINING:]
    params = json.loads(json.dumps(tuned.params))
    model = clone(METHODS[name].estimator_class(HEART, params, seed=3))
    assert is_classifier(model)
    log_odds = model.fit(codes[:TRAINING], outcomes[:TRAINING]).decision_function(new)

    # A refit from the JSON alone is the model that training scored, blends included.
    np.testing.assert_allclose(tuned.calibration(log_odds), searched[name].log_odds, atol=1e-5)
    assert roc_auc_score(outcomes[TRAINING:], log_odds) > 0.85
    assert (model.predict(new) == outcomes[TRAINING:]).mean() > 0.7
    batch = model.predict_proba(codes)
    np.testing.assert_allclose(batch.sum(axis=1), 1)
    for row in (0, 1, 2, 399):
        np.testing.assert_allclose(model.predict_proba(codes[[row]])[0], batch[row], atol=1e-5)
    assert 0 < model.predict_proba(np.full((1, 13), np.nan))[0, 1] < 1


def test_the_registry_has_25_methods_and_imports_no_model_library():
    code = (
        "import sys; from hdp.methods.registry import METHODS;"
        "print(len(METHODS), {'torch', 'sklearn', 'xgboost'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "25 set()"
