"""From the user's file to a tidy training table and its description."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from hdp.cohort.cells import is_gap, tidy
from hdp.cohort.headers import letters
from hdp.cohort.reader import Cohort
from hdp.cohort.sheet import read_sheet
from hdp.cohort.table import find_table
from hdp.console import say
from hdp.errors import InputError
from hdp.own import checks, infer
from hdp.tasks.stored import describe_field

GROUP = "hdp group"  # the stored column holds a counter, never the user's identifiers


@dataclass(frozen=True, kw_only=True)
class Request:
    data: Path
    group: str | None = None
    drop: Sequence[str] = ()
    keep: Sequence[str] = ()
    drop_repeats: bool = False


@dataclass(frozen=True)
class Intake:
    description: dict[str, Any]
    table: pd.DataFrame


def known_task(request: Request, cohort: Cohort) -> Intake:
    """The user's cohort in a built-in task's fields, read as for scoring."""
    task = cohort.task
    if not task.layout:
        raise InputError(f"{task.name} is a task of your own. Make it again with --target COLUMN.")
    if cohort.outcome_question:
        raise cohort.outcome_question
    if cohort.outcomes is None:
        raise InputError(f"Training needs an outcome column. Name it {task.outcome!r}.")
    if rejected := len(cohort.checks) - len(cohort.patients):
        say(f"{rejected:,} rows are rejected and left out. `hdp score` gives each one's reason.")
    lines = cohort.table.cells.index[cohort.patients.index]
    patients, cells = cohort.patients.set_axis(lines), cohort.table.cells.loc[lines]
    if never := [task.field(n).label for n in task.names if patients[n].isna().all()]:
        say(f"No patient has {', '.join(never)}, so these will count for nothing.")
    carried = cells.loc[:, cells.columns.isin(cohort.carried)]
    identifiers = [
        str(header)
        for header, column in carried.items()
        if infer.is_identifier(str(header), column) and header not in _columns(cells, request.drop)
    ]
    outcomes = cohort.outcomes.set_axis(lines).rename(task.outcome)
    return _checked(request, {"layout": task.layout}, patients, outcomes, cells, identifiers)


def new_task(request: Request, target: str, positive: str | None, sheet: str | None) -> Intake:
    found_sheet = read_sheet(request.data, worksheet=sheet)
    table = find_table(found_sheet, lambda header: letters(header) == letters(target))
    if len(table.faults):
        raise InputError(f"On line {table.faults.index[0]}, {table.faults.iloc[0]}.")
    headers = [text.strip() or f"unnamed {i + 1}" for i, text in enumerate(table.cells.columns)]
    cells = table.cells.set_axis(headers, axis=1)
    if cells.columns.has_duplicates:
        twice = cells.columns[cells.columns.duplicated()][0]
        raise InputError(f"Two columns are named {twice!r}. Rename one.")
    (target,) = _columns(cells, [target])
    outcomes, negative, positive = infer.infer_outcome(target, cells[target], positive)

    kept = _columns(cells, request.keep)
    passed_over = {target, *_columns(cells, [*request.drop, *filter(None, [request.group])])}
    found, identifiers = [], []
    for header in (header for header in headers if header not in passed_over):
        if header not in kept and infer.is_identifier(header, cells[header]):
            identifiers.append(header)
            say(f"Left out {header!r}: it looks like an identifier. To use it, add --keep.")
        elif isinstance(one := infer.infer_field(header, cells[header], table.decimal), str):
            say(f"Left out {header!r}: {one}.")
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
    intake = _checked(request, description, patients, outcomes.rename(target), cells, identifiers)
    for name in patients.columns.difference(kept):
        checks.check_leak(intake.table[name], intake.table[target])
    return intake


def _checked(
    request: Request,
    description: dict[str, Any],
    patients: pd.DataFrame,
    outcomes: pd.Series,
    cells: pd.DataFrame,
    identifiers: list[str],
) -> Intake:
    """All three tables are indexed by the file's lines."""
    if unknown := int(outcomes.isna().sum()):
        say(f"{unknown:,} rows have no outcome and are left out.")
    table = patients.join(outcomes).dropna(subset=outcomes.name).astype({outcomes.name: int})
    cells = cells.loc[table.index]
    if request.group:
        (header,) = _columns(cells, [request.group])
        if (gaps := is_gap(cells[header])).any():
            raise InputError(f"Line {cells.index[gaps][0]} has no {header!r}, the group column.")
        table[GROUP] = pd.factorize(infer.words_in(cells[header]))[0]
        description = description | {"group": GROUP}

    repeats = checks.repeated_rows(table[patients.columns], table.get(GROUP))
    if repeats.any() and not request.drop_repeats:
        raise checks.refuse_repeats(table.index[repeats])
    if repeats.any():
        say(f"{repeats.sum():,} rows repeat an earlier patient and are left out.")
    table, cells = table[~repeats], cells[~repeats]
    for header in identifiers:
        _check_identifier(header, cells[header], table.get(GROUP))
    checks.check_events(table[outcomes.name], table.get(GROUP))
    return Intake(description, table.reset_index(drop=True))


def _check_identifier(header: str, cells: pd.Series, groups: pd.Series | None) -> None:
    ids = tidy(cells)[~is_gap(cells)]
    people = pd.DataFrame({"id": ids, "group": ids.index if groups is None else groups[ids.index]})
    crossing = people.drop_duplicates()["id"].duplicated()
    if crossing.any() and ids.nunique() > infer.MAX_LEVELS:  # fewer are wards or doctors
        raise InputError(
            f"{header!r} repeats (first on line {crossing.idxmax()}), so one patient could be on "
            f"both sides of a split. Add --group {header!r} to keep each patient's rows together, "
            f"or --drop {header!r} if it does not identify patients."
        )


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
