"""The mechanism that makes each of the five comparators what its paper says."""

import copy
from functools import cache

import numpy as np
import pytest
import torch
from scipy.optimize import brentq

from hdp.methods.nets import sparse
from hdp.methods.nets.trainer import tensor
from hdp.methods.registry import METHODS
from hdp.tasks.diabetes import DIABETES, DIABETES_DATA
from hdp.tasks.heart import CLEVELAND, CLEVELAND_DATA

X, Y = CLEVELAND_DATA.codes, CLEVELAND_DATA.outcomes


@cache
def fitted(name):
    model = METHODS[name].estimator_class(CLEVELAND, {"epochs": 15}).fit(X, Y)
    return model, tensor(model.imputer_.fill(X))


@pytest.mark.parametrize(("function", "power"), [(sparse.sparsemax, 1), (sparse.entmax, 2)])
def test_the_sparse_softmaxes_agree_with_a_root_finder(function, power):
    for scores in np.random.default_rng(0).normal(0, 2, (20, 6)):

        def weights(cut, scores=scores):
            return np.maximum(scores / power - cut, 0) ** power

        expected = weights(brentq(lambda cut: weights(cut).sum() - 1, -20, 20))
        np.testing.assert_allclose(function(torch.tensor(scores)), expected, atol=1e-6)


def test_entmoid_is_entmax_of_two():
    scores = torch.linspace(-3, 3, 25, dtype=torch.float64)
    pairs = torch.stack([scores, 0 * scores], dim=1)
    torch.testing.assert_close(sparse.entmoid(scores), sparse.entmax(pairs)[:, 0])


def test_tabnets_masks_are_sparse_and_differ_by_patient_and_by_step():
    model, x = fitted("tabnet")
    masks = model.network_.decide(x)[1].detach()
    torch.testing.assert_close(masks.sum(2), torch.ones(masks.shape[:2]))
    assert (masks == 0).float().mean() > 0.05  # a softmax would leave none at zero
    assert (masks[0] - masks[0].mean(0)).abs().sum(1).mean() > 0.1
    assert (masks[0] - masks[1]).abs().sum(1).mean() > 0.1


@pytest.mark.parametrize(("relaxation", "used_again"), [(1.0, False), (1.5, True)])
def test_tabnets_prior_keeps_a_step_off_what_the_last_one_used(relaxation, used_again):
    network = sparse.TabNet(inputs=3, width=4, steps=2, relaxation=relaxation).eval()
    for _, norm in network.attentive:  # both steps would rather have the first input
        norm.weight.data[:], norm.bias.data[:] = 0, torch.tensor([9.0, 2.0, 0.0])
    first, second = network.decide(torch.ones(1, 3))[1][:, 0].tolist()
    assert first == [1, 0, 0]
    assert second == ([1, 0, 0] if used_again else [0, 1, 0])


def test_tab_transformer_puts_categories_in_context_and_numbers_pass_it_by():
    model, x = fitted("tab_transformer")

    def moved(name):
        shift = torch.tensor(model.imputer_.owner == CLEVELAND.names.index(name)).float()
        tokens = model.network_.contextual(x[:1] + shift) - model.network_.contextual(x[:1])
        assert model.network_(x[:1] + shift) != model.network_(x[:1])
        return (tokens[0].abs().amax(1) > 1e-6).tolist()

    categories = sum(bool(field.levels) for field in CLEVELAND.fields)
    assert moved("sex") == [True] * categories
    assert moved("age") == [False] * categories


def test_tab_transformer_learns_a_table_without_categories():
    model = METHODS["tab_transformer"].estimator_class(DIABETES, {"epochs": 8})
    rows = DIABETES_DATA.codes, DIABETES_DATA.outcomes
    assert model.fit(*rows).score(*rows) > 0.7


def test_saint_attends_to_its_batch_in_training_and_to_made_up_companions_after():
    model, x = fitted("saint")
    network = copy.deepcopy(model.network_)
    served = network(x[:20])
    torch.testing.assert_close(network(x[:1])[0], served[0])
    assert torch.cdist(network.companions, x).min() > 0.5
    network.companions[:] = x[Y == 1][: len(network.companions)]
    assert (network(x[:20]) - served).abs().max() > 1e-2
    network.training = True  # of this module alone, so that dropout stays off
    assert abs(network(x[:20])[0] - network(x[:2])[0]) > 1e-3


def test_a_sharp_node_tree_is_an_ordinary_oblivious_tree():
    tree = sparse.ObliviousTrees(inputs=3, trees=1, depth=2)
    tree.choice.data[0] = torch.tensor([[0, 0, 9.0], [9.0, 0, 0]])
    tree.threshold.data[0], tree.log_scale.data[:] = torch.tensor([0.5, -0.2]), -12
    x = tensor(np.random.default_rng(0).normal(size=(40, 3)))
    leaf = (x[:, 2] > 0.5) + 2 * (x[:, 0] > -0.2)
    torch.testing.assert_close(tree(x)[:, 0], tree.response[0, leaf])


def test_nodes_second_layer_reads_the_first_and_the_answer_is_the_mean_of_all_trees():
    model, x = fitted("node")
    first, second = model.network_.layers
    early = first(x)
    late = second(torch.cat([x, early], dim=1))
    assert not torch.allclose(late, second(torch.cat([x, 0 * early], dim=1)), atol=1e-2)
    torch.testing.assert_close(model.network_(x), torch.cat([early, late], dim=1).mean(1))


def test_catboost_boosts_oblivious_trees_in_order_and_writes_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = METHODS["catboost"].estimator_class(CLEVELAND).fit(X, Y)
    used = model.model_.get_all_params()
    assert (used["boosting_type"], used["grow_policy"]) == ("Ordered", "SymmetricTree")
    expected = model.model_.predict_proba(model.imputer_.fill(X))
    np.testing.assert_allclose(model.predict_proba(X), expected)
    assert not list(tmp_path.iterdir())
