"""A series resampled to an even rate hides AF. It is refused, and smooth real rhythms are not."""

import numpy as np
import pytest
from scipy.interpolate import interp1d

import hdp
from hdp.rhythm.examples import ectopy, fibrillation, sinus
from hdp.rhythm.reader import read


def resampled(intervals, hertz, kind):
    times = np.cumsum(intervals)
    return interp1d(times, intervals, kind)(np.arange(times[0], times[-1], 1 / hertz)).round(3)


def as_file(intervals, clock=False):
    rows = np.column_stack([np.cumsum(intervals), intervals] if clock else [intervals]) * 1000
    text = "\n".join(",".join(f"{cell:.0f}" for cell in row) for row in rows)
    return {"rr.csv": (("time,rr\n" if clock else "rr\n") + text).encode()}


def as_measured(intervals, hertz=1000):
    """A device finds each beat to the nearest sample."""
    return np.diff(np.round(np.cumsum(intervals) * hertz) / hertz).round(3)


@pytest.mark.parametrize("kind", ["cubic", "linear", "next", "previous"])
@pytest.mark.parametrize("hertz", [2, 3, 4, 7, 10])
def test_resampled_af_is_refused(hertz, kind):
    values = resampled(fibrillation(3000, np.random.default_rng(1)), hertz, kind)
    with pytest.raises(hdp.InputError, match="resampled"):
        read(as_file(values))
    with pytest.raises(hdp.InputError, match="resampled"):
        hdp.analyse_rhythm(values)


@pytest.mark.parametrize("kind", ["cubic", "linear", "next"])
def test_at_one_value_a_second_af_is_refused_or_still_found(kind):
    values = resampled(fibrillation(3000, np.random.default_rng(1)), 1, kind)
    try:
        assert hdp.analyse_rhythm(values).burden > 0.95
    except hdp.InputError as error:
        assert "resampled" in str(error)


@pytest.mark.parametrize("kind", ["cubic", "linear", "next"])
@pytest.mark.parametrize("af_beats", [0, 2000])
def test_a_mostly_regular_recording_at_4_hz_is_refused(af_beats, kind):
    rng = np.random.default_rng(2)
    intervals = np.concatenate([sinus(9000, rng), fibrillation(af_beats, rng), sinus(4000, rng)])
    with pytest.raises(hdp.InputError, match="resampled"):
        read(as_file(resampled(intervals, 4, kind)))


def slow_breathing(count, rng):
    phase = np.cumsum(rng.normal(2 * np.pi / 12, 0.05, count))
    return 0.85 + 0.12 * np.sin(phase) + rng.normal(0, 0.003, count)


def exercise(count, rng):
    return np.linspace(0.7, 0.33, count) + rng.normal(0, 0.002, count)


def paced(count, rng):
    intervals = np.full(count, 0.857)
    intervals[rng.integers(count, size=count // 40)] = 0.6
    return intervals


def paced_by_activity(count, rng):
    levels = 0.85 + 0.15 * np.sin(np.arange(count) / 40)
    return np.repeat(levels.round(2), 3)[:count]


def paced_when_af_is_slow(count, rng):
    return np.minimum(1.5 * fibrillation(count, rng), 0.857)


@pytest.mark.parametrize("hertz", [128, 250, 1000])
@pytest.mark.parametrize(
    "rhythm",
    [
        *(sinus, fibrillation, ectopy, slow_breathing, exercise),
        *(paced, paced_by_activity, paced_when_af_is_slow),
    ],
)
def test_one_value_for_each_beat_is_read(rhythm, hertz):
    for count in (130, 400, 5000):
        intervals = as_measured(rhythm(count, np.random.default_rng(count)), hertz)
        np.testing.assert_allclose(read(as_file(intervals)).intervals, intervals)


def test_a_clock_clears_a_series_that_only_looks_resampled():
    intervals = (0.85 + 0.1 * np.sin(np.arange(600) / 2)).round(3)
    with pytest.raises(hdp.InputError, match="the time of each beat"):
        read(as_file(intervals))
    np.testing.assert_allclose(read(as_file(intervals, clock=True)).intervals, intervals)
