"""The imputer that every method shares, so that a test not done says nothing.

A gap gets its conditional mean under a Gaussian fitted by expectation maximisation. There are no
missing-value flags: in the heart data, which tests were done betrays the hospital.
"""

from functools import lru_cache
from typing import Self

import numpy as np

from hdp.methods.columns import Columns
from hdp.methods.gaussian import Gaussian, fit_gaussian, keeping_directions, marginal
from hdp.methods.numbers import Numbers, under, within
from hdp.tasks import Task

_EM_ROWS = 5000
_REMEMBERED_CELLS = 2_000_000  # the copies of a larger table would fill the memory
_STORED = {"floor": "_floor", "centre": "_centre", "untaught": "_untaught"}  # name: attribute
_STORED |= {name: name for name in ("scale", "low", "high")}


class Imputer:
    """Turns a task's codes, gaps and all, into complete standardised columns.

    If `directed`, a worse finding fills no gap with a better value, and leaves the gaps of fields
    without a direction as they were. So a model that keeps the directions keeps them through gaps.
    An imputer never changes after it is built, so models and threads can share it.
    """

    def __init__(self, task: Task, codes: np.ndarray, *, directed: bool = True) -> None:
        self._lay_out(task, directed)
        smallest = np.min(codes, axis=0, where=codes > 0, initial=np.inf)[self.owner]
        self._floor = np.where(np.isinf(smallest), 1, smallest / 2)  # zero has no logarithm

        columns = np.ma.masked_invalid(self.columns.of(codes, self._floor))
        self._centre = columns.mean(axis=0).filled(0)
        spread = columns.std(axis=0).filled(0)
        self._untaught = spread <= 1e-12  # no patient had it, or all had it alike
        # Indicators stay 0 and 1 apart: standardised, a rare level would dominate every distance.
        self.scale = np.where(self._untaught | self.columns.indicator, 0.5, spread)
        standard = (columns - self._centre) / self.scale
        self.low, self.high = standard.min(axis=0).filled(0), standard.max(axis=0).filled(0)
        self._gaussian = fit_gaussian(standard.filled(np.nan)[:: -(-len(codes) // _EM_ROWS)])
        self._of_free = marginal(self._gaussian, self._free)
        if directed and self.trends.any():
            self._gaussian = keeping_directions(self._gaussian, self.trends)

    def _lay_out(self, task: Task, directed: bool) -> None:
        self.task, self.columns = task, Columns(task, directed=directed)
        self.owner, self.trends = self.columns.owner, self.columns.trends  # of each column
        self._free = np.flatnonzero((self.trends == 0) & directed & self.trends.any())

    def to_numbers(self) -> Numbers:
        own = {name: getattr(self, attribute) for name, attribute in _STORED.items()}
        return own | under("all", self._gaussian._asdict()) | under("free", self._of_free._asdict())

    @classmethod
    def from_numbers(cls, task: Task, numbers: Numbers, *, directed: bool) -> Self:
        imputer = cls.__new__(cls)
        imputer._lay_out(task, directed)
        vars(imputer).update({attribute: numbers[name] for name, attribute in _STORED.items()})
        imputer._gaussian = Gaussian(**within("all", numbers))
        imputer._of_free = Gaussian(**within("free", numbers))
        return imputer

    @property
    def floors(self) -> np.ndarray:
        """By field, the least value whose logarithm is taken."""
        return self._floor[np.unique(self.owner, return_index=True)[1]]

    def standardise(self, codes: np.ndarray) -> np.ndarray:
        """The columns, with their gaps. One that training never saw vary counts for nothing."""
        standard = (self.columns.of(codes, self._floor) - self._centre) / self.scale
        standard[:, self._untaught] = 0
        return standard

    def fill(self, codes: np.ndarray) -> np.ndarray:
        standard = self.standardise(codes)
        missing = np.isnan(standard)
        standard[:, self._free] = self._of_free.fill(standard[:, self._free])
        expected = np.clip(self._gaussian.fill(standard), self.low, self.high)
        return np.where(missing, expected, standard)

    def values(self, filled: np.ndarray) -> dict[str, np.ndarray]:
        """Filled columns back in each field's own unit."""
        return self.columns.values(filled * self.scale + self._centre)


def shared_imputer(task: Task, codes: np.ndarray, *, directed: bool = True) -> Imputer:
    """The imputer of these training rows, fitted once however many models and trials use them."""
    return _remembered(task, np.ascontiguousarray(codes, dtype=float).tobytes(), directed)


@lru_cache(maxsize=16)
def _remembered(task: Task, codes: bytes, directed: bool) -> Imputer:
    return Imputer(task, np.frombuffer(codes).reshape(-1, len(task.fields)), directed=directed)


def filled_copies(imputer: Imputer, codes: np.ndarray, copies: int, seed: int) -> np.ndarray:
    """The rows and so many blanked copies, filled once however many trials use them."""
    fill = _copies if codes.size < _REMEMBERED_CELLS else _copies.__wrapped__
    return fill(imputer, np.ascontiguousarray(codes, dtype=float).tobytes(), copies, seed).copy()


@lru_cache(maxsize=16)
def _copies(imputer: Imputer, codes: bytes, copies: int, seed: int) -> np.ndarray:
    rng, task = np.random.default_rng(seed), imputer.task
    rows = np.frombuffer(codes).reshape(-1, len(task.fields))
    return imputer.fill(np.vstack([rows, *(blank(task, rows, rng) for _ in range(copies))]))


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
