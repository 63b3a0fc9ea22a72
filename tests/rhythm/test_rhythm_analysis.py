"""The shipped model on recordings whose rhythm is known by construction."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

import hdp
from hdp import home
from hdp.errors import InputError
from hdp.rhythm import store, wording
from hdp.rhythm.analysis import LeftOut, analyse
from hdp.rhythm.examples import ectopy, fibrillation, simulate, sinus
from hdp.rhythm.matching import summarise_matches
from hdp.rhythm.recording import Recording
from hdp.rhythm.scoring import summarise

SHIPPED = home.ARTIFACTS / "af"
PAROXYSMAL = simulate([(sinus, 20), (fibrillation, 10), (ectopy, 10)]).intervals


def analysed(intervals):
    return analyse(Recording(np.asarray(intervals, dtype=float), "test"))


@pytest.mark.parametrize(("rhythm", "burden"), [(sinus, 0), (ectopy, 0), (fibrillation, 1)])
def test_one_rhythm_throughout(rhythm, burden):
    assert analyse(simulate([(rhythm, 15)])).burden == burden


def test_an_episode_is_placed_in_time():
    analysis = analysed(PAROXYSMAL)
    [episode] = analysis.episodes.itertuples()
    assert (episode.start, episode.end) == pytest.approx((1200, 1800), abs=10)
    assert analysis.burden == pytest.approx(0.25, abs=0.02)
    assert episode.heart_rate == pytest.approx(60 / (0.34 + 3.5 * 0.075), abs=3)
    assert analysis.heart_rate() == pytest.approx(len(PAROXYSMAL) / 40, abs=0.1)


def test_gaps_and_artefacts_are_counted_and_change_no_burden():
    in_af = np.searchsorted(np.cumsum(PAROXYSMAL), 1500)
    analysis = analysed(np.insert(PAROXYSMAL, [5, 9, 9, in_af], [4, 0.05, 0, 600]))
    short = pytest.approx(PAROXYSMAL[:5].sum())
    assert analysis.left_out == LeftOut(
        1, 600, 1, 2, short_stretches=1, short_stretch_seconds=short
    )
    assert analysis.burden == pytest.approx(analysed(PAROXYSMAL).burden, abs=0.002)
    first, second = analysis.episodes.itertuples()
    assert second.start - first.end == pytest.approx(600)
    assert first.duration + second.duration == pytest.approx(analysis.af_seconds)
    assert wording.left_out(analysis).startswith(
        "Not analysed: 1 gap (10 min), 1 stretch too short to judge (4 s), 1 possible pause and "
        "2 artefacts."
    )


def test_brief_episodes_close_together_are_told_apart():
    parts = [(sinus, 2), (fibrillation, 0.75), (sinus, 1), (fibrillation, 0.25), (sinus, 1)]
    analysis = analyse(simulate([*parts, (fibrillation, 1), (sinus, 2)]))
    np.testing.assert_allclose(
        analysis.episodes[["start", "end"]], [[120, 165], [300, 360]], atol=8
    )


def test_a_break_of_a_few_seconds_divides_no_episode_and_adds_no_af():
    analysis = analyse(simulate([(fibrillation, 3), (sinus, 0.4), (fibrillation, 3)]))
    [episode] = analysis.episodes.itertuples()
    assert (episode.start, episode.end, episode.duration) == pytest.approx((0, 384, 360), abs=5)


def test_no_window_spans_a_gap():
    """Stitched together, scraps of sinus rhythm at different rates are as irregular as AF."""
    rng = np.random.default_rng(0)
    scraps = [[*sinus(3, rng) * rng.uniform(0.7, 1.2), 45] for _ in range(60)]
    analysis = analysed(np.concatenate([PAROXYSMAL[:600], [45], *scraps]))
    assert (analysis.burden, len(analysis.intervals)) == (0, 600)
    assert analysis.left_out.short_stretches == 60


def test_af_is_found_in_stretches_shorter_than_a_window():
    af = simulate([(fibrillation, 10)]).intervals[:800]
    assert analysed(np.insert(af, np.arange(80, 800, 80), 100)).burden > 0.95


def test_pauses_extreme_minutes_and_regular_runs_near_150_are_listed():
    rng = np.random.default_rng(0)
    flutter, brief = rng.normal(0.4, 0.003, 450), rng.normal(0.4, 0.003, 100)
    steady = [0.8] * 150
    analysis = analysed([*steady, 4.2, *steady, *flutter, *[1.25] * 48, *steady, *brief, *steady])
    found = [(c.kind, c.start, c.end, c.heart_rate) for c in analysis.checks]
    fastest, slowest, regular, pause = found
    assert pause == pytest.approx(("pause", 120, 124.2, None))
    assert regular == pytest.approx(("regular_near_150", 244.2, 424.2, 150), abs=4)
    assert slowest == pytest.approx(("slowest_minute", 424.2, 484.2, 48), abs=1.3)
    assert fastest[3] == pytest.approx(150, abs=0.5)
    assert "Possible pause of 4.2 s" in wording.check_table(analysis).iloc[:, 0].tolist()


def test_fast_af_is_no_regular_run():
    fast = simulate([(fibrillation, 15)]).intervals * 2 / 3
    assert {check.kind for check in analysed(fast).checks} == {"fastest_minute", "slowest_minute"}


def test_limits_of_length_and_quality():
    assert analysed(PAROXYSMAL[:128]).burden == 0
    with pytest.raises(InputError, match="too short: it has 127"):
        analysed(PAROXYSMAL[:127])
    with pytest.raises(InputError, match="100 of the 300"):
        analysed([0.8, 0.9, 0] * 100)
    with pytest.raises(InputError, match="more than 1,000,000"):
        analysed(np.ones(1_000_001))


def test_text_and_json_agree(tmp_path, command):
    path = tmp_path / "rr.txt"
    np.savetxt(path, 1000 * PAROXYSMAL, fmt="%.0f")
    found = json.loads(command("af", path, "--json").stdout)
    assert found["burden"] == pytest.approx(analysed(PAROXYSMAL).burden)
    assert found["analysed_seconds"] == pytest.approx(PAROXYSMAL.sum())
    assert f"AF burden   {found['burden']:.0%}" in command("af", path).stdout
    for source in (path, PAROXYSMAL):
        assert hdp.analyse_rhythm(source).burden == pytest.approx(found["burden"])


def test_wording():
    assert list(map(wording.percent, (0, 0.002, 0.5, 0.999, 1))) == [
        "0%",
        "<1%",
        "50%",
        ">99%",
        "100%",
    ]
    spans = (40, 600, 610, 3599.7, 7199, 9000)
    assert list(map(wording.duration, spans)) == [
        "40 s", "10 min", "10 min 10 s", "1 h", "2 h", "2 h 30 min",
    ]  # fmt: skip
    assert wording.clock(90_061) == "25:01:01"


def test_shipped_results_follow_from_their_records_and_share_none_with_training():
    records = pd.read_csv(SHIPPED / "records.csv")
    pd.testing.assert_frame_equal(
        summarise(records), pd.read_csv(SHIPPED / "results.csv"), check_dtype=False, rtol=1e-3
    )
    assert set(records["model"]) == set(store.MODELS)
    assert records.groupby("record")["set"].nunique().max() == 1
    assert (SHIPPED / store.WEIGHTS).stat().st_size < 2_000_000


def test_shipped_episode_figures_follow_from_their_records():
    records = pd.read_csv(SHIPPED / "episode_records.csv")
    stored = pd.read_csv(SHIPPED / "episodes.csv")
    pd.testing.assert_frame_equal(summarise_matches(records), stored, check_dtype=False, rtol=1e-3)


def test_a_model_trained_without_a_beat_network_is_still_served(window_model):
    [episode] = analysed(PAROXYSMAL).episodes.itertuples()
    assert (episode.start, episode.end) == pytest.approx((1200, 1800), abs=30)


def test_a_damaged_model_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("HDP_HOME", str(tmp_path))
    folder = shutil.copytree(SHIPPED, tmp_path / "artifacts" / "af")
    (folder / store.WEIGHTS).write_bytes(b"cut short")
    with pytest.raises(InputError, match="damaged"):
        analysed(PAROXYSMAL)
