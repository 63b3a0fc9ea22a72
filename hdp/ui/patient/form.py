"""The patient form, drawn from a task's fields. Nothing is scored until all of it is valid."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import streamlit as st

from hdp.errors import InputError
from hdp.tasks import Field, Task, Unit
from hdp.tasks.entry import parse_entry
from hdp.tasks.task import Findings
from hdp.ui.frame import escape_markdown
from hdp.ui.session import scope, set_patient

_BOX = 138  # pixels: four to a row on a laptop
_LETTER = 6


def pick_example(task: Task) -> None:
    key = f"example {scope(task)}"

    def choose() -> None:
        set_patient(task, task.examples.get(st.session_state[key]))

    st.selectbox(
        "Made-up example",
        list(task.examples),
        index=None,
        key=key,
        on_change=choose,
        placeholder="Choose one",
    )


def patient_form(task: Task) -> None:
    state, prefix = st.session_state, scope(task)
    if state.pop(f"refill {prefix}", False):
        fill(prefix, task.fields, state[f"patient {prefix}"] or {})

    def submit() -> None:
        state[f"patient {prefix}"] = (
            read(prefix, task.fields) or None
        )  # nothing known is no patient
        state[f"units {prefix}"] = _other_units(prefix, task.fields)
        state[f"example {prefix}"] = None

    def clear() -> None:
        set_patient(task, None)
        state[f"example {prefix}"] = None

    with st.form(f"form {prefix}"), st.container(gap="xsmall"):
        for stage in task.stages:
            fields = [field for field in task.fields if field.stage == stage]
            required = all(field.required for field in fields)
            st.markdown(f"**{escape_markdown(stage)}**" + " &nbsp; :gray[required]" * required)
            boxes(prefix, fields)
        st.space("xxsmall")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.form_submit_button("Estimate risk", type="primary", on_click=submit)
            st.form_submit_button("Clear", type="tertiary", on_click=clear)


def boxes(prefix: str, fields: Sequence[Field], *, persist: bool = True) -> None:
    """A box for each field, with the reason beneath any that was refused."""
    problems = st.session_state.get(f"problems {prefix}", {})
    kept: Literal["session"] | None = "session" if persist else None
    with st.container(horizontal=True, gap="xsmall"):
        for field in fields:
            key = f"{prefix} {field.name}"
            with st.container(width=_width(field), gap="xxsmall"):
                _box(field, key=key, persist_state=kept, help=escape_markdown(field.help) or None)
                if field.name in problems:
                    st.markdown(f":red[:small[{escape_markdown(problems[field.name])}]]")
            if field.other_units:
                units = [field.unit, *(unit.name for unit in field.other_units)]
                label = escape_markdown(f"{field.label} unit")
                st.selectbox(label, units, key=f"{key} unit", persist_state=kept, width=_BOX)


def _label(field: Field) -> str:
    return field.label if field.other_units else field.title


def _all_shown(field: Field) -> bool:
    """A required choice shows its options, so that each is read before one is picked."""
    return field.required and 0 < len(field.levels) <= 5


def _width(field: Field) -> int | Literal["content"]:
    if _all_shown(field):
        return "content"
    longest = max((len(level.label) for level in field.levels), default=0)
    needed = max(_LETTER * len(_label(field)) + 18 * bool(field.help), _LETTER * longest + 55)
    return int(np.clip(needed, 80 if field.name == "age" else _BOX, 2 * _BOX))


def _box(field: Field, key: str, **options: Any) -> None:
    label, labels = (
        escape_markdown(_label(field)),
        {level.name: level.label for level in field.levels},
    )
    options["key"] = key
    if _all_shown(field):
        st.radio(label, list(labels), None, lambda name: escape_markdown(labels[name]), **options)
    elif field.levels:
        labels[""] = "choose" if field.required else "not done"  # last, so that typing n finds No
        st.session_state.setdefault(key, "")
        st.selectbox(label, list(labels), 0, labels.__getitem__, filter_mode="prefix", **options)
    else:
        hint = "" if field.required else "not done"
        st.text_input(label, placeholder=hint, autocomplete="off", **options)


def fill(prefix: str, fields: Sequence[Field], findings: Findings) -> None:
    """Put findings into the boxes, before those are drawn."""
    st.session_state[f"problems {prefix}"] = {}
    for field in fields:
        key, value = f"{prefix} {field.name}", findings.get(field.name)
        if value is None:
            value = None if _all_shown(field) else ""
        elif not field.levels:
            value = np.format_float_positional(float(value), 10, trim="-")
        st.session_state[key] = value
        if field.other_units and value:
            st.session_state[f"{key} unit"] = field.unit


def read(prefix: str, fields: Sequence[Field]) -> Findings | None:
    """What the boxes hold, less the tests not done; or None, with a problem noted by its box."""
    state, units = st.session_state, _other_units(prefix, fields)
    findings: dict[str, float | str] = {}
    problems = state[f"problems {prefix}"] = {}
    for field in fields:
        typed, unit = state.get(f"{prefix} {field.name}") or "", units.get(field.name)
        try:
            value = typed if field.levels and typed else parse_entry(field, typed, unit)
        except InputError as error:
            problems[field.name] = str(error)
        else:
            if typed.strip():
                findings[field.name] = value
    return None if problems else findings


def _other_units(prefix: str, fields: Sequence[Field]) -> dict[str, Unit]:
    return {
        field.name: unit
        for field in fields
        for unit in field.other_units
        if unit.name == st.session_state.get(f"{prefix} {field.name} unit")
    }


def has_problems(prefix: str) -> bool:
    return bool(st.session_state.get(f"problems {prefix}"))
