"""The one reader behind the page, the commands and the API."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from hdp.cohort import row_checks
from hdp.cohort.codings import apply_coding, ask_ones_and_twos, find_coding, settle_coding
from hdp.cohort.column import UNREAD, Column, read_column
from hdp.cohort.copies import read_as_copy, stack
from hdp.cohort.headers import all_fields, check_columns, match_columns, recognise
from hdp.cohort.matching import NO_MATCH, repeats, training_rows
from hdp.errors import InputError
from hdp.tables.questions import Choices, Question
from hdp.tables.sheet import Sheet, Source, read_bytes, read_sheet
from hdp.tables.table import Table, find_table
from hdp.tasks import BUILT_IN, Dataset, Task, get_dataset
from hdp.tasks.fields import Coding

_SEPARATORS = ",;\t| "


@dataclass(frozen=True, eq=False, repr=False)
class Cohort:
    """A file's rows, numbered from 0. `cells` and `checks` have them all. `patients` has those
    that were not rejected, under the same numbers, and so has every Series here."""

    training: Dataset  # the patients that the task's models learned from
    table: Table
    columns: Mapping[str, Column]  # by the name of the field or the outcome
    carried: tuple[str, ...]  # the headers of all other columns
    checks: pd.DataFrame  # `status` and `notes`
    codes: np.ndarray  # the patients, as `task.encode` gives them
    outcomes: pd.Series | None  # 0, 1, or NaN where a row has none
    outcome_question: Question | None  # why an outcome column could not be read
    training_row: pd.Series  # the patient's row in the task's training table, or -1
    public_copy: bool  # most rows are patients of the built-in task with this layout
    maybe_training: pd.Series  # may be a training patient whose gaps a public copy has filled
    coding: Coding | None  # what its codes were read by, unless it is a public copy

    @property
    def task(self) -> Task:
        return self.training.task

    @cached_property
    def cells(self) -> pd.DataFrame:
        return self.table.cells.reset_index(drop=True)

    @cached_property
    def patients(self) -> pd.DataFrame:
        return self.task.decode(self.codes).set_axis(self.training_row.index)

    @cached_property
    def repeated(self) -> pd.Series:
        """Whether an earlier row has the same findings and outcome."""
        outcomes = np.zeros(len(self.codes)) if self.outcomes is None else self.outcomes.to_numpy()
        return pd.Series(repeats(self.training, self.codes, outcomes), self.training_row.index)

    def check_usable(self) -> None:
        if not len(self.codes):
            reason = self.checks["notes"].mode()[0]
            line = self.table.cells.index[(self.checks["notes"] == reason).argmax()]
            raise InputError(f"No row can be scored. On line {line:,}, {reason}.")

    def __repr__(self) -> str:
        return f"<Cohort for {self.task.name}: {len(self.codes):,} of {len(self.checks):,} rows>"


def read_cohort(
    source: Source,
    task: str | Task | Dataset = "heart",
    *,
    coding: str | None = None,
    columns: Mapping[str, str | None] | None = None,
    units: Mapping[str, str] | None = None,
    values: Mapping[str, Mapping[str, str | None]] | None = None,
    sheet: str | None = None,
) -> Cohort:
    """Read a path, or a file's bytes. An `InputError` names whatever stops that.

    The options say what the file does not: `coding="uci"`, `columns={"Alter": "age"}`,
    `units={"troponin": "ng/L"}`, `values={"sex": {"1": "male", "2": "female"}}`.
    """
    training = get_dataset(task)
    choices = Choices(coding=coding, columns=columns or {}, units=units or {}, values=values or {})
    cohort = cohort_from_table(open_table(source, training.task, sheet), training, choices)
    cohort.check_usable()
    return cohort


def open_table(source: Source, task: Task, sheet: str | None = None) -> Table:
    """The slow half of reading. A workbook gives its first sheet with the required columns."""
    data = read_bytes(source)

    def table_in(found: Sheet) -> Table:
        return find_table(found, lambda header: recognise(task, header) is not None)

    first = read_sheet(data, worksheet=sheet, separators=_SEPARATORS)
    if sheet is None and first.other_sheets:
        for name in (None, *first.other_sheets):
            with suppress(InputError):
                table = table_in(read_sheet(data, worksheet=name) if name else first)
                check_columns(table, task, match_columns(table, task, {}), by_hand=False)
                return table
    return table_in(first)


def cohort_from_table(table: Table, training: Dataset, choices: Choices) -> Cohort:
    """Codes are settled by the training patients if most rows are theirs, else words mean what
    they say, and else the user is asked."""
    task = training.task
    coding = find_coding(task, choices.coding)
    columns, carried = _read_columns(table, training, choices)
    original = BUILT_IN.get(task.layout)
    copy = read_as_copy(original, columns, task.outcome) if original else None
    question = None
    if copy:
        columns, coding = copy.columns, None
    else:
        for name, column in columns.items():
            try:
                ask_ones_and_twos(column)
            except Question as asked:
                if name != task.outcome:
                    raise
                question = asked  # scoring needs no outcome
        if coding := settle_coding(task, columns, coding):
            columns = apply_coding(task, columns, coding)

    if copy and training is original:
        matches = copy.rows
    else:
        matches = training_rows(training, stack(task, columns, to_match=True))
    maybe_training = np.zeros(len(matches), dtype=bool)
    if copy and (matches != NO_MATCH).any():
        maybe_training = copy.doubtful & (matches == NO_MATCH)

    codes = stack(task, columns)
    checks = _check_rows(table, training, columns, codes, matches)
    kept = checks.index[checks["status"] != row_checks.REJECTED]
    outcomes = None
    if task.outcome in columns and not question:
        outcomes = pd.Series(columns[task.outcome].codes[kept], kept).replace(UNREAD, np.nan)
    return Cohort(
        training=training,
        table=table,
        columns=columns,
        carried=carried,
        checks=checks,
        codes=codes[kept],
        outcomes=outcomes,
        outcome_question=question,
        training_row=pd.Series(matches[kept], kept),
        public_copy=copy is not None,
        maybe_training=pd.Series(maybe_training[kept], kept),
        coding=coding,
    )


def _read_columns(
    table: Table, training: Dataset, choices: Choices
) -> tuple[dict[str, Column], tuple[str, ...]]:
    task = training.task
    found = match_columns(table, task, choices.columns)
    check_columns(table, task, found, by_hand=bool(choices.columns))
    for name in {*choices.units, *choices.values} - all_fields(task).keys():
        raise InputError(f"There is no field {name!r}. Choose from: {', '.join(all_fields(task))}.")
    typical = dict(zip(task.names, np.nanmedian(training.codes, axis=0), strict=True))
    columns = {
        header.field.name: read_column(
            table.cells.iloc[:, place],
            header,
            table.decimal,
            choices,
            typical.get(header.field.name, 1),
        )
        for place, header in found.items()
    }
    if task.outcome in columns and np.isnan(columns[task.outcome].meanings).all():
        del columns[task.outcome]  # the template's, left blank
    return columns, tuple(text for i, text in enumerate(table.cells.columns) if i not in found)


def _check_rows(
    table: Table,
    training: Dataset,
    columns: Mapping[str, Column],
    codes: np.ndarray,
    matches: np.ndarray,
) -> pd.DataFrame:
    task = training.task
    fields = [columns[name] for name in task.names if name in columns]
    found = [note for column in fields for note in row_checks.field_notes(training, column)]
    found += row_checks.differences(training, columns, matches)
    if task.optional.all():
        found.append(
            row_checks.Note(row_checks.REJECTED, "nothing is known", np.isnan(codes).all(axis=1))
        )
    return row_checks.combine(found, table.faults.reindex(table.cells.index).reset_index(drop=True))
