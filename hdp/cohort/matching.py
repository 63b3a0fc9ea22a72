"""Recognising the same patient twice: in the training data, or earlier in the file."""

from functools import lru_cache

import numpy as np
import pandas as pd

from hdp.tasks import Dataset

NO_MATCH = -1
_FEWEST_KNOWN = 5
_FEWEST_TOGETHER = 20


def training_rows(dataset: Dataset, codes: np.ndarray) -> np.ndarray:
    """For each row, the one training patient who has the same known values, or NO_MATCH."""
    matches = np.full(len(codes), NO_MATCH)
    ours, theirs = _keys(dataset, dataset.codes), _keys(dataset, codes)
    able = np.flatnonzero(_identifiable(dataset, theirs))
    if not dataset.task.files.match_on:  # every field counts, and so do the gaps
        matches[able] = _unique_match(ours, theirs[able])
        return matches
    patterns = np.isfinite(theirs[able]) @ 2 ** np.arange(theirs.shape[1])
    for pattern in np.unique(patterns):
        rows = able[patterns == pattern]
        known = np.isfinite(theirs[rows[0]])
        matches[rows] = _unique_match(ours[:, known], theirs[rows][:, known])
    return matches


def identical_rows(dataset: Dataset, codes: np.ndarray, fields: list[int]) -> np.ndarray:
    """As `training_rows`, on all of these fields. Only in a known copy is that evidence for a
    patient who had few tests: elsewhere strangers share an age, a sex and a kind of pain."""
    return _unique_match(dataset.codes[:, fields], codes[:, fields])


def training_block(dataset: Dataset, codes: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    """As `training_rows`, where no single row is evidence, as in a table of yes and no.

    The rows together are: they run in the training table's order, or are the same rows shuffled,
    or far more of them have a like in it than its own rows do.
    """
    ours = _hashes(np.column_stack([dataset.codes, dataset.outcomes]))
    theirs = _hashes(np.column_stack([codes, outcomes]))
    matches = np.full(len(theirs), NO_MATCH)
    if len(theirs) < _FEWEST_TOGETHER:
        return matches
    if (start := theirs.tobytes().find(ours.tobytes())) >= 0:
        matches[start // 8 : start // 8 + len(ours)] = np.arange(len(ours))
        return matches
    if (start := ours.tobytes().find(theirs.tobytes())) >= 0:
        return start // 8 + np.arange(len(theirs))

    def numbered(hashes: np.ndarray) -> pd.MultiIndex:  # so that each patient is matched once
        return pd.MultiIndex.from_arrays([hashes, pd.Series(hashes).groupby(hashes).cumcount()])

    found = numbered(ours).get_indexer(numbered(theirs))
    chance = max(pd.Index(ours).duplicated(keep=False).mean(), 1 / len(ours))
    error = np.sqrt(chance * (1 - chance) * (1 / len(theirs) + 2 / len(ours)))
    shuffled = len(ours) == len(theirs) and (found != NO_MATCH).all()
    return found if shuffled or np.isin(theirs, ours).mean() > chance + 4 * error else matches


def maybe_filled_in(dataset: Dataset, codes: np.ndarray, fields: list[int]) -> np.ndarray:
    """The rows that could be a training patient whose gaps a copy has filled."""
    ours = dataset.codes[np.isnan(_keys(dataset, dataset.codes)).any(axis=1)][:, fields]
    found = np.zeros(len(codes), dtype=bool)
    for known in np.unique(~np.isnan(ours), axis=0):
        alike = ours[(~np.isnan(ours) == known).all(axis=1)]
        found |= np.isin(_hashes(codes[:, fields][:, known]), _hashes(alike[:, known]))
    return found


def repeats(dataset: Dataset, codes: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    """The rows that equal an earlier one, in enough findings for that to be no coincidence."""
    again = pd.Index(_hashes(np.column_stack([codes, outcomes]))).duplicated()
    return again & _identifiable(dataset, _keys(dataset, codes))


def _keys(dataset: Dataset, codes: np.ndarray) -> np.ndarray:
    if not dataset.task.files.match_on:
        return codes
    return codes[:, [dataset.task.names.index(name) for name in dataset.task.files.match_on]]


def _identifiable(dataset: Dataset, keys: np.ndarray) -> np.ndarray:
    enough = np.isfinite(keys).sum(axis=1) >= min(_FEWEST_KNOWN, keys.shape[1])
    return enough & _tells_patients_apart(dataset)


@lru_cache(maxsize=32)
def _tells_patients_apart(dataset: Dataset) -> bool:
    """A task of a few categories has many patients alike, and a match there means nothing."""
    if dataset.task.files.match_on:
        return True
    return pd.Index(_hashes(dataset.codes)).duplicated().sum() < 0.05 * len(dataset.codes)


def _hashes(values: np.ndarray) -> np.ndarray:
    plain = np.where(np.isnan(values), np.nan, values.round(6) + 0.0)  # one NaN, and one zero
    return pd.util.hash_pandas_object(pd.DataFrame(plain), index=False).to_numpy()


def _unique_match(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    known = pd.Index(_hashes(ours))
    alone = np.flatnonzero(~known.duplicated(keep=False))
    return np.append(alone, NO_MATCH)[known[alone].get_indexer(_hashes(theirs))]
