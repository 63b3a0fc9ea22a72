"""Which column holds which field, by its header or by the user's word."""

from collections.abc import Mapping
from dataclasses import replace

from hdp.errors import InputError
from hdp.tables.heading import Heading, is_unit, words_of
from hdp.tables.table import Table
from hdp.tasks import BUILT_IN, Task
from hdp.tasks.fields import SEXES
from hdp.tasks.headers import Header, describe, recognise
from hdp.tasks.vocabulary import all_fields, key
from hdp.wording import quoted


def match_columns(table: Table, task: Task, chosen: Mapping[str, str | None]) -> dict[int, Header]:
    """By position, the columns that may hold a field or the outcome."""
    fields, headings = all_fields(task), _with_unit_columns(table)
    found = {i: one for i, heading in enumerate(headings) if (one := recognise(task, *heading))}
    if table.header_line is None and len(headings) - len(task.files.bare_columns) in (0, 1):
        names = (*task.files.bare_columns, task.outcome) if task.files.bare_columns else ()
        found = {i: Header(fields[name]) for i, name in enumerate(names[: len(headings)])}

    taken = set(chosen.values())
    by_hand = {table.position(text): name for text, name in chosen.items()}
    kept = {i: h for i, h in found.items() if i not in by_hand and h.field.name not in taken}
    best: dict[str, tuple[bool, ...]] = {}
    for place, header in kept.items():
        rank = _rank(task, header, table.headers[place])
        best[header.field.name] = min(best.get(header.field.name, rank), rank)
    kept = {i: h for i, h in kept.items() if _rank(task, h, table.headers[i]) == best[h.field.name]}
    for place, name in by_hand.items():
        if name and name not in fields:
            raise InputError(f"There is no field {name!r}. Choose from: {', '.join(fields)}.")
        if name:
            same = place in found and found[place].field.name == name
            header = found[place] if same else describe(fields[name], headings[place], task)
            kept[place] = replace(header, vague=False, doubt="")
    return dict(sorted(kept.items()))


def _with_unit_columns(table: Table) -> list[Heading]:
    """A laboratory's export may give each result's unit in the column after it."""
    headings = list(table.headings)
    for place, heading in enumerate(table.headings[1:], 1):
        named = {"unit", "units", "uom"} & set(words_of(heading.name))
        cells = table.cells.iloc[:, place].unique()[:20] if named else ()
        if stated := [cell for cell in cells if is_unit(cell)]:
            result = headings[place - 1]
            below = "; ".join(filter(None, [result.below, *stated]))
            headings[place - 1 : place + 1] = result._replace(below=below), Heading("")
    return headings


def _rank(task: Task, header: Header, text: str) -> tuple[bool, ...]:
    """Of two columns for one field, a plain name beats a doubtful one. Equals are twins."""
    another_outcome = header.field.name == task.outcome and key(text) != key(task.outcome)
    doubts = header.foreign_unit, header.doubt, header.vague, header.loose, header.flags == 0
    return *map(bool, doubts), another_outcome


def check_columns(table: Table, task: Task, found: Mapping[int, Header], by_hand: bool) -> None:
    """Refuse a file that lacks a required field, holds one twice, or is another task's."""
    headers = table.headers
    names = [header.field.name for header in found.values()]
    for name in names:
        if names.count(name) > 1 and name != task.outcome:  # scoring needs no outcome
            places = [i for i, header in found.items() if header.field.name == name]
            both = " and ".join(f"{headers[i]!r} (column {i + 1})" for i in places)
            raise InputError(f"{both} each hold {name}. Delete one, or map the one to use.")

    learned = [field for field in task.fields if field.learned]
    absent = [field for field in learned if field.name not in names]
    missing = [field.name for field in absent if field.required]
    expected = ", ".join(field.name for field in learned)
    # A task of the user's own may well be a part of a built-in one's columns.
    lacking = missing or (absent if task.layout else 2 * len(absent) > len(learned))
    if lacking and not by_hand and (other := _other_task(table, task, found)):
        remedy = f"add the missing {', '.join(missing[:5])}" if missing else "map a column"
        raise InputError(
            f"This looks like a file for the task {other.name} ({other.title}), not for "
            f"{task.name}. Choose that task, or {remedy}."
        )
    if len(absent) == len(learned) and table.header_line is None:
        raise InputError(f"No header row was found. Add one that names the columns: {expected}.")
    if missing or len(absent) == len(learned):
        unknown = [header for i, header in enumerate(headers) if i not in found]
        text = f"The file has no column for {', '.join(missing) or expected}, which {task.name} "
        text += f"needs. Not recognised: {quoted(unknown)}. " if unknown else "needs. "
        text += "Add or rename a column, or map one by hand."
        if len(unknown) > 2:
            text += (
                " If it is another study's table, train a task of your own on it: "
                "hdp train --data FILE --target COLUMN --name NAME"
            )
        raise InputError(text)


def _other_task(table: Table, task: Task, found: Mapping[int, Header]) -> Task | None:
    """One that explains the file, and does not merely share a few of its columns."""
    both_sexes = any(header.field.levels == SEXES for header in found.values())
    for other in (dataset.task for dataset in BUILT_IN.values()):
        if other.layout == task.layout or (both_sexes and other.files.women_only):
            continue
        names = {
            one.field.name for heading in table.headings if (one := recognise(other, *heading))
        }
        complete = all(field.name in names for field in other.fields if field.required)
        explained = 3 * len(names) >= 2 * min(len(table.headings), len(other.fields) + 1)
        if complete and explained and len(names) > len(found):
            return other
    return None


def hints_at_outcome(task: Task, header: str) -> bool:
    return any(word.startswith(task.files.outcome_hints) for word in words_of(header))
