"""A recording: beats on a time axis, in unbroken stretches."""

import datetime
from dataclasses import dataclass

import numpy as np

from hdp.rhythm import windows

MOST_INTERVALS = 1_000_000  # about nine days
_UNREADABLE_RUN = 8  # so many artefacts in a row hide an unknown length of time


@dataclass(frozen=True)
class Start:
    """What the file's clock showed at the first beat."""

    moment: datetime.datetime
    dated: bool  # false if only the time of day is known

    def after(self, seconds: float) -> datetime.datetime | datetime.time:
        """To the nearest second."""
        moment = self.moment + datetime.timedelta(seconds=seconds + 0.5)
        return (moment if self.dated else moment.time()).replace(microsecond=0)


@dataclass(frozen=True)
class Recording:
    intervals: np.ndarray  # seconds, as written; 0 where a value was unreadable
    source: str  # how it was read, or that it is simulated
    # Before each interval, the seconds that a clock shows to be missing. None without a clock.
    lost: np.ndarray | None = None
    start: Start | None = None
    notes: tuple[str, ...] = ()  # what limits the reading, such as a clock that could not be used

    @property
    def missing(self) -> np.ndarray:
        return np.zeros(len(self.intervals)) if self.lost is None else self.lost

    @property
    def times(self) -> np.ndarray:
        """When each interval ends, in seconds from the first beat."""
        return np.cumsum(self.intervals + self.missing)

    def stretches(self) -> list[np.ndarray]:
        """The positions of the usable intervals, divided wherever over 3 s pass without one."""
        kept = np.flatnonzero(windows.usable(self.intervals))
        skipped = np.diff(self.times[kept]) - self.intervals[kept[1:]]
        broken = (skipped > windows.LONGEST) | (np.diff(kept) > _UNREADABLE_RUN)
        return np.split(kept, np.flatnonzero(broken) + 1)
