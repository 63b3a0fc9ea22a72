"""Getting a file in: the uploader, the empty page, and what the user can say about a file."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import streamlit as st

from hdp.cohort import samples
from hdp.cohort.column import UNREAD
from hdp.cohort.headers import Header, all_fields, match_columns
from hdp.cohort.reader import Cohort
from hdp.errors import InputError
from hdp.tables.questions import Choices, Question
from hdp.tables.sheet import MAX_BYTES, MAX_ROWS
from hdp.tables.table import Table
from hdp.tasks import Task, get_dataset
from hdp.ui.cohort import state
from hdp.ui.frame import escape_markdown, refusals
from hdp.ui.widgets import download

_ACROSS = 5
_MOST_VALUES = 15
_UNBROKEN = str.maketrans({" ": "\xa0", "-": "-\u2060"})


def uploader(**style: Any) -> None:
    key, label = f"cohort upload {state.uploads()}", "Your file: CSV, TSV or Excel"
    st.file_uploader(label, key=key, on_change=state.keep_upload, args=(key,), **style)


def welcome(task: Task) -> None:
    dataset = get_dataset(task)
    words, columns = st.columns([16, 27])
    with words:
        st.subheader("Score a cohort, and check the model on it")
        st.write(
            "Bring the file you have, one patient a row. Common headers, words and units are "
            "recognised, and you are asked about anything that could be read in two ways. Leave "
            "blank any test that was not done."
        )
        st.write("With outcomes, you also get a validation report and can recalibrate the model.")
        with st.container(horizontal=True):
            sample = state.Upload(state.SAMPLE, None)
            st.button("Try the sample", type="primary", on_click=state.set_file, args=(sample,))
            download("Sample", samples.sample(dataset), f"{task.name}_sample.csv")
            download("Template", samples.template(task), f"{task.name}_template.csv")
        st.caption(
            f"The sample is {samples.about_sample(dataset)}. A file may have up to "
            f"{MAX_ROWS:,} rows and {MAX_BYTES >> 20} MB. It stays in this session's memory and is "
            "never stored."
        )
    columns.dataframe(samples.guide(task), hide_index=True, height="content", row_height=30)


def read_or_ask(file: state.Upload, task: Task) -> Cohort:
    """The file's cohort. If there is none yet, the page ends with the reason and the remedies."""
    with refusals():
        table = state.table_of(file, task)
    cohort = None
    try:
        cohort = state.cohort_of(table, task)
        cohort.check_usable()
    except Question as question:
        ask(task, question)
        corrections(table, task, None)
        st.stop()
    except InputError as error:
        st.error(escape_markdown(error))
        corrections(table, task, cohort, expanded=True)
        st.stop()
    return cohort


def ask(task: Task, question: Question) -> None:
    st.info(f"{escape_markdown(question.text)} Choose what they mean.")
    for column, answer in zip(
        st.columns(max(3, len(question.answers))), question.answers, strict=False
    ):
        with column.container(border=True, height="stretch", gap="xsmall"):
            st.markdown(f"**{escape_markdown(answer.label)}**")
            for field, codes in answer.meaning.items():
                pairs = " · ".join(escape_markdown(pair).translate(_UNBROKEN) for pair in codes)
                st.markdown(f":small[:gray[{escape_markdown(field)}]  \n{pairs}]")
            st.space("stretch")
            st.button(
                "Read it this way",
                key=f"answer {answer.option}",
                on_click=state.choose,
                args=(task, answer.choices),
            )


def corrections(table: Table, task: Task, cohort: Cohort | None, expanded: bool = False) -> None:
    """Each choice applies at once."""
    found = match_columns(table, task, state.choices(task).columns)
    with st.expander("Map columns and values by hand", expanded or state.choices(task).by_hand):
        _columns(table, task, found)
        _values(table, task, found, cohort)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            _units_and_coding(task, found, cohort)
            if table.other_sheets:
                sheets = {name: name for name in table.other_sheets}
                _select("Read another sheet", sheets, None, state.choose_sheet, width=220)
            unchanged = state.choices(task) == Choices()
            st.button(
                "Undo my choices", disabled=unchanged, on_click=state.choose, args=(task, None)
            )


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
    style["placeholder"] = "Not set"
    st.selectbox(escape_markdown(label), list(options), index, key=key, on_change=changed, **style)


def _columns(table: Table, task: Task, found: Mapping[int, Header]) -> None:
    options = {"(none)": -1} | {
        f"{place + 1}: {header.strip()[:40]}": place for place, header in enumerate(table.cells)
    }
    fields = list(all_fields(task).values())
    for number, field in enumerate(fields):
        if number % _ACROSS == 0:
            boxes = st.columns(_ACROSS)
        held = [place for place, header in found.items() if header.field.name == field.name]

        def change(place: int, name: str = field.name, held: list[int] = held) -> None:
            places = dict.fromkeys(held) | ({place: name} if place >= 0 else {})
            state.choose(task, Choices(columns={f"column {i + 1}": to for i, to in places.items()}))

        with boxes[number % _ACROSS]:
            role = " (required)" if field.required else " (outcome)" * (field.name == task.outcome)
            now = None if len(held) > 1 else [*held, -1][0]
            _select(field.label + role, options, now, change, about=field.name)


def _values(table: Table, task: Task, found: Mapping[int, Header], cohort: Cohort | None) -> None:
    places = {header.field: place for place, header in found.items() if header.field.levels}
    columns = cohort.columns if cohort else {}
    if not places:
        return
    doubted = [f.name in columns and (columns[f.name].meanings == UNREAD).any() for f in places]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        labels = {field.label: field for field in places}
        label = st.selectbox(
            "What the values mean in",
            list(labels),
            int(np.argmax(doubted)),
            width=220,
            key="cohort field",
        )
        field, meanings = labels[label], {}
        if column := columns.get(field.name):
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
        names = [field.unit, *(unit.name for unit in field.other_units)]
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
