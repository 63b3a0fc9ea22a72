"""The one reader behind the page, the commands and the API."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from hdp.cohort import mappings, row_checks
from hdp.cohort.column import UNREAD, Column, read_column
from hdp.cohort.copies import stack
from hdp.cohort.headers import check_columns, match_columns
from hdp.cohort.matching import NO_MATCH, repeats, training_block, training_rows
from hdp.cohort.row_checks import REJECTED, WARNING, Note
from hdp.cohort.settling import Settled, settle
from hdp.errors import InputError
from hdp.tables.opening import open_source
from hdp.tables.questions import Choices, Question, Verdict
from hdp.tables.sheet import Source
from hdp.tables.table import Table
from hdp.tasks import BUILT_IN, Dataset, Task, get_dataset
from hdp.tasks.fields import SEXES, Coding
from hdp.tasks.headers import recognise
from hdp.wording import quoted

_SEPARATORS = ",;\t| "


@dataclass(frozen=True, eq=False, repr=False)
class Cohort:
    """A file's rows, numbered from 0. `cells` and `checks` have them all. `patients` has those
    that were not rejected, under the same numbers, and so has every Series here."""

    # The patients that the task's models learned from: `extended`, if the file has such a field.
    training: Dataset
    table: Table
    columns: Mapping[str, Column]  # by the name of the field or the outcome
    verdicts: tuple[Verdict, ...]  # one for each of the table's columns
    unrecognised: tuple[str, ...]  # headers that may hold a test for which no column was found
    choices: Choices  # what the user said of it
    checks: pd.DataFrame  # `status` and `notes`
    codes: np.ndarray  # the patients, as `task.encode` gives them
    outcomes: pd.Series | None  # 0, 1, or NaN where a row has none
    outcome_question: Question | None  # why an outcome column could not be read
    training_row: pd.Series  # the patient's row in the task's training table, or -1
    public_copy: bool  # most rows are patients of the built-in task with this layout
    maybe_training: pd.Series  # may be a training patient whose gaps a public copy has filled
    coding: Coding | None  # what its codes were read by, unless it is a public copy
    stricter_outcome: bool  # it is a public copy that counts only some of the ill as ill

    @property
    def task(self) -> Task:
        return self.training.task

    @property
    def carried(self) -> tuple[str, ...]:
        """The headers of the columns that are not used."""
        pairs = zip(self.table.cells.columns, self.verdicts, strict=True)
        return tuple(header for header, verdict in pairs if verdict.state == "unused")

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

    def patients_cells(self, place: int) -> pd.Series:
        """One column's cells, of the rows that were not rejected."""
        return self.cells.iloc[self.training_row.index, place]

    def check_usable(self) -> None:
        if not len(self.codes):
            reason = self.checks["notes"].mode()[0]
            line = self.table.cells.index[(self.checks["notes"] == reason).argmax()]
            raise InputError(f"No row can be scored. On line {line:,}, {reason}.")

    def save_mapping(self, name: str, *, replace: bool = False) -> Path:
        """Keep what was said of this file, for the next one of its kind."""
        places = {field: column.place for field, column in self.columns.items()}
        return mappings.save(name, self.task, self.table, self.choices, places, replace=replace)

    def __repr__(self) -> str:
        return f"<Cohort for {self.task.name}: {len(self.codes):,} of {len(self.checks):,} rows>"


def read_cohort(
    source: Source | pd.DataFrame,
    task: str | Task | Dataset = "heart",
    *,
    coding: str | None = None,
    columns: Mapping[str, str | None] | None = None,
    units: Mapping[str, str] | None = None,
    values: Mapping[str, Mapping[str, str | None]] | None = None,
    keep: Sequence[str] = (),
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    mapping: str | None = None,
) -> Cohort:
    """Read a path, a file's bytes or a DataFrame. An `InputError` names whatever stops that.

    The options say what the file does not: `coding="uci"`, `columns={"Alter": "age"}`,
    `units={"troponin": "ng/L"}`, `values={"sex": {"1": "male", "2": "female"}}`. `mapping` names
    such answers that were saved.
    """
    training = get_dataset(task)
    choices = Choices(
        sheet=sheet,
        encoding=encoding,
        decimal=decimal,
        coding=coding,
        columns=columns or {},
        units=units or {},
        values=values or {},
        keep=tuple(keep),
    )
    table = open_table(source, training.task, sheet, encoding)
    if mapping:
        choices = mappings.load(mapping, training.task, table) | choices
    try:
        cohort = cohort_from_table(table, training, choices)
    except InputError as error:
        if not mapping and (offer := mappings.offer(training.task, table)):
            error.args = (f"{error}\n\n{offer}",)
        raise
    cohort.check_usable()
    return cohort


