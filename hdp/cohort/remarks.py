"""How a file was read, in the same words for the page, the commands and the report."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hdp.cohort.column import UNREAD, Column
from hdp.cohort.headers import resembles
from hdp.cohort.reader import Cohort
from hdp.cohort.row_checks import REJECTED, WARNING
from hdp.wording import counted, quoted

_LISTED = 12  # values of one column


class Remark(NamedTuple):
    topic: str
    text: str
    check: bool = False  # it deserves a look before the risks are used


def remarks(cohort: Cohort) -> list[Remark]:
    return [*_rows(cohort), *_columns(cohort), *_codes(cohort), *_outcome(cohort), *_people(cohort)]


def _rows(cohort: Cohort) -> Iterator[Remark]:
    table, status = cohort.table, cohort.checks["status"]
    header = f"the header on line {table.header_line}" if table.header_line else "no header"
    text = f"{counted(len(status), 'row')} from {table.form}, with {header}."
    if table.header_line is None and cohort.task.files.bare_columns:
        text += " Its columns were taken to be in the publisher's order."
    if table.decimal == ",":
        text += " Commas are decimal marks."
    if table.other_sheets:
        text += f" Sheets not read: {quoted(table.other_sheets)}."
    yield Remark("File", text, bool(table.other_sheets))
    for topic, kind in (("Rejected", REJECTED), ("Warnings", WARNING)):
        if len(notes := cohort.checks.loc[status == kind, "notes"]):
            reason = notes.mode()[0]
            line = table.cells.index[notes.index[notes == reason][0]]
            where = "On line" if len(notes) == 1 else "For example, on line"
            example = f"{where} {line:,}: {reason.partition('; ')[0]}."
            yield Remark(topic, f"{counted(len(notes), 'row')}. {example}", kind == REJECTED)


def _columns(cohort: Cohort) -> Iterator[Remark]:
    absent = [name for name in cohort.task.names if name not in cohort.columns]
    if cohort.carried:
        close = {text: resembles(cohort.task, text) for text in cohort.carried[: 5 * _LISTED]}
        hints = [f" If {quoted([t])} is {n}, map it." for t, n in close.items() if n in absent]
        text = f"{quoted(cohort.carried)}: carried through, not used." + "".join(hints)
        yield Remark("Not recognised", text, bool(hints))
    if absent:
        sparse = cohort.task.optional.all() and 2 * len(absent) > len(cohort.task.fields)
        yield Remark("Not in the file", f"{', '.join(absent)}: taken as not done.", bool(sparse))
    for name, column in cohort.columns.items():
        if column.unit and column.converted:
            why = f", as its values cannot be {column.field.unit}" if column.unit_inferred else ""
            text = f"{name} was converted from {column.unit.name}{why}."
            yield Remark("Units", text, column.unit_inferred)
        wrong = column.counts[column.field.impossible(column.meanings)].sum()
        if not column.field.levels and wrong > max(5, len(column.rows) / 4):
            text = f"{name} is impossible in {wrong:,} rows, so the others may be in another unit."
            yield Remark("Units", text, True)


def _codes(cohort: Cohort) -> Iterator[Remark]:
    if cohort.public_copy:
        text = (
            f"Most rows are patients of the public {cohort.task.layout} data. Their records show "
            "what this file's codes and words mean, so no coding has to be named, and none applies."
        )
    elif cohort.coding:
        text = f"{cohort.coding.name}. {cohort.coding.label}."
    else:
        text = "Words mean what they say."
    yield Remark("Coding", text)


def _outcome(cohort: Cohort) -> Iterator[Remark]:
    if cohort.outcome_question:
        yield Remark("Outcome", f"{cohort.outcome_question.text} It is not used.", True)
    elif cohort.outcomes is not None:
        column, outcomes = cohort.columns[cohort.task.outcome], cohort.outcomes
        sides = [_words(column, value) or "nothing" for value in (1, 0)]
        text = (
            f"In {quoted([column.header])}, {sides[0]} is read as present and {sides[1]} as absent:"
            f" {outcomes.sum():,.0f} of {counted(outcomes.count(), 'patient')} had it."
        )
        if inverted := bool((column.among(["0"]) & (column.meanings == 1)).any()):
            text += " That is the reverse of the usual."
        if unknown := int(outcomes.isna().sum()):
            text += f" It is blank or not understood in {counted(unknown, 'row')}."
        yield Remark("Outcome", text, inverted or bool((column.meanings == UNREAD).any()))


def _people(cohort: Cohort) -> Iterator[Remark]:
    if repeated := int(cohort.repeated.sum()):
        text = f"{counted(repeated, 'row')} with the same findings as an earlier one."
        yield Remark("Repeats", f"{text} All are scored, and validation counts each patient once.")
    rows = cohort.training_row.to_numpy()
    if not (seen := rows >= 0).any():
        yield Remark("Training data", "No row was recognised as a training patient.")
        return
    text = (
        f"{counted(seen.sum(), 'row')} matched patients that the model was trained on, so those "
        "risks are no independent test."
    )
    if maybe_training := int(cohort.maybe_training.sum()):
        text += f" {maybe_training:,} more may be such patients with their gaps filled in."
    if filled := (
        np.isnan(cohort.training.codes[rows[seen]]) & ~np.isnan(cohort.codes[seen])
    ).sum():
        text += f" The file has {counted(filled, 'value')} where their records have none."
    yield Remark("Training data", text, bool(seen.mean() > 0.01))  # a few match by chance


def _words(column: Column, meaning: float) -> str:
    found = column.values[np.isclose(column.meanings, meaning, equal_nan=True)].str.strip()
    words = sorted({word[:20] for word in found if word})
    return ", ".join(words[:_LISTED]) + (", ..." if len(words) > _LISTED else "")


def read_as(column: Column) -> str:
    """Its unit, or what each of its codes and words was taken for."""
    field = column.field
    if not field.levels:
        return (
            f"{column.unit.name}, converted"
            if column.unit and column.converted
            else field.unit or "a number"
        )
    meanings = [*enumerate(field.level_names), (np.nan, "not done"), (UNREAD, "not understood")]
    pairs = [(_words(column, code), name) for code, name in meanings]
    return "; ".join(name if word == name else f"{word} = {name}" for word, name in pairs if word)
