"""Each row's status, and the reasons for it."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from hdp.cohort.column import UNREAD, Column
from hdp.tables.cells import spelling
from hdp.tasks import Dataset

OK, WARNING, REJECTED = STATUSES = ("ok", "warning", "rejected")
_MOST_CODES = 10


class Note(NamedTuple):
    status: str
    text: str
    rows: np.ndarray


def field_notes(dataset: Dataset, column: Column) -> Iterator[Note]:
    field, meanings, seen = column.field, column.meanings, dataset.seen
    name, gap, unread = field.name, np.isnan(meanings), meanings == UNREAD
    impossible = field.impossible(meanings) & ~unread
    commas = column.figures.doubtful & unread if column.figures else np.zeros_like(unread)
    found = [
        (REJECTED, f"{name} must be {column.allowed}", (unread | impossible) & ~commas),
        (REJECTED, f"{name} has a mark that could be a decimal or a thousands separator", commas),
    ]
    if field.required:
        found.append((REJECTED, f"{name} is required", gap))
    else:
        coded = np.flatnonzero(gap & ~column.by_hand & ~column.among(dict(column.says.legend)))
        for value in [i for i in coded if any(map(str.isdigit, column.values[i]))][:_MOST_CODES]:
            text = f"{name} {spelling(column.values[value])} read as not done"
            found.append((WARNING, text, np.arange(len(gap)) == value))
            gap = gap & (np.arange(len(gap)) != value)
        found.append((OK, f"{name} not done", gap))
    if column.unit and column.unit_inferred:
        found.append((WARNING, f"{name} read as {column.unit.name}", np.isfinite(meanings)))
    if column.figures:
        text = f"{name} is beyond a limit, and was read as that limit"
        found.append((WARNING, text, column.figures.limits & ~column.by_hand))
        low, high = (ends[dataset.task.names.index(name)] for ends in (seen.low, seen.high))
        unit = f" {column.unit.name}" if column.unit and column.converted else ""
        ends = f"{column.shown(low)} to {column.shown(high)}{unit}"
        text = f"{name} is outside the training range ({ends})"
        found.append((WARNING, text, (meanings < low) | (meanings > high)))
    for status, text, values in found:
        if values.any():
            yield Note(status, text, values[column.rows])


def differences(
    dataset: Dataset, columns: Mapping[str, Column], matches: np.ndarray
) -> Iterator[Note]:
    """A training patient with other findings hints at rows from a differently coded source."""
    for place, field in enumerate(dataset.task.fields):
        if field.levels and field.name in columns:
            differs = (matches >= 0) & (
                abs(columns[field.name].codes - dataset.codes[matches, place]) > 0
            )
            if differs.any():
                text = f"matches a training patient whose {field.name} differs"
                yield Note(WARNING, text, differs)


def combine(notes: list[Note], faults: pd.Series) -> pd.DataFrame:
    """`status` and `notes` per row. A rejected row is told only why; a misshapen one, only that.

    `faults` has a text or a gap for every row.
    """
    rank = np.zeros(len(faults), dtype=np.int8)
    for note in notes:
        rank[note.rows] = np.maximum(rank[note.rows], STATUSES.index(note.status))
    rejected = rank == STATUSES.index(REJECTED)

    # Rows with the same notes share one text, so that a million rows need few strings.
    kinds, texts = np.zeros(len(faults), dtype=np.int64), [""]
    for note in sorted(notes, key=lambda note: -STATUSES.index(note.status)):
        rows = note.rows & (rejected == (note.status == REJECTED))
        places, before = pd.factorize(kinds[rows])
        kinds[rows] = len(texts) + places
        texts += [f"{texts[kind]}; {note.text}".removeprefix("; ") for kind in before]

    broken = faults.notna().to_numpy()
    rank[broken] = STATUSES.index(REJECTED)
    written = pd.Series(pd.array(texts, dtype="str").take(kinds), faults.index)
    status = pd.array(STATUSES, dtype="str").take(rank)
    return pd.DataFrame({"status": status, "notes": written.mask(broken, faults)})
