"""Finding the column by which rows belong to one patient, whatever it is called."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hdp.tables.cells import is_gap, tidy
from hdp.tables.purpose import FEW, identifies_patients

_FEWEST = 8
_ROWS = 20_000  # enough to judge by
_MOST_PARTS = 6
_MEASURED = r"[-+<>]?[\d.,]+(?:e[-+]?\d+|/[\d.]+)?(?: ?(?:[a-zµ]{2,4}|%|[a-zµ]+/\w+)| \D+)?"
_PART = r"(?:[^\W\d_]+|\d+)"


@dataclass(frozen=True, eq=False)
class Subjects:
    header: str
    keys: pd.Series  # each row's patient, missing where it is unknown
    likeness: float  # of one patient's rows: 0 is as strangers, and 1 is identical
    within: bool  # only a part of each cell names the patient, as in rec_S00_1
    may_be_measured: bool  # whole numbers under a header that does not say what they are


def keys_of(cells: pd.Series) -> pd.Series:
    return tidy(cells).str.casefold().mask(is_gap(cells))


def find_subjects(
    candidates: pd.DataFrame, findings: pd.DataFrame, outcomes: pd.Series
) -> list[Subjects]:
    """The `candidates` whose equal cells mark one patient's rows, the likeliest first.

    One patient's rows are far more alike than strangers' are. All three share their index.
    """
    ranks = _ranks(pd.concat([findings, outcomes], axis=1).head(_ROWS))
    found = (
        _subjects(str(header), cells, ranks[:, [*(findings.columns != header), True]])
        for header, cells in candidates.items()
    )
    return sorted(filter(None, found), key=lambda one: (one.may_be_measured, -one.likeness))


def _subjects(header: str, cells: pd.Series, ranks: np.ndarray) -> Subjects | None:
    whole, named = keys_of(cells.head(_ROWS)), identifies_patients(header, cells.head(_ROWS))
    numeric = _is_numeric(whole)
    if numeric and not (named or whole.dropna().str.isdigit().all()):
        return None
    likeness = {
        pattern: _likeness(_part(whole, pattern), ranks, named and not pattern, numeric)
        for pattern in _patterns(whole, numeric)
    }
    if not (best := max(likeness.values(), default=0)):
        return None
    # Of two parts that both fit, the coarser keeps more of a patient's rows together.
    close = [pattern for pattern, alike in likeness.items() if alike >= 0.7 * best]
    pattern = min(close, key=lambda pattern: _part(whole, pattern).nunique())
    keys = _part(keys_of(cells), pattern)
    return Subjects(header, keys, likeness[pattern], bool(pattern), numeric and not named)


def _ranks(table: pd.DataFrame) -> np.ndarray:
    """Each column's ranks, in standard deviations. A constant one is all NaN."""
    ranks = table.rank()
    return ((ranks - ranks.mean()) / ranks.std().replace(0, np.nan)).to_numpy(float)


def _is_numeric(keys: pd.Series) -> bool:
    return bool(keys.dropna().str.fullmatch(_MEASURED).mean() > 0.9)


def _patterns(keys: pd.Series, numeric: bool) -> Iterator[str]:
    """The whole cell and, where cells are nearly all different, their starts and their ends."""
    known = keys.dropna()
    if known.nunique() < _FEWEST:
        return
    yield ""
    if 2 * known.nunique() > len(known) and not numeric:
        parts = len(re.findall(_PART, known.iloc[0]))
        for count in range(1, parts if parts <= _MOST_PARTS else 0):
            yield rf"^((?:[\W_]*{_PART}){{{count}}})"
            yield rf"^(?:[\W_]*{_PART}){{{count}}}(.+)"


def _part(keys: pd.Series, pattern: str) -> pd.Series:
    return keys.str.extract(pattern)[0] if pattern else keys


def _likeness(keys: pd.Series, ranks: np.ndarray, named: bool, numeric: bool) -> float:
    """How alike the rows are that share a key, or 0 if keys of this shape are no patients."""
    numbers, distinct = pd.factorize(keys)
    # Paired at random, as neighbours in a sorted file are alike whoever they are.
    order = np.lexsort([np.random.default_rng(0).random(len(numbers)), numbers])
    same = (np.diff(numbers[order]) == 0) & (numbers[order][1:] >= 0)
    first, second = order[:-1][same], order[1:][same]
    if len(distinct) < _FEWEST or not len(first):
        return 0
    # The intraclass correlation of each finding, and last of the outcome.
    alike = 1 - pd.DataFrame((ranks[first] - ranks[second]) ** 2).mean() / 2
    mean, outcome = float(np.nan_to_num(alike.mean())), alike.iloc[-1]
    if named and len(distinct) > FEW:
        return max(mean, 0.01)
    sizes = np.bincount(numbers[numbers >= 0])
    if sizes.max() > max(0.05 * len(keys), 3 * sizes.mean()):  # as a common diagnosis would be
        return 0
    beyond_chance = mean * np.sqrt(len(first) * min(alike.count(), 4)) > 4
    fixed = outcome > 0.9 and len(first) >= 20  # as one patient's outcome is
    plain = fixed or (beyond_chance and mean > 0.7 and alike.count() > 3)
    fits = plain or (len(distinct) > FEW and beyond_chance and mean > 0.15)
    if numeric:  # a measurement repeats too, but neither in runs nor equally often
        in_runs = (np.diff(numbers) == 0).sum() > 0.9 * len(first)
        regular = in_runs or sizes.std() < 0.1 * sizes.mean()
        scattered = plain and mean > 0.3 and FEW < len(distinct) < 0.7 * len(keys)
        fits = fits and ((regular and (fixed or mean > 0.4)) or scattered)
    return max(mean, 0.01) if fits else 0
