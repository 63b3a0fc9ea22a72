"""The Patient page, on which the dashboard opens: `streamlit run app.py`."""

import streamlit as st

from hdp.ui import session
from hdp.ui.frame import PAGES, escape_markdown, open_page, refusals
from hdp.ui.patient import form
from hdp.ui.patient.answer import show_answer
from hdp.ui.patient.tabs import TABS
from hdp.ui.widgets import lazy_tabs

task = open_page("Patient")
left, right = st.container(key="halves").columns([12, 13], gap="medium")

with left:
    example, setting_box, model_box = st.columns([10, 10, 7], gap="xsmall")
    with example:
        form.pick_example(task)
    form.patient_form(task)
    if len(task.fields) > 15:
        st.page_link(PAGES["Cohort"], label="Load a row from a file", icon=":material/upload:")
    with model_box:
        name = session.pick_model(task)
    with setting_box:
        setting = session.pick_setting(task, name)

with right, refusals():
    patient = session.current_patient(task)
    if form.has_problems(session.scope(task)):
        st.error("Nothing was scored. Correct the marked fields.")
    elif patient is None:
        st.subheader(escape_markdown(f"{task.outcome_label}: how likely, and why"))
        st.write("Enter a patient, or choose an example. Leave blank any test that was not done.")
        st.caption(f"**Intended use.** {escape_markdown(task.card.intended_use)}")
        st.caption(f"**Trained on** {escape_markdown(task.card.population)}")
    # Loading comes after the form, and even without a patient, so it is done while one is typed.
    (model,) = session.load_models(task, [name])
    if patient is None:
        st.stop()

    visit = session.consultation(model, setting, patient)
    show_answer(visit)
    lazy_tabs(TABS, "tab", visit)
    for page, text in task.next_pages.items():
        st.page_link(PAGES[page], label=text, icon=":material/arrow_forward:")
