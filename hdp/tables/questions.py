"""What only the user can say about a file, and the error that asks for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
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

    # For training.
    positive: str | None = None  # the outcome's value to predict
    group: str | None = None  # a column whose rows stay in one fold
    drop: Sequence[str] = ()
    keep: Sequence[str] = ()  # columns to use though they look unfit
    drop_repeats: bool = False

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
            positive=later.positive or self.positive,
            group=later.group or self.group,
            drop=(*self.drop, *later.drop),
            keep=(*self.keep, *later.keep),
            drop_repeats=later.drop_repeats or self.drop_repeats,
        )


class Answer(NamedTuple):
    option: str  # as the command takes it
    label: str
    choices: Choices
    meaning: Mapping[str, Sequence[str]] = {}  # by field, what it makes of each code


class Question(InputError):
    """The file can be read in several ways, and a guess could give wrong results."""

    def __init__(self, text: str, answers: list[Answer]) -> None:
        lines = []
        for answer in answers:
            lines.append(f"\n{answer.option}  ({answer.label})")
            lines += [f"    {name}: {', '.join(codes)}" for name, codes in answer.meaning.items()]
        super().__init__("\n".join([f"{text} Choose one:", *lines]))
        self.text, self.answers = text, answers
