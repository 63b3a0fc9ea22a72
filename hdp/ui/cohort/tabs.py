"""The Cohort page's four views of a scored file."""

import numpy as np
import pandas as pd
import streamlit as st

from hdp.cohort import summary
from hdp.cohort.remarks import remarks
from hdp.cohort.row_checks import REJECTED, WARNING
from hdp.tables.cells import parse_numbers
from hdp.ui.charts import cohort as cohort_charts
from hdp.ui.charts import shap as shap_charts
from hdp.ui.charts.waterfall import waterfall
from hdp.ui.choice import current_choice
from hdp.ui.cohort import upload
from hdp.ui.cohort.state import Scored, progress_bar
from hdp.ui.cohort.validation_tab import validation
from hdp.ui.frame import chart, escape_markdown, go_to
from hdp.ui.report import cohort as cohort_report
from hdp.ui.visit import open_patient
from hdp.ui.widgets import table
from hdp.wording import interval, percent

_SHOWN_CELLS = 2_000_000  # what a browser sorts with ease
_FILTERS = {"All rows": None, "Warnings": WARNING, "Rejected": REJECTED}


@st.fragment
def risks(scored: Scored) -> None:
    left, right = st.columns([3, 2], gap="medium")
    checks = scored.cohort.checks
    with left:
        place = st.container()
        options = [
            name for name, kind in _FILTERS.items() if not kind or kind in checks["status"].unique()
        ]
        chosen = "All rows"
        if len(options) > 1:
            chosen = st.segmented_control(
                "Show", options, default=chosen, required=True, label_visibility="collapsed"
            )
        rows = (
            checks.index[checks["status"] == _FILTERS[chosen]] if _FILTERS[chosen] else checks.index
        )
        most = _SHOWN_CELLS // (scored.cohort.cells.shape[1] + 4)
        if len(rows) > most:
            st.caption(f"The first {most:,} of {len(rows):,} rows. The downloads have them all.")
        picked = place.dataframe(
            _listing(scored, rows[:most]),
            hide_index=True,
            height=min(398, 30 * len(rows) + 38),
            row_height=30,
            key=f"cohort rows {scored.rows_key} {chosen}",
            on_select="rerun",
            selection_mode="single-row",
            placeholder="",
            column_config={
                "Line": st.column_config.NumberColumn(format="plain", help="In your file"),
                "Risk": st.column_config.ProgressColumn(
                    format="%.0f%%", min_value=0, max_value=100, width=110
                ),
            },
        ).selection.rows
    with right:
        if picked:
            _one_row(scored, rows[picked[0]])
        else:
            risk, noun = scored.estimates["risk"], scored.cohort.task.noun
            chart(cohort_charts.risk_histogram(risk, 398, noun), key="histogram")
            st.caption("Tick a row to see its reasons. Click a header to sort.")


def _listing(scored: Scored, rows: pd.Index) -> pd.DataFrame:
    """Ours first, then the user's cells. A column of plain numbers sorts as numbers."""
    cohort, checks = scored.cohort, scored.cohort.checks.loc[rows]
    risk = 100 * scored.estimates["risk"].reindex(rows)  # shown whole, and never as 0 or 100
    columns = {"Line": cohort.table.cells.index[rows], "Risk": risk.clip(0.51, 99.49)}
    columns["Status"] = checks["status"]
    numeric = {column.header for column in cohort.columns.values() if not column.field.levels}
    if (rejected := checks["status"] == REJECTED).all():
        columns = {"Line": columns["Line"], "Why": checks["notes"]}
    for header, cells in cohort.cells.loc[rows].items():
        if header.strip() in numeric and not rejected.all():
            places, values = pd.factorize(cells)
            numbers = parse_numbers(pd.Series(values), cohort.table.decimal)
            cells = cells if (np.isnan(numbers) & (values != "")).any() else numbers[places]
        while header in (*columns, "Status", "Notes", ""):
            header += " "
        columns[header] = cells
    return pd.DataFrame(columns | {"Notes": checks["notes"]}, rows)


def _one_row(scored: Scored, row: int) -> None:
    cohort, (status, notes) = scored.cohort, scored.cohort.checks.loc[row]
    line = f"Line {cohort.table.cells.index[row]:,}"
    if status == REJECTED:
        st.warning(f"{line} was not scored: {escape_markdown(notes)}.")
        return
    patient, (risk, low, high) = cohort.patients.loc[[row]], scored.estimates.loc[row]
    with st.container(horizontal=True, vertical_alignment="center"):
        span = "" if interval(low, high) in ("", percent(risk)) else f" ({interval(low, high)})"
        words = f"**{line}: {escape_markdown(percent(risk))}** {escape_markdown(span)}"
        st.markdown(words, width="stretch")
        if st.button("Open as the patient", icon=":material/arrow_forward:", type="tertiary"):
            open_patient(cohort.task, patient.iloc[0].to_dict())
            if not scored.model.setting_chosen:
                current_choice().lend_setting(scored.model.setting.key)
            go_to("Patient")
    st.html(waterfall(scored.model.task, scored.model.explain(patient)))
    if notes:
        st.caption(escape_markdown(notes))


def how_read(scored: Scored) -> None:
    cohort = scored.cohort
    found = remarks(cohort, scored.model)
    st.markdown("  \n".join(f"**{one.topic}.** {escape_markdown(one.text)}" for one in found))
    upload.corrections(cohort.table, cohort.task, cohort)
    st.caption("Numbers are given as the median, with the quartiles in brackets.")
    table(summary.field_table(cohort), "how_the_file_was_read")
    if drawn := cohort_charts.beside_training(cohort):
        chart(drawn, key="distributions")


def reasons(scored: Scored) -> None:
    with progress_bar("Explaining the risks") as progress:
        explanation, task = scored.explanation(progress), scored.model.task
    left, right = st.columns([2, 3], gap="medium")
    with left:
        chart(shap_charts.importance(task, explanation.values, explanation.codes), key="importance")
    with right:
        chart(shap_charts.beeswarm(task, explanation.values, explanation.codes), key="beeswarm")
    st.caption(cohort_report.about_explanation(scored.cohort, explanation))


TABS = {
    "Risks": risks,
    "How your file was read": how_read,
    "What drives the risks": reasons,
    "Validation": validation,
}
