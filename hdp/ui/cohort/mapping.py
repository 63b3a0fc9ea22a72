"""The panel in which the user maps a file's columns and values, and saves that for next time."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import streamlit as st

from hdp.cohort import mappings
from hdp.cohort.column import UNREAD, read_column
from hdp.cohort.headers import match_columns
from hdp.cohort.reader import Cohort
from hdp.errors import InputError
from hdp.tables.opening import ALL_SHEETS
from hdp.tables.questions import Choices
from hdp.tables.table import Table
from hdp.tasks import Task
from hdp.tasks.headers import Header
from hdp.tasks.vocabulary import all_fields, unit_names
from hdp.ui.cohort import state
from hdp.ui.frame import escape_markdown

_ACROSS = 7
_MOST_VALUES = 15
_ENCODINGS = {
    "Unicode (UTF-8)": "utf-8",
    "Unicode (UTF-16)": "utf-16",
    "Western European": "cp1252",
    "Central European": "cp1250",
    "Cyrillic": "cp1251",
    "Greek": "cp1253",
    "Turkish": "cp1254",
    "Hebrew": "cp1255",
    "Arabic": "cp1256",
    "Chinese": "gb18030",
    "Japanese": "cp932",
    "Korean": "cp949",
}


def panel(table: Table, task: Task, cohort: Cohort | None, *, expanded: bool) -> None:
    """Each choice applies at once."""
    choices, task = state.choices(task), task.extended
    with st.expander("Map columns and values by hand", expanded):
        try:
            found = match_columns(table, task, choices.columns)
        except InputError:  # the page says which choice no longer suits, and Undo clears it
            found = {}
        if cohort:
            found = {i: one for i, one in found.items() if cohort.verdicts[i].state != "unused"}
        _columns(table, task, found, cohort)
        _values(table, task, found, cohort)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            _units_and_coding(task, found, cohort)
            if table.other_sheets:
                pick_sheet([*table.other_sheets, ALL_SHEETS])
            if table.separator:
                pick_encoding(task)
            if cohort and cohort.unrecognised:
                declined = task, Choices(columns=dict.fromkeys(cohort.unrecognised))
                st.button("The other columns hold no test", on_click=state.choose, args=declined)
            if choices != Choices():
                st.button("Undo my choices", on_click=state.choose, args=(task, None))
            if cohort and choices != Choices():
                _save(cohort)


def offer_saved(table: Table, task: Task) -> None:
    """Until the user has said anything of this file."""
    if state.choices(task).by_hand or not (saved := mappings.suitable(task, table)):
        return
    with st.container(horizontal=True):
        for name, choices in saved.items():
            if state.choices(task) | choices != state.choices(task):
                st.button(
                    f"Use the saved mapping “{escape_markdown(name)}”",
                    type="primary",
                    on_click=state.choose,
                    args=(task, choices),
                )


def pick_sheet(names: list[str]) -> None:
    sheets = {"All that are alike" if name == ALL_SHEETS else name: name for name in names}
    _select("Read another sheet", sheets, None, state.choose_sheet, width=220)


def pick_encoding(task: Task) -> None:
    def change(encoding: str) -> None:
        state.choose(task, Choices(encoding=encoding))

    now = state.choices(task).encoding
    _select("Encoding", _ENCODINGS, now, change, width=200, placeholder="As detected")


def _save(cohort: Cohort) -> None:
    with st.popover("Save this mapping"), st.form("cohort mapping", border=False):
        name = st.text_input("Mapping’s name", placeholder="Monthly export", max_chars=60)
        replace = st.checkbox("Replace a mapping of that name")
        st.caption("It holds headers, units and codes, and no patient.")
        if st.form_submit_button("Save the mapping"):
            try:
                cohort.save_mapping(name, replace=replace)
            except InputError as error:
                st.error(escape_markdown(error))
            else:
                st.success("Saved. It will be offered for files with these columns.")


def _select(
    label: str, options: Mapping[str, Any], now: Any, change: Callable[[Any], None], **style: Any
) -> None:
    """A box that shows how things stand. Its key changes with that, so it holds nothing stale."""
    values = list(options.values())
    key = f"cohort choice {hash((label, now, *options, style.pop('about', '')))}"

    def changed() -> None:
        if (picked := st.session_state.pop(key)) is not None:
            change(options[picked])

    index = values.index(now) if now in values else None
    style.setdefault("placeholder", "Not set")
    st.selectbox(escape_markdown(label), list(options), index, key=key, on_change=changed, **style)


def _columns(table: Table, task: Task, found: Mapping[int, Header], cohort: Cohort | None) -> None:
    options = {"(none)": -1} | {
        f"{place + 1}: {header.strip()[:40]}": place for place, header in enumerate(table.cells)
    }
    fields = list(all_fields(task).values())
    for number, field in enumerate(fields):
        if number % _ACROSS == 0:
            boxes = st.columns(_ACROSS, gap="xsmall", vertical_alignment="bottom")
        held = [place for place, header in found.items() if header.field.name == field.name]
        shared = (
            [cohort.columns[field.name].place] if cohort and field.name in cohort.columns else []
        )

        def change(place: int, name: str = field.name, held: list[int] = held) -> None:
            places = dict.fromkeys(held) | ({place: name} if place >= 0 else {})
            state.choose(task, Choices(columns={table.address(i): to for i, to in places.items()}))

        with boxes[number % _ACROSS]:
            now = None if len(held) > 1 else [*held, *shared, -1][0]
            label = "Outcome" if field.name == task.outcome else field.label
            _select(label + " (required)" * field.required, options, now, change, about=field.name)


def _values(table: Table, task: Task, found: Mapping[int, Header], cohort: Cohort | None) -> None:
    places = {header.field: place for place, header in found.items() if header.field.levels}
    if not places:
        return
    columns = dict(cohort.columns) if cohort else {}
    for field, place in places.items():  # while there is a question, as far as they can be read
        if field.name not in columns:
            columns[field.name] = read_column(table, place, found[place], state.choices(task))
    doubted = [(columns[field.name].meanings == UNREAD).any() for field in places]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        labels = {field.label: field for field in places}
        label = st.selectbox(
            "What the values mean in",
            list(labels),
            int(np.argmax(doubted)),
            width=220,
            key=f"cohort field {np.argmax(doubted)} {len(labels)}",
        )
        field = labels[label]
        column = columns[field.name]
        meanings = dict(zip(column.values.str.strip(), column.meanings.tolist(), strict=True))
        told = state.choices(task).values.get(field.name, {})
        options = {field.brief(i): name for i, name in enumerate(field.level_names)}
        values = table.cells.iloc[:, places[field]].str.strip().value_counts().index
        for value in sorted(filter(None, values[:_MOST_VALUES])):
            code = meanings.get(value, UNREAD)
            read = (
                "" if np.isnan(code) else None if code == UNREAD else field.level_names[int(code)]
            )

            def change(level: str, value: str = value) -> None:
                state.choose(task, Choices(values={field.name: {value: level}}))

            now = told.get(value, read)
            _select(
                f"“{value[:24]}”", options | {"Not done": ""}, now, change, width=190, about=value
            )


def _units_and_coding(task: Task, found: Mapping[int, Header], cohort: Cohort | None) -> None:
    for field in {header.field: None for header in found.values() if header.field.other_units}:
        names = unit_names(field)
        unit = cohort.columns[field.name].unit if cohort else None

        def change(unit: str, name: str = field.name) -> None:
            state.choose(task, Choices(units={name: unit}))

        now = unit.name if unit else field.unit if cohort else None
        _select(f"Unit of {field.label}", {name: name for name in names}, now, change, width=220)
    if cohort and cohort.coding:
        codings = {coding.label: coding.name for coding in task.files.codings}
        _select(
            "Coding",
            codings,
            cohort.coding.name,
            lambda name: state.choose(task, Choices(coding=name)),
            width=440,
        )
