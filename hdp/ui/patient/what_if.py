"""The What if tab. Its numbers are in the units that the form was filled in."""

from functools import partial

import streamlit as st

from hdp import wording
from hdp.risk import what_if
from hdp.risk.consultation import Consultation
from hdp.ui.charts.risk import what_if_curve
from hdp.ui.frame import chart, escape_markdown
from hdp.ui.patient import form
from hdp.ui.state import bound
from hdp.ui.visit import current_visit


def what_if_tab(answer: Consultation) -> None:
    fields = form.shown_fields(answer.model.trained_task, answer.model.setting)
    labels = {field.name: field.label for field in fields}
    _curve(answer, labels)
    noun = answer.model.task.noun
    st.caption(
        f"What the model would say of a different {noun}. It is not the effect of treatment."
    )
    _several(answer, labels)


def _curve(answer: Consultation, labels: dict[str, str]) -> None:
    task, visit, names = answer.model.task, current_visit(), list(labels)
    if (name := visit.varied.get(task.name, "")) not in names:
        sizes = answer.explanation.values.iloc[0].abs()
        # A curve says more than two dots.
        name = max(names, key=lambda one: sizes.get(one, 0) * (not task.field(one).levels))
        visit.varied[task.name] = name
    box = partial(st.selectbox, "Vary one field", names, names.index(name), labels.get, width=260)
    key = f"vary {visit.key} {task.name} {hash(tuple(names))}"
    name = bound(box, key, name, partial(visit.varied.__setitem__, task.name))
    curve, unit = what_if.across(answer.model, answer.patient, name), (answer.units or {}).get(name)
    points = answer.points if answer.zone else ()
    chart(what_if_curve(task.field(name), curve, points, unit, task.noun), key="what if")


def _several(answer: Consultation, labels: dict[str, str]) -> None:
    task, visit = answer.model.task, current_visit()
    changes, entered = visit.what_if, visit.entries(task)
    key = f"if {changes.key}"

    def choose(names: list[str]) -> None:
        """A field that joins starts as the patient has it."""
        for name in set(names) - set(changes.names):
            changes.entries.typed[name] = entered.typed.get(name, "")
            changes.entries.units[name] = entered.unit(task.field(name))
            changes.refills += 1
        changes.names = names

    names = [name for name in changes.names if name in labels]
    box = partial(st.multiselect, "Change several at once", list(labels), names, labels.get)
    names = bound(box, f"{key} {hash(tuple(labels))}", names, choose)
    fields = [task.field(name) for name in names]
    form.boxes(f"{key} {changes.refills}", fields, changes.entries)
    reading = changes.entries.read(fields)
    if reading.missing:
        st.caption(escape_markdown(f"{labels[reading.missing[0]]} is required."))
    elif fields and not reading.problems:
        both = what_if.changed(
            answer.model, answer.patient, dict.fromkeys(names) | reading.findings
        )
        for column, (label, row) in zip(st.columns(2), both.iterrows(), strict=True):
            column.metric(str(label).capitalize(), escape_markdown(wording.percent(row["risk"])))
            column.caption(escape_markdown(wording.interval(row["risk_low"], row["risk_high"])))
