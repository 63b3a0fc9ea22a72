"""Getting a file in: the uploader, the empty page, and what the user can say about a file."""

from typing import Any

import streamlit as st

from hdp.cohort import samples
from hdp.cohort.reader import Cohort
from hdp.errors import InputError
from hdp.tables.grid import MAX_ROWS
from hdp.tables.opening import sheet_names
from hdp.tables.questions import Choices, Question
from hdp.tables.sheet import MAX_BYTES, read_sheet
from hdp.tables.table import Table
from hdp.tasks import Task, get_dataset
from hdp.ui.cohort import mapping, state
from hdp.ui.frame import escape_markdown
from hdp.ui.widgets import download
from hdp.wording import quoted

_UNBROKEN = str.maketrans({" ": "\xa0", "-": "-\u2060"})


def uploader(**style: Any) -> None:
    key, label = (
        f"cohort upload {state.uploads()}",
        "Your file: CSV, Excel, Parquet, SPSS, Stata or SAS",
    )
    st.file_uploader(label, key=key, on_change=state.keep_upload, args=(key,), **style)


def welcome(task: Task) -> None:
    dataset = get_dataset(task)
    words, columns = st.columns([16, 27])
    with words:
        st.subheader("Score a cohort, and check the model on it")
        st.write(
            "Bring the file you have, one patient a row. Common headers, words and units are "
            "recognised, and you are asked about anything that could be read in two ways. Leave "
            "blank any test that was not done."
        )
        st.write("With outcomes, you also get a validation report and can recalibrate the model.")
        with st.container(horizontal=True):
            sample = state.Upload(state.SAMPLE, None)
            st.button("Try the sample", type="primary", on_click=state.set_file, args=(sample,))
            download("Sample", samples.sample(dataset), f"{task.name}_sample.csv")
            download("Template", samples.template(task), f"{task.name}_template.csv")
        st.caption(
            f"The sample is {samples.about_sample(dataset)}. A file may have up to "
            f"{MAX_ROWS:,} rows and {MAX_BYTES >> 20} MB. It stays in this session's memory and is "
            "never stored."
        )
    columns.dataframe(samples.guide(task), hide_index=True, height="content", row_height=30)


def get_ready() -> None:
    """Load the libraries that read a file, in the time that the user takes to find one."""
    read_sheet(b"age,sex\n60,male")


def read_or_ask(file: state.Upload, task: Task) -> Cohort:
    """The file's cohort. If there is none yet, the page ends with the reason and the remedies."""
    try:
        table = state.table_of(file, task)
    except InputError as error:
        st.error(escape_markdown(error))
        if sheets := sheet_names(file.data or b""):
            mapping.pick_sheet(sheets)
        elif state.choices(task).encoding or "encoding" in str(error):
            mapping.pick_encoding(task)
        st.stop()
    mapping.offer_saved(table, task)
    # The panel keeps its place whatever comes before it, so that it stays as the user left it.
    message, cohort, refusal = st.container(), None, None
    try:
        cohort = state.cohort_of(table, task)
        cohort.check_usable()
    except InputError as error:
        refusal = error
    with message:
        if isinstance(refusal, Question) and refusal.answers:
            ask(task, refusal)
        elif refusal:
            st.error(escape_markdown(refusal))
        elif cohort and cohort.unrecognised:
            st.warning(
                f"Tests are missing, and {escape_markdown(quoted(cohort.unrecognised, 8))} "
                "could not be recognised. Until any test among them is mapped, the risks may be "
                "far off."
            )
    if refusal or (cohort and _is_mapping(cohort)):
        unanswerable = refusal is not None and not getattr(refusal, "answers", ())
        unsettled = unanswerable or bool(cohort and cohort.unrecognised)
        expanded = unsettled or bool(state.choices(task).columns)
        mapping.panel(table, task, cohort, expanded=expanded)
    if refusal or cohort is None:
        st.stop()
    return cohort


def ask(task: Task, question: Question) -> None:
    st.info(f"{escape_markdown(question.text)} Choose how to read it.")
    for column, answer in zip(
        st.columns(max(3, len(question.answers))), question.answers, strict=False
    ):
        with column.container(border=True, height="stretch", gap="xsmall"):
            st.markdown(f"**{escape_markdown(answer.label)}**")
            for field, codes in answer.meaning.items():
                pairs = " · ".join(escape_markdown(pair).translate(_UNBROKEN) for pair in codes)
                st.markdown(f":small[:gray[{escape_markdown(field)}]  \n{pairs}]")
            st.space("stretch")
            st.button(
                "Read it this way",
                key=f"answer {answer.option}",
                on_click=state.choose,
                args=(task, answer.choices),
            )


def corrections(table: Table, task: Task, cohort: Cohort) -> None:
    """The mapping, unless it already stands above the results."""
    if not _is_mapping(cohort):
        mapping.panel(table, task, cohort, expanded=False)


def _is_mapping(cohort: Cohort) -> bool:
    return bool(cohort.unrecognised) or cohort.choices != Choices()
