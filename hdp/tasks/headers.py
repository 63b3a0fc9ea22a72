"""Which field a header names, and what else it says."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from hdp.tables.cells import GAP_WORDS, spelling
from hdp.tables.heading import (
    Heading,
    brackets,
    take_legend,
    take_units,
    without_brackets,
    words_of,
)
from hdp.tasks.fields import SEXES, Field, Unit
from hdp.tasks.vocabulary import (
    FILLER,
    Name,
    key,
    level_of,
    own_words,
    phrased,
    sounds_familiar,
    spelled,
    units,
)

if TYPE_CHECKING:
    from hdp.tasks.task import Task

_LONGEST = 300  # characters of a header
_ABOUT_TYPE = {"number", "numeric", "integer", "int", "float", "text", "string", "code", "coded"}
_ABOUT_TYPE |= {"binary", "categorical", "continuous", "required", "optional", "count", "range"}


@dataclass(frozen=True)
class Header:
    """A field, with what the header rows say of it."""

    field: Field
    unit: Unit | None = None
    foreign_unit: str = ""  # one that cannot be converted to the field's
    legend: tuple[tuple[str, str], ...] = ()  # each code's word
    flags: int | None = None  # the level that "yes" means under a header such as `female`
    vague: bool = False  # the name also means other things
    loose: bool = False  # it is none of the field's known names, only like one
    doubt: str = ""  # a second header row that is not understood


def recognise(task: "Task", name: str, below: str = "", above: str = "") -> Header | None:
    """Words that are not understood, as in "Cholesterol (HDL)", leave a header unknown."""
    if len(name) > _LONGEST or not sounds_familiar(task, name, below, above):
        return None
    heading, plain = Heading(name, below, above), _plain(below)
    # "Blood pressure" over "Systolic" says more than either; a label may be all that is known.
    tries = [f"{name} {plain}"] * bool(words_of(plain)) + [name, f"{_plain(above)} {name}", below]
    for text in filter(str.strip, tries):
        if not (found := _named(task, text)):
            continue
        field, exact = found.field, spelled(task, _plain(name))
        if set(words_of(f"{'' if exact else name} {below} {above}")) & set(field.unlike):
            return None
        header = describe(field, heading, task)
        unknown = _unexplained(field, plain)
        described = own_words(field) & set(words_of(plain)) or text != name or not task.layout
        return replace(
            header,
            unit=header.unit or found.unit,
            vague=found.vague,
            loose=found.loose,
            doubt=below if unknown and not described else "",
        )
    return None


def _plain(text: str) -> str:
    """Without its legend and its units."""
    return take_units(take_legend(text)[1])[1]


def _named(task: "Task", text: str) -> Header | None:
    def header(found: Name, *, loose: bool = False) -> Header:
        return Header(found.field, found.unit, vague=found.vague, loose=loose)

    if found := spelled(task, text):
        return header(found)
    plain = _plain(text)
    if found := spelled(task, plain):
        # Of a field with no known unit, "weight (lb)" may or may not be the one that is meant.
        unsure = not task.layout and not found.field.unit and take_units(text)[0]
        return None if unsure and not found.field.levels else header(found)
    if found := phrased(task, plain):
        return header(found, loose=True)
    stem, _, listed = without_brackets(plain).partition(":")
    exact = spelled(task, stem) or _level_as_name(task, stem)
    found = exact or phrased(task, stem)
    if found and not _unexplained(found.field, ";".join([listed, *brackets(plain)])):
        return header(found, loose=not exact)
    return None


def _level_as_name(task: "Task", text: str) -> Name | None:
    """`male`, `is_female` or `sex_M`."""
    for field in task.fields:
        if field.levels == SEXES and _flagged(field, text) is not None:
            rest = set(words_of(text)) - FILLER - own_words(field)
            if len(rest) == 1 and (rest <= set(field.level_names) or len(words_of(text)) > 1):
                return Name(field)
    return None


def _flagged(field: Field, text: str) -> int | None:
    """The one sex that a header names."""
    named = {level_of(field, word) for word in words_of(text) if not word.isdigit()} - {None}
    return named.pop() if field.levels == SEXES and len(named) == 1 else None


def _unexplained(field: Field, remark: str) -> list[str]:
    """Its words, other than the field's own, a list of its levels and a range."""
    if key(remark) in units(field):
        return []
    items = (item for item in re.split(r"[/,;|]| or ", remark) if level_of(field, item) is None)
    known = FILLER | _ABOUT_TYPE | own_words(field) | GAP_WORDS
    listing = field.levels or field.count or re.search(r"[-–−]\s*\d", remark)
    words = words_of(" ".join(items))
    return [word for word in words if word not in known and not (listing and word.isdigit())]


def describe(field: Field, heading: Heading, task: "Task") -> Header:
    """The unit and the legend of a column that holds this field, whatever its name."""
    legend: dict[str, str] = {}
    stated: list[str] = []
    for text in heading.name[:_LONGEST], heading.below:
        own = spelled(task, text)
        if own and own.field.name == field.name:  # "MDVP:Jitter(%)" is a name and no more
            stated += [own.unit.name] if own.unit else []
            continue
        codes, rest = take_legend(text)
        codes = {code: word for code, word in codes.items() if _is_code(field, code)}
        for code, word in max(codes, _legend_in_order(field, text), key=len).items():
            agrees = level_of(field, legend.get(code, word)) == level_of(field, word)
            legend[code] = word if agrees else f"{legend[code]} or {word}"
        known = [part for part in (rest, *brackets(rest)) if key(part) in units(field)]
        stated += known or _measures(rest)
    if field.levels:
        flags = None if legend and not _yes_or_no(legend) else _flagged(field, _plain(heading.name))
        return Header(field, legend=tuple(legend.items()), flags=flags)
    stated = stated or [one for one in take_units(heading.above)[0] if key(one) in units(field)]
    found = {units(field).get(key(one)) for one in stated}
    if (None in found and (field.unit or field.count)) or len(found) > 1:
        return Header(field, foreign_unit=" and ".join(dict.fromkeys(stated)))
    return Header(field, next(iter(found), None), legend=tuple(legend.items()))


def _measures(text: str) -> list[str]:
    """Units, and any other ratio in brackets. In "30 days (mg/dL)" only the last is one."""
    inside = brackets(text)
    ratios = [part for part in inside if re.fullmatch(r"[^\W\d_]{1,6}\s*/\s*\w{1,6}", part)]
    bracketed = take_units(" ; ".join(inside))[0] or ratios
    return bracketed or take_units(re.sub(r"\d+[ _-]*(?:year|month|week|day)s?", "", text))[0]


def _legend_in_order(field: Field, text: str) -> dict[str, str]:
    """Of two levels however they are written, as in "M/F = 0/1" or sex_0male_1female."""
    words = words_of(text) if len(field.levels) == 2 else []
    codes = [word for word in words if word.isdigit() and len(word) == 1]
    meanings = [word for word in words if not word.isdigit() and level_of(field, word) is not None]
    return dict(zip(codes, meanings, strict=True)) if len(codes) == len(meanings) == 2 else {}


def _is_code(field: Field, code: str) -> bool:
    """In "Sex: M/F" nothing is one."""
    return code.lstrip("-").isdigit() or bool(field.levels and key(code) not in own_words(field))


def _yes_or_no(legend: Mapping[str, str]) -> bool:
    return {spelling(word) for word in legend.values()} <= {"yes", "no", "true", "false"}
