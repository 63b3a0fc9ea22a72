"""One column's cells as a field's codes. Each distinct cell is read once, whatever the rows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from hdp.cohort.headers import Header, level_of, units
from hdp.errors import InputError
from hdp.tables.cells import GAP_CODES, is_gap, letters, parse_numbers, spelling, split_unit, tidy
from hdp.tables.questions import Answer, Choices, Question
from hdp.tasks import Field, Unit
from hdp.tasks.fields import Coding
from hdp.wording import quoted

UNREAD = np.inf  # a cell that means nothing here; NaN is a test not done


@dataclass(frozen=True, eq=False)
class Column:
    field: Field
    header: str
    values: pd.Series  # the distinct cells
    rows: np.ndarray  # each row's place in `values`
    meanings: np.ndarray  # each value's code
    by_hand: np.ndarray  # the values whose meaning the user gave
    unit: Unit | None = None
    unit_inferred: bool = False
    legend: bool = False  # its header defines its codes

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

    def meaning(self, meanings: np.ndarray) -> Self:
        """Read otherwise, but for what the user said."""
        return replace(self, meanings=np.where(self.by_hand, self.meanings, meanings))

    def decode_with(self, codes: Mapping[str, str | None]) -> np.ndarray:
        """The meanings if these codes hold. Other values keep theirs."""
        levels = {spelling(code): level_code(self.field, name) for code, name in codes.items()}
        pairs = zip(self.words, self.meanings.tolist(), strict=True)
        return np.array([levels.get(word, meaning) for word, meaning in pairs])

    def among(self, codes: Iterable[str]) -> np.ndarray:
        wanted = {spelling(code) for code in codes}
        return np.array([word in wanted for word in self.words])

    def coded(self, codings: Iterable[Coding]) -> np.ndarray:
        """The values that are some coding's codes, and that nothing else has given a meaning."""
        codes = (code for coding in codings for code in coding.codes.get(self.field.name, ()))
        return self.among(codes) & (self.meanings == UNREAD) & (not self.legend)


def level_code(field: Field, name: str | None) -> float:
    if not name:
        return np.nan
    if (level := level_of(field, name)) is None:
        allowed = field.allowed if field.levels else "a number, so a value can only be a gap"
        raise InputError(f"{field.name} cannot be {name!r}. It must be {allowed}.")
    return level


def read_column(
    cells: pd.Series, header: Header, decimal: str | None, choices: Choices, typical: float
) -> Column:
    """Read words and numbers for what they say. `typical` is the training patients' median."""
    field = header.field
    rows, distinct = pd.factorize(cells)
    values = pd.Series(distinct, dtype="str")
    unread, untold = np.full(len(values), UNREAD), np.zeros(len(values), dtype=bool)
    column = Column(field, str(cells.name).strip(), values, rows, unread, untold)
    if field.levels:
        column = _as_levels(column, header)
    else:
        column = _as_numbers(column, _chosen_unit(field, choices) or header.unit, decimal, typical)
    if told := choices.values.get(field.name):
        column = replace(column, meanings=column.decode_with(told), by_hand=column.among(told))
    return column


def _as_levels(column: Column, header: Header) -> Column:
    levels = np.array([level_of(column.field, value) for value in column.values], dtype=float)
    gap = is_gap(column.values) | np.isin(parse_numbers(column.values), GAP_CODES)
    column = column.meaning(np.where(np.isnan(levels) & ~gap, UNREAD, levels))
    if not header.legend:
        return column
    legend = {code: column.field.level_names[level] for code, level in header.legend}
    # A header that defines 1 has overruled whatever 0 would have meant.
    unlisted = np.array([word.isdigit() for word in column.words]) & ~column.among(legend)
    return replace(
        column, meanings=np.where(unlisted, UNREAD, column.decode_with(legend)), legend=True
    )


def _as_numbers(column: Column, unit: Unit | None, decimal: str | None, typical: float) -> Column:
    field, text = column.field, tidy(column.values)
    numbers, gap = parse_numbers(text, decimal).copy(), is_gap(text)
    if field.low > 0:  # so "none" cannot mean zero
        gap = gap | (text.str.lower() == "none").to_numpy()

    factors = np.full(len(text), np.nan)  # of cells that bring their own unit: "5.8 mmol/L"
    if (rest := np.isnan(numbers) & ~gap).any() and (known := units(field)):
        figures, named = split_unit(text[rest])
        factors[rest] = [known[u].factor if u in known else np.nan for u in map(letters, named)]
        numbers[rest] = np.where(np.isnan(factors[rest]), np.nan, parse_numbers(figures, decimal))

    gap = gap | (np.isin(numbers, GAP_CODES) & (numbers < field.low))
    gap |= (numbers == 0) & field.zero_is_gap
    bare = ~gap & ~np.isnan(numbers) & np.isnan(factors)
    inferred = None
    if unit is None and field.other_units and bare.any():
        inferred = _infer_unit(column, np.repeat(numbers[bare], column.counts[bare]), typical)
    unit = unit or inferred
    factors[np.isnan(factors)] = unit.factor if unit else 1
    numbers = np.where(factors == 1, numbers, np.round(numbers * factors, 9))
    meanings = np.where(gap, np.nan, np.where(np.isnan(numbers), UNREAD, numbers))
    return replace(column, meanings=meanings, unit=unit, unit_inferred=inferred is not None)


def _chosen_unit(field: Field, choices: Choices) -> Unit | None:
    if (name := choices.units.get(field.name)) is None:
        return None
    if letters(name) not in units(field):
        known = " or ".join(dict.fromkeys(unit.name for unit in units(field).values()))
        raise InputError(f"{field.name} cannot be read in {name!r}. Use {known or 'no unit'}.")
    return units(field)[letters(name)]


def _infer_unit(column: Column, numbers: np.ndarray, typical: float) -> Unit | None:
    """Another unit, where the field's own is impossible. Where both are plausible, ask."""
    field, middle = column.field, float(np.median(numbers))
    for other in field.other_units:
        if middle <= 0 or not field.low <= middle * other.factor <= field.high:
            continue
        if not field.low <= middle <= field.high:
            return other
        nearer = abs(np.log(middle * other.factor / typical)) < abs(np.log(middle / typical))
        # A laboratory that reports the smaller unit gives no results below 1.
        if nearer and numbers[numbers > 0].min() >= 1:
            answers = [
                Answer(f"--unit {field.name}={name}", name, Choices(units={field.name: name}))
                for name in (field.unit, other.name)
            ]
            raise Question(
                f"{quoted([column.header])} names no unit, and its values could be in "
                f"{field.unit} or in {other.name}.",
                answers,
            )
    return None
