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
from hdp.rhythm.analysis import Recording, analyse
from hdp.rhythm.examples import ectopy, fibrillation, simulate, sinus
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
    assert (episode.start, episode.end) == pytest.approx((1200, 1800), abs=30)
    assert analysis.burden == pytest.approx(0.25, abs=0.02)
    assert episode.heart_rate == pytest.approx(60 / (0.34 + 3.5 * 0.075), abs=3)
    assert analysis.heart_rate() == pytest.approx(len(PAROXYSMAL) / 40, abs=0.1)


def test_gaps_and_artefacts_are_counted_and_change_no_burden():
    in_af = np.searchsorted(np.cumsum(PAROXYSMAL), 1500)
    analysis = analysed(np.insert(PAROXYSMAL, [5, 9, 9, in_af], [4, 0.05, 0, 600]))
    assert (analysis.gaps, analysis.gap_seconds, analysis.artefacts) == (2, 604, 2)
    assert analysis.burden == analysed(PAROXYSMAL).burden
    first, second = analysis.episodes.itertuples()
    assert second.start - first.end == pytest.approx(600)
    assert first.duration + second.duration == pytest.approx(analysis.af_seconds)
    assert wording.left_out(analysis) == "Left out: 2 gaps (10 min 4 s) and 2 artefacts."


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


def test_a_damaged_model_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("HDP_HOME", str(tmp_path))
    folder = shutil.copytree(SHIPPED, tmp_path / "artifacts" / "af")
    (folder / store.WEIGHTS).write_bytes(b"cut short")
    with pytest.raises(InputError, match="damaged"):
        analysed(PAROXYSMAL)
