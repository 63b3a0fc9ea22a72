"""A table of your own as a new task, and the tasks that you have."""

import streamlit as st

from hdp.ui.frame import open_page
from hdp.ui.train import new_task, your_tasks

open_page("Train", pick_task=False)
left, right = st.container(key="halves").columns([2, 1], gap="large")

with right:
    st.subheader("Your tasks")
    your_tasks.show_tasks()
    your_tasks.importer()

with left:
    st.subheader("Train on your own table")
    if proposal := new_task.read_table():
        new_task.start_training(new_task.correct_fields(proposal))
