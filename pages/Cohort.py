"""An analyst's own file: how it was read, its risks and their reasons, and its validation."""

from pathlib import PurePath

import streamlit as st

from hdp.cohort import scoring, summary
from hdp.cohort.remarks import NOT_RECOGNISED, remarks
from hdp.tables import excel, export
from hdp.ui import session
from hdp.ui.cohort import state, upload
from hdp.ui.cohort.tabs import TABS
from hdp.ui.frame import escape_markdown, open_page
from hdp.ui.report.cohort import report
from hdp.ui.widgets import download, lazy_tabs
from hdp.wording import counted, percent


def downloads(scored: state.Scored) -> None:
    cohort, model, stem = scored.cohort, scored.model, PurePath(scored.name).stem
    obstacle = excel.excel_obstacle(cohort.cells)

    def csv() -> bytes:
        return export.to_csv(scored.table())

    def workbook() -> bytes:
        return excel.to_excel({"Risks": scored.table(), **summary.reading_sheets(cohort, model)})

    def page() -> bytes:
        risk = scored.estimates["risk"]
        validation = None if cohort.outcomes is None else scored.validation()
        return report(scored.name, cohort, model, risk, scored.explanation(), validation)

    download("CSV", csv, f"{stem}_risks.csv")
    download("Excel", workbook, f"{stem}_risks.xlsx", disabled=bool(obstacle), help=obstacle)
    download("Report", page, f"{stem}_report.html")


task = open_page("Cohort")
file = state.current_file()
file_box, model_box, setting_box, download_box = st.container(key="bar").columns(
    [16, 7, 9, 11], vertical_alignment="bottom" if file else "top"
)
with model_box:
    name = session.pick_model(task)

if file is None:
    with setting_box:
        session.pick_setting(task, name)
    with file_box:
        upload.uploader()
    upload.welcome(task)
    upload.get_ready()
    st.stop()

with file_box.container(horizontal=True, vertical_alignment="bottom", wrap=False):
    title = st.container(gap=None)
    title.markdown(f"**{escape_markdown(file.name)}**")
    with st.popover("Another file", key=f"another {state.uploads()}"):
        upload.uploader(width=380)
        st.button("Close this file", on_click=state.set_file, args=(None,))

with st.container():
    cohort = upload.read_or_ask(file, task)
    (model,) = session.load_models(task, [name])
    model = scoring.model_for(cohort, model)
    with setting_box:
        setting = session.pick_setting(task, name, default=model.setting.key)
    if setting is None:
        st.stop()
    if setting != model.setting:
        model = model.in_setting(setting)
    scored = state.scored(file, cohort, model)
    found = [r for r in remarks(cohort, model) if r.check and r.topic != NOT_RECOGNISED]
    points = [f"**{remark.topic}.** {escape_markdown(remark.text)}" for remark in found]
    if points := points + [escape_markdown(task.caution)] * bool(task.caution):
        st.info("  \n".join(points))

rows, risk = counted(len(cohort.checks), "row"), scored.estimates["risk"]
title.markdown(f"{len(risk):,} of {rows} scored, mean risk {escape_markdown(percent(risk.mean()))}")
with download_box.container(horizontal=True, horizontal_alignment="right", gap="xsmall"):
    downloads(scored)

lazy_tabs(TABS, "cohort tab", scored)
