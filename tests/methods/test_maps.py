"""Attention and Grad-CAM: maps that are of this patient, and agree with what moves the risk."""

import copy
from functools import cache

import numpy as np
import pytest
import torch
from scipy.stats import spearmanr

import hdp
from hdp.methods.features import Features
from hdp.methods.imputer import Imputer
from hdp.methods.nets.transformer import FtTransformer
from hdp.methods.registry import METHODS
from hdp.tasks.heart import CLEVELAND, CLEVELAND_DATA, HEART_DATA
from hdp.ui.charts.exhibits import exhibit_chart

X, Y = CLEVELAND_DATA.codes, CLEVELAND_DATA.outcomes
FILLED = Imputer(CLEVELAND, X).fill(X)


@cache
def fitted(name, **params):
    return METHODS[name].estimator_class(CLEVELAND, params).fit(X, Y)


def distance_from_the_mean(maps):
    maps = maps / maps.sum(axis=1, keepdims=True)
    return np.abs(maps - maps.mean(axis=0)).sum(axis=1).mean() / 2


def test_the_served_attention_differs_by_patient_and_ranks_fields_as_shap_does():
    model = hdp.load("heart", "ft_transformer", setting="training")
    patients = HEART_DATA.table.iloc[::15]
    shown = [model.exhibits(patients.iloc[[row]])[0] for row in range(len(patients))]
    maps = np.array([exhibit.table["weight"] for exhibit in shown])
    sizes = model.explain(patients).values[model.task.names].abs().to_numpy()
    assert not any(exhibit.flat for exhibit in shown)
    assert distance_from_the_mean(maps) >= 0.10
    assert np.mean([spearmanr(*pair).statistic for pair in zip(maps, sizes, strict=True)]) >= 0.4


def test_maps_are_drawn_in_a_setting_with_more_fields_than_the_network():
    model = hdp.load("heart", "ft_transformer", setting="clinic")
    patient = HEART_DATA.table.iloc[:1]
    not_done = np.isnan(model.task.encode(patient)[0])
    for exhibit in model.exhibits(patient):
        assert len(exhibit_chart(exhibit, model.task, not_done).data[0].y) == 13 < len(not_done)


def test_the_attention_itself_is_learned_where_an_l2_penalty_leaves_it_flat_and_says_so():
    def raw(model):
        inputs = torch.tensor(model.inputs(FILLED)).float()
        return model.network_.cls_attention(inputs).detach().numpy()

    as_published = {"optimiser": "adam", "unmixed": False, "derived": True, "weight_decay": 0.01}
    ours, penalised = fitted("ft_transformer"), fitted("ft_transformer", **as_published)
    assert distance_from_the_mean(raw(penalised)) < 0.01 < 0.03 < distance_from_the_mean(raw(ours))
    assert not ours.exhibits(FILLED[:1])[0].flat
    flat = penalised.exhibits(FILLED[:1])[0]
    assert flat.flat
    assert "no map to show" in flat.note


def test_weighted_attention_is_what_each_token_adds_to_the_cls_token():
    torch.manual_seed(0)
    network, x = FtTransformer(inputs=4, width=8, blocks=1, heads=2, dropout=0), torch.randn(1, 4)
    block = network.blocks[0]

    def values(row):
        tokens = row[:, None] * network.scale + network.offset
        return block.key_value(block.norm(tokens))[:, 8:]

    tokens = torch.cat([network.cls, x[:, :, None] * network.scale + network.offset], dim=1)
    by_channel = block(tokens)[1][0, :, 0, 1:].T.repeat_interleave(4, dim=1)
    added = block.mix(by_channel * (values(x[0]) - values(0 * x[0]))) - block.mix.bias
    torch.testing.assert_close(network.weighted_attention(x)[0], added.norm(dim=1))


def test_a_field_gains_nothing_by_feeding_many_inputs():
    features = Features(Imputer(CLEVELAND, X), FILLED)
    assert np.ptp(features.shares.sum(axis=0)) > 2
    np.testing.assert_allclose(features.by_field(np.ones(len(features.keep))), 1)


@pytest.mark.parametrize("name", ["cnn", "ft_transformer"])
def test_maps_depend_on_the_patient_and_on_the_weights(name):
    model, randomised = fitted(name), copy.deepcopy(fitted(name))
    torch.manual_seed(0)
    for weight in randomised.network_.parameters():
        torch.nn.init.normal_(weight, std=0.5)
    shown = model.exhibits(FILLED[:1]), model.exhibits(FILLED[1:2]), randomised.exhibits(FILLED[:1])
    assert shown[0]
    for own, other, random in zip(*shown, strict=True):
        assert list(own.table.index) == CLEVELAND.names
        np.testing.assert_allclose(own.table.sum(axis=int(own.kind == "pairs")), 1, atol=1e-6)
        assert np.abs(own.table - other.table).max(axis=None) > 1e-2
        assert np.abs(own.table - random.table).max(axis=None) > 1e-2


@pytest.mark.parametrize("name", ["cnn", "ft_transformer"])
def test_the_average_patients_map_is_the_mean_of_the_patients_own(name):
    model = METHODS[name].estimator_class(CLEVELAND, {"epochs": 3}).fit(X[:60], Y[:60])
    shown = [model.exhibits(row[None]) for row in model.imputer_.fill(X[:60])]
    for same in zip(*shown, strict=True):
        np.testing.assert_allclose(same[0].usual, np.mean([e.table for e in same], 0), atol=1e-5)


def test_an_empty_grad_cam_map_is_zeros_and_is_not_drawn():
    model = copy.deepcopy(fitted("cnn"))
    torch.nn.init.zeros_(model.network_.head[-1].weight)
    exhibit = model.exhibits(FILLED[:1])[0]
    assert (exhibit.table["weight"] == 0).all()
    assert exhibit.flat
