"""Findings as a person types them into the form.

The boxes are text boxes: a browser's number box drops a decimal comma unseen, so that 0,21 would
be scored as 21.
"""

import dataclasses
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from hdp.errors import InputError
from hdp.tasks.fields import Field, Unit
from hdp.tasks.task import Findings

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
_THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True)
class Reading:
    findings: dict[str, float | str]  # in the fields' own units, less the tests not done
    units: dict[str, Unit]  # by field, where another unit was chosen
    problems: dict[str, str]  # by field, why its entry is refused
    missing: list[str]  # the required fields that are blank

    @property
    def complete(self) -> bool:
        return bool(self.findings) and not self.problems and not self.missing


@dataclass
class Entries:
    """What some boxes hold, by field: the text or level, and the name of the unit."""

    typed: dict[str, str] = dataclasses.field(default_factory=dict)
    units: dict[str, str] = dataclasses.field(default_factory=dict)

    @classmethod
    def of(cls, fields: Sequence[Field], findings: Findings) -> Self:
        entries = cls()
        for field in fields:
            if (value := findings.get(field.name)) is None or pd.isna(value):
                continue
            entries.typed[field.name] = (
                value if isinstance(value, str) else np.format_float_positional(value, 10, trim="-")
            )
            if field.other_units:
                entries.units[field.name] = field.unit
        return entries

    def __bool__(self) -> bool:
        return any(self.typed.values())

    def unit(self, field: Field) -> str:
        return self.units.get(field.name, "" if field.unit_required else field.unit)

    def read(self, fields: Sequence[Field]) -> Reading:
        found = Reading({}, {}, {}, [])
        for field in fields:
            for unit in field.other_units:
                if unit.name == self.unit(field):
                    found.units[field.name] = unit
            if self.typed.get(field.name, "").strip():
                try:
                    found.findings[field.name] = self._value(field, found.units.get(field.name))
                except InputError as error:
                    found.problems[field.name] = str(error)
            elif field.required:
                found.missing.append(field.name)
        return found

    def _value(self, field: Field, unit: Unit | None) -> float | str:
        typed = self.typed[field.name]
        if field.unit_required and not self.unit(field):
            raise InputError("Choose its unit.")
        if not field.levels:
            return parse_entry(field, typed, unit)
        if typed not in field.level_names:  # the task was trained again while the patient was open
            raise InputError("The task no longer has this value. Choose another.")
        return typed


def parse_entry(field: Field, typed: str, unit: Unit | None = None) -> float:
    """The value in the field's own unit, or NaN for a blank."""
    text = typed.strip().replace("−", "-")
    if not text:
        if field.required:
            raise InputError(f"{field.label} is required.")
        return np.nan
    if _THOUSANDS_OR_DECIMALS.fullmatch(text):
        raise InputError(
            "The comma could mean thousands or decimals. Use a point, or leave it out."
        )
    factor = unit.factor if unit else 1
    value = float(text.replace(",", ".")) * factor if _NUMBER.fullmatch(text) else np.inf
    if not field.impossible(np.array(value)):
        return value
    if unit:
        low, high = field.low / factor, field.high / factor
        raise InputError(
            f"Must be a number from {round(low, 1):g} to {round(high, 1):g} {unit.name}."
        )
    raise InputError(f"Must be {field.allowed}." + " Check the unit." * bool(field.other_units))
