"""Each paper's own mechanism: these fail when it is taken out."""

import copy
from functools import cache

import numpy as np
import pytest
import torch
from scipy.special import logit
from sklearn.svm import SVC

from hdp.methods import ad_svm, features, rfe_hybrid
from hdp.methods.blend import Vote, WithAutoencoder, describe
from hdp.methods.budget import BUDGETS
from hdp.methods.calibration import Platt
from hdp.methods.eavsro import adaptive_step, minimise
from hdp.methods.imputer import Imputer
from hdp.methods.modular import proposed_architecture
from hdp.methods.multiview import confidence_weights
from hdp.methods.nets.convolutional import Cbam
from hdp.methods.nets.transformer import Block
from hdp.methods.plain import model_log_odds
from hdp.methods.registry import METHODS
from hdp.methods.training_part import TrainingPart, Tuned
from hdp.tasks import get_dataset
from hdp.tasks.diabetes import DIABETES, DIABETES_DATA
from hdp.tasks.heart import CLEVELAND, CLEVELAND_DATA
from hdp.tasks.parkinsons import PARKINSONS

X, Y = CLEVELAND_DATA.codes, CLEVELAND_DATA.outcomes
FILLED = Imputer(CLEVELAND, X).fill(X)


def inner(outcomes=Y, budget="quick", **more):
    return TrainingPart(CLEVELAND, X, outcomes, None, BUDGETS[budget], 0, **more)


@cache
def fitted(name, **params):
    return METHODS[name].estimator_class(CLEVELAND, {"epochs": 10, **params}).fit(X, Y)


def test_a_views_code_depends_on_that_view_alone():
    model = fitted("multiview")
    older = FILLED[:1] + np.eye(FILLED.shape[1])[0]
    before, after = (model.network_.codes(torch.tensor(rows)) for rows in (FILLED[:1], older))
    moved = [not torch.equal(*pair) for pair in zip(before, after, strict=True)]
    assert dict(zip(model.views_, moved, strict=True)) == {
        "demographic": True,
        "clinical": False,
        "diagnostic": False,
    }
    assert model.network_.reconstruction_error(torch.tensor(FILLED)) < 0.25 * 3 * FILLED.var()


@pytest.mark.parametrize(("gate", "differs"), [("patient", True), ("fixed", False)])
def test_the_gate_is_per_patient_unless_fixed(gate, differs):
    first, second = (fitted("multiview", gate=gate).exhibits(FILLED[[i]])[0].table for i in (0, 1))
    assert (not first.equals(second)) == differs


def test_multiview_weighs_its_members_by_confidence():
    weights = confidence_weights(np.array([[0.9], [0.5], [0.4]]))
    np.testing.assert_allclose(weights[:, 0], [0.45, 0.25, 0.3])
    model = fitted("multiview")
    risks = model.exhibits(FILLED[:1])[1].table["risk"]
    expected = np.average(risks, weights=np.maximum(risks, 1 - risks))
    assert model.predict_proba(X[:1])[0, 1] == pytest.approx(expected, abs=1e-6)
    assert expected != pytest.approx(risks.mean(), abs=1e-5)


def test_multiviews_ablations_are_what_they_are_called():
    def code_sizes(model):
        return [code.shape[1] for code in model.network_.codes(torch.tensor(FILLED))]

    columns = code_sizes(fitted("multiview", codes="none"))
    assert sum(columns) == FILLED.shape[1]
    assert (
        code_sizes(fitted("multiview", codes="halved")) == np.ceil(np.divide(columns, 2)).tolist()
    )
    votes = 3 * fitted("multiview", weighting="vote").predict_proba(X)[:, 1]
    assert set(votes.round(2)) == {0, 1, 2, 3}
    alone = fitted("multiview", fields=("age", "max_heart_rate"), members=())
    others = np.where(np.isin(CLEVELAND.names, alone.settings["fields"]), X, X[::-1])
    np.testing.assert_allclose(alone.decision_function(others), alone.decision_function(X))


def test_elimination_keeps_six_fields_and_the_members_see_no_other():
    decided = (X[:, 4] / 52 + X[:, 3] / 18 > 12).astype(int)
    kept = rfe_hybrid.eliminate(inner(decided))
    assert len(kept) == 6
    assert {"cholesterol", "resting_bp"} < set(kept)
    model = rfe_hybrid.RfeHybrid(CLEVELAND, {"fields": kept}).fit(X, decided)
    complete = X[~np.isnan(X).any(axis=1)]
    others = np.where(np.isin(CLEVELAND.names, kept), complete, complete[::-1])
    np.testing.assert_allclose(model.decision_function(others), model.decision_function(complete))
    assert len(model.members_) == 8


