"""The detail beneath the answer, one function to a tab."""

from dataclasses import replace
from functools import partial

import streamlit as st

from hdp import wording
from hdp.errors import InputError
from hdp.risk.consultation import Consultation
from hdp.risk.setting import TRAINING
from hdp.training.store import open_artifacts
from hdp.ui.charts.waterfall import waterfall
from hdp.ui.frame import escape_markdown
from hdp.ui.patient.exhibits import show_exhibits
from hdp.ui.patient.next_test import next_test
from hdp.ui.patient.what_if import what_if_tab
from hdp.ui.session import load_models
from hdp.ui.state import bound
from hdp.ui.visit import current_visit
from hdp.ui.widgets import cancel_downloads, download

_MAPS = {"Attention": "ft_transformer", "Grad-CAM": "cnn"}


def why(answer: Consultation) -> None:
    st.html(waterfall(answer.model.task, answer.explanation, answer.units))
    kind = "exact" if answer.explanation.exact[0] else "estimated"
    blanks = answer.blanks and f"A blank counts for nothing. {escape_markdown(answer.blanks)}"
    st.caption(f"Each finding’s part in percentage points ({kind} Shapley values). {blanks}")


def inside(answer: Consultation) -> None:
    model = answer.model
    maps = {
        label: name for label, name in _MAPS.items() if name in open_artifacts(model.task).models
    }
    label = st.segmented_control(
        "Look at",
        ["This model", *maps],
        default="This model",
        key="inside",
        persist_state="session",
        required=True,
        label_visibility="collapsed",
    )
    notes = []
    if label in maps:
        (model,) = load_models(model.task, [maps[label]])
        other = replace(answer, model=model.in_setting(answer.model.setting))
        notes.append(f"From the {model.label}, which gives {wording.percent(other.risk)}.")
    if answer.model.clinic:
        notes.append("This is the model as trained: the setting takes only its weighing of tests.")
    if notes:
        st.caption(escape_markdown(" ".join(notes)))
    show_exhibits(model.in_setting(TRAINING), answer.patient, "inside")


def report(answer: Consultation) -> None:
    from hdp.ui.report.page import MAX_REFERENCE, check_reference
    from hdp.ui.report.patient import pdf_report

    visit = current_visit()
    box = partial(
        st.text_input,
        "Reference to print (optional)",
        visit.reference,
        max_chars=MAX_REFERENCE,
        autocomplete="off",
        live=True,
    )
    bound(box, f"reference {visit.key}", visit.reference, partial(setattr, visit, "reference"))
    try:
        check_reference(visit.reference)
    except InputError as error:
        cancel_downloads()
        st.error(escape_markdown(error))
    else:
        made = partial(pdf_report, answer, visit.reference)
        download("Download PDF", made, "report.pdf", key=f"pdf {visit.key}", type="primary")
    if letter := answer.letter():
        st.caption("For a letter")
        st.container(key="letter").code(letter, language=None, wrap_lines=True)
    else:
        st.caption("This task is a research benchmark, so it has no paragraph for a letter.")


TABS = {
    "Why": why,
    "What if": what_if_tab,
    "Next test": next_test,
    "Inside the model": inside,
    "Report": report,
}
