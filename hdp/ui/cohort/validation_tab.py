"""The Cohort page's Validation tab."""

from collections.abc import Mapping
from functools import partial

import plotly.graph_objects as go
import streamlit as st

from hdp.errors import InputError
from hdp.ui.cohort import upload
from hdp.ui.cohort.state import Scored
from hdp.ui.frame import chart, escape_markdown
from hdp.ui.report import cohort as cohort_report
from hdp.ui.state import bound
from hdp.ui.widgets import Card, cards, table
from hdp.validation import wording
from hdp.validation.refitting import AS_IT_IS, METHOD_LABELS
from hdp.validation.validation import THRESHOLDS, Validation


def validation(scored: Scored) -> None:
    if scored.cohort.outcomes is not None:
        _options(scored)
    try:
        found = scored.validation()
    except InputError as error:
        if scored.cohort.outcome_question:
            upload.ask(scored.cohort.task, scored.cohort.outcome_question)
        else:
            st.info(escape_markdown(error))
        return
    st.markdown(escape_markdown(wording.summary(found)))
    with st.spinner("Resampling for the intervals", show_time=True):
        if cautions := wording.cautions(found):
            st.warning(escape_markdown(" ".join(cautions)))
        if not found.enough:
            return
        cards([Card(*figure) for figure in wording.headline_figures(found)])
        _in_a_row(cohort_report.validation_charts(found), 3)
        st.subheader("At chosen thresholds")
        table(wording.threshold_table(found), "thresholds")
        if found.rivals:
            _comparison(found)
        if len(found.subgroups):
            st.subheader("Subgroups")
            table(wording.subgroup_table(found), "subgroups")
    _recalibration(found)


def _options(scored: Scored) -> None:
    cohort, asked = scored.cohort, scored.asked
    headers = [header for header in dict.fromkeys(cohort.table.headers) if header]
    unused = [header for header in headers if header in map(str.strip, cohort.carried)]
    cuts = [round(share / 100, 2) for share in range(1, 100)]
    boxes = {
        "compare": ("Compare with a score", unused, (), str),
        "by": ("Divide by", headers, (), str),
        "thresholds": ("Call positive from", cuts, THRESHOLDS, "{:.0%}".format),
    }
    for column, (name, (label, options, usual, words)) in zip(
        st.columns(3), boxes.items(), strict=True
    ):
        shown = list(asked.get(name, usual))
        box = partial(column.multiselect, label, options, shown, words, placeholder="Choose")
        bound(box, f"{name} {scored.rows_key}", shown, partial(asked.__setitem__, name))


def _comparison(found: Validation) -> None:
    st.subheader("Beside other scores")
    st.markdown(escape_markdown(wording.best_fit(found)))
    table(wording.comparison_table(found), "comparison")
    st.caption(
        "Each difference is on the patients who have that score. A column counts as a percentage "
        "if its header or its cells have %, as a probability if it runs from 0 to 1, and else as "
        "points."
    )
    _in_a_row(cohort_report.comparison_charts(found), 2)


def _in_a_row(charts: Mapping[str, go.Figure], across: int) -> None:
    for column, (title, drawn) in zip(st.columns(across), charts.items(), strict=False):
        with column:
            st.markdown(f"**{title}**")
            chart(drawn, key=title)


def _recalibration(found: Validation) -> None:
    st.subheader("Recalibration")
    left, right = st.columns([3, 2], gap="medium")
    with left:
        st.write(f"{wording.advice(found)} Lower scores are better.")
        table(wording.recalibration_table(found), "recalibrations")
    with right, st.form("recalibration"):
        methods = list(found.refits)
        advised = 0 if found.advised == AS_IT_IS else methods.index(found.advised)
        method = st.radio("Save", methods, advised, METHOD_LABELS.__getitem__, horizontal=True)
        name = st.text_input("Name", placeholder="City clinic 2025", max_chars=60)
        with st.container(horizontal=True, vertical_alignment="center"):
            saving = st.form_submit_button("Save as a setting")
            replace = st.checkbox("Replace one of that name")
        if saving:
            try:
                found.save(name, method, replace=replace)
            except InputError as error:
                st.error(escape_markdown(error))
            else:
                st.session_state["cohort saved"] = name
                st.rerun()  # so that the Setting box lists it
        if saved := st.session_state.pop("cohort saved", None):
            st.success(
                f"Saved. Choose “{escape_markdown(saved)}” under Setting, here or on the "
                "Patient page."
            )
