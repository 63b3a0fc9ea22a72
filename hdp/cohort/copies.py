"""Public copies of the training data. Their patients show what their codes and words mean."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from hdp.cohort.column import UNREAD, Column
from hdp.cohort.matching import NO_MATCH, identical_rows, maybe_filled_in, training_rows
from hdp.errors import InputError
from hdp.tasks import Dataset, Task

Columns = Mapping[str, Column]

_AGREEMENT = 0.95
_MANY = 20  # patients: fewer may confirm a known coding, but cannot teach a new one
_ENOUGH = 2000  # rows, to see that a file is no copy
_SUPPORT = 5  # patients, to learn a second word for one level


@dataclass(frozen=True, eq=False)
class Copy:
    columns: dict[str, Column]
    rows: np.ndarray  # each row's patient in the original, or NO_MATCH
    doubtful: np.ndarray  # rows without a match that may yet be its patients
    # Its outcome agrees with their records, counts only some of those who are ill, or neither.
    outcome: Literal["same", "stricter", "other"] = "same"


class Evidence(NamedTuple):
    tally: np.ndarray
    readings: dict[str, np.ndarray]
    agreeing: list[str]  # the readings that the matching patients bear out


def stack(task: Task, columns: Columns, *, to_match: bool = False) -> np.ndarray:
    """Rows by fields. Converting a unit rounds, so such a column is no use for matching."""
    codes = np.full((len(next(iter(columns.values())).rows), len(task.fields)), np.nan)
    for place, name in enumerate(task.names):
        if name in columns and not (to_match and columns[name].converted):
            codes[:, place] = columns[name].codes
    return codes


def read_as_copy(original: Dataset, columns: Columns, outcome: str) -> Copy | None:
    """The columns as the matching patients show them to be coded, if most rows match."""
    rows = _matches(original, columns)
    if 2 * (rows != NO_MATCH).sum() <= len(rows):
        return None
    many = len(np.unique(rows[rows != NO_MATCH])) >= _MANY
    truths = dict(zip(original.task.names, original.codes.T, strict=True)) | {
        outcome: original.outcomes
    }
    evidence = {
        name: _evidence(original, column, rows, truths[name], outcome, many)
        for name, column in columns.items()
        if column.field.levels
    }
    codings = {coding.name for coding in original.task.files.codings}
    coded = [found for found in evidence.values() if codings & found.readings.keys()]
    fitting = codings.intersection(*(found.agreeing for found in coded))
    if coded and not (fitting or many):
        return None

    learned = dict(columns)
    kind: Literal["same", "stricter", "other"] = "same"
    for name, column in columns.items():
        if name not in evidence:
            learned[name] = _with_gap_codes(original, column, rows, truths[name])
            continue
        tally, readings, agreeing = evidence[name]
        likely = [key for key in agreeing if not fitting or key not in codings - fitting]
        meanings = _settle([readings[key] for key in likely], tally, many)
        meanings[np.isnan(column.meanings)] = np.nan
        familiar = np.isfinite([meanings, *readings.values()]).sum(axis=0) > 0
        if _agreement(meanings, tally, familiar) >= _AGREEMENT:
            learned[name] = column.meaning(meanings)
        elif name == outcome and many:
            stricter = [one for one in readings.values() if _is_stricter(one, tally)]
            learned[name] = column.meaning(stricter[0]) if stricter else column
            # Our own 0 and 1 need no decoding.
            kind = "stricter" if stricter else "same" if _is_ours(column) else "other"
        elif not many:
            return None
        else:
            raise InputError(
                f"These are patients of the public {original.name} data, but {column.header!r} "
                "does not mean the same thing in every row, so the file mixes codings. "
                "Split it by source and read each part alone, or leave that column out."
            )

    present = [place for place, name in enumerate(original.task.names) if name in columns]
    rest, doubtful = rows == NO_MATCH, np.zeros(len(rows), dtype=bool)
    codes = stack(original.task, learned)[rest]
    rows[rest] = identical_rows(original, codes, present)
    doubtful[rest] = maybe_filled_in(original, codes, present)
    if (doubtful | ~rest).mean() > _AGREEMENT:  # the last few are likelier slips than strangers
        doubtful = rest
    return Copy(learned, rows, doubtful & (rows == NO_MATCH), kind)


def _is_stricter(meanings: np.ndarray, tally: np.ndarray) -> bool:
    """Whether all whom it calls ill were ill, as when only severe disease counts."""
    healthy, ill = tally[meanings == 1, :2].sum(axis=0)
    return bool(ill >= _SUPPORT and healthy <= (1 - _AGREEMENT) * ill and (meanings == 0).any())


def _matches(original: Dataset, columns: Columns) -> np.ndarray:
    codes = stack(original.task, columns, to_match=True)
    if len(codes) > _ENOUGH:  # a large file of strangers shows that in a sample, whatever its sexes
        sample = codes[:: len(codes) // _ENOUGH].copy()
        found = training_rows(original, sample) != NO_MATCH
        sample[:, [name == "sex" for name in original.task.names]] = np.nan
        if (found | (training_rows(original, sample) != NO_MATCH)).mean() < 0.1:
            return np.full(len(codes), NO_MATCH)
    rows = training_rows(original, codes)
    if "sex" in columns and 2 * (rows != NO_MATCH).sum() <= len(rows) and len(rows) >= _MANY:
        sex = original.task.names.index("sex")
        for other in (1 - codes[:, sex], np.nan):  # coded the other way round, or as 1 and 2
            codes[:, sex] = other
            rows = max(rows, training_rows(original, codes), key=lambda r: (r != NO_MATCH).sum())
    return rows


def _is_ours(column: Column) -> bool:
    """Whether it is written exactly as our template is."""
    words = column.values[np.isfinite(column.meanings)]
    ours = len(words) > 0 and bool(words.isin(column.field.level_names).all())
    return ours and column.header == column.field.name


def _evidence(
    original: Dataset, column: Column, rows: np.ndarray, truth: np.ndarray, outcome: str, many: bool
) -> Evidence:
    tally, readings = _tally(column, rows, truth), _readings(original, column, outcome)
    if _is_ours(column) and not many:  # it may be a training patient with one finding changed
        readings = {"": column.meanings}
    agreeing = [key for key in readings if _agreement(readings[key], tally) >= _AGREEMENT]
    return Evidence(tally, readings, agreeing)


def _readings(original: Dataset, column: Column, outcome: str) -> dict[str, np.ndarray]:
    """The ways in which this column is known to be written, by the name of their coding."""
    field, literal = column.field, column.meanings
    if field.name == outcome:
        return {"": literal, "inverted": np.where(np.isfinite(literal), 1 - literal, literal)}
    readings = {"": literal}
    if words := original.task.files.copied_words.get(field.name):
        shift = {field.level_names.index(a): field.level_names.index(b) for a, b in words.items()}
        readings["copied"] = np.array([shift.get(code, code) for code in literal.tolist()], float)
    if column.coded(original.task.files.codings).any():
        readings |= {
            c.name: column.decode_with(c.codes[field.name]) for c in original.task.files.codings
        }
    return readings


def _tally(column: Column, rows: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Patients by value and by true level. The last level is a test not done."""
    levels, patients = len(column.field.levels), len(truth)
    pairs = pd.unique((column.rows.astype(np.int64) * patients + rows)[rows != NO_MATCH])
    true = np.nan_to_num(truth[pairs % patients], nan=levels).astype(int)
    tally = np.zeros((len(column.values), levels + 1))
    np.add.at(tally, (pairs // patients, true), 1)
    tally[np.isnan(column.meanings) | column.by_hand] = 0
    return tally


def _agreement(meanings: np.ndarray, tally: np.ndarray, judged: np.ndarray | None = None) -> float:
    """The share of patients read rightly, by default among the values that are read at all."""
    read = np.flatnonzero(np.isfinite(meanings))
    total = tally[meanings != UNREAD if judged is None else judged, :-1].sum()
    return tally[read, meanings[read].astype(int)].sum() / total if total else 1.0


def _settle(agreeing: list[np.ndarray], tally: np.ndarray, many: bool) -> np.ndarray:
    """What the agreeing readings say of each value, or else what its patients show."""
    meanings = np.full(len(tally), UNREAD)
    doubtful = np.zeros(len(tally), dtype=bool)
    for reading in agreeing:
        both = (meanings != UNREAD) & (reading != UNREAD)
        doubtful |= both & ~np.isclose(meanings, reading, equal_nan=True)
        meanings = np.where(meanings == UNREAD, reading, meanings)
    meanings[doubtful] = UNREAD

    known = tally[:, :-1].sum(axis=1)
    for value in sorted(np.flatnonzero(meanings == UNREAD), key=lambda value: -known[value]):
        level = tally[value, :-1].argmax()
        if not known[value]:
            if tally[value, -1] >= (1 if doubtful[value] else 2 if many else np.inf):
                meanings[value] = np.nan
        elif tally[value, level] >= 0.9 * known[value]:
            # A slip of the pen is rare, and its patient's level already has a word.
            new = known[value] >= _SUPPORT or level not in meanings
            meanings[value] = level if doubtful[value] or (many and new) else UNREAD
    return meanings


def _with_gap_codes(
    original: Dataset, column: Column, rows: np.ndarray, truth: np.ndarray
) -> Column:
    """A number that some coding uses for a gap is one, if its patients lack that test."""
    for coding in original.task.files.codings:
        if codes := coding.codes.get(column.field.name):
            patients = rows[column.among(codes)[column.rows] & (rows != NO_MATCH)]
            if len(patients) and np.isnan(truth[patients]).all():
                return column.meaning(column.decode_with(codes))
    return column
