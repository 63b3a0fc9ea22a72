"""The parts of the method against independent values, and a tiny training from end to end."""

import json
import struct
from itertools import product

import numpy as np
import pandas as pd
import pytest
import torch

from hdp.errors import InputError
from hdp.rhythm import (
    corpus,
    detectors,
    experiments,
    mimics,
    networks,
    store,
    training,
    tuning,
    windows,
)
from hdp.rhythm.corpus import Record
from hdp.rhythm.decision import Rule, likeliest_path
from hdp.rhythm.examples import fibrillation, simulate, sinus
from hdp.rhythm.features import irregularity
from hdp.rhythm.fitting import Effort
from hdp.rhythm.matching import count_matches
from hdp.rhythm.sampling import Sampler
from hdp.rhythm.scoring import score_record, summarise


def record(intervals, af, name="r"):
    return Record(name, np.asarray(intervals), np.asarray(af), np.zeros(len(af), dtype=bool))


def test_squash_keeps_direction_and_bounds_length():
    squashed = networks.squash(torch.tensor([3.0, 4.0]))
    np.testing.assert_allclose(squashed, np.array([0.6, 0.8]) * 25 / 26, rtol=1e-6)


def test_routing_favours_the_class_whose_votes_agree():
    votes = torch.tensor([[[[1.0, 0], [1, 0]], [[1, 0], [-1, 0]]]])
    # Round one gives the first class a length of 1/2, and so each capsule an agreement of 1/2.
    total = 2 * np.exp(0.5) / (np.exp(0.5) + 1)
    lengths = networks.route(votes, rounds=2).norm(dim=-1)[0]
    np.testing.assert_allclose(lengths, [total**2 / (1 + total**2), 0], atol=1e-5)


def test_graph_convolution_is_the_normalised_adjacency_matrix():
    rng = np.random.default_rng(0)
    nodes, edges = rng.normal(size=(6, 3)), rng.random(5)
    adjacency = np.eye(6) + np.diag(edges, 1) + np.diag(edges, -1)
    scale = np.diag(adjacency.sum(axis=1) ** -0.5)
    mixed = networks.propagate(torch.tensor(nodes)[None], torch.tensor(edges)[None])[0]
    np.testing.assert_allclose(mixed, scale @ adjacency @ scale @ nodes)


@pytest.mark.parametrize("seed", range(10))
def test_decoding_finds_the_best_of_all_paths(seed):
    evidence, paths = (
        np.random.default_rng(seed).normal(0, 2, 10),
        np.array([*product((0, 1), repeat=10)]),
    )
    worth = paths @ evidence - 1.5 * np.abs(np.diff(paths)).sum(axis=1)
    np.testing.assert_array_equal(likeliest_path(evidence, 1.5), paths[worth.argmax()])


def test_episodes_are_matched_one_to_one():
    annotated = np.array([[0, 100], [200, 300], [320, 420], [600, 640], [700, 710], [1000, 2000]])
    found = np.array([[50, 100], [200, 420], [695, 730], [800, 900], [1000, 1400], [1450, 2000]])
    assert count_matches(annotated, found) == {
        "annotated": 5, "found": 6, "matched": 2, "missed": 1, "false": 1,
        "brief": 4, "brief_missed": 1,
    }  # fmt: skip


def test_spliced_windows_keep_each_beats_label():
    slow, fast = record([2.0] * 200, [False] * 200), record([0.4] * 200, [True] * 200)
    cut, af = Sampler([slow, fast] * 100).draw_beats(2000, np.random.default_rng(0))
    mixed = af.any(axis=1) & ~af.all(axis=1)
    assert mixed.mean() > 0.05
    assert np.mean((cut[mixed] < 0.6) == af[mixed]) > 0.98  # simulated early beats are short too


def test_irregularity_of_bigeminy():
    rmssd, pnn50, entropy, cosen, turning = irregularity(np.array([[0.6, 1.0] * 32]))[0]
    assert (rmssd, pnn50, entropy, turning) == pytest.approx((0.5, 1, 0, 1))
    assert cosen == pytest.approx(np.log(0.06 / 0.8))


def test_early_ventricular_beats_shorten_one_interval_and_lengthen_the_next():
    disturbed = mimics.ventricular_ectopy(np.ones((50, 128)), np.random.default_rng(0))
    assert (disturbed < 1).any(axis=1).all()
    assert (np.roll(disturbed, 1, axis=1)[disturbed > 1] < 1).all()


def test_drawn_windows_stay_in_one_record_and_keep_its_label():
    slow, fast = record([2.0] * 200, [False] * 200), record([0.4] * 200, [True] * 200)
    cut, share = Sampler([slow, fast]).draw(2000, np.random.default_rng(0))
    assert set(share) == {0, 1}
    assert share.mean() == pytest.approx(0.4, abs=0.04)
    np.testing.assert_array_equal(np.median(cut, axis=1) < 0.75, share == 1)


