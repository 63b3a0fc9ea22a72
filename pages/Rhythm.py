"""An RR recording, its episodes of atrial fibrillation and their burden."""

from collections.abc import Callable

import streamlit as st

from hdp.rhythm import wording
from hdp.rhythm.analysis import LIMITS
from hdp.ui.frame import escape_markdown, open_page, refusals
from hdp.ui.rhythm import tabs
from hdp.ui.rhythm.accuracy import accuracy
from hdp.ui.rhythm.recording import current_analysis, pick_recording
from hdp.ui.widgets import Card, cards, lazy_tabs

TABS: dict[str, Callable[..., None]] = {
    "Tachogram and Poincaré plot": tabs.beats,
    "Episodes": tabs.episodes,
    "To check": tabs.to_check,
    "PDF": tabs.report,
    "Accuracy": accuracy,
}

open_page("Rhythm", pick_task=False)
inputs, results = st.container(key="halves").columns([1, 3.2], gap="medium")

with inputs:
    st.subheader("Atrial fibrillation (AF)")
    pick_recording()
    st.caption(LIMITS)

with results, refusals():
    key, analysis = current_analysis()
    st.markdown(escape_markdown(wording.how_read(analysis)))
    cards([Card(*figure) for figure in wording.headline(analysis)])
    lazy_tabs(TABS, "rhythm tab", analysis, key)
