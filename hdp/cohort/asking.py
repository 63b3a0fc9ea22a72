"""The questions about a column, each with the answers that would settle it."""

from collections.abc import Sequence

import numpy as np

from hdp.cohort.column import UNREAD, Column
from hdp.tables.questions import Answer, Choices, Question, option, values_answer
from hdp.tables.table import Table
from hdp.tasks import Unit
from hdp.tasks.vocabulary import unit_names
from hdp.wording import counted, in_sentence, quoted


def use_as(address: str, name: str, label: str) -> Answer:
    return Answer(option("--column", f"{address}={name}"), label, Choices(columns={address: name}))


def _leave_out(column: Column, address: str) -> list[Answer]:
    unused = Choices(columns={address: None})
    answer = Answer(option("--column", f"{address}="), "Leave the column unused", unused)
    return [] if column.field.required else [answer]


def is_it(column: Column, address: str, why: str) -> Question:
    label = in_sentence(column.field.label)
    return Question(
        f"{column.header!r} {why}, so it may not be {label}.",
        [use_as(address, column.field.name, f"It is {label}"), *_leave_out(column, address)],
    )


def foreign_unit(column: Column, address: str) -> Question:
    known = " or ".join(unit_names(column.field)) or column.allowed
    return Question(
        f"{column.header!r} is in {column.says.foreign_unit}, which cannot be converted: "
        f"{column.field.name} must be {'in ' * bool(column.field.unit)}{known}.",
        _leave_out(column, address),
    )


def which_unit(column: Column, rivals: Sequence[Unit], address: str) -> Question:
    name, now = column.field.name, column.unit.name if column.unit else column.field.unit
    fits = 2 * column.counts[column.misfits].sum() < column.counts.sum()
    units = [now] * bool(fits) + [unit.name for unit in rivals]
    answers = [Answer(f"--unit {name}={u}", u, Choices(units={name: u})) for u in units]
    if column.says.unit:
        text = f"states {now}, but its values look like {rivals[0].name}"
    else:
        text = f"names no unit, and its values could be in {' or in '.join(units)}"
    return Question(f"{quoted([column.header])} {text}.", answers + _leave_out(column, address))


def swapped(lower: Column, upper: Column, rows: int, table: Table) -> Question:
    low, high = table.address(lower.place), table.address(upper.place)
    columns = {low: upper.field.name, high: lower.field.name}
    typed = option("--column", *(f"{header}={name}" for header, name in columns.items()))
    return Question(
        f"{lower.header!r} is above {upper.header!r} in {counted(rows, 'row')}.",
        [
            Answer(typed, "The two are the other way round", Choices(columns=columns)),
            Answer(option("--keep", low), "They are as written", Choices(keep=[low])),
        ],
    )


def _either_way(column: Column, one: str, two: str, gap: str | None = None) -> list[Answer]:
    field, answers = column.field, []
    for first, second in field.levels, field.levels[::-1]:
        label = f"{one} is {first.label.lower()} and {two} is {second.label.lower()}"
        values = {one: first.name, two: second.name} | ({gap: None} if gap else {})
        answers.append(
            values_answer(field.name, label + f"; {gap} is not done" * bool(gap), values)
        )
    return answers


def ones_and_twos(column: Column) -> Question:
    if "0" not in column.words:
        held = "1 and 2" if "2" in column.words else "only 1, where other columns hold 1 and 2"
        text = f"{column.header!r} holds {held}, and does not say which is which."
        return Question(text, _either_way(column, "1", "2"))
    answers = _either_way(column, "1", "2", gap="0") + _either_way(column, "0", "1", gap="2")[:1]
    if np.isfinite(column.meanings[column.among("2")]).all():
        grades = {"0": "0", "1": "1", "2": "1"}
        answers.append(values_answer(column.field.name, "1 and 2 are grades of it", grades))
    return Question(
        f"{column.header!r} holds 0, 1 and 2, but {column.field.name} has two values.", answers
    )


def misfits(column: Column, counts: np.ndarray, address: str, notes: Sequence[str]) -> Question:
    field, order = column.field, np.argsort(-counts, kind="stable")
    typed = {column.words[i]: column.values[i].strip() for i in order[:200] if counts[i]}
    wrong = list({column.words[i]: None for i in order[:200] if counts[i] and column.misfits[i]})
    shown = [typed[word] for word in wrong]
    text = (
        f"In {column.header!r}, {counts[column.misfits].sum():,} of {counts.sum():,} values do "
        f"not fit, such as {quoted(shown[:4])}: {field.name} must be {column.allowed}."
    )
    answers = []
    if two := len(field.levels) == len(typed) == 2:
        answers += _either_way(column, *typed.values())
    if len(wrong) == 1 and not two:
        answers += [
            values_answer(field.name, f"{shown[0]} is {field.brief(i).lower()}", {shown[0]: name})
            for i, name in enumerate(field.level_names[:4])
        ]
    if len(wrong) == 1 and not field.required:
        answers.append(values_answer(field.name, f"{shown[0]} means not done", {shown[0]: None}))
    if field.levels and not answers and (column.meanings == UNREAD).any():
        example = option("--value", f"{field.name}:{shown[0]}={field.level_names[0]}")
        text += f" Map each value by hand, as in {example}."
    if counts[~column.misfits].any() and not two:
        label = "Reject those rows, and trust the rest"
        answers.append(Answer(option("--keep", address), label, Choices(keep=[address])))
    return Question(" ".join([text, *notes]), answers + _leave_out(column, address))
