"""Which column holds which field, from headers as people write them."""

import difflib
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from hdp.errors import InputError
from hdp.tables.cells import letters, spelling
from hdp.tables.table import Table
from hdp.tasks import BUILT_IN, Field, Level, Task, Unit
from hdp.tasks.fields import OUTCOME_ALIASES, UNIT_ALIASES, YES_NO
from hdp.wording import quoted

_BRACKETS = re.compile(r"(.+?)[(\[]([^()\[\]]*)[)\]]\W*", re.DOTALL)
_LEGEND = re.compile(r"(\w+)\s*[=:]\s*(.+?)(?=[,;/|]|\s+\w+\s*[=:]|$)")


class Header(NamedTuple):
    """A field, with what its header says of it: "Chol (mmol/L)", or "Sex (1=male, 2=female)"."""

    field: Field
    unit: Unit | None = None
    legend: tuple[tuple[str, int], ...] = ()


@lru_cache(maxsize=32)
def outcome_field(task: Task) -> Field:
    """The outcome as a category, so that it is read like any other."""
    own, usual = task.files.outcome_words, [(level.name, *level.aliases) for level in YES_NO]
    # In a task of the user's own, 1 or "yes" may be the word for not having the outcome.
    contrary = any(spelling(word) in usual[1 - side] for side in (0, 1) for word in own[side])
    levels = tuple(
        Level(own[side][0], level.label, own[side])
        if contrary
        else Level(str(side), level.label, (*usual[side], *own[side]))
        for side, level in enumerate(YES_NO)
    )
    aliases = (*task.outcome_aliases, *OUTCOME_ALIASES)
    return Field(
        name=task.outcome, label=task.outcome_label, stage="", levels=levels, aliases=aliases
    )


def all_fields(task: Task) -> dict[str, Field]:
    return {field.name: field for field in (*task.fields, outcome_field(task))}


def units(field: Field) -> dict[str, Unit]:
    """By the `letters` of each way to write them."""
    own = [Unit(field.unit, 1.0)] if field.unit else []
    return {
        letters(name): unit
        for unit in (*own, *field.other_units)
        for name in (unit.name, *UNIT_ALIASES.get(unit.name, ()))
    }


def level_of(field: Field, text: str) -> int | None:
    """The level that a word names. A level's own name wins over another level's alias."""
    if text.strip() in field.level_names:
        return field.level_names.index(text.strip())
    return _level_words(field).get(spelling(text))


@lru_cache(maxsize=256)
def _level_words(field: Field) -> dict[str, int | None]:
    words: dict[str, int | None] = {}
    for place, level in enumerate(field.levels):
        words |= {spelling(word): place for word in (level.label, field.brief(place))}
    words |= {spelling(word): i for i, level in enumerate(field.levels) for word in level.aliases}
    names = [spelling(name) for name in field.level_names]
    return words | {name: names.index(name) if names.count(name) == 1 else None for name in names}


@lru_cache(maxsize=32)
def _spellings(task: Task) -> dict[str, Header | None]:
    fields, found = list(all_fields(task).values()), dict[str, Header | None]()
    for field in reversed(fields):
        for name in map(letters, (field.name, field.label, *field.aliases)):
            for suffix, unit in units(field).items():
                found[name + suffix] = found[f"{name}in{suffix}"] = Header(field, unit)
            found[name] = Header(field)
    names = [letters(field.name) for field in fields]
    for name, field in zip(names, fields, strict=True):  # "CD4+" and "CD4-" must be typed exactly
        found[name] = Header(field) if names.count(name) == 1 else None
    return found | {"": None}


def recognise(task: Task, header: str) -> Header | None:
    """Brackets that are not understood, as in "Cholesterol (HDL)", leave a header unknown."""
    if header.strip() in (*task.names, task.outcome):
        return Header(all_fields(task)[header.strip()])
    if found := _spellings(task).get(letters(header)):
        return found
    parts = _BRACKETS.fullmatch(header)
    if not parts or not (found := _spellings(task).get(letters(parts[1]))):
        return None
    field, remark = found.field, parts[2]
    if field.levels and (pairs := _LEGEND.findall(remark)):
        legend = [(code, level_of(field, word)) for code, word in pairs]
        known = tuple((code, level) for code, level in legend if level is not None)
        return Header(field, legend=known) if len(known) == len(legend) else None
    words = filter(None, map(str.strip, re.split(r"[/,;|–]|(?<=\d)-| or ", remark)))
    if field.levels or field.count:
        listed = all(word.isdigit() or level_of(field, word) is not None for word in words)
        return found if listed else None
    return None