def test_an_episode_lasts_thirty_seconds():
    one_window = np.array([0.0, 0, 1, 0, 0])
    assert Rule(1, 0.5).apply(one_window, np.full(256, 1.0)).nonzero()[0].tolist() == [
        *range(112, 144)
    ]
    assert not Rule(1, 0.5).apply(one_window, np.full(256, 0.9)).any()


def test_the_threshold_follows_a_model_that_overcalls():
    af = np.arange(8192) >= 4096
    overcalling = 0.72 + 0.2 * windows.cut(af)[:, windows.MIDDLE].mean(axis=1)
    assert 0.72 < tuning.choose_rule([overcalling], [record(np.ones(8192), af)]).threshold < 0.92


def test_scores():
    truth, found = np.repeat([[1, 1, 1, 0, 0], [1, 0, 0, 1, 0]], 64, axis=1).astype(bool)
    none = np.zeros(320, dtype=bool)
    rows = [
        score_record(record(np.ones(320), truth), found),
        score_record(record(np.ones(320), none), none),
    ]
    scores = summarise(pd.DataFrame(rows).assign(model="m", set="s")).iloc[0]
    expected = {"sensitivity": 1 / 3, "specificity": 6 / 7, "f1": 0.4}
    expected |= {"mae": 10, "rmse": 200**0.5, "smape": 20}  # burdens 60 and 0, estimates 40 and 0
    expected["mpe"] = 100 * 20 / 60
    assert scores[list(expected)].to_dict() == pytest.approx(expected)


def write_record(path, stretches, seed):
    """In the MIT annotation format at 200 samples a second, with a label before each rhythm."""
    content = b""
    for rhythm, minutes in stretches:
        label = b"(AFIB\0" if rhythm is fibrillation else b"(N"
        content += struct.pack("<2H", 28 << 10 | 1, 63 << 10 | len(label)) + label
        samples = np.round(200 * simulate([(rhythm, minutes)], seed).intervals).astype(int)
        content += (samples | 1 << 10).astype("<u2").tobytes()
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content + b"\0\0")
    path.with_suffix(".hea").write_text(f"{path.stem} 2 200")


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("physionet")
    for seed, (database, number) in enumerate(np.ndindex(4, 4)):
        name = corpus.DATABASES[database]
        stretches = [(sinus, 6)] if name == "nsrdb" else [(sinus, 6), (fibrillation, 4)]
        write_record(folder / name / f"{number}.atr", stretches, seed)
    return folder


def test_records_are_labelled_and_divided(data):
    fit, development = corpus.training_records(data)
    tested = corpus.scoring_records(data, "nsrdb")
    names = [each.name for each in fit + development + tested]
    assert len(names) == len(set(names)) == 8
    assert [each.name for each in tested] == ["nsrdb/2", "nsrdb/3"]
    assert fit[0].intervals[fit[0].af].sum() == pytest.approx(240, abs=2)


def test_training_learns_is_served_and_resumes(data, tmp_path, monkeypatch):
    monkeypatch.setenv("HDP_HOME", str(tmp_path))
    studies = experiments.Plan((60, 100), Effort(1, 128), 2, 1, Effort(1, 128))
    tiny = training.Budget("moments", Effort(3, 640), 2, 1, Effort(1, 640), studies)
    monkeypatch.setitem(training.BUDGETS, "standard", tiny)
    folder = training.train(data)
    assert store.served_folder() == folder == tmp_path / "artifacts" / "af"
    results = store.results().set_index(["set", "model"]).loc["afdb"]
    assert list(results.index) == list(store.MODELS)
    assert results.loc["amccnet", "f1"] > 0.8

    episodes = store.further_results("episodes").set_index(["set", "model"])
    assert episodes.loc[("afdb", store.SERVED), ["annotated", "matched"]].tolist() == [4, 4]
    assert len(store.further_results("training_share")) == 2 * 5 * 2  # shares, networks, sets
    least = store.further_results("optimisers").pivot(index="trial", columns="optimiser")
    assert least.shape == (4, 6)
    assert least.loc[2].nunique() == 1  # the same first members
    assert (least.diff().dropna() <= 0).all(axis=None)

    trials = pd.read_csv(folder / "search.csv")
    settings = json.loads((folder / "manifest.json").read_text())["models"]["amccnet"]["settings"]
    assert len(trials) == 4
    assert settings == trials.drop(columns="rmse").iloc[trials["rmse"].argmin()].to_dict()

    monkeypatch.delattr(detectors, "fit_network")
    again = training.train(data, out=tmp_path / "again")
    assert (again / store.WEIGHTS).read_bytes() == (folder / store.WEIGHTS).read_bytes()


def test_training_refuses_at_once(data, tmp_path):
    (tmp_path / "af").mkdir()
    (tmp_path / "af" / store.MANIFEST).write_text('{"format": 1, "budget": "standard"}')
    with pytest.raises(InputError, match="had the standard budget"):
        training.train(data, budget="quick", out=tmp_path)
    with pytest.raises(InputError, match="ltafdb"):
        training.train(tmp_path)
