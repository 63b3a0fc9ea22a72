"""The patient form, drawn from a task's fields. There is nothing to submit: it is always read."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Literal

import numpy as np
import streamlit as st

from hdp.risk.clinic import REPLACED_BY
from hdp.risk.likelihood import is_question
from hdp.risk.setting import CLINIC, Setting
from hdp.tasks import Field, Task
from hdp.tasks.entry import Entries
from hdp.ui.frame import escape_markdown
from hdp.ui.state import bound
from hdp.ui.visit import current_visit, next_patient, open_patient, undo
from hdp.wording import in_sentence

_BOX, _UNIT, _LETTER = 96, 96, 6.1  # pixels
_PAUSE = "400ms"  # long enough that the 1 of 150 is seldom refused on its own


def pick_example(task: Task) -> None:
    """The list holds no value, which could be sent again and undo an edit: a choice starts a new
    visit with a new list, whose placeholder names the example for as long as the boxes hold it."""
    visit, examples = current_visit(), task.extended.examples
    key, shown = f"example {visit.key} {task.name}", visit.example(task) or "Choose"

    def choose() -> None:
        if name := st.session_state[key]:
            open_patient(task, examples[name])

    st.selectbox("Made-up example", examples, None, key=key, on_change=choose, placeholder=shown)


def offer_undo() -> None:
    if current_visit().replaced:
        label = "Undo: back to your patient"
        st.button(label, on_click=undo, type="tertiary", icon=":material/undo:")


def shown_fields(task: Task, setting: Setting | None) -> list[Field]:
    """Today's clinic has its own fields, and the old tests only once they have had a value."""
    if setting is None or setting.base != CLINIC:
        return list(task.fields)
    typed = current_visit().entries(task).typed
    return [f for f in task.extended.fields if f.name not in REPLACED_BY or f.name in typed]


def patient_form(task: Task, shown: Sequence[Field]) -> None:
    visit = current_visit()
    stages = {field.stage: [f for f in shown if f.stage == field.stage] for field in shown}
    first, *later = stages
    later.sort(key=lambda stage: not all(map(is_question, stages[stage])))  # ask, then test
    with st.container(key="form", gap="xsmall"):
        for place, stage in enumerate((first, *later)):
            fields = stages[stage]
            title = f"**{escape_markdown(stage)}** &nbsp; {_requirement(fields)}"
            with st.container(key=f"stage {place}", horizontal=True, vertical_alignment="center"):
                st.markdown(title, width="stretch")
                if stage == first:
                    offer_undo()
                    icon = ":material/person_add:"
                    st.button("Next patient", on_click=next_patient, type="tertiary", icon=icon)
            boxes(f"{visit.key} {task.name}", fields, visit.entries(task))


def _requirement(fields: Sequence[Field]) -> str:
    needed = [in_sentence(field.label) for field in fields if field.required]
    words = "required" if len(needed) == len(fields) else f"required: {', '.join(needed)}"
    return f":small[:gray[{escape_markdown(words)}]]" * bool(needed)


def boxes(key: str, fields: Sequence[Field], entries: Entries) -> None:
    """A box for each field, with the reason beneath any that is refused."""
    with st.container(horizontal=True, gap="xsmall"):
        for field in fields:
            own = f"{key} {field.name}"
            with st.container(width=_width(field), gap="xxsmall"):
                if field.other_units:
                    with st.container(horizontal=True, wrap=False, gap="xxsmall"):
                        _box(field, own, entries.typed)
                        _unit_box(field, own, entries)
                else:
                    _box(field, own, entries.typed)
                for problem in entries.read([field]).problems.values():
                    st.markdown(f":red[:small[{escape_markdown(problem)}]]")


def _label(field: Field) -> str:
    return field.label if field.other_units else field.title


def _all_shown(field: Field) -> bool:
    """A required choice shows its options, so that each is read before one is picked."""
    return field.required and 0 < len(field.levels) <= 5


def _width(field: Field) -> int | Literal["content"]:
    if _all_shown(field):
        return "content"
    longest = max((len(level.label) for level in field.levels), default=0)
    needed = max(_LETTER * len(_label(field)) + 24 * bool(field.help), _LETTER * longest + 47)
    least = _BOX if field.levels or not field.required else 80
    return int(np.clip(needed, least, 280)) + _UNIT * bool(field.other_units)


def _box(field: Field, key: str, typed: dict[str, str]) -> None:
    label, help = escape_markdown(_label(field)), escape_markdown(field.help) or None
    now = typed.get(field.name, "")

    def change(value: str | None) -> None:
        typed[field.name] = value or ""

    if not field.levels:
        hint = "" if field.required else "not done"
        box = partial(st.text_input, label, now, placeholder=hint, autocomplete="off", live=_PAUSE)
        bound(partial(box, help=help), key, now, change)
        return
    labels = {level.name: level.label for level in field.levels}
    if now and now not in labels:  # refused, but in view
        labels[now] = now
    key = f"{hash(field.levels)}{key}"  # a retrained task may have other levels
    if _all_shown(field):
        index = list(labels).index(now) if now else None
        words = {name: escape_markdown(text) for name, text in labels.items()}
        radio = partial(st.radio, label, list(labels), index, words.__getitem__, help=help)
        bound(radio, key, now or None, change)
    else:
        blank = "choose" if field.required else "unknown" if is_question(field) else "not done"
        labels[""] = blank  # last, so that typing n finds No
        bound(_list(label, labels, now, help=help), key, now, change)


def _unit_box(field: Field, key: str, entries: Entries) -> None:
    names = {name: name for name in (field.unit, *(unit.name for unit in field.other_units))}
    if field.unit_required:
        names[""] = "unit?"
    now, label = entries.unit(field), escape_markdown(f"{field.label} unit")
    box = partial(_list(label, names, now), label_visibility="hidden", width=_UNIT)
    bound(box, f"{key} unit", now, partial(entries.units.__setitem__, field.name))


def _list(label: str, labels: Mapping[str, str], now: str, help: str | None = None) -> partial:
    names, words = list(labels), labels.__getitem__
    index = names.index(now)
    return partial(st.selectbox, label, names, index, words, help=help, filter_mode="prefix")
