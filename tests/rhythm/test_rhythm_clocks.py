"""One recording, written with any clock and any gaps, gives the same episodes at the same times."""

import datetime
import io

import numpy as np
import pandas as pd
import pytest

from hdp.errors import InputError
from hdp.rhythm import wording
from hdp.rhythm.analysis import Recording, analyse
from hdp.rhythm.examples import fibrillation, simulate, sinus
from hdp.rhythm.reader import read

RR = simulate([(sinus, 4), (fibrillation, 3), (sinus, 4), (fibrillation, 2), (sinus, 3)]).intervals
MS = np.round(1000 * RR).astype(int)


def written(form, cut=0):
    return lambda at: {"time": [text[: -cut or None] for text in at.strftime(form)]}


def since(at, origin, unit):
    return (at - pd.Timestamp(origin)) / pd.Timedelta(1, unit)


def elapsed(name, unit):
    return lambda at: {name: since(at, at[0] - pd.Timedelta(MS[0], "ms"), unit)}


WITH_THE_HOUR = {
    "ISO": written("%Y-%m-%dT%H:%M:%S.%f", 3),
    "ISO with a zone": written("%Y-%m-%d %H:%M:%S +0200"),
    "time of day": written("%H:%M:%S.%f", 3),
    "whole seconds": written("%H:%M:%S"),
    "twelve hours": written("%I:%M:%S %p"),
    "day first": written("%d.%m.%Y %H:%M:%S,%f", 3),
    "month first": written("%m/%d/%Y %I:%M:%S.%f %p"),
    "month in words": written("%d-%b-%Y %H:%M:%S"),
    "date and time": lambda at: {"Date": at.strftime("%d/%m/%Y"), "Time": at.strftime("%X.%f")},
    "no separators": written("%Y%m%d%H%M%S"),
    "no colons": written("%H%M%S"),
    "points": written("%d.%m.%Y %H.%M.%S"),
    "three columns": lambda at: {"hour": at.hour, "minute": at.minute, "second": at.second},
    "any name": lambda at: {"Czas": at.strftime("%H:%M:%S")},
    "Excel date": lambda at: {"Time": since(at, "1899-12-30", "D")},
    "Excel time": lambda at: {"Time": since(at, at[0].normalize(), "D") % 1},
    "epoch seconds": lambda at: {"t": since(at, "1970", "s")},
    "epoch whole seconds": lambda at: {"timestamp": since(at, "1970", "s").astype(int)},
    "epoch nanoseconds": lambda at: {"time": since(at, "1970", "ns").astype(int)},
    "HRV Logger": lambda at: {
        "since start": np.cumsum(MS),
        "date": since(at, "1970", "ms").astype(int),
    },
}
FROM_THE_START = {
    "seconds": elapsed("Time (s)", "s"),
    "milliseconds": elapsed("elapsed", "ms"),
    "minutes": elapsed("min", "min"),
    "hours": elapsed("Time (h)", "h"),
    "unnamed": elapsed("", "s"),
    "samples": lambda at: {"sample": (360 * since(at, at[0], "s")).round().astype(int)},
}
CLOCKS = WITH_THE_HOUR | FROM_THE_START


def as_file(columns, newest_first=False, separator=","):
    table = pd.DataFrame({name: list(cells) for name, cells in columns.items()})
    return table[:: -1 if newest_first else 1].to_csv(index=False, sep=separator).encode()


def stamps(lost=0, start="2024-03-20 10:00"):
    return pd.Timestamp(start) + pd.to_timedelta(np.cumsum(MS + np.round(1000 * lost)), "ms")


def recording_of(columns):
    return read({"rr.csv": as_file(columns)})


def gap_before(beat, seconds):
    return np.where(np.arange(len(MS)) == beat, seconds, 0.0)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("clock", CLOCKS)
def test_any_clock_and_gaps_give_the_same_episodes(clock, seed):
    rng = np.random.default_rng([seed, list(CLOCKS).index(clock)])
    lost = np.zeros(len(RR))
    places = rng.choice(np.arange(1, len(RR) - 1), rng.integers(1, 5), replace=False)
    lost[places] = np.exp(rng.uniform(np.log(6), np.log(20_000), len(places))).round(3)
    midnight = pd.Timestamp("2023-01-01") + pd.Timedelta(rng.integers(800), "D")
    start = midnight - pd.Timedelta(rng.integers(5000, rng.choice([900_000, 80_000_000])), "ms")
    columns = CLOCKS[clock](stamps(lost, start)) | {"rr": MS if rng.random() < 0.5 else RR}
    content = as_file(columns, rng.random() < 0.5, rng.choice([",", ";", "\t"]))

    found, expected = analyse(read({"rr.csv": content})), analyse(Recording(RR, "", lost))
    assert found.left_out.gaps == len(places)
    assert found.left_out.gap_seconds == pytest.approx(lost.sum(), abs=len(places))
    assert len(expected.episodes) >= 2
    edges = found.episodes[["start", "end"]].to_numpy()
    np.testing.assert_allclose(edges, expected.episodes[["start", "end"]], atol=1.1)
    assert ("start_clock" in found.episodes) == (clock in WITH_THE_HOUR)
    if clock in WITH_THE_HOUR:
        true = start + pd.Timedelta(expected.episodes["start"].iloc[-1], "s")
        shown = found.episodes["start_clock"].iloc[-1]
        if isinstance(shown, datetime.time):
            shown = datetime.datetime.combine(true.date(), shown)
        assert abs((shown.replace(tzinfo=None) - true).total_seconds()) < 2


