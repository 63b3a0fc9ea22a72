"""One column's cells as a field's codes. Each distinct cell is read once, whatever the rows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from hdp.errors import InputError
from hdp.tables.cells import GAP_CODES, GAP_WORDS, distinct, is_gap, parse_numbers, spelling, tidy
from hdp.tables.figures import COUNT_WORDS, Figures, far_below, read_figures
from hdp.tables.heading import words_of
from hdp.tables.questions import Choices
from hdp.tables.table import Table
from hdp.tasks import Field, Unit
from hdp.tasks.fields import YES_NO, Coding
from hdp.tasks.headers import Header
from hdp.tasks.vocabulary import key, level_of, own_words, unit_names, units

UNREAD = np.inf  # a cell that means nothing here; NaN is a test not done


@dataclass(frozen=True, eq=False)
class Column:
    says: Header  # what its header rows say
    header: str
    place: int  # in the table
    values: pd.Series  # the distinct cells
    rows: np.ndarray  # each row's place in `values`
    meanings: np.ndarray  # each value's code
    by_hand: np.ndarray  # the values whose meaning the user gave
    legend: bool = False  # its header defines its codes
    # Of a number:
    figures: Figures | None = None
    bare: np.ndarray | None = None  # each value's number, if it is in the column's unit
    unit: Unit | None = None
    unit_inferred: bool = False

    @property
    def field(self) -> Field:
        return self.says.field

    @property
    def codes(self) -> np.ndarray:
        return self.meanings[self.rows]

    @cached_property
    def words(self) -> list[str]:
        return [spelling(value) for value in self.values]

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.rows, minlength=len(self.values))

    @property
    def converted(self) -> bool:
        return self.unit is not None and self.unit.factor != 1

    @property
    def misfits(self) -> np.ndarray:
        """The values that are not understood, or that no patient can have."""
        return self.field.impossible(self.meanings)

    def shown(self, number: float) -> str:
        """A number of the field's, in this column's unit."""
        value = number / self.unit.factor if self.unit else number
        digits = 3 if self.converted else 6
        return np.format_float_positional(value, digits, fractional=False, trim="-")

    @property
    def allowed(self) -> str:
        """As `Field.allowed`, in this column's unit."""
        if not (self.unit and self.converted):
            return self.field.allowed
        low, high = self.shown(self.field.low), self.shown(self.field.high)
        return f"a number from {low} to {high} {self.unit.name}"

    def in_unit(self, unit: Unit | None, *, inferred: bool = False) -> Self:
        """With its bare numbers taken to be in this unit."""
        if self.bare is None or unit is None:
            return self
        numbers = self.bare if unit.factor == 1 else np.round(self.bare * unit.factor, 9)
        meanings = np.where(np.isnan(self.bare), self.meanings, numbers)
        return replace(self, meanings=meanings, unit=unit, unit_inferred=inferred)

    def meaning(self, meanings: np.ndarray) -> Self:
        """Read otherwise, but for what the user said."""
        return replace(self, meanings=np.where(self.by_hand, self.meanings, meanings))

    def decode_with(self, codes: Mapping[str, str | None]) -> np.ndarray:
        """The meanings if these codes hold. Other values keep theirs."""
        levels = {spelling(code): level_code(self.field, name) for code, name in codes.items()}
        pairs = zip(self.words, self.meanings.tolist(), strict=True)
        return np.array([levels.get(word, meaning) for word, meaning in pairs])

    def among(self, codes: Iterable[str]) -> np.ndarray:
        if not (wanted := {spelling(code) for code in codes}):
            return np.zeros(len(self.values), dtype=bool)
        return np.array([word in wanted for word in self.words], dtype=bool)

    def coded(self, codings: Iterable[Coding]) -> np.ndarray:
        """The values that are some coding's codes, and that nothing else has given a meaning."""
        codes = (code for coding in codings for code in coding.codes.get(self.field.name, ()))
        return self.among(codes) & (self.meanings == UNREAD) & (not self.legend)


def level_code(field: Field, name: str | None) -> float:
    """What the user, or a coding, says that a value stands for."""
    if not name:
        return np.nan
    code = level_of(field, name) if field.levels else parse_numbers(pd.Series([name]))[0]
    if code is None or np.isnan(code):
        raise InputError(f"{field.name} cannot be {name!r}. It must be {field.allowed}.")
    return float(code)


def named_unit(field: Field, name: str) -> Unit:
    if key(name) not in units(field):
        known = " or ".join(unit_names(field)) or "no unit"
        raise InputError(f"{field.name} cannot be read in {name!r}. Use {known}.")
    return units(field)[key(name)]


