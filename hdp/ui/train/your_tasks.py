"""Trainings under way, and the user's own tasks: open, report, export, import and remove."""

from functools import partial
from uuid import uuid4

import streamlit as st

import hdp
from hdp import background
from hdp.errors import InputError
from hdp.tasks import get_dataset, stored
from hdp.training.store import open_artifacts
from hdp.ui.choice import current_choice
from hdp.ui.frame import PAGES, escape_markdown
from hdp.ui.state import held
from hdp.ui.widgets import download
from hdp.wording import counted


def show_runs() -> None:
    """While any is under way, only this part of the page is drawn again."""
    stages = _stages(runs := background.runs())

    @st.fragment(run_every=1 if any(run.state == "running" for run in runs) else None)
    def draw() -> None:
        if _stages(now := background.runs()) != stages:
            st.rerun()
        for run in now:
            _show_run(run)

    draw()


def _stages(runs: list[background.Run]) -> list[tuple]:
    return [(run.name, run.state, run.usable) for run in runs]


def _show_run(run: background.Run) -> None:
    name = escape_markdown(run.name)
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        if run.state == "running":
            work = (
                "ready to use; training the other methods"
                if run.usable
                else "training the ensemble"
            )
            st.progress(run.share, f"**{name}**: {work}")
            st.button("Stop", key=f"stop {run.name}", on_click=background.stop, args=(run.name,))
            return
        kept = "Its ensemble is ready to use." if run.usable else "Nothing was kept."
        endings = {
            "done": "is trained.",
            "stopped": f"was stopped. {kept}",
            "failed": f"failed: {escape_markdown(run.problem)} {kept}",
        }
        st.markdown(f"**{name}** {endings[run.state]}", width="stretch")
        st.button("OK", key=f"dismiss {run.name}", on_click=background.dismiss, args=(run.name,))


def show_tasks() -> None:
    if not (names := stored.stored_names()):
        st.caption("None yet. A task that you train or import appears here, and on every page.")
    for name in names:
        with st.container(border=True, gap="xsmall", key=f"task {name}"):
            st.markdown(f"**{escape_markdown(name)}**")
            about, buttons = st.container(), st.container(horizontal=True)
            try:
                about.caption(_about(name))
                with buttons:
                    _use(name)
            except InputError as error:
                about.error(escape_markdown(error))
            with buttons.popover("Remove", type="tertiary"):
                st.write("This deletes its table, its models and its recalibrations for good.")
                if st.button("Remove for good", key=f"remove {name}"):
                    _remove(name)


def _about(name: str) -> str:
    dataset = get_dataset(name)
    rows = "Imported" if dataset.summary else counted(len(dataset.codes), "row")
    models = counted(len(open_artifacts(dataset.task).models), "model")
    return f"{rows}, {counted(len(dataset.task.fields), 'field')}, {models}"


def _use(name: str) -> None:
    if st.button("Open", key=f"open {name}"):
        current_choice().set("task", name)
        st.switch_page(PAGES["Patient"], query_params=current_choice().query)
    if not get_dataset(name).summary:
        download("Report", partial(_report, name), f"{name}_report.html", type="tertiary")
    download("Export", lambda: hdp.export_model(hdp.load(name)), f"{name}.hdp", type="tertiary")


def _report(name: str) -> bytes:
    from hdp.ui.report.development import development_report

    return development_report(name)


def _remove(name: str) -> None:
    try:
        hdp.remove_task(name)
    except InputError as error:
        st.error(escape_markdown(error))
    else:
        background.dismiss(name)
        st.rerun()


def importer() -> None:
    key = held("import key", lambda: uuid4().hex)
    with st.expander("Import a model"):
        file = st.file_uploader("A file from Export", key=f"import {key}", max_upload_size=20)
        name = st.text_input("Name", key=f"import name {key}", placeholder="As it was exported")
        if st.button("Import", disabled=file is None) and file:
            try:
                hdp.import_model(file, name.strip() or None)
            except InputError as error:
                st.error(escape_markdown(error))
            else:
                del st.session_state["import key"]
                st.rerun()
