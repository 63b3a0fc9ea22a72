"""95% intervals: a bootstrap that works by weighting rows, and Jeffreys' for a proportion."""

import os
import warnings
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import betaincinv

from hdp.threads import one_thread

if TYPE_CHECKING:
    from scipy.sparse import csc_array

Risks: TypeAlias = Mapping[str, np.ndarray] | pd.DataFrame
# Takes weights of shape (rows, resamples), and gives an array whose last axis is the resamples.
Statistic = Callable[[np.ndarray], np.ndarray]

_MOST_RESAMPLES, _FEWEST_RESAMPLES = 1000, 200
_CELLS = 2_000_000  # rows times resamples: a table of over 2,000 rows gets fewer than the most
_AT_ONCE = 4  # blocks, a thread to each: all those of a million rows would not fit in memory
_BLOCK = 130_000  # cells held at once: few enough to stay in the processor’s cache


def columns(risks: Risks) -> dict[str, np.ndarray]:
    found = {name: np.asarray(risk, dtype=float) for name, risk in risks.items()}
    if any(np.isnan(risk).any() for risk in found.values()):
        raise ValueError("Every patient needs a risk: leave out those whom a model does not cover.")
    return found


def subjects(groups: ArrayLike | None, rows: int) -> np.ndarray:
    """Each row's subject, numbered from zero."""
    return np.arange(rows) if groups is None else pd.factorize(np.asarray(groups))[0]


def resample_count(rows: int) -> int:
    return int(np.clip(_CELLS // rows, _FEWEST_RESAMPLES, _MOST_RESAMPLES))


def weights(rows: int, groups: ArrayLike | None = None) -> Iterator[np.ndarray]:
    """Blocks of how often each row is drawn. The first is the sample itself: each row once."""
    yield np.ones((rows, 1))
    owner, rng = subjects(groups, rows), np.random.default_rng(0)
    people, count, width = owner.max() + 1, resample_count(rows), max(8, _BLOCK // rows)
    for start in range(0, count, width):
        size = min(width, count - start)
        cells = rng.integers(people, size=(size, people)) * size + np.arange(size)[:, None]
        drawn = np.bincount(cells.ravel(), minlength=people * size).reshape(people, size)
        yield (drawn if groups is None else drawn.take(owner, 0)).astype(float)


def bootstrap(
    statistics: Mapping[str, Statistic], rows: int, groups: ArrayLike | None = None
) -> dict[str, np.ndarray]:
    """Each statistic on the sample, then on each resample. All see the same resamples, so
    differences between them are paired. What a resample leaves undefined is NaN."""

    def on(block: np.ndarray) -> dict[str, np.ndarray]:
        with np.errstate(divide="ignore", invalid="ignore"):
            return {name: statistic(block) for name, statistic in statistics.items()}

    blocks, found = weights(rows, groups), []
    with one_thread(), ThreadPoolExecutor(min(_AT_ONCE, os.cpu_count() or 1)) as threads:
        while done := list(threads.map(on, islice(blocks, _AT_ONCE))):
            found += done
    return {name: np.concatenate([one[name] for one in found], axis=-1) for name in statistics}


def tallying(cells: np.ndarray, count: int) -> "csc_array":
    """The matrix that adds up the rows' weights in `count` cells, given each row's cell."""
    from scipy.sparse import csc_array  # late, as scoring loads this module

    rows = len(cells)
    return csc_array((np.ones(rows), cells, np.arange(rows + 1)), shape=(count, rows))


def summary(values: np.ndarray, name: str = "estimate") -> dict[str, np.ndarray]:
    """The estimate and percentile interval of each row of what `bootstrap` gave."""
    resampled = np.where(np.isfinite(values[..., 1:]), values[..., 1:], np.nan)
    percentile = np.nanpercentile if np.isnan(resampled).any() else np.percentile
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # a row of only NaN
        low, high = percentile(resampled, [2.5, 97.5], axis=-1)
    return {name: values[..., 0], "low": low, "high": high}


def jeffreys(share: ArrayLike, people: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The interval of a proportion. Unlike a bootstrap's, it has width at 0% and at 100%.

    Ours: where a subject has several rows, callers count the subjects, which errs on the wide side.
    """
    share, people = np.asarray(share, dtype=float), np.asarray(people, dtype=float)
    shape = share * people + 0.5, (1 - share) * people + 0.5
    low, high = betaincinv(*shape, 0.025), betaincinv(*shape, 0.975)
    return np.minimum(low, share), np.maximum(high, share)


def stacked(tables: Mapping[Any, pd.DataFrame], name: str = "model") -> pd.DataFrame:
    """One long table, with the mapping's keys as its first column."""
    return pd.concat(tables, names=[name]).reset_index(level=0).reset_index(drop=True)
