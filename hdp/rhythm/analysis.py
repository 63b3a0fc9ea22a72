"""One recording's AF burden, episodes and heart rate."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hdp.errors import InputError
from hdp.rhythm import store, windows
from hdp.rhythm.checks import LONGEST_PAUSE, Check, find_checks, is_pause
from hdp.rhythm.decision import SHORTEST_EPISODE, burden
from hdp.rhythm.recording import MOST_INTERVALS, Recording

if TYPE_CHECKING:
    from hdp.rhythm.finder import Finder

LIMITS = (
    "Validated only on intervals taken from an ECG, not on those from a pulse sensor or watch. "
    "Frequent ectopic beats can be mistaken for AF, and flutter counts as not AF. "
    "Only an ECG confirms AF."
)
SHORTEST_STRETCH = 40  # intervals; it must also last as long as an episode
_MOST_LEFT_OUT = 0.25
_YEAR = 366 * 86_400
# AF on both sides of a gap or a calmer spell this short is one episode: AF looks regular by chance
# for a few seconds, now and then.
_LONGEST_BREAK = SHORTEST_EPISODE


@dataclass(frozen=True)
class LeftOut:
    """The parts of a recording that were not analysed."""

    gaps: int = 0
    gap_seconds: float = 0.0
    pauses: int = 0
    artefacts: int = 0
    short_stretches: int = 0
    short_stretch_seconds: float = 0.0
    missed_beat_seconds: float = 0.0  # lost by the clock in pieces too small to be gaps


@dataclass(frozen=True)
class Analysis:
    """The arrays have one entry per interval that was analysed."""

    recording: Recording
    times: np.ndarray  # when each interval ends, in seconds from the start
    intervals: np.ndarray
    af: np.ndarray
    left_out: LeftOut = LeftOut()
    checks: tuple[Check, ...] = ()

    @property
    def source(self) -> str:
        return self.recording.source

    @property
    def burden(self) -> float:
        """The share of the analysed time that is AF, from 0 to 1."""
        return burden(self.af, self.intervals)

    @property
    def seconds(self) -> float:
        return float(self.intervals.sum())

    @property
    def af_seconds(self) -> float:
        return float(self.intervals[self.af].sum())

    def heart_rate(self, in_af: bool | None = None) -> float | None:
        """Mean beats per minute: overall, in AF, or outside it. None if there is no such time."""
        chosen = self.intervals if in_af is None else self.intervals[self.af == in_af]
        return float(60 / chosen.mean()) if len(chosen) else None

    @cached_property
    def episodes(self) -> pd.DataFrame:
        """Each episode's `start`, `end` and `duration` in AF, in seconds, and `heart_rate`.

        Where the file has clock times, `start_clock` and `end_clock` give them.
        """
        ends, intervals = self.times[self.af], self.intervals[self.af]
        starts = ends - intervals
        resumes = np.flatnonzero(starts[1:] - ends[:-1] > _LONGEST_BREAK) + 1
        rows = [
            (
                starts[beats[0]],
                ends[beats[-1]],
                intervals[beats].sum(),
                60 / intervals[beats].mean(),
            )
            for beats in np.split(np.arange(len(ends)), resumes)
            if len(beats)
        ]
        table = pd.DataFrame(rows, columns=["start", "end", "duration", "heart_rate"], dtype=float)
        if start := self.recording.start:
            for edge in ("start", "end"):
                table[f"{edge}_clock"] = pd.Series(map(start.after, table[edge]), dtype=object)
        return table

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values. Times are in seconds, and clock times in ISO 8601."""
        episodes = self.episodes[["start", "end", "duration", "heart_rate"]].to_dict("records")
        start = self.recording.start
        return {
            "burden": self.burden,
            "analysed_seconds": round(self.seconds, 3),
            "af_seconds": round(self.af_seconds, 3),
            "heart_rate": _tenths(self.heart_rate()),
            "heart_rate_in_af": _tenths(self.heart_rate(in_af=True)),
            "heart_rate_outside_af": _tenths(self.heart_rate(in_af=False)),
            "intervals": len(self.intervals),
            "has_clock": self.recording.lost is not None,
            "start_clock": start.after(0).isoformat() if start else None,
            **{name: round(value, 3) for name, value in asdict(self.left_out).items()},
            "episodes": [self._plain(episode) for episode in episodes],
            "to_check": [self._plain(asdict(check)) for check in self.checks],
            "source": self.source,
            "notes": list(self.recording.notes),
            "limits": LIMITS,
        }

    def _plain(self, event: dict[Any, Any]) -> dict[str, Any]:
        plain = {key: _tenths(x) if isinstance(x, float) else x for key, x in event.items()}
        if start := self.recording.start:
            plain |= {
                f"{edge}_clock": start.after(event[edge]).isoformat() for edge in ("start", "end")
            }
        return plain


