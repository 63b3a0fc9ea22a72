"""Which column is the outcome. Scoring needs none, so a doubt waits until it is wanted."""

from collections.abc import Sequence

import numpy as np

from hdp.cohort import asking
from hdp.cohort.column import Column
from hdp.cohort.headers import hints_at_outcome
from hdp.cohort.verdicts import Evidence
from hdp.tables.cells import is_gap
from hdp.tables.questions import Question
from hdp.tasks.vocabulary import key, level_of
from hdp.wording import in_sentence, quoted

_MOST_ANSWERS = 5


def which_outcome(column: Column, evidence: Evidence, others: Sequence[int]) -> Question | None:
    """Ask where a name such as `Result` may be a test's, or one of the `others` has a claim."""
    task, table = evidence.task, evidence.table
    chosen = task.outcome in evidence.choices.columns.values()
    if chosen or evidence.public_copy or key(column.header) == key(task.outcome):
        return None
    rivals = [place for place in others if _reads_as_outcome(column, evidence, place)]
    likely = [place for place in rivals if hints_at_outcome(task, table.headers[place])]
    if column.says.vague and (rivals or not _as_published(column, evidence)):
        if _speaks_for_itself(column, evidence) and not likely:
            return None
        places = [*likely, column.place, *rivals]
    elif likely and not hints_at_outcome(task, column.header):
        places = [column.place, *likely]
    else:
        return None
    return ask_which(evidence, list(dict.fromkeys(places)))


def ask_which(evidence: Evidence, places: Sequence[int]) -> Question:
    task, table, places = evidence.task, evidence.table, places[:_MOST_ANSWERS]
    headers, label = [table.headers[place] for place in places], in_sentence(task.outcome_label)
    answers = [
        asking.use_as(table.address(place), task.outcome, f"{header!r} is the outcome")
        for place, header in zip(places, headers, strict=True)
    ]
    if len(places) > 1:
        return Question(f"Any of {quoted(headers)} could be the outcome, {label}.", answers)
    return Question(f"{quoted(headers)} could be a test's result or the outcome, {label}.", answers)


def ask_if_trusted(column: Column, evidence: Evidence) -> Question | None:
    """Of a public copy whose outcome is not that of its patients' records."""
    task = evidence.task
    if task.outcome in evidence.choices.columns.values():
        return None
    address = evidence.table.address(column.place)
    return Question(
        f"These are patients of the public {task.layout} data, but {column.header!r} is not the "
        "outcome in their records. It may be another outcome, or the file mixes codings.",
        [asking.use_as(address, task.outcome, "Use it as it is written")],
    )


def _reads_as_outcome(column: Column, evidence: Evidence, place: int) -> bool:
    cells = evidence.table.cells.iloc[:2000, place]
    counts = cells[~is_gap(cells)].value_counts()
    levels = np.array([level_of(column.field, word) for word in counts.index[:10]], dtype=float)
    read = counts[:10][~np.isnan(levels)].sum()
    return bool({0, 1} <= set(levels) and read > 0.8 * counts.sum())


def _as_published(column: Column, evidence: Evidence) -> bool:
    """It has the publisher's name for the outcome, beside all the publisher's columns."""
    task = evidence.task
    named = any(key(column.header).startswith(key(name)) for name in task.outcome_aliases)
    return named and all(field.name in evidence.columns for field in task.fields if field.learned)


def _speaks_for_itself(column: Column, evidence: Evidence) -> bool:
    """Its values name the disease, as "CAD" does and "positive" does not."""
    words = [word for word in evidence.task.files.outcome_words[1] if word[0].isalpha()]
    return bool(evidence.task.layout and column.among(words).any())
