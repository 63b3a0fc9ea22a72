"""One verdict on each column, from all its evidence: header rows, unit, legend and values.

A few odd values are their rows' fault. Conflicting evidence, or a fair share of values that do
not fit, is the column's, and then its other values cannot be trusted either.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hdp.cohort import asking
from hdp.cohort.codings import coded_columns
from hdp.cohort.column import UNREAD, Column
from hdp.cohort.units import rival_units
from hdp.tables.figures import lone_code
from hdp.tables.questions import Choices, Question, Verdict, ask_decimal, ask_gap_code
from hdp.tables.table import Table
from hdp.tasks import Dataset, Field, Task
from hdp.tasks.dataset import SPREAD
from hdp.tasks.vocabulary import key

_FAIR_SHARE = 0.15


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the rest of the file says of one column."""

    table: Table
    training: Dataset
    choices: Choices
    columns: Mapping[str, Column]
    public_copy: bool = False  # its patients have shown what its columns mean
    coding_question: Question | None = None

    @property
    def task(self) -> Task:
        return self.training.task

    @cached_property
    def _patients(self) -> np.ndarray:
        """Not a total, a footnote, a repeated header or a row whose cells have moved."""
        whole = ~self.table.cells.index.isin(self.table.faults.index)
        needed = [c for c in self.columns.values() if c.field.required] or self.columns.values()
        readable = np.any([np.isfinite(column.meanings)[column.rows] for column in needed], axis=0)
        return whole & readable if (whole & readable).any() else whole

    def counts(self, column: Column) -> np.ndarray:
        """Of each value, among patients. A gap counts for nothing."""
        counts = np.bincount(column.rows[self._patients], minlength=len(column.values))
        return np.where(np.isnan(column.meanings), 0, counts)

    def is_kept(self, column: Column) -> bool:
        return any(
            name == column.field.name or self.table.position(name) == column.place
            for name in self.choices.keep
            if name == column.field.name or name not in self.columns
        )


def trained_values(training: Dataset, field: Field) -> np.ndarray:
    """Empty for the outcome, and for a field that no training patient has."""
    if field.name not in training.task.names:
        return np.empty(0)
    spread = np.array([getattr(training.seen, one) for one in SPREAD])  # all that an import has
    rows = spread if training.summary else training.codes
    codes = rows[:, training.task.names.index(field.name)]
    return codes[~np.isnan(codes)]


def typical(training: Dataset, field: Field) -> float:
    return float(np.median(values)) if len(values := trained_values(training, field)) else np.nan


def is_something_else(column: Column, evidence: Evidence) -> str | None:
    """Why a column of a vague name does not hold the field, as a serum `Ca` does not."""
    if not column.says.vague or column.field.required:
        return None
    counts = evidence.counts(column)
    wrong = counts[column.misfits].sum()
    if column.says.foreign_unit:
        return f"{column.says.foreign_unit} is no unit of {column.field.name}"
    if wrong and 2 * wrong >= counts.sum() + _in_company(evidence):
        return f"its values do not fit {column.field.name}, which must be {column.allowed}"
    return None


def judge(column: Column, evidence: Evidence) -> Verdict:
    if question := next(_doubts(column, evidence), None):
        return Verdict.asking(column.header, column.field.name, question)
    return Verdict(column.header, "settled", column.field.name)


def _doubts(column: Column, evidence: Evidence) -> Iterator[Question]:
    """In the order in which they are best asked: what it is, its unit or codes, then its fit."""
    field, says, address = column.field, column.says, evidence.table.address(column.place)
    counts, outcome = evidence.counts(column), field.name == evidence.task.outcome
    if np.isnan(column.meanings).all():
        return
    if says.foreign_unit:
        yield asking.foreign_unit(column, address)
    if not (evidence.public_copy and field.learned):
        if says.doubt:
            yield asking.is_it(column, address, f"is described as {says.doubt[:80]!r}")
        if says.vague and not outcome and not _borne_out(column, evidence):
            yield asking.is_it(column, address, "is a name for other things too")
        if field.name not in evidence.choices.units and (
            rivals := rival_units(column, typical(evidence.training, field))
        ):
            yield asking.which_unit(column, rivals, address)
        if _counts_from_one(column, evidence):
            yield asking.ones_and_twos(column)
        if evidence.coding_question and coded_columns(evidence.task, {field.name: column}):
            yield evidence.coding_question
    if evidence.is_kept(column):
        return
    if _fair_share(counts, column.misfits) or _lacks_a_side(column, counts):
        if column.figures and (marked := column.figures.doubtful & column.misfits).any():
            yield ask_decimal(column.header, column.values[marked].iloc[0].strip())
        yield asking.misfits(column, counts, address, evidence.table.notes)
    if field.at_most in evidence.columns:
        other = evidence.columns[field.at_most]
        above = (column.codes > other.codes)[np.isfinite(column.codes + other.codes)]
        if _fair_share(np.ones(len(above), dtype=int), above):
            yield asking.swapped(column, other, int(above.sum()), evidence.table)
    if (code := _gap_code(column, evidence)) is not None:
        yield ask_gap_code(column.header, field.name, code)


