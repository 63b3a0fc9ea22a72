"""Which column holds the beats, and which rows belong to the recording."""

from dataclasses import replace

import numpy as np
import pandas as pd

from hdp.errors import InputError
from hdp.rhythm.files import names, values
from hdp.rhythm.files.layout import BeatTable
from hdp.rhythm.files.options import OptionNeeded
from hdp.rhythm.files.plausibility import is_typical
from hdp.rhythm.files.timestamps import is_time
from hdp.wording import quoted

_FEWEST_ROWS = 20  # with fewer each, the rows are patients or visits and not beats
_BEAT_LABELS = list("NLRBAaJSVrFejnE/fQ?")  # WFDB's
_ONE_ROW_EACH = (
    "These are not RR intervals of one recording: the table has a row or a few for each patient, "
    "as “{}” shows. AF is found in successive beats of one heart."
)


def interval_rows(table: BeatTable) -> BeatTable:
    """Of a long table, which names each row's measure in a column, the rows of intervals."""
    if _named_rr(table):
        return table
    for column in table.body:
        kinds = table.body[column].unique()
        wanted = [kind for kind in kinds if _names_rr(kind)] if len(kinds) < 100 else []
        if len(wanted) > 1:
            raise InputError(f"More than one measure is intervals: {quoted(wanted)}. Keep one.")
        if wanted and (rows := table.body[column] == wanted[0]).sum() >= _FEWEST_ROWS:
            table = table.rows(rows)
            if len(likely := _likely(table)) == 1:
                return replace(
                    table, header=table.header.mask(table.header.index == likely[0], wanted[0])
                )
    return table


def one_patient(table: BeatTable, chosen: str | None) -> BeatTable:
    for column, name in table.header.items():
        cells = table.body[column]
        if names.TRAIT.search(name) and (cells != cells.shift()).mean() > 0.3:
            raise InputError(_ONE_ROW_EACH.format(name))
    for pattern in (names.PERSON, names.RECORDING):
        for column in [column for column in table.body if pattern.search(table.header[column])]:
            # A name may be written once, at the top of its rows.
            owners = table.body[column].replace("", None).ffill().bfill()
            # The last row may be a footer, such as a total.
            counts, name = owners.iloc[:-1].value_counts(sort=False), table.header[column]
            if chosen in counts.index:
                return table.rows(owners == chosen)
            if len(owners) < _FEWEST_ROWS * len(counts):
                if pattern is names.PERSON and len(counts) > 1:
                    raise InputError(_ONE_ROW_EACH.format(name))
            elif len(counts) > 1:
                text = f"The file holds {len(counts):,} recordings, by “{name}”. Which one?"
                raise OptionNeeded(text, "patient", list(counts.index))
    if chosen is not None:
        raise InputError(f"The file has no rows of patient {quoted([chosen])}.")
    return table


def beat_column(table: BeatTable, chosen: str | None) -> int:
    """The column of intervals or, if there is none, of beat times."""
    labels = {table.label(column): column for column in table.body}
    if chosen is not None:
        places = {f"column {column + 1}": column for column in table.body} | labels
        if chosen not in places:
            raise OptionNeeded(f"There is no column {quoted([chosen])}.", "column", list(labels))
        return places[chosen]
    named, likely = _named_rr(table), _likely(table)
    if named:
        found = [column for column in named if column in likely] or named[:1]
        found = [column for column in found if column not in continuation(table, found[0])]
    else:
        found = [column for column in likely if not _names_another(table.header[column])]
        found = found or _beat_times(table)
    if len(found) == 1:
        return found[0]
    if found:
        text = "More than one column could hold the intervals. Which one?"
        raise OptionNeeded(text, "column", [table.label(column) for column in found])
    if len(labels) == 1 and not _names_another(table.header.iloc[0]):
        return table.body.columns[0]  # the check of its values will say what they look like
    raise InputError(
        "These are not RR intervals: no column is named as them. The file has "
        f"{quoted(list(labels), 8)}. If one holds the time between beats, name it RR."
    )


def is_named_rr(name: str) -> bool:
    vague = names.INTERVAL.search(name) and names.could_mean_rr(name) and not _names_another(name)
    return _names_rr(name) or bool(vague)


def doubt(table: BeatTable, column: int) -> str | None:
    """Why a column that no clock bears out might not hold successive beats."""
    name = table.header[column]
    if sum(bool(names.OTHER_MEASURE.search(other)) for other in table.header.drop(column)) > 1:
        return "With several measures and no clock, this looks like one row for each patient."
    alone = table.body.shape[1] == 1 or not any(map(str.isalpha, name))
    if is_named_rr(name) or (alone and names.could_mean_rr(name)):
        return None
    return f"“{name[:60]}” is not a name for RR intervals."


def continuation(table: BeatTable, column: int) -> list[int]:
    """The columns in which a logger writes a row's second and third intervals."""
    found, stem = [], table.header[column].rstrip("0123456789_ ")
    while (following := column + 1) in table.body:
        filled, before = (table.body[each] != "" for each in (following, column))
        unnamed = table.header[following].rstrip("0123456789_ ") in ("", stem)
        sparser = filled.sum() < before.sum() - 2 and not (filled & ~before).any()
        if not (unnamed and sparser and _could_be_intervals(table.body[following])):
            break
        found.append(column := following)
    return found


def labelled_beats(table: BeatTable) -> BeatTable:
    """Where beat times have labels such as N and V, other marks are no beats."""
    for column in table.body:
        if (beats := table.body[column].isin(_BEAT_LABELS)).mean() > 0.8:
            return table.rows(beats)
    return table


def runs_one_way(cells: pd.Series) -> bool:
    """As times and row numbers do, and intervals never."""
    cells = values.sample(cells)
    changes = np.diff(values.numbers(cells))
    changes = changes[np.isfinite(changes) & (changes != 0)]
    return is_time(cells) or (len(changes) > 20 and abs(np.sign(changes).mean()) > 0.9)


def _names_rr(name: str) -> bool:
    return bool(names.RR.search(name) and not names.SUMMARY.search(name))


def _names_another(name: str) -> bool:
    return bool(names.OTHER_MEASURE.search(name) or names.SUMMARY.search(name))


def _named_rr(table: BeatTable) -> list[int]:
    surer = [column for column in table.body if _names_rr(table.header[column])]
    return surer or [column for column in table.body if is_named_rr(table.header[column])]


def _likely(table: BeatTable) -> list[int]:
    return [column for column in table.body if _could_be_intervals(table.body[column], vary=True)]


def _could_be_intervals(cells: pd.Series, *, vary: bool = False) -> bool:
    cells = values.one_a_row(values.sample(cells))
    intervals = values.seconds(cells)[0]
    varied = len(np.unique(intervals)) > 2
    return is_typical(intervals) and (varied or not vary) and not runs_one_way(cells)


def _beat_times(table: BeatTable) -> list[int]:
    """Beside another measure, a time is that of a reading, unless it is named as a beat's."""
    rising = [column for column in table.body if runs_one_way(table.body[column])]
    timed = [column for column in rising if not _counts_rows(table.body[column])]
    named = [column for column in timed if names.BEAT_TIME.search(table.header[column])]
    measures = [
        column
        for column in table.body.columns.difference(rising)
        if len(np.unique(values.numbers(values.sample(table.body[column])))) > 3
    ]
    plain = [column for column in timed if not _names_another(table.header[column])]
    return (named or ([] if measures else plain))[:1]


def _counts_rows(cells: pd.Series) -> bool:
    return bool(np.mean(np.abs(np.diff(values.numbers(values.sample(cells)))) == 1) > 0.9)
