"""The detail beneath the answer, one function to a tab."""

from dataclasses import replace
from functools import partial

import streamlit as st

from hdp import wording
from hdp.errors import InputError
from hdp.evaluation.threshold import MEASURES
from hdp.risk.consultation import Consultation
from hdp.risk.decision import held_out_performance
from hdp.risk.next_test import prospects
from hdp.training.store import open_artifacts
from hdp.ui.charts import risk as risk_charts
from hdp.ui.frame import chart, escape_markdown
from hdp.ui.patient.exhibits import show_exhibits
from hdp.ui.patient.what_if import what_if_tab
from hdp.ui.session import load_models
from hdp.ui.state import bound
from hdp.ui.visit import current_visit, decision_points, set_decision_points
from hdp.ui.widgets import cancel_downloads, download

_MAPS = {"Attention": "ft_transformer", "Grad-CAM": "cnn"}


def why(answer: Consultation) -> None:
    drawn = risk_charts.waterfall(answer.model.task, answer.explanation, units=answer.units)
    chart(drawn, key="waterfall")
    kind = "exact" if answer.explanation.exact[0] else "estimated"
    not_done = ", ".join(map(wording.in_sentence, answer.not_done))
    st.caption(
        f"Each finding’s part in percentage points ({kind} Shapley values). "
        + f"Not done, so counting for nothing: {escape_markdown(not_done)}." * bool(not_done)
    )


def next_test(answer: Consultation) -> None:
    if found := prospects(answer.model, answer.patient, answer.points):
        chart(risk_charts.prospect_ranges(found, answer.risk, answer.points), key="next test")
        st.caption(
            "From the results of similar training patients: dark for the middle half, light for "
            "nine in ten. Crossing means passing a dotted decision point."
        )
    else:
        st.caption("Every test that this model knows has been done.")
    ends = tuple(round(100 * point) for point in decision_points())
    slider = partial(st.slider, "Decision points", 1, 99, ends, format="%d%%")
    bound(slider, "decision slider", ends, set_decision_points)
    table = held_out_performance(answer.model, answer.points).dropna()
    table["shown"] = [
        f"{row.estimate:.0%} ({100 * row.low:.0f} to {100 * row.high:.0f})"
        for row in table.itertuples()
    ]
    table["point"] = table["point"].map("Positive from {:.0%}".format)
    wide = table.pivot_table("shown", "measure", "point", aggfunc="first", sort=False)
    st.dataframe(wide.fillna("no patients").rename(index=MEASURES).rename_axis("Held-out patients"))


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
    if label in maps:
        (model,) = load_models(model.task, [maps[label]])
        other = replace(answer, model=model.in_setting(answer.model.setting))
        st.caption(
            escape_markdown(f"From the {model.label}, which gives {wording.percent(other.risk)}.")
        )
    show_exhibits(model, answer.patient, "inside")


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
    if answer.model.task.benchmark:
        st.caption("This task is a research benchmark, so it has no paragraph for a letter.")
    else:
        st.caption("For a letter")
        st.container(key="letter").code(answer.letter(), language=None, wrap_lines=True)


TABS = {
    "Why": why,
    "What if": what_if_tab,
    "Next test": next_test,
    "Inside the model": inside,
    "Report": report,
}
