"""Trainings under way, and the user's own tasks: open, report, export, import and remove."""

from collections.abc import Callable
from functools import partial
from uuid import uuid4

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

import hdp
from hdp import background
from hdp.errors import InputError
from hdp.results.benchmark import held_out_figures
from hdp.results.wording import label
from hdp.tasks import Dataset, get_dataset, stored
from hdp.training.store import open_artifacts
from hdp.ui.choice import current_choice
from hdp.ui.frame import escape_markdown, go_to
from hdp.ui.session import methods_to_add
from hdp.ui.state import held
from hdp.ui.widgets import download
from hdp.wording import counted, with_interval


def show_tasks() -> None:
    """A card for each task, and for each new one that is being trained."""
    runs, names = {run.name: run for run in background.runs()}, stored.stored_names()
    if not (names or runs):
        st.caption("None yet. A task that you train or import appears here, and on every page.")
    for name in dict.fromkeys([*runs, *names]):
        run = runs.get(name)
        with st.container(border=True, gap="xsmall", key=f"task {name}"):
            st.markdown(f"**{escape_markdown(name)}**")
            running = run is not None and run.state == "running"
            if name in names:
                _task(name, busy=running)
            if run and running:
                _progress(run)
            elif run and run.state == "done":
                background.dismiss(name)
            elif run:
                _cut_short(run, exists=name in names)


def _task(name: str, *, busy: bool) -> None:
    about, buttons = st.container(gap=None), st.container(horizontal=True)
    try:
        dataset = get_dataset(name)
        with about:
            _about(dataset)
        with buttons:
            _use(name)
        if (more := methods_to_add(dataset.task)) and not busy:
            _offer_methods(name, len(more))
    except InputError as error:
        about.error(escape_markdown(error))
    with buttons.popover("Remove", type="tertiary", disabled=busy):
        st.write("This deletes its table, its models and its recalibrations for good.")
        if st.button("Remove for good", key=f"remove {name}"):
            _attempt(_remove, name)


def _about(dataset: Dataset) -> None:
    artifacts = open_artifacts(dataset.task)
    model = artifacts.default_model
    auc, low, high = held_out_figures(dataset, model)["auc"]
    st.write(f"{label(model)}: held-out AUC {with_interval(auc, low, high)}")
    rows = "Imported" if dataset.summary else counted(len(dataset.codes), "row")
    fields = counted(len(dataset.task.fields), "field")
    st.caption(f"{rows}, {fields}, {counted(len(artifacts.models), 'model')}")


def _offer_methods(name: str, count: int) -> None:
    words, icon = f"Add the other {counted(count, 'method')}", ":material/add:"
    if st.button(words, key=f"add {name}", type="tertiary", icon=icon):
        _attempt(background.add_methods, name)
    st.caption("It takes minutes. You can use the task meanwhile.")


@st.fragment(run_every=0.5)
def _progress(begun: background.Run) -> None:
    """Only this part of the page is drawn again, until the run ends."""
    run = next((one for one in background.runs() if one.name == begun.name), None)
    if run is None or run.state != "running":
        st.rerun()
    work = "Adding the other methods" if run.adding else "Training the ensemble"
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        st.progress(run.share, f"{work}: {run.share:.0%}" if run.share else f"{work}…")
        st.button("Stop", key=f"stop {run.name}", on_click=background.stop, args=(run.name,))
    st.caption("It goes on if you leave this page.")


def _cut_short(run: background.Run, *, exists: bool) -> None:
    ending = f"failed: {escape_markdown(run.problem)}" if run.problem else "was stopped."
    kept = "The task is as it was." if exists else "Nothing was kept."
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.markdown(f"Training {ending} {kept}", width="stretch")
        st.button("OK", key=f"dismiss {run.name}", on_click=background.dismiss, args=(run.name,))


def _use(name: str) -> None:
    if st.button("Open", key=f"open {name}", type="primary"):
        current_choice().set("task", name)
        go_to("Patient")
    if not get_dataset(name).summary:
        download("Report", partial(_report, name), f"{name}_report.html", type="tertiary")
    download("Export", lambda: hdp.export_model(hdp.load(name)), f"{name}.hdp", type="tertiary")


def _report(name: str) -> bytes:
    from hdp.ui.report.development import development_report

    return development_report(name)


def _remove(name: str) -> None:
    hdp.remove_task(name)
    background.dismiss(name)


def _attempt(action: Callable[..., object], *arguments: object) -> None:
    """Draw the page anew, or say why it was refused."""
    try:
        action(*arguments)
    except InputError as error:
        st.error(escape_markdown(error))
    else:
        st.rerun()


def importer() -> None:
    key = held("import key", lambda: uuid4().hex)
    with st.expander("Import a model"):
        file = st.file_uploader("A file from Export", key=f"import {key}", max_upload_size=20)
        name = st.text_input("Name", key=f"import name {key}", placeholder="As it was exported")
        if st.button("Import", disabled=file is None) and file:
            _attempt(_import, file, name.strip() or None)


def _import(file: UploadedFile, name: str | None) -> None:
    hdp.import_model(file, name)
    del st.session_state["import key"]