def _fair_share(counts: np.ndarray, wrong: np.ndarray) -> bool:
    """One bad value is its row's fault. In a file of a few rows, so may two be."""
    number = counts[wrong].sum()
    return bool(number > 1 and number >= counts.sum() * (_FAIR_SHARE if number > 2 else 0.4))


def _lacks_a_side(column: Column, counts: np.ndarray) -> bool:
    """Beside an unknown H, M may be mujer: the word that we know is then no evidence."""
    if len(column.field.levels) != 2:
        return False
    unread = (column.meanings == UNREAD) & (counts > 0)
    sides = set(column.meanings[np.isfinite(column.meanings) & (counts > 0)])
    words = {column.words[i] for i in np.flatnonzero(unread)}
    short = any(len(word) == 1 for word in words)
    return len(sides) == 1 and bool(words) and (short or counts[unread].sum() > len(words))


def _counts_from_one(column: Column, evidence: Evidence) -> bool:
    """A column of 1 and 2 is not one of 0 and 1 with slips, and either may be the first level."""
    field = column.field
    if len(field.levels) != 2 or "2" in field.level_names or column.legend:
        return False
    counts = np.where(column.by_hand, 0, evidence.counts(column))
    zeros, ones, twos, more = (counts[column.among(d)].sum() for d in ("0", "1", "2", "34"))
    if 2 * (zeros + ones + twos) < evidence.counts(column).sum() or not ones + twos:
        return False
    if np.isfinite(column.meanings[column.among("2") & ~column.by_hand]).any():  # it is a grade
        return bool(twos and (not zeros or (not more and 10 * zeros < ones + twos)))
    if twos:
        return bool(twos >= zeros or (twos > 1 and 10 * twos >= ones + twos))
    neighbours = (c for c in evidence.columns.values() if len(c.field.levels) == 2)
    from_one = any("2" in c.words and "0" not in c.words for c in neighbours if c is not column)
    return from_one and not zeros and field.name != evidence.task.outcome


def _in_company(evidence: Evidence) -> bool:
    """Whether the file follows the task's published layout."""
    task = evidence.task
    short = set(task.files.short_names) & set(map(key, evidence.table.headers))
    present = [field.name in evidence.columns for field in task.fields if field.learned]
    return bool(short) or 2 * sum(present) > len(present)


def _borne_out(column: Column, evidence: Evidence) -> bool:
    """A measurement shows by its values what it is. A few small codes need their company."""
    if column.field.levels or column.field.count:
        return _in_company(evidence) or bool(column.field.levels and not column.misfits.any())
    known, seen = column.codes, trained_values(evidence.training, column.field)
    known = known[np.isfinite(known)]
    if len(known) < 3 or not len(seen):
        return True
    low, high = np.quantile(seen, [0.01, 0.99])
    return bool(low <= np.median(known) <= high)


def _gap_code(column: Column, evidence: Evidence) -> float | None:
    """A code such as 999 that a patient could have, and no training patient came near."""
    if column.bare is None or (evidence.public_copy and column.field.learned):
        return None
    code = lone_code(np.where(column.misfits, np.nan, column.bare), evidence.counts(column))
    seen, coded = trained_values(evidence.training, column.field), column.bare == code
    if code is None or column.by_hand[coded].any():
        return None
    if not len(seen):  # then only its coming again and again speaks against it
        return code if column.counts[coded].sum() > 1 else None
    return None if seen.min() <= column.meanings[coded][0] <= seen.max() else code