def match_columns(table: Table, task: Task, chosen: Mapping[str, str | None]) -> dict[int, Header]:
    """By position, the columns that hold a field or the outcome."""
    headers, fields = list(table.cells.columns), all_fields(task)
    found = {i: header for i, text in enumerate(headers) if (header := recognise(task, text))}
    if table.header_line is None and len(headers) - len(task.files.bare_columns) in (0, 1):
        names = (*task.files.bare_columns, task.outcome) if task.files.bare_columns else ()
        found = {i: Header(fields[name]) for i, name in enumerate(names[: len(headers)])}

    outcomes = [i for i, header in found.items() if header.field.name == task.outcome]
    if len(outcomes) > 1:  # no reason to refuse a file that may only be scored
        own = [i for i in outcomes if letters(headers[i]) == letters(task.outcome)]
        found = {i: header for i, header in found.items() if i not in outcomes or [i] == own}

    taken = set(chosen.values())
    by_hand = {_position(headers, text): name for text, name in chosen.items()}
    kept = {i: h for i, h in found.items() if i not in by_hand and h.field.name not in taken}
    for place, name in by_hand.items():
        if name and name not in fields:
            raise InputError(f"There is no field {name!r}. Choose from: {', '.join(fields)}.")
        if name:
            same = place in found and found[place].field.name == name
            kept[place] = found[place] if same else _by_hand(fields[name], headers[place])
    return dict(sorted(kept.items()))


def _by_hand(field: Field, header: str) -> Header:
    parts = _BRACKETS.fullmatch(header)
    return Header(field, units(field).get(letters(parts[2])) if parts else None)


def _position(headers: list[str], text: str) -> int:
    if (number := re.fullmatch(r"column (\d+)", text)) and 0 < int(number[1]) <= len(headers):
        return int(number[1]) - 1
    for same in (str.strip, letters):
        places = [i for i, header in enumerate(headers) if same(header) == same(text)]
        if len(places) == 1:
            return places[0]
    raise InputError(
        f"The file has {len(places) or 'no'} columns named {text!r}. Name one by its header, or by "
        f"its place, as in 'column 3'. Its columns are {quoted(headers)}."
    )


def check_columns(table: Table, task: Task, found: Mapping[int, Header], by_hand: bool) -> None:
    """Refuse a file that lacks a required field, holds one twice, or is another task's."""
    headers = list(table.cells.columns)
    names = [header.field.name for header in found.values()]
    for name in names:
        if names.count(name) > 1:
            places = [i for i, header in found.items() if header.field.name == name]
            both = " and ".join(f"{headers[i].strip()!r} (column {i + 1})" for i in places)
            raise InputError(f"{both} each hold {name}. Delete one, or map the one to use.")

    absent = [field for field in task.fields if field.name not in names]
    missing = [field.name for field in absent if field.required]
    other = _other_task(headers, task, len(found))
    # A task of the user's own may well be a part of a built-in one's columns.
    lacking = missing or (absent if task.layout else 2 * len(absent) > len(task.fields))
    if other and lacking and not by_hand:
        raise InputError(
            f"This looks like a file for the task {other.name} ({other.title}), not for "
            f"{task.name}. Choose that task"
            + (
                f", or add the missing {', '.join(missing[:5])}."
                if missing
                else ", or map a column."
            )
        )
    if len(absent) == len(task.fields) and table.header_line is None:
        raise InputError(
            f"No header row was found. Add one that names the columns: {', '.join(task.names)}."
        )
    if missing or len(absent) == len(task.fields):
        unknown = [header for i, header in enumerate(headers) if i not in found]
        raise InputError(
            f"The file has no column for {', '.join(missing or task.names)}, which {task.name} "
            "needs. " + (f"Not recognised: {quoted(unknown)}. " if unknown else "")
            + "Add or rename a column, or map one by hand."
        )  # fmt: skip


def _other_task(headers: list[str], task: Task, recognised: int) -> Task | None:
    for other in (dataset.task for dataset in BUILT_IN.values()):
        names = {found.field.name for header in headers if (found := recognise(other, header))}
        complete = all(field.name in names for field in other.fields if field.required)
        if complete and other.layout != task.layout and len(names) > recognised:
            return other
    return None


def resembles(task: Task, header: str) -> str | None:
    """The field that an unknown header may be a slip for. It is suggested, never assumed."""
    close = difflib.get_close_matches(letters(header), _spellings(task), 1, 0.75)
    found = _spellings(task)[close[0]] if close else None
    return found.field.name if found else None
