"""A text table or a workbook as a recording."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from hdp.errors import InputError
from hdp.rhythm.files import columns, names, values
from hdp.rhythm.files.alignment import UnusableClock, align
from hdp.rhythm.files.beat_times import read_beat_times
from hdp.rhythm.files.clocks import Clock, find_clocks
from hdp.rhythm.files.layout import BeatTable, find_beat_table
from hdp.rhythm.files.options import SAMPLING_RATES, OptionNeeded, Options
from hdp.rhythm.files.plausibility import check_intervals, check_not_resampled
from hdp.rhythm.recording import MOST_INTERVALS, Recording
from hdp.rhythm.windows import WINDOW, usable
from hdp.tables.cells import is_gap
from hdp.tables.sheet import read_sheet

_SPARSE = 0.25  # with a larger share of empty cells, the other rows hold other measures


def read_rr_table(name: str, content: bytes, options: Options) -> Recording:
    table = columns.one_patient(_chosen_table(content, options.sheet), options.patient)
    if len(table.body) < 3:
        raise InputError(f"The recording is too short: at least {WINDOW} intervals are needed.")
    column = columns.beat_column(table, options.column)
    name = ", ".join(filter(None, (name, options.sheet, options.patient)))
    header = table.header[column]
    rate = options.rate or _stated_rate(header)
    if columns.runs_one_way(table.body[column]):
        return read_beat_times(name, table, column, rate)

    held_in = [column, *columns.continuation(table, column)]
    clocks = find_clocks(table, besides=held_in)
    if clocks and clocks[0].newest_first:
        table = table.rows(slice(None, None, -1))
    cells = _interval_cells(table, held_in, has_clock=bool(clocks))
    if not rate and names.SAMPLES.search(header) and not names.MILLISECONDS.search(header):
        rate = _rate_by_clock(cells, clocks)
    intervals, unit = values.seconds(cells, rate)
    check_intervals(intervals)
    count = np.flatnonzero(usable(intervals))[-1] + 1  # a footer is no gap
    where = f"column “{header}”" if header else table.label(column)
    place = f", from {where}" if table.body.shape[1] > 1 else ""
    recording = Recording(intervals[:count], f"{name}: intervals in {unit}{place}.")
    recording = _with_clock(recording, clocks, cells.index.to_numpy()[:count])

    if recording.lost is None:
        check_not_resampled(recording.intervals)
        if not options.column and (doubt := columns.doubt(table, column)):
            text = f"{doubt} Does a column hold the times between one heart's successive beats?"
            raise OptionNeeded(text, "column", [table.label(column)])
    return recording


def _chosen_table(content: bytes, chosen: str | None) -> BeatTable:
    """Of a workbook's sheets, those of notes or summaries are passed over."""
    sheet = read_sheet(content, worksheet=chosen, max_rows=MOST_INTERVALS)
    if chosen is not None or not sheet.other_sheets:
        return columns.interval_rows(find_beat_table(sheet))
    tables = {}
    for name in (sheet.name, *sheet.other_sheets):
        with suppress(InputError):
            table = _chosen_table(content, name)
            with suppress(OptionNeeded):
                columns.beat_column(table, None)
            if len(table.body) >= WINDOW / 2:
                tables[name] = table
    if len(tables) > 1:
        text = f"The workbook has {len(tables)} sheets of intervals. Which one?"
        raise OptionNeeded(text, "sheet", list(tables))
    return next(iter(tables.values())) if tables else _chosen_table(content, sheet.name)


def _interval_cells(table: BeatTable, held_in: list[int], *, has_clock: bool) -> pd.Series:
    """One interval a cell, labelled by its line. A row with no beat is left out."""
    cells = table.body[held_in[0]]
    for column in held_in[1:]:
        cells = (cells + " " + table.body[column]).str.strip()
    cells = values.one_a_row(cells)
    empty = is_gap(cells) | cells.str.fullmatch(r"0([.,]0*)?").to_numpy()
    sparse = table.body.shape[1] > 1 and empty.mean() > _SPARSE
    return cells[~empty] if (has_clock or sparse) and not empty.all() else cells


def _stated_rate(header: str) -> float | None:
    found = names.STATED_RATE.search(header)
    counted = found and (found[2] or (names.SAMPLES.search(header) and found[1]))
    return float(counted) if counted else None


def _rate_by_clock(cells: pd.Series, clocks: list[Clock]) -> float:
    """A clock in seconds settles how many samples make one."""
    for clock in clocks:
        steps = np.diff(clock.readings.loc[cells.index])
        rates = values.numbers(cells)[1:] / np.where(steps > 0, steps, np.nan)
        for rate in SAMPLING_RATES:
            if np.mean(np.abs(rates / rate - 1) < 0.01) > 0.5:
                return rate
    raise OptionNeeded("The intervals count samples. How many make a second?", "rate")


def _with_clock(recording: Recording, clocks: list[Clock], lines: np.ndarray) -> Recording:
    notes = []
    for clock in clocks:
        try:
            return align(recording, clock, lines)
        except UnusableClock as reason:
            if clock.certain:
                notes.append(f"The clock, “{clock.label}”, was not used: {reason}.")
        except InputError:
            if clock.certain:
                raise
    return replace(recording, notes=tuple(notes))
