"""A table's columns, each read and given its verdict."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from hdp.cohort import outcome
from hdp.cohort.codings import apply_coding, find_coding, settle_coding
from hdp.cohort.column import Column, read_column
from hdp.cohort.copies import Copy, read_as_copy
from hdp.cohort.headers import check_columns, hints_at_outcome, match_columns
from hdp.cohort.units import with_unit
from hdp.cohort.verdicts import Evidence, is_something_else, judge, trained_values, typical
from hdp.errors import InputError
from hdp.tables.purpose import may_hold_findings
from hdp.tables.questions import Choices, Question, Verdict
from hdp.tables.table import Table
from hdp.tasks import BUILT_IN, Dataset
from hdp.tasks.fields import Coding
from hdp.tasks.headers import Header
from hdp.tasks.vocabulary import all_fields

_ENOUGH = 2000  # rows to tell a name from a finding


@dataclass(frozen=True, eq=False)
class Settled:
    columns: dict[str, Column]  # by the name of the field or the outcome
    verdicts: tuple[Verdict, ...]  # one for each of the table's columns
    unrecognised: tuple[str, ...]  # the headers that may hold a test that has no column
    copy: Copy | None
    coding: Coding | None


def settle(table: Table, training: Dataset, choices: Choices) -> Settled:
    """Codes are settled by the training patients if most rows are theirs, else words mean what
    they say, and else the user is asked."""
    task = training.task
    chosen = find_coding(task, choices.coding)
    found = match_columns(table, task, choices.columns)
    check_columns(table, task, found, by_hand=bool(choices.columns))
    for name in {*choices.units, *choices.values} - all_fields(task).keys():
        raise InputError(f"There is no field {name!r}. Choose from: {', '.join(all_fields(task))}.")

    read = [_read(table, training, choices, place, header) for place, header in found.items()]
    evidence = Evidence(table, training, choices, {column.field.name: column for column in read})
    verdicts = {
        column.place: Verdict(column.header, "unused", column.field.name, reason)
        for column in read
        if (reason := is_something_else(column, evidence))
    }
    read = [column for column in read if column.place not in verdicts]
    # The template's outcome may be left blank.
    outcomes = [c for c in read if c.field.name == task.outcome and not np.isnan(c.meanings).all()]
    columns = {c.field.name: c for c in read if c.field.name != task.outcome or [c] == outcomes}
    evidence = replace(evidence, columns=columns | _diastolic(evidence, columns))
    evidence, copy, coding = _decoded(evidence, chosen)

    for column in evidence.columns.values():
        verdict = judge(column, evidence)
        if column.place not in verdicts or verdict.question:  # two pressures may share it
            verdicts[column.place] = verdict
    declined = {table.position(text) for text, name in choices.columns.items() if not name}
    unknown = [i for i in range(len(table.headers)) if i not in {*found, *declined}]
    if question := _outcome_question(evidence, outcomes, unknown, copy):
        verdicts |= {c.place: Verdict.asking(c.header, task.outcome, question) for c in outcomes}
    return Settled(
        columns=dict(evidence.columns),
        verdicts=tuple(
            verdicts.get(place) or Verdict(header, "unused")
            for place, header in enumerate(table.headers)
        ),
        unrecognised=_unrecognised(evidence, unknown),
        copy=copy,
        coding=coding,
    )


def _read(
    table: Table,
    training: Dataset,
    choices: Choices,
    place: int,
    says: Header,
    shared: bool = False,
) -> Column:
    values = trained_values(training, says.field)
    seen = (values.min(), values.max()) if len(values) else (np.nan, np.nan)
    column = read_column(table, place, says, choices, seen, shared=shared)
    return with_unit(column, choices, typical(training, says.field))


def _diastolic(evidence: Evidence, columns: dict[str, Column]) -> dict[str, Column]:
    """A column of 120/80 also holds the field that follows the systolic pressure."""
    found, fields = {}, evidence.task.fields
    for first, second in pairwise(fields):
        column = columns.get(first.name)
        wanted = (first.paired, second.paired) == (1, 2) and second.name not in columns
        if wanted and column and column.figures and not np.isnan(column.figures.diastolic).all():
            says = Header(second, column.says.unit)
            found[second.name] = _read(
                evidence.table, evidence.training, evidence.choices, column.place, says, True
            )
    return found


def _decoded(
    evidence: Evidence, chosen: Coding | None
) -> tuple[Evidence, Copy | None, Coding | None]:
    task, columns = evidence.task, evidence.columns
    original = BUILT_IN.get(task.layout)
    learned = {name: column for name, column in columns.items() if column.field.learned}
    if original and (copy := read_as_copy(original, learned, task.outcome)):
        return replace(evidence, columns={**columns, **copy.columns}, public_copy=True), copy, None
    try:
        coding = settle_coding(task, columns, chosen)
    except Question as question:
        return replace(evidence, coding_question=question), None, None
    decoded = apply_coding(task, columns, coding) if coding else columns
    return replace(evidence, columns=decoded), None, coding


def _outcome_question(
    evidence: Evidence, outcomes: list[Column], unknown: list[int], copy: Copy | None
) -> Question | None:
    if len(outcomes) > 1:
        return outcome.ask_which(evidence, [column.place for column in outcomes])
    if outcomes and copy and copy.outcome == "other":
        return outcome.ask_if_trusted(outcomes[0], evidence)
    return outcome.which_outcome(outcomes[0], evidence, unknown) if outcomes else None


def _unrecognised(evidence: Evidence, unknown: list[int]) -> tuple[str, ...]:
    task, table = evidence.task, evidence.table
    if all(field.name in evidence.columns for field in task.fields if field.learned):
        return ()
    cells = table.cells.head(_ENOUGH).drop(table.faults.index, errors="ignore")
    return tuple(
        table.address(place)
        for place in unknown
        if not hints_at_outcome(task, table.headers[place])
        and may_hold_findings(table.headers[place], cells.iloc[:, place])
    )
