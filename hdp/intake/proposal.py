"""From the user's file to a proposed task, with notes on how it was read and any questions."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from hdp.cohort.reader import Cohort, cohort_from_table, open_table
from hdp.cohort.remarks import read_as, remarks
from hdp.cohort.subjects import find_subjects, keys_of
from hdp.errors import InputError
from hdp.intake import checks, infer
from hdp.tables.cells import letters
from hdp.tables.opening import open_source
from hdp.tables.purpose import is_identifier
from hdp.tables.questions import Choices, Question, Verdict
from hdp.tables.sheet import Source
from hdp.tables.table import Table
from hdp.tasks import get_dataset
from hdp.tasks.stored import describe_field
from hdp.wording import quoted

GROUP = "hdp group"  # the stored column holds a counter, never the user's identifiers


@dataclass(frozen=True, eq=False)
class Proposal:
    """A task as it would be stored. It can be trained once it has no `questions` left."""

    description: dict[str, Any] = field(default_factory=dict)  # as task.toml holds it
    table: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    notes: list[str] = field(default_factory=list)  # how the file was read
    questions: list[Question] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)  # one for each column


def propose(
    source: Source | pd.DataFrame,
    *,
    target: str | None = None,
    task: str | None = None,
    choices: Choices | None = None,
    sheet: str | None = None,
) -> Proposal:
    """Read a path or an upload: any table with a `target` column, or a cohort of a built-in `task`.

    Each answer to a question holds the `choices` that settle it: add them, and propose again.
    """
    choices = Choices(sheet=sheet) | (choices or Choices())
    try:
        if task and not (target or choices.positive):
            training = get_dataset(task)
            table = open_table(source, training.task, choices.sheet, choices.encoding, ask=True)
            return _known_task(cohort_from_table(table, training, choices), choices)
        if target and not (task or choices.coding or choices.columns or choices.units):
            return _new_task(_table_with(target, source, choices), target, choices)
    except Question as question:  # one that stops the reading
        return Proposal(questions=[question])
    raise InputError(
        "Give either --task, for a cohort with a built-in task's fields (and its --coding, "
        "--column or --unit), or --target COLUMN, for any other table."
    )


def revised(proposal: Proposal, changes: Mapping[str, Mapping[str, Any]]) -> Proposal:
    """With these entries of task.toml changed, by field: `label`, `unit`, `trend` or `required`."""
    fields = [one | dict(changes.get(one["name"], {})) for one in proposal.description["fields"]]
    return replace(proposal, description=proposal.description | {"fields": fields})


def headers_of(source: Source | pd.DataFrame, choices: Choices) -> list[str]:
    """To choose the outcome from."""
    return _headers(open_source(source, choices, lambda _: False, lambda _: True, ask=True))


def _table_with(target: str, source: Source | pd.DataFrame, choices: Choices) -> Table:
    def is_target(header: str) -> bool:
        return letters(header) == letters(target)

    def has_target(table: Table) -> bool:
        return any(map(is_target, [*table.headers, *(one.name for one in table.headings)]))

    return open_source(source, choices, is_target, has_target, ask=True)


def _known_task(cohort: Cohort, choices: Choices) -> Proposal:
    """The user's cohort in a built-in task's fields, read as for scoring."""
    task, table = cohort.task, cohort.table
    cohort.check_usable()
    if not task.layout:
        raise InputError(f"{task.name} is a task of your own. Make it again with --target COLUMN.")
    if cohort.outcome_question:
        raise cohort.outcome_question
    if cohort.outcomes is None:
        raise InputError(f"Training needs an outcome column. Name it {task.outcome!r}.")
    notes = [f"{remark.topic}: {remark.text}" for remark in remarks(cohort)]
    notes += [
        f"Read {c.header!r} as {name}: {read_as(c)}."
        for name, c in cohort.columns.items()
        if c.field.learned
    ]
    if rejected := len(cohort.checks) - len(cohort.patients):
        notes.append(
            f"{rejected:,} rows are rejected and left out. `hdp score` gives each one's reason."
        )
    lines = table.cells.index[cohort.patients.index]
    learned = [field.name for field in task.fields if field.learned]
    patients = cohort.patients[learned].set_axis(lines)
    if further := [c.header for c in cohort.columns.values() if not c.field.learned]:
        notes.append(f"Left out {quoted(further)}. To learn from these too, use --target COLUMN.")
    if never := [task.field(n).label for n in learned if patients[n].isna().all()]:
        notes.append(f"No patient has {', '.join(never)}, so these will count for nothing.")
    unused = [i for i, verdict in enumerate(cohort.verdicts) if verdict.state == "unused"]
    read = Proposal({"layout": task.layout}, patients, notes, [], list(cohort.verdicts))
    return _checked(
        read, table, choices, cohort.outcomes.set_axis(lines).rename(task.outcome), unused
    )


def _new_task(table: Table, target: str, choices: Choices) -> Proposal:
    if len(table.faults):
        raise InputError(f"On line {table.faults.index[0]}, {table.faults.iloc[0]}.")
    headers = _headers(table)
    if twice := [header for header in headers if headers.count(header) > 1]:
        raise InputError(f"Two columns are named {twice[0]!r}. Rename one.")
    place, told = _place(table, target), {_place(table, k): v for k, v in choices.values.items()}
    target, heading = headers[place], table.headings[place]
    outcomes, negative, positive = infer.infer_outcome(
        target,
        infer.with_answers(table.cells.iloc[:, place], heading, told.get(place, {})),
        choices.positive,
        infer.legend_of(heading),
    )

    kept = {_place(table, name) for name in choices.keep}
    readings = {_place(table, name): _left_out(table, name, "as asked") for name in choices.drop}
    if choices.group:
        readings[_place(table, choices.group)] = _left_out(table, choices.group, "it is the group")
    how = f"the outcome, which {positive!r} has and {negative!r} has not"
    readings[place] = infer.Reading(Verdict(target, "settled", target, how))
    for i, header in enumerate(headers):
        if i not in {*readings, *kept} and is_identifier(header, table.cells.iloc[:, i]):
            reason = "it looks like an identifier. To use it, add --keep"
            readings[i] = _left_out(table, header, reason)
        elif i not in readings:
            readings[i] = infer.read_field(table, i, header, told.get(i, {}), choices.decimal)
    verdicts = [readings[i].verdict for i in range(len(headers))]
    found = [one for i in range(len(headers)) for one in readings[i].fields]
    if asked := [verdict.question for verdict in verdicts if verdict.question and not found]:
        raise asked[0]
    if not 0 < len(found) <= checks.MAX_FIELDS:
        raise InputError(f"The table has {len(found)} usable columns; 1 to 100 can be trained on.")

    description = {
        "outcome": target,
        "outcome_label": f"{target} = {positive}",
        "event": f"had {target} = {positive}",
        "positive": positive,
        "negative": negative,
        "fields": [describe_field(one.field) for one in found],
    }
    patients = pd.DataFrame({one.field.name: one.values for one in found})
    candidates = [i for i in range(len(headers)) if i not in {place, *kept}]
    read = Proposal(description, patients, verdicts=verdicts)
    proposal = _checked(read, table, choices, outcomes.rename(target), candidates)
    rows = proposal.table
    for i, header in enumerate(headers):
        if i not in kept and readings[i].fields:
            question = checks.leak(rows[header], rows[target]) or checks.follow_up(rows[header])
            verdicts[i] = Verdict.asking(header, header, question) if question else verdicts[i]
    return replace(
        proposal,
        notes=[*_account(table, verdicts), *proposal.notes],
        questions=[*proposal.questions, *(one.question for one in verdicts if one.question)],
    )


def _left_out(table: Table, name: str, reason: str) -> infer.Reading:
    return infer.Reading(Verdict(_headers(table)[_place(table, name)], "unused", reason=reason))


def _account(table: Table, verdicts: list[Verdict]) -> list[str]:
    """How each column was read, and then the file."""
    verbs = {"settled": "Read", "unused": "Left out"}
    notes = [f"{verbs[v.state]} {v.header!r}: {v.reason}." for v in verdicts if v.state in verbs]
    sheets = [f"Sheets not read: {quoted(table.other_sheets)}."] * bool(table.other_sheets)
    return [
        *notes,
        " ".join([f"{len(table.cells):,} rows from {table.form}.", *sheets, *table.notes]),
    ]


def _checked(
    read: Proposal, source: Table, choices: Choices, outcomes: pd.Series, candidates: list[int]
) -> Proposal:
    """Add the outcomes to the patients that were `read`. All are indexed by the file's lines.

    `candidates` are the places of the columns that may name the patient.
    """
    description, patients, notes, questions = read.description, read.table, [*read.notes], []
    if unknown := int(outcomes.isna().sum()):
        notes.append(f"{unknown:,} rows have no outcome and are left out.")
    table = patients.join(outcomes).dropna(subset=outcomes.name).astype({outcomes.name: int})
    cells = source.cells.set_axis(_headers(source), axis=1).loc[table.index]
    if choices.group:
        column = cells.iloc[:, [_place(source, choices.group)]]
        table[GROUP] = _groups(column, table[patients.columns], table[outcomes.name])
        notes.append(f"{column.columns[0]!r} makes {table[GROUP].nunique():,} groups.")
        description = description | {"group": GROUP}

    repeats = checks.repeated_rows(table[patients.columns], table.get(GROUP))
    if repeats.any() and not choices.drop_repeats:
        questions.append(checks.ask_about_repeats(table.index[repeats]))
    elif repeats.any():
        notes.append(f"{repeats.sum():,} rows repeat an earlier patient and are left out.")
    table, cells = table[~repeats], cells[~repeats]

    dropped = {cells.columns[_place(source, name)] for name in choices.drop}
    for subjects in find_subjects(
        cells.iloc[:, candidates], table[patients.columns], table[outcomes.name]
    ):
        if question := checks.ask_about_subjects(subjects, table.get(GROUP)):
            if subjects.header in dropped:
                notes.append(f"{question.text} If so, the figures will be too good.")
            else:
                questions.append(question)
            break
    checks.check_events(table[outcomes.name], table.get(GROUP))
    left_out = len(source.cells) - len(patients), unknown, int(repeats.sum())
    flow = dict(zip(("Rejected", "No outcome", "Repeats"), left_out, strict=True))
    description = description | {"left_out": flow}
    return Proposal(description, table.reset_index(drop=True), notes, questions, read.verdicts)


def _groups(column: pd.DataFrame, patients: pd.DataFrame, outcomes: pd.Series) -> pd.Series:
    """A number for each patient, who may be named by a part of the cell."""
    found = find_subjects(column, patients, outcomes)
    keys = keys_of(column.iloc[:, 0])
    if keys.isna().any():
        line = keys.index[keys.isna()][0]
        raise InputError(f"Line {line} has no {column.columns[0]!r}, the group column.")
    keys = found[0].keys.fillna(keys) if found else keys
    return pd.Series(pd.factorize(infer.words_in(keys))[0], keys.index)


def _headers(table: Table) -> list[str]:
    return [header or f"unnamed {i + 1}" for i, header in enumerate(table.headers)]


def _place(table: Table, name: str) -> int:
    """Of the column that the user means by this name."""
    headers = _headers(table)
    try:
        return headers.index(name) if headers.count(name) == 1 else table.position(name)
    except InputError:
        raise InputError(
            f"The file has no single column {name!r}. Its columns are {quoted(headers, 40)}."
        ) from None
