"""From the user's file to a proposed task, with notes on how it was read and any questions."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from hdp.cohort.reader import Cohort, cohort_from_table, open_table
from hdp.cohort.remarks import remarks
from hdp.errors import InputError
from hdp.intake import checks, infer
from hdp.tables.cells import is_gap, letters
from hdp.tables.questions import Choices, Question
from hdp.tables.sheet import Sheet, Source, read_sheet
from hdp.tables.table import find_table
from hdp.tasks import get_dataset
from hdp.tasks.stored import describe_field

GROUP = "hdp group"  # the stored column holds a counter, never the user's identifiers


@dataclass(frozen=True, eq=False)
class Proposal:
    """A task as it would be stored. It can be trained once it has no `questions` left."""

    description: dict[str, Any] = field(default_factory=dict)  # as task.toml holds it
    table: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    notes: list[str] = field(default_factory=list)  # how the file was read
    questions: list[Question] = field(default_factory=list)


def propose(
    source: Source,
    *,
    target: str | None = None,
    task: str | None = None,
    choices: Choices | None = None,
    sheet: str | None = None,
) -> Proposal:
    """Read a path or an upload: any table with a `target` column, or a cohort of a built-in `task`.

    Each answer to a question holds the `choices` that settle it: add them, and propose again.
    """
    choices = choices or Choices()
    decodes = choices.coding or choices.by_hand or choices.units
    try:
        if task and not (target or choices.positive):
            training = get_dataset(task)
            table = open_table(source, training.task, sheet)
            return _known_task(cohort_from_table(table, training, choices), choices)
        if target and not (task or decodes):
            return _new_task(read_sheet(source, worksheet=sheet), target, choices)
    except Question as question:  # one that stops the reading
        return Proposal(questions=[question])
    raise InputError(
        "Give either --task, for a cohort with a built-in task's fields (and its --coding, "
        "--column, --value or --unit), or --target COLUMN, for any other table."
    )


def _known_task(cohort: Cohort, choices: Choices) -> Proposal:
    """The user's cohort in a built-in task's fields, read as for scoring."""
    task = cohort.task
    cohort.check_usable()
    if not task.layout:
        raise InputError(f"{task.name} is a task of your own. Make it again with --target COLUMN.")
    if cohort.outcome_question:
        raise cohort.outcome_question
    if cohort.outcomes is None:
        raise InputError(f"Training needs an outcome column. Name it {task.outcome!r}.")
    notes = [f"{remark.topic}: {remark.text}" for remark in remarks(cohort)]
    if rejected := len(cohort.checks) - len(cohort.patients):
        notes.append(
            f"{rejected:,} rows are rejected and left out. `hdp score` gives each one's reason."
        )
    lines = cohort.table.cells.index[cohort.patients.index]
    patients, cells = cohort.patients.set_axis(lines), cohort.table.cells.loc[lines]
    if never := [task.field(n).label for n in task.names if patients[n].isna().all()]:
        notes.append(f"No patient has {', '.join(never)}, so these will count for nothing.")
    carried = cells.loc[:, cells.columns.isin(cohort.carried)]
    identifiers = [
        str(header)
        for header, column in carried.items()
        if infer.is_identifier(str(header), column) and header not in _columns(cells, choices.drop)
    ]
    outcomes = cohort.outcomes.set_axis(lines).rename(task.outcome)
    return _checked(
        Proposal({"layout": task.layout}, patients, notes), choices, outcomes, cells, identifiers
    )


def _new_task(sheet: Sheet, target: str, choices: Choices) -> Proposal:
    table = find_table(sheet, lambda header: letters(header) == letters(target))
    if len(table.faults):
        raise InputError(f"On line {table.faults.index[0]}, {table.faults.iloc[0]}.")
    headers = [text.strip() or f"unnamed {i + 1}" for i, text in enumerate(table.cells.columns)]
    cells = table.cells.set_axis(headers, axis=1)
    if cells.columns.has_duplicates:
        twice = cells.columns[cells.columns.duplicated()][0]
        raise InputError(f"Two columns are named {twice!r}. Rename one.")
    (target,) = _columns(cells, [target])
    outcomes, negative, positive = infer.infer_outcome(target, cells[target], choices.positive)

    kept = _columns(cells, choices.keep)
    passed_over = {target, *_columns(cells, [*choices.drop, *filter(None, [choices.group])])}
    found, identifiers, notes = [], [], []
    for header in (header for header in headers if header not in passed_over):
        if header not in kept and infer.is_identifier(header, cells[header]):
            identifiers.append(header)
            notes.append(
                f"Left out {header!r}: it looks like an identifier. To use it, add --keep."
            )
        elif isinstance(one := infer.infer_field(header, cells[header], table.decimal), str):
            notes.append(f"Left out {header!r}: {one}.")
        else:
            found.append(one)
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
    proposal = _checked(
        Proposal(description, patients, notes), choices, outcomes.rename(target), cells, identifiers
    )
    rows = proposal.table
    leaks = (checks.leak(rows[name], rows[target]) for name in patients.columns.difference(kept))
    return replace(proposal, questions=[*proposal.questions, *filter(None, leaks)])


def _checked(
    read: Proposal,
    choices: Choices,
    outcomes: pd.Series,
    cells: pd.DataFrame,
    identifiers: list[str],
) -> Proposal:
    """Add the outcomes to the patients that were `read`. All are indexed by the file's lines."""
    description, patients, notes, questions = read.description, read.table, [*read.notes], []
    if unknown := int(outcomes.isna().sum()):
        notes.append(f"{unknown:,} rows have no outcome and are left out.")
    table = patients.join(outcomes).dropna(subset=outcomes.name).astype({outcomes.name: int})
    cells = cells.loc[table.index]
    if choices.group:
        (header,) = _columns(cells, [choices.group])
        if (gaps := is_gap(cells[header])).any():
            raise InputError(f"Line {cells.index[gaps][0]} has no {header!r}, the group column.")
        table[GROUP] = pd.factorize(infer.words_in(cells[header]))[0]
        description = description | {"group": GROUP}

    repeats = checks.repeated_rows(table[patients.columns], table.get(GROUP))
    if repeats.any() and not choices.drop_repeats:
        questions.append(checks.ask_about_repeats(table.index[repeats]))
    elif repeats.any():
        notes.append(f"{repeats.sum():,} rows repeat an earlier patient and are left out.")
    table, cells = table[~repeats], cells[~repeats]
    for header in identifiers:
        if question := checks.repeated_identifier(header, cells[header], table.get(GROUP)):
            questions.append(question)
    checks.check_events(table[outcomes.name], table.get(GROUP))
    return Proposal(description, table.reset_index(drop=True), notes, questions)


def _columns(cells: pd.DataFrame, names: Sequence[str]) -> list[str]:
    """The headers that the user means by these names."""
    found = []
    for name in names:
        same = [header for header in cells.columns if header == name]
        same = same or [header for header in cells.columns if letters(header) == letters(name)]
        if len(same) != 1:
            listed = ", ".join(map(repr, cells.columns[:40]))
            raise InputError(f"The file has no single column {name!r}. Its columns are {listed}.")
        found += same
    return found
