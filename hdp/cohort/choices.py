"""What only the user can say about a file, and the error that asks for it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from textwrap import indent
from typing import NamedTuple

from hdp.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Choices:
    coding: str | None = None
    # A header, or "column 3", to a field or the outcome; None only carries the column through.
    columns: Mapping[str, str | None] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    # Per field, what a value stands for: a level's name, or None for not done.
    values: Mapping[str, Mapping[str, str | None]] = field(default_factory=dict)

    @property
    def by_hand(self) -> bool:
        return bool(self.columns or self.values)

    def __or__(self, later: "Choices") -> "Choices":
        names = {*self.values, *later.values}
        return Choices(
            coding=later.coding or self.coding,
            columns={**self.columns, **later.columns},
            units={**self.units, **later.units},
            values={n: {**self.values.get(n, {}), **later.values.get(n, {})} for n in names},
        )


class Answer(NamedTuple):
    option: str  # as the command takes it
    label: str
    meaning: str
    choices: Choices


class Question(InputError):
    """The file can be read in several ways, and a guess could give wrong risks."""

    def __init__(self, text: str, answers: list[Answer]) -> None:
        lines = [
            f"\n{a.option}  ({a.label})\n{indent(a.meaning, '    ')}".rstrip() for a in answers
        ]
        super().__init__("\n".join([f"{text} Choose one:", *lines]))
        self.text, self.answers = text, answers
