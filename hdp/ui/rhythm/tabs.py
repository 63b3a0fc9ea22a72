"""The tabs about one recording. Each takes its analysis, and a key that changes with it."""

import math
from functools import partial

import streamlit as st

from hdp.rhythm import wording
from hdp.rhythm.analysis import Analysis
from hdp.ui.charts import rhythm as charts
from hdp.ui.frame import chart
from hdp.ui.widgets import download, table

_FROM_THE_START = (
    "Start and end are hours, minutes and seconds from the first beat. A break of up to 30 s does "
    "not divide an episode, and is no part of its duration."
)


@st.fragment
def beats(analysis: Analysis, key: str) -> None:
    unit, seconds = charts.time_unit(analysis)
    end = math.ceil(10 * analysis.times[-1] / seconds) / 10
    over_time, pairs = st.columns([2, 1])
    start, stop = st.slider(
        f"{unit} shown", 0.0, end, (0.0, end), 0.1, "%.1f", key=f"span {key}", persist_state="page"
    )
    span = start * seconds, max(stop, start + 0.1) * seconds
    with over_time:
        chart(charts.tachogram(analysis, span), key="tachogram")
    with pairs:
        chart(charts.poincare(analysis, span), key="poincare")
    st.caption("A deeper colour holds more beats. Narrow the span to see them one by one.")


def episodes(analysis: Analysis, _key: str) -> None:
    if analysis.af.any():
        st.caption(_FROM_THE_START)
        table(wording.episode_table(analysis), "af_episodes", rows=10)
    else:
        st.write(wording.NO_EPISODE)


def to_check(analysis: Analysis, _key: str) -> None:
    found = {check.kind for check in analysis.checks}
    absent = {
        "pause": "No interval suggests a pause over 3 s.",
        "regular_near_150": "No regular run near 150 a minute lasts a minute.",
    }
    st.caption(wording.ABOUT_CHECKS)
    if analysis.checks:
        table(wording.check_table(analysis), "af_to_check", rows=10)
    st.write(" ".join(text for kind, text in absent.items() if kind not in found))


def report(analysis: Analysis, key: str) -> None:
    from hdp.ui.report.page import MAX_REFERENCE, check_reference
    from hdp.ui.report.rhythm import rhythm_pdf

    reference = st.text_input(
        "Reference to print (optional)",
        max_chars=MAX_REFERENCE,
        key=f"reference {key}",  # so that one recording's is never printed for the next
        autocomplete="off",
        live=True,
    )
    check_reference(reference)
    download("Download PDF", partial(rhythm_pdf, analysis, reference), "rhythm.pdf", type="primary")
    st.caption("One page: the burden, the heart rate over time, the episodes and what to check.")
