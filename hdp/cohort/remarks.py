"""How a file was read, in the same words for the page, the commands and the report."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hdp.cohort import mappings
from hdp.cohort.column import UNREAD, Column
from hdp.cohort.reader import Cohort
from hdp.cohort.row_checks import REJECTED, WARNING
from hdp.risk.setting import TRAINING
from hdp.tables.heading import words_of
from hdp.tasks.vocabulary import resembles
from hdp.wording import counted, quoted

if TYPE_CHECKING:
    from hdp.risk.model import RiskModel

NOT_RECOGNISED = "Not recognised"
_LISTED = 12  # values of one column


class Remark(NamedTuple):
    topic: str
    text: str
    check: bool = False  # it deserves a look before the risks are used


def remarks(cohort: Cohort, model: "RiskModel | None" = None) -> list[Remark]:
    """With the `model` that scores it, also what its setting makes of the file."""
    read = [*_rows(cohort), *_columns(cohort), *_codes(cohort), *_outcome(cohort), *_people(cohort)]
    return [*read, *setting_remarks(cohort, model)] if model else read


def setting_remarks(cohort: Cohort, model: "RiskModel") -> Iterator[Remark]:
    if cohort.public_copy and model.task.clinic_fields and model.setting.key == TRAINING:
        text = "These are the training patients, so their risks are stated for that population."
        yield Remark("Setting", text, not model.setting_chosen)
    known = dict(zip(cohort.task.names, (~np.isnan(cohort.codes)).any(axis=0), strict=True))
    if unused := [name for name in known if known[name] and name not in model.fields]:
        headers = quoted([cohort.columns[name].header for name in unused])
        yield Remark("Not used", f"{headers}: only the clinic setting weighs these.", True)
    elif model.clinic and cohort.task.names == list(model.fields):
        replaced = np.isnan(model.clinic.used(cohort.codes)) & ~np.isnan(cohort.codes)
        for name, rows in zip(model.fields, replaced.sum(axis=0), strict=True):
            if rows:
                text = f"{name} in {counted(rows, 'row')}, where a modern test takes its place."
                yield Remark("Not used", text)


def _rows(cohort: Cohort) -> Iterator[Remark]:
    table, status = cohort.table, cohort.checks["status"]
    lines = " and ".join(map(str, table.header_lines))
    header = f"the header on line{'s' * (' ' in lines)} {lines}" if lines else "no header"
    text = f"{counted(len(status), 'row')} from {table.form}, with {header}."
    if table.header_line is None and cohort.task.files.bare_columns:
        text += " Its columns were taken to be in the publisher's order."
    if table.decimal == ",":
        text += " Commas are decimal marks."
    if table.other_sheets:
        text += f" Sheets not read: {quoted(table.other_sheets)}."
    yield Remark("File", " ".join([text, *table.notes]), bool(table.other_sheets or table.notes))
    for topic, kind in (("Rejected", REJECTED), ("Warnings", WARNING)):
        if len(notes := cohort.checks.loc[status == kind, "notes"]):
            reason = notes.mode()[0]
            line = table.cells.index[notes.index[notes == reason][0]]
            where = "On line" if len(notes) == 1 else "For example, on line"
            example = f"{where} {line:,}: {reason.partition('; ')[0]}."
            yield Remark(topic, f"{counted(len(notes), 'row')}. {example}", kind == REJECTED)


def _columns(cohort: Cohort) -> Iterator[Remark]:
    task = cohort.task.extended
    lacking = [field for field in task.fields if field.name not in cohort.columns]
    absent = [field.name for field in lacking if field.learned]
    unused = [verdict for verdict in cohort.verdicts if verdict.state == "unused"]
    if unknown := [verdict.header for verdict in unused if not verdict.reason]:
        text = f"{quoted(unknown)}: carried through, not used."
        for header in cohort.unrecognised[: 5 * _LISTED]:
            if (field := resembles(task, header)) in lacking and field:
                text += f" If {quoted([header])} is {field.name}, map it."
        if cohort.unrecognised:
            text += " Tests are missing, so map any of these that holds one."
            text += f" {mappings.offer(task, cohort.table)}".rstrip() * (not cohort.choices.by_hand)
        yield Remark(NOT_RECOGNISED, text, bool(cohort.unrecognised))
    for verdict in unused:
        if verdict.reason and verdict.field != task.outcome:
            yield Remark("Not used", f"{quoted([verdict.header])}: {verdict.reason}.", True)
    if absent:
        sparse = task.optional.all() and 2 * len(absent) > len(task.fields)
        yield Remark("Not in the file", f"{', '.join(absent)}: taken as not done.", bool(sparse))
    for name, column in cohort.columns.items():
        if name in cohort.choices.columns.values() and (
            set(words_of(column.header)) & set(column.field.unlike)
        ):
            text = f"{quoted([column.header])} is read as {name}, which its name speaks against."
            yield Remark("Mapped by hand", text, True)
        if column.unit and column.converted:
            why = f", as its values cannot be {column.field.unit}" if column.unit_inferred else ""
            text = f"{name} was converted from {column.unit.name}{why}."
            yield Remark("Units", text, column.unit_inferred)
        if column.figures and (limits := column.figures.limits).any():
            text = (
                f"{name} is beyond a limit in {counted(column.counts[limits].sum(), 'row')}, as in "
                f"{quoted(column.values[limits].tolist()[:1])}, and was read as that limit."
            )
            yield Remark("Limits", text)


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
        text = f"{cohort.outcome_question.text} Scoring needs none, and validation will ask."
        yield Remark("Outcome", text, True)
    elif cohort.outcomes is not None:
        column, outcomes = cohort.columns[cohort.task.outcome], cohort.outcomes
        sides = [_words(column, value) or "nothing" for value in (1, 0)]
        text = (
            f"In {quoted([column.header])}, {sides[0]} is read as present and {sides[1]} as absent:"
            f" {outcomes.sum():,.0f} of {counted(outcomes.count(), 'patient')} had it."
        )
        if inverted := bool((column.among(["0"]) & (column.meanings == 1)).any()):
            text += " That is the reverse of the usual."
        if cohort.stricter_outcome:
            text += f" {stricter_outcome(cohort)}"
        if unknown := int(outcomes.isna().sum()):
            text += f" It is blank or not understood in {counted(unknown, 'row')}."
        odd = inverted or cohort.stricter_outcome or (column.meanings == UNREAD).any()
        yield Remark("Outcome", text, bool(odd))


def stricter_outcome(cohort: Cohort) -> str:
    example = cohort.task.files.stricter_outcome
    return (
        "It counts only some of the patients whose records have the outcome"
        + f", as a file of {example} does" * bool(example)
        + ", and the risks are of the wider outcome."
    )


def _people(cohort: Cohort) -> Iterator[Remark]:
    if repeated := int(cohort.repeated.sum()):
        text = f"{counted(repeated, 'row')} with the same findings as an earlier one."
        yield Remark("Repeats", f"{text} All are scored, and validation counts each patient once.")
    if cohort.training.summary:
        yield Remark("Training data", "They are not here, so no row can be checked against them.")
        return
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
