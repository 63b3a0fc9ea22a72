"""The verdict on a column, what only the user can say about it, and the error that asks."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from hdp.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Choices:
    sheet: str | None = None  # of a workbook, or "*" for all that share the first one's header
    encoding: str | None = None
    decimal: str | None = None  # "." or ","; the other mark then groups thousands
    coding: str | None = None
    # A header, or "column 3", to a field or the outcome; None only carries the column through.
    columns: Mapping[str, str | None] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    # Per field, what a value stands for: a level's name or a number, or None for not done.
    values: Mapping[str, Mapping[str, str | None]] = field(default_factory=dict)
    keep: Sequence[str] = ()  # columns to use though they look unfit

    # For training.
    positive: str | None = None  # the outcome's value to predict
    group: str | None = None  # a column whose rows stay in one fold
    drop: Sequence[str] = ()
    drop_repeats: bool = False

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError("The decimal mark is '.' or ','.")

    @property
    def by_hand(self) -> bool:
        return bool(self.columns or self.values)

    def __or__(self, later: "Choices") -> "Choices":
        names = {*self.values, *later.values}
        return Choices(
            sheet=later.sheet or self.sheet,
            encoding=later.encoding or self.encoding,
            decimal=later.decimal or self.decimal,
            coding=later.coding or self.coding,
            columns={**self.columns, **later.columns},
            units={**self.units, **later.units},
            values={n: {**self.values.get(n, {}), **later.values.get(n, {})} for n in names},
            positive=later.positive or self.positive,
            group=later.group or self.group,
            drop=(*self.drop, *later.drop),
            keep=tuple(dict.fromkeys((*self.keep, *later.keep))),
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
        super().__init__("\n".join([f"{text} Choose one:" if answers else text, *lines]))
        self.text, self.answers = text, answers


@dataclass(frozen=True)
class Verdict:
    """A column counts only when its meaning is settled."""

    header: str
    state: Literal["settled", "ask", "unused"]
    field: str | None = None  # that it holds, or was thought to hold
    reason: str = ""  # how it was read, or why it is unused
    question: Question | None = None

    @classmethod
    def asking(cls, header: str, field: str | None, question: Question) -> "Verdict":
        return cls(header, "ask", field, question.text, question)


def option(flag: str, *values: str) -> str:
    """As it would be typed in a shell."""
    return " ".join(f"{flag} {shlex.quote(value)}" for value in values)


def values_answer(name: str, label: str, values: Mapping[str, str | None]) -> Answer:
    typed = (f"{name}:{cell}={meaning or ''}" for cell, meaning in values.items())
    return Answer(option("--value", *typed), label, Choices(values={name: values}))


def ask_decimal(header: str, example: str) -> Question:
    digits = example.replace(".", "").replace(",", "")
    readings = {True: example.replace(",", "."), False: digits}
    answers = [
        Answer(f"--decimal {mark}", f"It is {readings[mark in example]}", Choices(decimal=mark))
        for mark in ".,"
    ]
    return Question(
        f"In {header!r}, the mark in {example} could be a decimal or a thousands separator.",
        answers,
    )


def ask_gap_code(header: str, name: str, code: float) -> Question:
    typed = f"{code:g}"
    return Question(
        f"In {header!r}, {typed} stands far from the other values, as a code for a gap would.",
        [
            values_answer(name, f"{typed} means not done", {typed: None}),
            values_answer(name, f"{typed} was measured", {typed: typed}),
        ],
    )
