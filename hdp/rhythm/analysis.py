"""One recording's AF burden, episodes and heart rate."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdp.errors import InputError
from hdp.rhythm import store, windows
from hdp.rhythm.decision import SHORTEST_EPISODE, burden, runs

MOST_INTERVALS = 1_000_000  # about nine days
LIMITS = (
    "Validated only on intervals taken from an ECG, not on those from a pulse sensor or watch. "
    "Frequent ectopic beats can be mistaken for AF, and flutter is not looked for. "
    "Only an ECG confirms AF."
)
_MOST_ARTEFACTS = 0.25  # as a share of all intervals, with gaps
_LONGEST_BRIDGED_GAP = SHORTEST_EPISODE  # AF on both sides of a longer gap is two episodes


@dataclass(frozen=True)
class Recording:
    intervals: np.ndarray  # seconds, gaps and artefacts included; 0 where a value was unreadable
    source: str  # how it was read, or that it is simulated


@dataclass(frozen=True)
class Analysis:
    """The arrays have one entry per interval that was used."""

    source: str
    times: np.ndarray  # when each interval ends, in seconds from the start
    intervals: np.ndarray
    af: np.ndarray
    gaps: int
    gap_seconds: float
    artefacts: int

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

    @property
    def episodes(self) -> pd.DataFrame:
        """Each episode's `start`, `end` and analysed `duration` in seconds, and `heart_rate`."""
        starts = self.times - self.intervals
        resumes = np.flatnonzero(starts[1:] - self.times[:-1] > _LONGEST_BRIDGED_GAP) + 1
        rows = []
        for stretch in np.split(np.arange(len(starts)), resumes):
            for first, stop in stretch[0] + runs(self.af[stretch]):
                duration = self.intervals[first:stop].sum()
                rate = 60 * (stop - first) / duration
                rows.append((starts[first], self.times[stop - 1], duration, rate))
        return pd.DataFrame(rows, columns=["start", "end", "duration", "heart_rate"], dtype=float)

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values. Times are in seconds."""
        return {
            "burden": self.burden,
            "analysed_seconds": round(self.seconds, 3),
            "af_seconds": round(self.af_seconds, 3),
            "heart_rate": _tenths(self.heart_rate()),
            "heart_rate_in_af": _tenths(self.heart_rate(in_af=True)),
            "heart_rate_outside_af": _tenths(self.heart_rate(in_af=False)),
            "intervals": len(self.intervals),
            "gaps": self.gaps,
            "gap_seconds": round(self.gap_seconds, 3),
            "artefacts": self.artefacts,
            "episodes": self.episodes.round(1).to_dict("records"),
            "source": self.source,
            "limits": LIMITS,
        }


def analyse(recording: Recording) -> Analysis:
    """Find AF with the served AMCCNet, leaving out gaps and artefacts."""
    everything = recording.intervals
    kept = windows.usable(everything)
    intervals = everything[kept]
    if len(intervals) > MOST_INTERVALS:
        raise InputError(f"The recording has more than {MOST_INTERVALS:,} intervals. Split it.")
    if len(intervals) < (1 - _MOST_ARTEFACTS) * len(everything):
        raise InputError(
            f"{np.sum(~kept):,} of the {len(everything):,} values are unreadable or outside "
            f"{windows.SHORTEST:g} to {windows.LONGEST:g} seconds. With more than "
            f"{_MOST_ARTEFACTS:.0%} left out, the rhythm cannot be judged."
        )
    if len(intervals) < windows.WINDOW:
        raise InputError(
            f"The recording is too short: it has {len(intervals)} usable intervals, and at least "
            f"{windows.WINDOW} (about two minutes) are needed."
        )
    detector, rule = store.load()
    gaps = everything[everything > windows.LONGEST]
    return Analysis(
        source=recording.source,
        times=np.cumsum(everything)[kept],
        intervals=intervals,
        af=rule.apply(detector(windows.cut(intervals)), intervals),
        gaps=len(gaps),
        gap_seconds=float(gaps.sum()),
        artefacts=len(everything) - len(intervals) - len(gaps),
    )


def _tenths(value: float | None) -> float | None:
    return None if value is None else round(value, 1)
