"""One contract for every method in the registry."""

import json
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from hdp.methods.additive import Additive
from hdp.methods.budget import Budget
from hdp.methods.ensemble import Ensemble
from hdp.methods.plain import Logistic
from hdp.methods.registry import METHODS, with_members
from hdp.methods.sequence import Lstm
from hdp.methods.training_part import TrainingPart
from hdp.tasks import Field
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
            results[method.name] = blend_method(method, inner, codes[TRAINING:], members)
        else:
            results[method.name] = fit_method(method, inner, codes[TRAINING:])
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
    refitted = replace(searched[name].predictor, estimator=model)
    np.testing.assert_allclose(refitted.log_odds(new), searched[name].log_odds, atol=1e-5)
    assert roc_auc_score(outcomes[TRAINING:], log_odds) > 0.85
    assert (model.predict(new) == outcomes[TRAINING:]).mean() > 0.7
    batch = model.predict_proba(codes)
    np.testing.assert_allclose(batch.sum(axis=1), 1)
    for row in (0, 1, 2, 399):
        np.testing.assert_allclose(model.predict_proba(codes[[row]])[0], batch[row], atol=1e-5)
    assert 0 < model.predict_proba(np.full((1, 13), np.nan))[0, 1] < 1


def test_the_registry_imports_no_model_library():
    code = (
        "import sys; from hdp.methods.registry import METHODS;"
        "print({'torch', 'sklearn', 'xgboost'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("name", METHODS)
def test_any_two_labels_fit_with_default_settings_and_a_wrong_width_is_refused(name, toy):
    codes, outcomes = toy[0][:80], toy[1][:80]
    model = METHODS[name].estimator_class(HEART).fit(codes, outcomes + 1)
    assert model.classes_.tolist() == [1, 2]
    assert (model.predict(codes) == outcomes + 1).mean() > 0.5
    wide = np.column_stack([codes, codes[:, 0]])
    with pytest.raises(ValueError, match="expecting 13 features"):
        model.predict(wide)
    with pytest.raises(ValueError, match="each of the 13 fields"):
        model.fit(wide, outcomes)


class AnyWidth:
    """scikit-learn's checks bring tables of many widths, so here the task follows the table."""

    def __init__(self, params=None, seed=0):
        self.params, self.seed = params, seed

    @property
    def task(self):
        names = map(str, range(self.n_features_in_))
        fields = tuple(Field(name=name, label=name, stage="", required=True) for name in names)
        return replace(HEART, fields=fields)


class AnyLogistic(AnyWidth, Logistic): ...


class AnyAdditive(AnyWidth, Additive): ...


class AnyEnsemble(AnyWidth, Ensemble): ...


class AnyLstm(AnyWidth, Lstm): ...


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks(
    [AnyLogistic(), AnyAdditive(), AnyEnsemble(), AnyLstm({"epochs": 4, "learning_rate": 0.03})]
)
def test_scikit_learns_own_checks(estimator, check, monkeypatch):
    monkeypatch.setitem(sys.modules, __name__, SimpleNamespace(**globals()))  # for pickle
    check(estimator)