def open_table(
    source: Source | pd.DataFrame,
    task: Task,
    sheet: str | None = None,
    encoding: str | None = None,
    *,
    ask: bool = False,
) -> Table:
    """The slow half of reading. A workbook gives its first sheet with the required columns or,
    with `ask`, a question if there are several."""

    task = task.extended

    def suits(table: Table) -> bool:
        check_columns(table, task, match_columns(table, task, {}), by_hand=False)
        return True

    def is_known(header: str) -> bool:
        found = recognise(task, header)
        return found is not None and found.flags is None  # "male" is far more often a cell

    choices = Choices(sheet=sheet, encoding=encoding)
    return open_source(source, choices, is_known, suits, separators=_SEPARATORS, ask=ask)


def cohort_from_table(table: Table, training: Dataset, choices: Choices) -> Cohort:
    """Raises the first question about a field. One about the outcome waits until that is needed."""
    settled, learned = settle(table, training.extended, choices), training
    if not all(column.field.learned for column in settled.columns.values()):
        training = training.extended
    task = training.task
    columns, copy, outcome_question = settled.columns, settled.copy, None
    for verdict in settled.verdicts:
        if verdict.question and verdict.field != task.outcome:
            raise verdict.question
        outcome_question = outcome_question or verdict.question
    outcomes = None
    if task.outcome in columns and not outcome_question:
        outcomes = pd.Series(columns[task.outcome].codes).replace(UNREAD, np.nan)

    codes = stack(task, columns)
    if copy and learned is BUILT_IN[task.layout]:
        matches = copy.rows
    else:
        matches = training_rows(learned, stack(learned.task, columns, to_match=True))
    if outcomes is not None and not task.files.match_on:
        together = training_block(training, codes, outcomes.to_numpy())
        matches = np.where(together == NO_MATCH, matches, together)
    maybe_training = np.zeros(len(matches), dtype=bool)
    if copy and (matches != NO_MATCH).any():
        maybe_training = copy.doubtful & (matches == NO_MATCH)

    notes = list(_row_notes(table, training, settled, codes, matches))
    faults = table.faults.reindex(table.cells.index).reset_index(drop=True)
    checks = row_checks.combine(notes, faults)
    kept = checks.index[checks["status"] != REJECTED]
    return Cohort(
        training=training,
        table=table,
        columns=columns,
        verdicts=settled.verdicts,
        unrecognised=settled.unrecognised,
        choices=choices,
        checks=checks,
        codes=codes[kept],
        outcomes=None if outcomes is None else outcomes[kept],
        outcome_question=outcome_question,
        training_row=pd.Series(matches[kept], kept),
        public_copy=copy is not None,
        maybe_training=pd.Series(maybe_training[kept], kept),
        coding=settled.coding,
        stricter_outcome=copy is not None and copy.outcome == "stricter",
    )


def _row_notes(
    table: Table, training: Dataset, settled: Settled, codes: np.ndarray, matches: np.ndarray
) -> Iterator[Note]:
    task, columns = training.task, settled.columns
    if settled.unrecognised:
        text = (
            f"tests are missing, and may be in {quoted(settled.unrecognised, 4)} (not recognised)"
        )
        yield Note(WARNING, text, np.ones(len(codes), dtype=bool))
    for name in task.names:
        if name in columns:
            yield from row_checks.field_notes(training, columns[name])
    yield from row_checks.differences(training, columns, matches)
    if task.optional.all():
        yield Note(REJECTED, "nothing is known", np.isnan(codes).all(axis=1))
    if task.files.women_only and (men := _men(table)) is not None:
        yield Note(WARNING, "the training patients are all women", men)


def _men(table: Table) -> np.ndarray | None:
    """By a column that some other task would read as sex."""
    for dataset in BUILT_IN.values():
        for place, heading in enumerate(table.headings):
            if (says := recognise(dataset.task, *heading)) and says.field.levels == SEXES:
                return read_column(table, place, says, Choices()).codes == 1
    return None
