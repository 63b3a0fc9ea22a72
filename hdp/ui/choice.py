"""The one owner of the task, the model and the setting. The URL mirrors it, for a reload."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import streamlit as st

from hdp.ui.state import bound, held

Part = Literal["task", "model", "setting", "prevalence"]
_PARTS: tuple[Part, ...] = ("task", "model", "setting", "prevalence")  # each depends on the last
_OF_ONE_TASK = ("setting", "prevalence")
DEFAULT_TASK = "heart"


@dataclass
class Choice:
    """What the user asked for, which is kept even while it cannot be had."""

    page: str = ""
    _wanted: dict[tuple[Part, str], str] = field(default_factory=dict)
    _changes: Counter[str] = field(default_factory=Counter)
    _lent: tuple[Part, str] | None = None

    @property
    def task(self) -> str:
        return self.get("task") or DEFAULT_TASK

    @property
    def query(self) -> dict[str, str]:
        return {part: value for part in _PARTS if (value := self.get(part))}

    def get(self, part: Part) -> str:
        return self._wanted.get(self._slot(part), "")

    def set(self, part: Part, value: str) -> None:
        """For code. The pickers are drawn anew."""
        self._changes["code"] += 1
        self._store(self._slot(part), value)

    def lend_setting(self, key: str) -> None:
        """A file's own setting follows its row to the Patient page, and ends with that patient."""
        self.set("setting", key)
        self._lent = self._slot("setting")

    def end_loan(self) -> None:
        if self._lent:
            self._changes["code"] += 1
            self._store(self._lent, "")

    def open(self, page: str) -> None:
        if page != self.page:
            self.page = page
            self._changes["code"] += 1
        self._publish()

    def pick(
        self,
        part: Part,
        options: Sequence[str],
        shown: str,
        label: Callable,
        default: str = "",
        **style: Any,
    ) -> str:
        index = options.index(shown)
        box = partial(st.selectbox, part.capitalize(), options, index, label, **style)
        return self.show(part, box, shown, default)

    def show(self, part: Part, draw: Callable[..., Any], shown: str, default: str = "") -> str:
        """A part's widget. Its key lasts until its default or an earlier part changes."""
        turn = sum(self._changes[name] for name in ("code", *_PARTS[: _PARTS.index(part)]))
        slot = self._slot(part)  # as it is now: the task may change before the callback runs
        return bound(draw, f"{part} {turn} {default}", shown, partial(self._store, slot))

    def _slot(self, part: Part) -> tuple[Part, str]:
        return part, self.task if part in _OF_ONE_TASK else ""

    def _store(self, slot: tuple[Part, str], value: str) -> None:
        self._changes[slot[0]] += 1
        self._wanted[slot] = value
        if slot == self._lent:
            self._lent = None
        self._publish()

    def _publish(self) -> None:
        if st.query_params.to_dict() != self.query:
            st.query_params.from_dict(self.query)


def current_choice() -> Choice:
    return held("choice", _from_url)


def _from_url() -> Choice:
    choice, query = Choice(), st.query_params.to_dict()
    for part in _PARTS:
        if part in query:
            choice.set(part, query[part])
    return choice