@pytest.mark.parametrize("cells", [lambda at: at, lambda at: at.time], ids=["dates", "times"])
def test_a_workbook_with_real_times(cells):
    book, at = io.BytesIO(), stamps(gap_before(400, 600), "2024-03-20 23:55")
    pd.DataFrame({"When": cells(at), "RR": MS}).to_excel(book, index=False)
    analysis = analyse(read({"rr.xlsx": book.getvalue()}))
    assert analysis.left_out.gap_seconds == pytest.approx(600, abs=1)
    assert "23:55:00" in wording.how_read(analysis)


def test_a_date_that_could_be_either_way_round_is_not_shown():
    start = recording_of(written("%d/%m/%Y %X")(stamps(0, "2024-02-01 09:00")) | {"rr": MS}).start
    assert start.after(0) == datetime.time(9)


def test_a_late_delivery_is_no_gap():
    delay = np.zeros(len(MS))
    delay[50:58] = np.arange(8, 0, -1) * 0.7
    at = stamps(gap_before(200, 90)) + pd.to_timedelta(delay, "s")
    lost = recording_of({"time": at, "rr": MS}).lost
    np.testing.assert_allclose(lost, gap_before(200, 90), atol=1e-3)


def test_a_clock_that_drifts_hides_no_gap():
    in_1024ths = np.round(1024 * RR).astype(int)
    lost = recording_of({"time": stamps(gap_before(200, 12)), "rr": in_1024ths}).lost
    assert np.flatnonzero(lost > 3).tolist() == [200]


def test_times_at_which_intervals_begin_turn_no_pause_into_a_gap():
    rr = np.insert(RR, 300, 5.0)
    left_out = analyse(recording_of({"time": np.cumsum(rr) - rr, "rr": rr})).left_out
    assert (left_out.pauses, left_out.gaps) == (1, 0)


def test_an_error_code_that_the_clock_did_not_wait_for_is_an_artefact():
    analysis = analyse(
        recording_of({"time": stamps(), "rr": np.where(gap_before(9, 1), 65535, MS)})
    )
    assert (analysis.left_out.artefacts, analysis.left_out.gaps) == (1, 0)
    assert analysis.times[-1] == pytest.approx(RR.sum(), abs=0.01)


def test_a_clock_in_whole_minutes_shows_long_gaps_and_says_what_it_cannot_show():
    recording = recording_of(written("%H:%M")(stamps(gap_before(500, 1800))) | {"rr": MS})
    assert np.flatnonzero(recording.lost).tolist() == [500]
    assert recording.lost.sum() == pytest.approx(1800, abs=2)
    assert "may be missed" in recording.notes[0]


def test_the_end_of_summer_time_is_no_gap():
    recording = recording_of({"time": stamps(gap_before(500, -3600)), "rr": MS})
    assert np.abs(recording.lost).max() < 0.01
    assert "put back" in recording.notes[0]


@pytest.mark.parametrize("cells", ["morning", "1.70934E+12", "########"])
def test_a_clock_that_cannot_be_used_is_named(cells):
    analysis = analyse(recording_of({"time": [cells] * len(MS), "rr": MS}))
    assert "“time”, was not used" in wording.how_read(analysis)
    assert "No gaps" not in wording.left_out(analysis)


SECOND = np.searchsorted(np.cumsum(RR), np.arange(240, 420))
CONTRADICTED = {
    "sorted by interval": (
        {"time": stamps()[np.argsort(MS)], "rr": np.sort(MS)},
        "only rise|order",
    ),
    "shuffled": ({"time": np.random.default_rng(0).permutation(stamps()), "rr": MS}, "in order"),
    "two recordings": ({"time": np.cumsum(RR) % 500, "rr": MS}, "backward at line"),
    "one value a second": ({"time": range(180), "rr": MS[SECOND]}, "do not add up"),
    "every other beat": ({"time": stamps()[::2], "rr": MS[::2]}, "do not add up"),
    "unnamed samples": ({"time": stamps(), "rr": MS // 2}, "--rate"),
    "four values a second": ({"t": np.arange(len(MS)) / 4, "rr": MS}, "outlast"),
    "a wild reading": ({"time": stamps(gap_before(900, 1e8)), "rr": MS}, "more than a year"),
    "too long": ({"time": np.cumsum(RR) / 2, "rr": MS}, "outlast"),
}


@pytest.mark.parametrize("case", CONTRADICTED)
def test_intervals_that_their_clock_contradicts_are_refused(case):
    columns, cause = CONTRADICTED[case]
    with pytest.raises(InputError, match=cause):
        analyse(recording_of(columns))


def test_a_clock_settles_the_sampling_rate():
    recording = recording_of({"time": stamps(), "RR (samples)": np.round(256 * RR).astype(int)})
    np.testing.assert_allclose(recording.intervals, RR, atol=0.002)
