"""Who the training patients were, what is missing, and what the model makes of it."""

import streamlit as st

from hdp.tasks import get_dataset
from hdp.ui.data import panels as data_panels
from hdp.ui.frame import open_page
from hdp.ui.widgets import lazy_tabs

task = open_page("Data")
if (dataset := get_dataset(task)).summary:
    st.info("Charts need the training patients, and this task was imported without them.")
    data_panels.card(dataset)
    st.stop()

panels = {
    "About": data_panels.card,
    "Distributions": data_panels.distributions,
    "Gaps": data_panels.gaps,
    "Correlations": data_panels.correlations,
    "Importance": data_panels.importance,
}
if task.files.copied_words and not task.folder:
    panels["Chest-pain codes"] = data_panels.chest_pain_codes
lazy_tabs(panels, "data tab", dataset)
