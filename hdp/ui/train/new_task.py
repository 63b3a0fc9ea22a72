"""From an upload to the start of its training. The table stays in the session until then."""

import re
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePath
from typing import Any
from uuid import uuid4

import pandas as pd
import streamlit as st

from hdp import background
from hdp.errors import InputError
from hdp.evaluation.sample_size import people_in, sample_size_note, sample_size_of
from hdp.intake.proposal import Proposal, headers_of, propose, revised
from hdp.intake.staging import proposed_dataset
from hdp.tables.questions import Choices, Question
from hdp.ui.frame import escape_markdown
from hdp.ui.state import bound, held, kept
from hdp.wording import counted

_DIRECTIONS = {0: "either way", 1: "rises", -1: "falls"}


@dataclass
class Draft:
    """One upload, and all that the user has said about it."""

    file: str = ""
    data: bytes = b""
    target: str | None = None
    answers: Choices = field(default_factory=Choices)
    left_out: list[str] = field(default_factory=list)
    changes: dict[str, dict[str, Any]] = field(default_factory=dict)  # by field
    key: str = field(default_factory=lambda: uuid4().hex)
    _read: dict[str, tuple[object, Any]] = field(default_factory=dict)

    def headers(self) -> list[str]:
        read = partial(headers_of, self.data, self.answers)
        return kept(self._read, "headers", self.answers, read)

    def proposal(self) -> Proposal:
        choices = self.answers | Choices(drop=[one for one in self.left_out if one != self.target])
        read = partial(propose, self.data, target=self.target, choices=choices)
        return kept(self._read, "proposal", (self.target, choices), read)


def _draft() -> Draft:
    return held("training draft", Draft)


def _take_upload(key: str) -> None:
    if file := st.session_state[key]:
        st.session_state["training draft"] = Draft(file.name, file.getvalue())


def _forget() -> None:
    st.session_state["training draft"] = Draft()


def read_table() -> Proposal | None:
    """The upload, its outcome and its questions. Gives the proposal once nothing is left to ask."""
    draft = _draft()
    if not draft.data:
        key = f"training upload {draft.key}"
        st.file_uploader(
            "Your table, one patient a row", key=key, on_change=_take_upload, args=(key,)
        )
        st.write(
            "Any table with a two-valued outcome will do. You will see how each column was read, "
            "and can correct it. Training gives a form for new patients, cross-validated figures, "
            "a report, and a model that you can share without its patients."
        )
        return None
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{escape_markdown(draft.file)}**", width="content")
        st.button("Close this table", type="tertiary", on_click=_forget)
        if draft.answers != Choices():
            st.button(
                "Undo my answers",
                type="tertiary",
                on_click=partial(setattr, draft, "answers", Choices()),
            )
    try:
        _pick_columns(draft)
        if draft.target is None:
            return None
        if (proposal := draft.proposal()).questions:
            raise proposal.questions[0]
    except Question as question:
        _ask(draft, question)
        return None
    except InputError as error:
        st.error(escape_markdown(error))
        return None
    return proposal


def _pick_columns(draft: Draft) -> None:
    headers, (first, second) = list(dict.fromkeys(draft.headers())), st.columns([2, 3])

    def choose_target(target: str | None) -> None:
        draft.target, draft.answers = target, replace(draft.answers, positive=None)

    key = f"{draft.key} {draft.answers.sheet}"
    target, left_out = (
        (draft.target if draft.target in headers else None),
        [h for h in draft.left_out if h in headers],
    )
    index = None if target is None else headers.index(target)
    box = partial(first.selectbox, "Outcome", headers, index, placeholder="Choose its column")
    draft.target = bound(box, f"outcome {key}", target, choose_target)
    several = partial(
        second.multiselect, "Leave out", headers, left_out, placeholder="Such as a score to beat"
    )
    draft.left_out = bound(
        several, f"left out {key}", left_out, partial(setattr, draft, "left_out")
    )


def _ask(draft: Draft, question: Question) -> None:
    def answer(choices: Choices) -> None:
        draft.answers |= choices

    st.info(escape_markdown(question.text))
    with st.container(horizontal=True):
        for one in question.answers:
            st.button(
                escape_markdown(one.label),
                key=f"answer {one.option}",
                on_click=answer,
                args=(one.choices,),
            )


def correct_fields(proposal: Proposal) -> Proposal:
    draft = _draft()
    entries = revised(proposal, draft.changes).description["fields"]
    read_as = {verdict.header: verdict.reason for verdict in proposal.verdicts}
    rows = pd.DataFrame(
        {
            "Column": one["name"],
            "Read as": read_as.get(one["name"], "a number"),
            "Label": one["label"],
            "Unit": one.get("unit", ""),
            "As it goes up, risk": _DIRECTIONS[one["trend"]],
            "Required": one["required"],
        }
        for one in entries
    )
    direction = st.column_config.SelectboxColumn(
        options=list(_DIRECTIONS.values()),
        required=True,
        help="State it only where medicine is sure: the default model can then never go against "
        "it. Of two values, the second is up. More values than two have no order.",
    )
    event = escape_markdown(proposal.description["outcome_label"])
    st.caption(
        f"The risk will be of **{event}**, from {counted(len(rows), 'field')}. To correct a label, "
        "a unit or a direction, double-click it."
    )
    edited = st.data_editor(
        rows,
        key=f"fields {draft.key} {hash(tuple(rows['Column']))}",
        disabled=["Column", "Read as"],
        column_config={
            "As it goes up, risk": direction,
            "Read as": st.column_config.Column(width=210),
        },
        hide_index=True,
        row_height=28,
        height="content" if len(rows) <= 9 else 290,
    )
    trends = {words: trend for trend, words in _DIRECTIONS.items()}
    for one, (*_, label, unit, words, required) in zip(
        entries, edited.fillna("").to_numpy(), strict=True
    ):
        change = {"label": label.strip() or one["name"], "required": bool(required)}
        change |= {"unit": unit.strip()} if "unit" in one else {}
        draft.changes[one["name"]] = change | {"trend": trends[words] * one.get("ordered", True)}
        if unit.strip() and "unit" not in one:
            st.warning(f"{escape_markdown(one['name'])} is a category, so its unit is not used.")
        if trends[words] and not one.get("ordered", True):
            st.warning(f"{escape_markdown(one['name'])} has no order, so it can go either way.")
    with st.expander("How the file was read"):
        st.text("\n".join(proposal.notes))
    return revised(proposal, draft.changes)


def start_training(proposal: Proposal) -> None:
    draft = _draft()
    dataset = proposed_dataset(proposal, Path("draft"))
    enough = people_in(dataset) >= sample_size_of(dataset).needed
    (st.success if enough else st.warning)(sample_size_note(dataset))
    usual = re.sub(r"[^a-z0-9]+", "_", PurePath(draft.file).stem.lower()).strip("_")[:40]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name of the task", usual, 40, key=f"name {draft.key}", width=220)
        asked = st.button("Train", type="primary")
    st.caption(
        "This trains the ensemble; you can add the other methods afterwards. A copy of the columns "
        "used stays on this computer, readable by you only, until you remove the task."
    )
    if asked:
        try:
            background.start(proposal, name.strip(), "standard")
        except InputError as error:
            st.error(escape_markdown(error))
        else:
            _forget()
            st.rerun()