def test_grid_search_follows_the_data_and_does_not_favour_the_papers_optima(monkeypatch):
    ring = (np.abs(X[:, 0] - 55) < 6).astype(int)  # no straight line separates this
    monkeypatch.setitem(rfe_hybrid.GRIDS, "svm", {"kernel": ["linear", "rbf"], "C": [10]})
    assert rfe_hybrid.RfeHybrid.grid_search(inner(ring, "standard"), "svm", None)["kernel"] == "rbf"

    # Every C calls these alike, and the paper's 1 comes first. The surest of them has least loss.
    monkeypatch.setitem(rfe_hybrid.GRIDS, "logistic", {"C": [1, 25]})
    male = inner(X[:, 1].astype(int), "standard")
    assert rfe_hybrid.RfeHybrid.grid_search(male, "logistic", None) == {"C": 25}
    assert not any(rfe_hybrid.RfeHybrid.search(inner())["members"].values())


def test_eavsro_nears_the_closed_form_optimum_and_beats_random_search():
    scores = ad_svm.chi_squares(inner())
    # Ten fields whose weights sum to 8: eight at 0.99, the next at 0.07, the last at 0.01.
    best = np.sort(scores)[::-1][:10] @ [*[0.99] * 8, 0.07, 0.01]
    weights = np.array(ad_svm.AdaptiveDeepSvm.search(inner())["weights"])
    assert (weights > 0).sum() == 10
    assert weights.sum() == pytest.approx(8, abs=1e-3)
    assert 0.97 * best < weights @ scores <= best + 0.01

    def bowl(position):
        return float(((position - 1) ** 2).sum())

    found = minimise(bowl, [-5] * 5, [5] * 5)
    guesses = np.random.default_rng(0).uniform(-5, 5, (len(found.history), 5))
    assert found.cost < min(map(bowl, guesses)) / 2


def test_eavsros_step_and_the_detection_cost_follow_the_equations():
    assert adaptive_step(2, np.array([1, 2, 5])) == 5 / 8
    called, ill = np.array([1, 1, 1, 0, 0, 0, 0], bool), np.array([1, 1, 0, 1, 0, 0, 0])
    assert ad_svm.detection_cost(called, ill) == 4 / 2 + 1 / 4


def test_ad_svm_scores_weighted_fields_through_its_hidden_layer():
    model = fitted("ad_svm", weights=(0.5, *[0.99] * 3, 0, *[0.99] * 8))
    inputs = model.inputs(FILLED)
    np.testing.assert_allclose([inputs[:, 0].min(), inputs[:, 0].max()], [0, 0.5], atol=1e-12)
    assert not inputs[:, model.imputer_.owner == 4].any()
    assert model.svm_.n_features_in_ == 16 != FILLED.shape[1]


def test_the_fast_svm_margin_is_scikit_learns():
    for kernel in ("rbf", "linear"):
        model = SVC(kernel=kernel, gamma=0.1).fit(FILLED, Y)
        np.testing.assert_allclose(
            model_log_odds(model, FILLED), 1.5 * model.decision_function(FILLED)
        )


def test_ehad_votes_by_majority_and_its_risk_is_the_mean():
    class Constant:
        imputer_ = Imputer(CLEVELAND, X)

        def __init__(self, risk):
            self.log_odds = lambda filled: np.full(len(filled), logit(risk))

    risks = {"svm": 0.55, "ann": 0.6, "lstm": 0.05}
    tuned = dict.fromkeys(risks, Tuned({}, Platt(), np.empty(0)))
    model = Vote(CLEVELAND, describe(dict.fromkeys(risks, 1 / 3), tuned))
    model.assemble(lambda name, _: Constant(risks[name]))
    assert model.predict(X[:1])[0] == 1
    assert model.predict_proba(X[:1])[0, 1] == pytest.approx(0.4)


def test_the_lstm_has_32_units_and_the_cnn_lstm_convolves_first():
    assert fitted("lstm").network_.lstm.hidden_size == 32
    model = copy.deepcopy(fitted("cnn_lstm"))
    torch.nn.init.zeros_(model.network_.convolution[0].weight)
    assert np.ptp(model.log_odds(FILLED)) < 1e-6 < np.ptp(fitted("cnn_lstm").log_odds(FILLED))


@pytest.mark.parametrize(("task", "count"), [(CLEVELAND, 25), (DIABETES, 17), (PARKINSONS, 31)])
def test_derived_features_reach_the_papers_counts_and_name_their_true_sources(task, count):
    values = dict(zip(task.names, np.nan_to_num(get_dataset(task).codes, nan=1).T, strict=True))
    derived = task.derive(values)
    assert len(task.fields) + len(derived) == count
    for name in task.names:
        moved = task.derive(values | {name: values[name] * 3 + 1})
        for before, after in zip(derived, moved, strict=True):
            assert (name in before.sources) != np.array_equal(before.values, after.values)


