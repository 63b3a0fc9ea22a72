"""An RR recording, its episodes of atrial fibrillation and their burden."""

import math

import streamlit as st

from hdp.rhythm import wording
from hdp.rhythm.analysis import LIMITS, Analysis
from hdp.ui.charts import rhythm as rhythm_charts
from hdp.ui.frame import chart, escape_markdown, open_page, refusals
from hdp.ui.rhythm import panels as rhythm_panels
from hdp.ui.widgets import Card, cards, table


def headline(analysis: Analysis) -> list[Card]:
    return [
        Card("AF burden", wording.percent(analysis.burden), wording.time_in_af(analysis)),
        Card("Episodes", f"{len(analysis.episodes):,}", wording.longest_episode(analysis)),
        Card("Heart rate", f"{analysis.heart_rate():.0f} /min", wording.heart_rates(analysis)),
        Card("Intervals", f"{len(analysis.intervals):,}", wording.left_out(analysis)),
    ]


@st.fragment
def charts(analysis: Analysis) -> None:
    unit, seconds = rhythm_charts.time_unit(analysis)
    end = math.ceil(10 * analysis.times[-1] / seconds) / 10
    over_time, pairs = st.columns([2, 1])
    start, stop = st.slider(f"{unit} shown", 0.0, end, (0.0, end), 0.1, "%.1f", key="rhythm span")
    span = start * seconds, max(stop, start + 0.1) * seconds
    with over_time:
        chart(rhythm_charts.tachogram(analysis, span), key="tachogram")
    with pairs:
        chart(rhythm_charts.poincare(analysis, span), key="poincare")
    st.caption("A deeper colour holds more beats. Narrow the span to see them one by one.")


open_page("Rhythm", pick_task=False)
inputs, results = st.container(key="halves").columns([1, 3.2], gap="medium")

with inputs:
    st.subheader("Atrial fibrillation (AF)")
    rhythm_panels.pick_recording()
    st.caption(LIMITS)

with results, refusals():
    analysis = rhythm_panels.current_analysis()
    st.markdown(escape_markdown(analysis.source))
    cards(headline(analysis))
    recording, episodes, accuracy = st.tabs(["Tachogram and Poincaré plot", "Episodes", "Accuracy"])
    with recording:
        charts(analysis)
    with episodes:
        if analysis.af.any():
            st.caption("Hours, minutes and seconds from the start of the recording.")
            table(wording.episode_table(analysis), "af_episodes", rows=10)
        else:
            st.write("No episode was found. AF can come and go, so this does not rule it out.")
    with accuracy:
        rhythm_panels.accuracy()
