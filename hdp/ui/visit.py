"""The patient on the screen. It lives in the browser session's memory only.

One visit owns the findings of every task, their units, the what-if and the reference. Widgets are
keyed by it, so a new visit starts with new widgets and nothing can be left over in the old ones.
"""

from collections.abc import Callable, Collection
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Self
from uuid import uuid4

import streamlit as st

from hdp.risk.decision import DecisionPoints
from hdp.tasks import Field, Task
from hdp.tasks.entry import Entries, Reading
from hdp.tasks.task import Findings
from hdp.ui.choice import current_choice
from hdp.ui.state import held


def _new_key() -> str:
    return uuid4().hex[:8]


def _scope(task: Task) -> str:
    """Tasks with the same fields share a patient."""
    return task.layout or task.name


@dataclass
class WhatIf:
    """Changes to one reading of the form. They mean nothing for another."""

    of: tuple[str, Reading] | None = None
    names: list[str] = field(default_factory=list)
    entries: Entries = field(default_factory=Entries)
    refills: int = 0  # part of its boxes' keys
    key: str = field(default_factory=_new_key)


@dataclass
class Visit:
    forms: dict[str, Entries] = field(default_factory=dict)
    loaded: dict[str, Entries] = field(default_factory=dict)  # as an example or a row filled them
    reference: str = ""
    varied: dict[str, str] = field(default_factory=dict)  # by task, the what-if curve's field
    what_if: WhatIf = field(default_factory=WhatIf)
    replaced: "Visit | None" = None  # the patient whom an example or a row displaced
    key: str = field(default_factory=_new_key)

    @classmethod
    def of(cls, task: Task, findings: Findings) -> Self:
        forms = {_scope(task): Entries.of(task.extended.fields, findings)}
        return cls(deepcopy(forms), loaded=forms)

    def entries(self, task: Task) -> Entries:
        return self.forms.setdefault(_scope(task), Entries())

    def read(self, task: Task, shown: Collection[Field]) -> Reading:
        """A finding whose box is not `shown` is read, to be named as unused, but never refused."""
        reading, names = self.entries(task).read(task.extended.fields), [f.name for f in shown]
        problems = {name: why for name, why in reading.problems.items() if name in names}
        reading = replace(reading, problems=problems)
        if self.what_if.of != (task.name, reading):
            self.what_if = WhatIf((task.name, reading))
        return reading

    def example(self, task: Task) -> str | None:
        """The made-up example that the boxes hold, if they hold one."""
        found = self.entries(task).read(task.extended.fields).findings
        return next((name for name, one in task.extended.examples.items() if one == found), None)


def current_visit() -> Visit:
    return held("visit", Visit)


def on_next_patient(clear: Callable[[], None]) -> None:
    """For a page that holds something else of this patient's."""
    _to_clear().add(clear)


def _to_clear() -> set[Callable[[], None]]:
    return held("to clear", set)


def next_patient() -> None:
    for clear in _to_clear():
        clear()
    _begin(Visit())


def open_patient(task: Task, findings: Findings) -> None:
    """Start a visit with these findings, in the fields' own units. `undo` takes it back."""
    last = current_visit()
    filled = {scope: entries for scope, entries in last.forms.items() if entries}
    own_work = last.reference or (filled and filled != last.loaded)
    replaced = replace(last, replaced=None) if own_work else last.replaced
    _begin(replace(Visit.of(task, findings), replaced=replaced))


def undo() -> None:
    if earlier := current_visit().replaced:
        _begin(replace(earlier, key=_new_key(), what_if=WhatIf()))


def _begin(visit: Visit) -> None:
    st.session_state["visit"] = visit
    current_choice().end_loan()


def decision_points() -> dict[str, DecisionPoints]:
    """By task, those that the user has moved. They are not the patient's, so outlast a visit."""
    return held("decision points", dict)