def test_features_are_winsorised_and_rfecv_keeps_what_matters():
    imputer = Imputer(CLEVELAND, X)
    extreme = np.repeat(X[:1], 2, axis=0)
    extreme[:, 4] = 800, 1000
    high, higher = features.Features(imputer, FILLED)(imputer.fill(extreme))
    np.testing.assert_array_equal(high, higher)

    task, codes = DIABETES, DIABETES_DATA.codes[:150]
    decided = (np.nan_to_num(codes[:, 3]) > 0.4).astype(int)
    found = features.select(TrainingPart(task, codes, decided, None, BUDGETS["standard"], 0))
    assert all(3 in kept for kept in (found.kept, *found.by_fold))
    assert task.min_features <= len(found.kept) <= task.min_features + 1


def test_cbam_gates_channels_then_positions():
    torch.manual_seed(0)
    maps = torch.rand(1, 8, 12) + 0.1
    gate = (Cbam(8)(maps) / maps)[0].detach()
    assert ((gate > 0) & (gate < 1)).all()
    assert gate.std(0).min() > 1e-4 < gate.std(1).min()
    assert torch.linalg.matrix_rank(gate, rtol=1e-4) == 1
    assert isinstance(fitted("cnn").network_.attention, Cbam)


def test_the_transformers_attention_is_pytorchs():
    torch.manual_seed(0)
    block, tokens = Block(width=8, heads=2, dropout=0), torch.randn(3, 5, 8)
    oracle = torch.nn.MultiheadAttention(8, 2, batch_first=True)
    oracle.in_proj_weight.data = torch.cat([block.query.weight, block.key_value.weight])
    oracle.in_proj_bias.data = torch.cat([block.query.bias, block.key_value.bias])
    oracle.out_proj = block.mix
    normed = block.norm(tokens)
    mixed, attention = oracle(normed, normed, normed, average_attn_weights=False)
    torch.testing.assert_close(block(tokens)[1], attention)
    torch.testing.assert_close(block(tokens)[0], tokens + mixed + block.feed(tokens + mixed))
    torch.testing.assert_close(block(tokens, 1)[0], block(tokens)[0][:, :1])


def test_a_frozen_encoder_never_sees_the_label_and_the_others_do():
    def encoder(variant, outcomes):
        model = METHODS["autoencoder"].estimator_class(CLEVELAND, {"epochs": 4, "variant": variant})
        return model.fit(X, outcomes).network_.encoder[0].weight

    for variant, same in (("frozen", True), ("fine_tuned", False), ("joint", False)):
        assert torch.equal(encoder(variant, Y), encoder(variant, 1 - Y)) == same
    joint = fitted("autoencoder")
    inputs = torch.tensor(joint.inputs(FILLED)).float()
    assert joint.network_.reconstruction_error(inputs) < 0.8 * inputs.var()


def test_test_time_noise_averages_probabilities_and_does_not_change_with_the_batch():
    model = copy.deepcopy(fitted("mlp", test_noise=10))
    noisy = model.decision_function
    assert 0 < np.abs(noisy(X) - fitted("mlp").decision_function(X)).max() < 0.5
    np.testing.assert_allclose(noisy(X[5:6]), noisy(X)[5:6], atol=1e-5)
    copies = iter([6.0] * 3 + [-1.0] * 7)
    model.network_ = lambda x: torch.tensor([next(copies)])
    assert model.predict_proba(X[:1])[0, 1] == pytest.approx(0.3 * 0.9975 + 0.7 * 0.2689, abs=1e-4)


def test_the_papers_rule_proposes_the_papers_architectures():
    proposed = [
        proposed_architecture(get_dataset(task))[0] for task in (CLEVELAND, DIABETES, PARKINSONS)
    ]
    assert proposed == ["ft_ae", "cnn_ae", "mlp"]


def members(skill):
    """Held-out scores whose signal is as strong as each name's skill."""
    rng = np.random.default_rng(0)
    scores = {name: s * (s * (Y - 0.5) + rng.normal(size=len(Y))) for name, s in skill.items()}
    return {name: Tuned({}, Platt(), score) for name, score in scores.items()}


def test_the_autoencoder_blend_leans_to_the_better_half():
    weights = WithAutoencoder.weigh(inner(members=members({"mlp": 0.3, "autoencoder": 2})))
    assert weights == pytest.approx({"mlp": 0.3, "autoencoder": 0.7})
