"""From a source to its table, whichever sheet of a workbook that is on."""

from collections.abc import Callable, Iterator
from contextlib import suppress

import pandas as pd

from hdp.errors import InputError
from hdp.tables import sheet as sheets
from hdp.tables import workbook
from hdp.tables.cells import letters
from hdp.tables.questions import Answer, Choices, Question, option
from hdp.tables.sheet import Source
from hdp.tables.table import Table, find_table, joined
from hdp.wording import quoted

ALL_SHEETS = "*"  # which no sheet may be named


def sheet_names(data: bytes) -> list[str]:
    """The visible ones, and none unless it is a workbook that opens."""
    with suppress(InputError):
        if workbook.is_workbook(data := sheets.read_bytes(data)):
            return workbook.sheet_names(data, sheets.MAX_BYTES)
    return []


def open_source(
    source: Source | pd.DataFrame,
    choices: Choices,
    is_known: Callable[[str], bool],
    suits: Callable[[Table], bool],
    *,
    separators: str = ",;\t|",
    ask: bool = False,
) -> Table:
    """A workbook gives the chosen sheet, or the first that `suits`. With `ask`, a second such
    sheet is a question."""
    data = source if isinstance(source, pd.DataFrame) else sheets.read_bytes(source)

    def table_on(name: str | None) -> Table:
        found = sheets.read_sheet(
            data, worksheet=name, encoding=choices.encoding, separators=separators
        )
        return find_table(found, is_known)

    def suitable() -> Iterator[Table]:
        for name in names:
            with suppress(InputError):  # an empty sheet, or one of notes
                if suits(table := table_on(name)):
                    yield table

    if choices.sheet not in (None, ALL_SHEETS):
        return table_on(choices.sheet)
    names = sheet_names(data) if isinstance(data, bytes) else []
    tables = suitable()
    if len(names) < 2 or (first := next(tables, None)) is None:
        return table_on(None)
    if not (ask or choices.sheet) or not (others := list(tables)):
        return first
    alike = [first, *(table for table in others if _names(table) == _names(first))]
    if choices.sheet:
        return joined(alike)
    answers = [
        Answer(option("--sheet", t.sheet), f"Only {t.sheet!r}", Choices(sheet=t.sheet))
        for t in (first, *others)
    ]
    if len(alike) > 1:
        label = f"{quoted([table.sheet for table in alike])} together"
        answers.insert(0, Answer(option("--sheet", ALL_SHEETS), label, Choices(sheet=ALL_SHEETS)))
    listed = quoted([table.sheet for table in (first, *others)])
    raise Question(f"The sheets {listed} each hold patients.", answers)


def _names(table: Table) -> list[str]:
    return [letters(header) for header in table.headers]
