"""Codes in a file of new patients. A clinic may have followed the code book or the data, so what
the file cannot show is asked, and never guessed."""

from collections.abc import Mapping

import numpy as np

from hdp.cohort.column import Column
from hdp.errors import InputError
from hdp.tables.questions import Answer, Choices, Question
from hdp.tasks import Task
from hdp.tasks.fields import Coding
from hdp.wording import quoted

_STRAYS = 0.05  # the share of rows whose codes a coding may lack; those rows are rejected


def find_coding(task: Task, name: str | None) -> Coding | None:
    known = {coding.name: coding for coding in task.files.codings}
    if name and name not in known:
        choice = f"Choose from: {', '.join(known)}." if known else f"{task.name} needs none."
        raise InputError(f"There is no coding {name!r}. {choice}")
    return known.get(name or "")


def coded_columns(task: Task, columns: Mapping[str, Column]) -> list[Column]:
    return [c for c in columns.values() if c.field.levels and c.coded(task.files.codings).any()]


def settle_coding(
    task: Task, columns: Mapping[str, Column], chosen: Coding | None
) -> Coding | None:
    """The coding to read the file by, or None if it has no codes."""
    codings = task.files.codings
    coded = coded_columns(task, columns)
    if not coded:
        return None
    fitting = [coding for coding in codings if not _misfits(task, coded, coding)]
    if chosen in fitting:
        return chosen
    if not fitting:
        column = _misfits(task, coded, chosen or codings[0])[0]
        raise InputError(
            f"No known coding fits the codes in {quoted([c.header for c in coded])} together: "
            f"{(chosen or codings[0]).name} lacks some of those in {column.header!r}. Replace the "
            "codes with words, or map each value by hand."
        )
    answers = [
        Answer(f"--coding {c.name}", c.label, Choices(coding=c.name), _meaning(task, columns, c))
        for c in fitting
    ]
    if chosen:
        header = _misfits(task, coded, chosen)[0].header
        raise Question(f"{header!r} holds codes that the coding {chosen.name} lacks.", answers)
    beyond_doubt = fitting[0] is codings[0] and all(
        a.meaning == answers[0].meaning for a in answers
    )
    if beyond_doubt and not any(column.field.required for column in coded):
        return codings[0]
    raise Question(
        f"The codes in {quoted([column.header for column in coded])} mean different things in "
        "different sources, and the file does not show which it follows.",
        answers,
    )


def apply_coding(task: Task, columns: Mapping[str, Column], coding: Coding) -> dict[str, Column]:
    decoded = dict(columns)
    for name, column in columns.items():
        if (codes := coding.codes.get(name)) and not column.legend:
            decoded[name] = column.meaning(column.decode_with(codes))
    if _inverts(task, columns, coding):
        outcome = columns[task.outcome]
        flipped = outcome.decode_with({"0": "1", "1": "0"})
        decoded[task.outcome] = outcome.meaning(flipped)
    return decoded


def _inverts(task: Task, columns: Mapping[str, Column], coding: Coding) -> bool:
    """Under our own name for it, or with a legend, an outcome means what it says."""
    outcome = columns.get(task.outcome)
    if not coding.inverted or outcome is None or outcome.legend:
        return False
    return outcome.header.casefold() != task.outcome and bool(outcome.among(["0", "1"]).any())


def _misfits(task: Task, coded: list[Column], coding: Coding) -> list[Column]:
    def share_lacking(column: Column) -> float:
        codes = column.coded(task.files.codings)
        lacking = codes & ~column.among(coding.codes[column.field.name])
        return column.counts[lacking].sum() / column.counts[codes].sum()

    return [column for column in coded if share_lacking(column) > _STRAYS]


def _meaning(task: Task, columns: Mapping[str, Column], coding: Coding) -> dict[str, list[str]]:
    meaning = {}
    for name, column in apply_coding(task, columns, coding).items():
        changed = ~np.isclose(column.meanings, columns[name].meanings, equal_nan=True)
        pairs = {
            f"{column.words[i].upper()} = {column.field.brief(column.meanings[i])}"
            for i in np.flatnonzero(changed)
        }
        if pairs:
            meaning[column.field.label] = sorted(pairs)
    return meaning