def analyse(recording: Recording, finder: "Finder | None" = None) -> Analysis:
    """Find AF in each stretch that is long enough to judge, by default with the served model."""
    intervals = recording.intervals
    _check_intervals_left(intervals)
    if recording.times[-1] > _YEAR:
        raise InputError("The recording spans more than a year. Check its clock, or split it.")
    stretches = recording.stretches()
    judged = [
        stretch
        for stretch in stretches
        if len(stretch) >= SHORTEST_STRETCH and intervals[stretch].sum() >= SHORTEST_EPISODE
    ]
    if sum(map(len, judged)) < windows.WINDOW:
        raise InputError(
            f"{'Too few stretches are' if judged else 'No stretch is'} long enough to judge. Gaps "
            f"break the recording into {len(stretches):,} stretches, the longest of "
            f"{max(map(len, stretches)):,} intervals. A stretch needs {SHORTEST_STRETCH} intervals "
            f"and {SHORTEST_EPISODE:.0f} seconds, and such stretches need {windows.WINDOW} "
            "intervals in all."
        )
    used = np.concatenate(judged)
    left_out = _left_out(recording, stretches, judged)
    missed = left_out.missed_beat_seconds / (left_out.missed_beat_seconds + intervals[used].sum())
    if missed > _MOST_LEFT_OUT:
        raise InputError(
            f"The intervals do not add up to the clock: between gaps, they fill only "
            f"{1 - missed:.0%} of its time. With so many beats missing, the rhythm cannot be "
            "judged. If the values count samples, give the sampling rate (--rate)."
        )
    af = (finder or store.load())([intervals[stretch] for stretch in judged])
    checks = find_checks(recording, judged)
    return Analysis(
        recording, recording.times[used], intervals[used], np.concatenate(af), left_out, checks
    )


def _check_intervals_left(intervals: np.ndarray) -> None:
    usable = int(windows.usable(intervals).sum())
    if usable > MOST_INTERVALS:
        raise InputError(f"The recording has more than {MOST_INTERVALS:,} intervals. Split it.")
    if usable < (1 - _MOST_LEFT_OUT) * len(intervals):
        raise InputError(
            f"{len(intervals) - usable:,} of the {len(intervals):,} values are unreadable or "
            f"outside {windows.SHORTEST:g} to {windows.LONGEST:g} seconds. With more than "
            f"{_MOST_LEFT_OUT:.0%} left out, the rhythm cannot be judged."
        )
    if usable < windows.WINDOW:
        raise InputError(
            f"The recording is too short: it has {usable} usable intervals, and at least "
            f"{windows.WINDOW} (about two minutes) are needed."
        )


def _left_out(
    recording: Recording, stretches: list[np.ndarray], judged: list[np.ndarray]
) -> LeftOut:
    intervals, lost = recording.intervals, recording.missing
    gaps = np.append(intervals[intervals > LONGEST_PAUSE], lost[lost > windows.LONGEST])
    unjudged = windows.usable(intervals)
    unjudged[np.concatenate(judged)] = False
    within = lost[np.concatenate([stretch[1:] for stretch in judged])]
    return LeftOut(
        gaps=len(gaps),
        gap_seconds=float(gaps.sum()),
        pauses=int(is_pause(intervals).sum()),
        artefacts=int(np.sum(intervals < windows.SHORTEST)),
        short_stretches=len(stretches) - len(judged),
        short_stretch_seconds=float(intervals[unjudged].sum()),
        missed_beat_seconds=max(float(within.sum()), 0.0),
    )


def _tenths(value: float | None) -> float | None:
    return None if value is None else round(value, 1)