def read_column(
    table: Table,
    place: int,
    says: Header,
    choices: Choices,
    seen: tuple[float, float] = (np.nan, np.nan),
    *,
    shared: bool = False,
) -> Column:
    """Read words and numbers for what they say, with numbers in the unit that the header states.

    `seen` is the training patients' range. A `shared` column is the systolic pressure's, and
    gives the diastolic only where a cell has both.
    """
    values, rows = distinct(table.cells.iloc[:, place])
    unread, untold = np.full(len(values), UNREAD), np.zeros(len(values), dtype=bool)
    column = Column(says, table.headers[place], place, values, rows, unread, untold)
    if says.field.levels:
        column = _as_levels(column)
    else:
        column = _as_numbers(column, read_figures(values, table, choices.decimal), seen, shared)
    if told := choices.values.get(says.field.name):
        meanings, by_hand = column.decode_with(told), column.among(told)
        bare = None if column.bare is None else np.where(by_hand, meanings, column.bare)
        column = replace(column, meanings=meanings, by_hand=by_hand, bare=bare)
    return column.in_unit(says.unit)


def _as_levels(column: Column) -> Column:
    field, flags = column.field, column.says.flags
    levels = np.array([level_of(field, value) for value in column.values], dtype=float)
    gap = is_gap(column.values) | column.among(map(str, GAP_CODES))
    column = column.meaning(np.where(np.isnan(levels) & ~gap, UNREAD, levels))
    if "+" in column.words and level_of(field, "pos") == 1:
        column = column.meaning(column.decode_with({"+": "pos", "-": "neg", "−": "neg"}))
    if flags is not None:
        answers = {"yes": flags, "no": 1 - flags}
        legend = {
            word: field.level_names[answers[level.name]]
            for level in YES_NO
            for word in (level.name, *level.aliases)
            if word.isdigit() or level_of(field, word) is None
        }
        column = column.meaning(column.decode_with(legend))
    return _by_legend(column) if column.says.legend else column


def _by_legend(column: Column) -> Column:
    """A header that defines 1 has overruled whatever 0 would have meant."""
    field, flags = column.field, column.says.flags
    legend: dict[str, float] = {}
    for code, word in column.says.legend:
        level = level_of(field, word)
        if flags is not None:
            level = flags if spelling(word) in ("yes", "true") else 1 - flags
        gap = word.lower() in GAP_WORDS
        legend[spelling(code)] = level if level is not None else np.nan if gap else UNREAD
    for named, other in "10", "01":  # of 0 and 1, one tells the other
        if len(field.levels) == 2 and list(legend) == [named] and np.isfinite(legend[named]):
            legend[other] = 1 - legend[named]
    # One that only names a code for a gap leaves the others as they were.
    defines = not np.isnan(list(legend.values())).all()
    meanings = [
        legend.get(word, UNREAD if defines and word.isdigit() else meaning)
        for word, meaning in zip(column.words, column.meanings.tolist(), strict=True)
    ]
    return replace(column, meanings=np.array(meanings), legend=defines)


def _as_numbers(
    column: Column, figures: Figures, seen: tuple[float, float], shared: bool
) -> Column:
    field, numbers, gap = column.field, figures.numbers, figures.gaps
    paired = ~np.isnan(figures.diastolic)
    if field.paired == 2:
        numbers = np.where(paired, figures.diastolic, numbers)
        gap = gap | (shared & ~paired)
    elif not field.paired:
        numbers = np.where(paired, np.nan, numbers)
    if (np.isnan(numbers) & ~gap).any():
        words = tidy(column.values).str.lower()
        if field.count or not field.unit:
            numbers = np.where(np.isnan(numbers), words.map(COUNT_WORDS).astype(float), numbers)
        elif field.low > 0:  # so "none" cannot mean zero
            gap = gap | (words == "none").to_numpy()

    gap = gap | (np.isin(numbers, GAP_CODES) & (numbers < field.low)) | far_below(numbers, *seen)
    gap |= (numbers == 0) & field.zero_is_gap
    if codes := [code for code, word in column.says.legend if word.lower() in GAP_WORDS]:
        gap |= column.among(codes)

    own = figures.units != ""  # cells that bring their own unit: "5.8 mmol/L"
    factors = pd.Series(figures.units[own]).map(
        {unit: _factor(field, unit) for unit in set(figures.units[own])}
    )
    meanings = numbers.copy()
    meanings[own] = np.round(numbers[own] * factors.to_numpy(float), 9)
    meanings = np.where(gap, np.nan, np.where(np.isnan(meanings), UNREAD, meanings))
    bare = np.where(own | gap, np.nan, numbers)
    return replace(column, meanings=meanings, figures=figures, bare=bare)


def _factor(field: Field, ending: str) -> float:
    if unit := units(field).get(key(ending)):
        return unit.factor
    counted = field.count and all(
        {word, f"{word}s"} & own_words(field) for word in words_of(ending)
    )  # as in "2 vessels"
    return 1 if counted and words_of(ending) else np.nan
