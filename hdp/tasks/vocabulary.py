"""The words by which people name a task's fields, their levels and their units."""

import difflib
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from hdp.tables.cells import letters, spelling
from hdp.tables.heading import folded, words_of
from hdp.tasks.fields import (
    OUTCOME_ALIASES,
    UNIT_ALIASES,
    VAGUE_OUTCOMES,
    YES_NO,
    Field,
    Level,
    Unit,
)

if TYPE_CHECKING:
    from hdp.tasks.task import Task

# Words that change nothing in a header.
FILLER = frozenset(
    {"a", "an", "the", "of", "in", "at", "on", "by", "to", "is", "or", "patient", "patients", "pt"}
    | {"value", "values", "level", "measured", "variable", "baseline", "admission", "unit", "units"}
)
_LONGEST_PHRASE = 5  # words: a longer alias is a sentence, whose words mean little on their own


class Name(NamedTuple):
    field: Field
    unit: Unit | None = None  # run into the name, as in chol_mmol_l
    vague: bool = False


@lru_cache(maxsize=32)
def outcome_field(task: "Task") -> Field:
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
    return Field(
        name=task.outcome,
        label=task.outcome_label,
        stage="",
        levels=levels,
        aliases=(*task.outcome_aliases, *OUTCOME_ALIASES),
        vague=VAGUE_OUTCOMES,
    )


def all_fields(task: "Task") -> dict[str, Field]:
    return {field.name: field for field in (*task.fields, outcome_field(task))}


@lru_cache(maxsize=256)
def units(field: Field) -> dict[str, Unit]:
    """By the `key` of each way to write them."""
    own = [Unit(field.unit, 1.0)] if field.unit else []
    return {
        key(name): unit
        for unit in (*own, *field.other_units, *field.stated_units)
        for name in (unit.name, *UNIT_ALIASES.get(unit.name, ()))
    }


def unit_names(field: Field) -> list[str]:
    return list(dict.fromkeys(unit.name for unit in units(field).values()))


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


def key(text: str) -> str:
    """The same whatever the case, accents, spaces and punctuation."""
    return letters(folded(text).replace("%", "pct"))


@lru_cache(maxsize=32)
def _spellings(task: "Task") -> dict[str, Name | None]:
    fields, found = list(all_fields(task).values()), dict[str, Name | None]()
    for field in reversed(fields):
        for name in (field.label, *field.aliases, *field.vague, field.name):
            stem, vague = key(name), name in field.vague and name != field.name
            for suffix, unit in units(field).items():
                found[stem + suffix] = found[f"{stem}in{suffix}"] = Name(field, unit, vague)
            found[stem] = found[key(name.replace("%", ""))] = Name(field, vague=vague)
    names = [key(field.name) for field in fields]
    for name, field in zip(names, fields, strict=True):  # "CD4+" and "CD4-" must be typed exactly
        found[name] = Name(field) if names.count(name) == 1 else None
    return found | {"": None}


def spelled(task: "Task", text: str) -> Name | None:
    """The field that has this very name, but for case, accents, spaces and punctuation."""
    if text.strip() in (*task.names, task.outcome):
        return Name(all_fields(task)[text.strip()])
    return _spellings(task).get(key(text))


@lru_cache(maxsize=256)
def _phrases(field: Field) -> dict[frozenset[str], bool]:
    """Its names as sets of words, and whether each is vague."""
    names = (field.name, field.label, *field.aliases, *field.vague)
    return {frozenset(words_of(name)) - FILLER: name in field.vague for name in names}


@lru_cache(maxsize=256)
def own_words(field: Field) -> frozenset[str]:
    return frozenset().union(*(one for one in _phrases(field) if len(one) <= _LONGEST_PHRASE))


@lru_cache(maxsize=32)
def _starts(task: "Task") -> frozenset[str]:
    words = [word for field in all_fields(task).values() for word in own_words(field)]
    return frozenset(word[:3] for word in (*words, *_spellings(task), "male", "female"))


def sounds_familiar(task: "Task", *texts: str) -> bool:
    """A quick first test, as every cell near the top of a file may be a header."""
    words = (word for text in texts if text for word in (key(text), *words_of(text)))
    return any(word[:3] in _starts(task) for word in words)


def phrased(task: "Task", text: str) -> Name | None:
    """The one field that these words name, in any order, cut short or at length.

    They must cover one of its names and add only words from its others, so "exerc ind ang" is
    exercise-induced angina and "LDL cholesterol" is nothing.
    """
    words, found = set(words_of(text)) - FILLER, []
    # A field of the user's own has no known vocabulary, and its neighbours' names may be close.
    for field in all_fields(task).values() if task.layout else ():
        vague = [
            vague
            for phrase, vague in _phrases(field).items()
            if phrase and _covers(words, phrase, own_words(field))
        ]
        if vague and not words & set(field.unlike):
            found.append(Name(field, vague=all(vague)))
    return found[0] if len(found) == 1 else None


def _covers(words: set[str], phrase: frozenset[str], vocabulary: frozenset[str]) -> bool:
    def stands_for(word: str, full: str) -> bool:  # one word cut short could be anything
        return word == full or (len(phrase) > 1 and len(word) > 2 and full.startswith(word))

    return all(any(stands_for(word, full) for word in words) for full in phrase) and all(
        any(stands_for(word, full) for full in phrase | vocabulary) for word in words
    )


def resembles(task: "Task", header: str, closeness: float = 0.75) -> Field | None:
    """The field that an unknown header may be a slip for. It is suggested, never assumed."""
    close = difflib.get_close_matches(key(header), _spellings(task), 1, closeness)
    found = _spellings(task)[close[0]] if close else None
    return found.field if found and not set(words_of(header)) & set(found.field.unlike) else None
