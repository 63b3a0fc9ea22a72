"""The Patient page, on which the dashboard opens: `streamlit run app.py`."""

import streamlit as st

from hdp.ui import session
from hdp.ui.frame import link, open_page, refusals
from hdp.ui.patient import form
from hdp.ui.patient.answer import show_answer, show_no_answer
from hdp.ui.patient.tabs import TABS
from hdp.ui.visit import current_visit
from hdp.ui.widgets import cancel_downloads, lazy_tabs

task = open_page("Patient")
left, right = st.container(key="halves").columns([11, 9], gap="medium")

with left:
    example, setting_box, model_box = st.columns([10, 10, 9], gap="xsmall")
    with example:
        form.pick_example(task)
    with model_box:
        name = session.pick_model(task)
    with setting_box:
        setting = session.pick_setting(task, name)
    fields = form.shown_fields(task, setting)
    form.patient_form(task, fields)
    if sum(field.required for field in task.fields) > 15:
        link("Cohort", "Load a row from a file", icon=":material/upload:")

with right, refusals():
    reading, top = current_visit().read(task, fields), st.container(key="pinned")
    if reading.complete and setting:
        (model,) = session.load_models(task, [name])
        answer = session.consult(model.in_setting(setting), reading)
        show_answer(answer, top)
        lazy_tabs(TABS, "tab", answer)
        for page, text in task.next_pages.items():
            link(page, text, icon=":material/arrow_forward:")
    else:
        cancel_downloads()
        with top:
            show_no_answer(task, reading, setting)
        session.load_models(task, [name])  # while the patient is typed
        if not (reading.findings or reading.problems):
            session.import_methods(task)
