"""The imputer that every method shares, so that a test not done says nothing.

A gap gets its conditional mean under a Gaussian fitted by expectation maximisation. There are no
missing-value flags: in the heart data, which tests were done betrays the hospital.
"""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from hdp.tasks import Field, Task

_PRIOR_ROWS = 10  # shrinks the covariance toward independence, as this many rows would
_EM_ROUNDS = 25
_EM_ROWS = 5000
_NUMBER = -1  # a column that holds a value, where the others indicate a level


class Imputer:
    """Turns a task's codes, gaps and all, into complete standardised columns.

    Each field is one column, but for the indicators of an unordered category or of a level apart.
    An imputer never changes after it is built, so models and threads can share it.
    """

    def __init__(self, task: Task, codes: np.ndarray) -> None:
        self.task = task
        layout = [(i, level) for i, field in enumerate(task.fields) for level in _columns_of(field)]
        self.owner, self._level = np.array(layout).T  # each column's field, and what it indicates
        self._indicator = self._level != _NUMBER
        self.trends = (
            np.array([field.trend for field in task.fields])[self.owner] * ~self._indicator
        )
        self._logged = np.array([field.skewed for field in task.fields])[self.owner]
        smallest = np.min(codes, axis=0, where=codes > 0, initial=np.inf)[self.owner]
        self._floor = np.where(np.isinf(smallest), 1, smallest / 2)  # zero has no logarithm

        columns = np.ma.masked_invalid(self._columns(codes))
        self._centre = columns.mean(axis=0).filled(0)
        spread = columns.std(axis=0).filled(0)
        # Indicators stay 0 and 1 apart: standardised, a rare level would dominate every distance.
        self._scale = np.where((spread > 1e-12) & ~self._indicator, spread, 0.5)
        standard = (columns - self._centre) / self._scale
        self.low, self.high = standard.min(axis=0).filled(0), standard.max(axis=0).filled(0)
        self._fit_gaussian(standard.filled(np.nan)[:: -(-len(codes) // _EM_ROWS)])

    def fill(self, codes: np.ndarray) -> np.ndarray:
        standard = (self._columns(codes) - self._centre) / self._scale
        filled = np.clip(self._conditional_mean(standard), self.low, self.high)
        return np.where(np.isnan(standard), filled, standard)

    def values(self, filled: np.ndarray) -> dict[str, np.ndarray]:
        """Filled columns back in each field's own unit; a category as its expected position."""
        columns = filled * self._scale + self._centre
        columns[:, self._logged] = np.exp(columns[:, self._logged])
        unordered = np.array([not field.ordered for field in self.task.fields])[self.owner]
        columns *= np.where(self._indicator, self._level * unordered, 1)
        first = np.unique(self.owner, return_index=True)[1]
        return dict(zip(self.task.names, np.add.reduceat(columns, first, axis=1).T, strict=True))

    def _columns(self, codes: np.ndarray) -> np.ndarray:
        columns = codes[:, self.owner]
        logged, indicator = self._logged, self._indicator
        columns[:, logged] = np.log(np.maximum(columns[:, logged], self._floor[logged]))
        positions = columns[:, indicator]
        columns[:, indicator] = np.where(
            np.isnan(positions), np.nan, positions == self._level[indicator]
        )
        return columns

    def _fit_gaussian(self, standard: np.ndarray) -> None:
        rows, width = standard.shape
        self._mean, self._precision = np.zeros(width), np.eye(width)
        patterns, repeats = np.unique(np.isnan(standard), axis=0, return_counts=True)
        for _ in range(_EM_ROUNDS if patterns.any() else 1):
            filled = self._conditional_mean(standard)
            self._mean = filled.mean(axis=0)
            scatter = (filled - self._mean).T @ (filled - self._mean)
            for which, gaps in _by_gap_count(patterns):
                block = gaps[:, :, None], gaps[:, None, :]
                doubt = np.linalg.inv(self._precision[block]) * repeats[which, None, None]
                np.add.at(scatter, block, doubt)
            covariance = (scatter + _PRIOR_ROWS * np.eye(width)) / (rows + _PRIOR_ROWS)
            self._precision = np.linalg.inv(covariance)

    def _conditional_mean(self, standard: np.ndarray) -> np.ndarray:
        missing = np.isnan(standard)
        deviation = np.where(missing, 0, standard - self._mean)
        pull = deviation @ self._precision
        for rows, gaps in _by_gap_count(missing):
            blocks = self._precision[gaps[:, :, None], gaps[:, None, :]]
            solved = np.linalg.solve(blocks, pull[rows[:, None], gaps, None])
            deviation[rows[:, None], gaps] = -solved[..., 0]
        return deviation + self._mean


def _columns_of(field: Field) -> list[int]:
    if not field.ordered:
        return list(range(len(field.levels)))
    return [_NUMBER, *map(field.level_names.index, field.indicator_levels)]


def _by_gap_count(missing: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Rows with equally many gaps, and where those are: their small systems solve in one call."""
    counts = missing.sum(axis=1)
    for count in np.unique(counts[counts > 0]):
        rows = np.flatnonzero(counts == count)
        yield rows, np.nonzero(missing[rows])[1].reshape(-1, count)


def shared_imputer(task: Task, codes: np.ndarray) -> Imputer:
    """The imputer of these training rows, fitted once however many models and trials use them."""
    return _remembered(task, np.ascontiguousarray(codes, dtype=float).tobytes())


@lru_cache(maxsize=16)
def _remembered(task: Task, codes: bytes) -> Imputer:
    return Imputer(task, np.frombuffer(codes).reshape(-1, len(task.fields)))


def blank(task: Task, codes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A copy with tests hidden: a work-up cut short, as in a clinic, and stray gaps.

    Explanations hide required fields too. A hidden category is filled with a value between its
    levels, which trees that never met one would take for the commoner level, so those are hidden
    here as well. A required number is not: its filled value is one that real patients have.
    """
    cuts = np.array([task.later_than(stage) for stage in task.stages])
    cut_short = cuts[rng.integers(len(cuts), size=len(codes))]
    stray = rng.random(codes.shape) < rng.random((len(codes), 1))
    may_hide = task.optional | [bool(field.levels) for field in task.fields]
    return np.where(cut_short | (stray & may_hide), np.nan, codes)
