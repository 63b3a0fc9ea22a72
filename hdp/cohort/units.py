"""A column's unit, from the user's word, its header and its values."""

import numpy as np

from hdp.cohort.column import Column, named_unit
from hdp.errors import InputError
from hdp.tables.questions import Choices
from hdp.tasks import Unit
from hdp.tasks.vocabulary import units

_FEWEST_TO_DOUBT = 5  # values, before they can speak against a header
_RARE = 0.3  # the head start of a common unit over a rare one, as a logarithm


def with_unit(column: Column, choices: Choices, typical: float) -> Column:
    """In the unit that the user named or, where none is stated, the only one that is possible."""
    field, stated = column.field, column.says.unit
    if (name := choices.units.get(field.name)) is not None:
        chosen = named_unit(field, name)
        if stated and stated != chosen and chosen not in rival_units(column, typical):
            raise InputError(
                f"{column.header!r} states {stated.name}, which suits its values, so it cannot be "
                f"read in {chosen.name}. Correct the header, or name no unit."
            )
        return column.in_unit(chosen)
    possible = _possible(column)
    if stated or not possible or possible[0] not in field.other_units:
        return column
    return column.in_unit(possible[0], inferred=True)


def rival_units(column: Column, typical: float) -> list[Unit]:
    """Those that suit its values better than the one that it is read in.

    `typical` is the training patients' median. Most values must agree, so no odd one decides.
    """
    numbers, possible = _numbers(column), _possible(column)
    factor = column.unit.factor if column.unit else 1
    if factor not in [unit.factor for unit in possible]:
        return possible
    stated = column.says.unit is not None
    if not typical > 0 or (stated and len(numbers) < _FEWEST_TO_DOUBT):
        return []

    def distance(factor: float) -> np.ndarray:
        return np.abs(np.log(numbers * factor / typical))

    def suits_better(unit: Unit) -> bool:
        start = _RARE * (unit in column.field.stated_units)
        nearer = distance(unit.factor) + start < distance(factor)
        # Two laboratories in one column: the smaller unit's results are whole numbers.
        whole = nearer & (numbers % 1 == 0) & (unit.factor < factor)
        mixed = not stated and whole.sum() > 2 and whole.mean() >= 0.15
        return bool(mixed or nearer.mean() > (0.9 if stated else 0.5))

    # A rare unit is suspected only where the field's own is ruled out.
    suspects = [u for u in possible if column.unit_inferred or u not in column.field.stated_units]
    return [unit for unit in suspects if suits_better(unit)]


def _numbers(column: Column) -> np.ndarray:
    if column.bare is None or len(set(units(column.field).values())) < 2:
        return np.empty(0)
    positive = column.bare > 0
    return np.repeat(column.bare[positive], column.counts[positive])


def _possible(column: Column) -> list[Unit]:
    """The units in which its median could be a patient's, the commonest first."""
    field, numbers = column.field, _numbers(column)
    if not len(numbers):
        return []
    middle = np.median(numbers)
    known = dict.fromkeys(units(field).values())
    return [unit for unit in known if field.low <= middle * unit.factor <= field.high]
