"""The current patient under every model, then two or three of them side by side."""

import streamlit as st

from hdp.training.store import open_artifacts
from hdp.ui import compare, session
from hdp.ui.frame import link, open_page
from hdp.ui.patient import form
from hdp.ui.patient.answer import show_refusal
from hdp.ui.visit import current_visit
from hdp.ui.widgets import lazy_tabs

task = open_page("Compare")
names, chosen = open_artifacts(task).models, session.chosen_model(task)

who, example, setting_box = st.container(key="bar").columns([6, 3, 3])
with example:
    form.pick_example(task)
    form.offer_undo()
with setting_box:
    setting = session.pick_setting(task, chosen)

reading = current_visit().read(task, form.shown_fields(task, setting))
if not reading.complete:
    with who:
        st.subheader("One patient under every model")
        show_refusal(task, reading)
        link("Patient", "Enter the patient first, or choose an example here.")
    session.load_models(task, names)  # while the user chooses
elif setting:
    comparison = compare.compared(task, chosen, setting, reading)
    compare.findings(comparison)
    lazy_tabs(compare.TABS, "view", comparison)
    with who:  # last, since it waits for every model
        compare.headline(comparison)
