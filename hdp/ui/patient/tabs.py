"""The detail beneath the answer, one function to a tab."""

from dataclasses import replace

import streamlit as st

from hdp import wording
from hdp.evaluation.threshold import MEASURES
from hdp.risk import what_if
from hdp.risk.consultation import Consultation
from hdp.risk.decision import DecisionPoints, held_out_performance
from hdp.risk.next_test import prospects
from hdp.training.store import open_artifacts
from hdp.ui.charts import risk as risk_charts
from hdp.ui.frame import chart, escape_markdown, refusals
from hdp.ui.patient import form
from hdp.ui.patient.exhibits import show_exhibits
from hdp.ui.session import load_models, scope
from hdp.ui.widgets import download

_MAPS = {"Attention": "ft_transformer", "Grad-CAM": "cnn"}


def why(visit: Consultation) -> None:
    chart(risk_charts.waterfall(visit.model.task, visit.explanation), key="waterfall")
    kind = "exact" if visit.explanation.exact[0] else "estimated"
    not_done = ", ".join(map(wording.in_sentence, visit.not_done))
    st.caption(
        f"Each finding’s part in percentage points ({kind} Shapley values). "
        + f"Not done, so counting for nothing: {escape_markdown(not_done)}." * bool(not_done)
    )


def what_if_tab(visit: Consultation) -> None:
    model, task = visit.model, visit.model.task
    numbers = [not field.levels for field in task.fields]  # a curve says more than two dots
    strongest = int((visit.explanation.values.iloc[0].abs() * numbers).argmax())
    name = st.selectbox(
        "Vary one field", task.names, strongest, lambda name: task.field(name).label, width=260
    )
    curve = what_if.across(model, visit.patient, name)
    chart(risk_charts.what_if_curve(task.field(name), curve, visit.points), key="what if")
    st.caption(
        "What the model would say of a different patient. It is not the effect of treatment."
    )

    names = st.multiselect(
        "Change several at once", task.names, format_func=lambda name: task.field(name).label
    )
    prefix, fields = f"if {scope(task)}", [task.field(name) for name in names]
    findings = visit.patient.iloc[0].dropna().to_dict()
    new_patient = st.session_state.get("changing") != findings
    st.session_state["changing"] = findings
    fresh = [f for f in fields if new_patient or f"{prefix} {f.name}" not in st.session_state]
    form.fill(prefix, fresh, findings)
    changes = form.read(prefix, fields)
    form.boxes(prefix, fields, persist=False)
    if fields and changes is not None:
        both = what_if.changed(model, visit.patient, dict.fromkeys(names) | dict(changes))
        for column, (label, row) in zip(st.columns(2), both.iterrows(), strict=True):
            column.metric(str(label).capitalize(), escape_markdown(wording.percent(row["risk"])))
            column.caption(escape_markdown(wording.interval(row["risk_low"], row["risk_high"])))


def next_test(visit: Consultation) -> None:
    if found := prospects(visit.model, visit.patient, visit.points):
        chart(risk_charts.prospect_ranges(found, visit.risk, visit.points), key="next test")
        st.caption(
            "From the results of similar training patients: dark for the middle half, light for "
            "nine in ten. Crossing means passing a dotted decision point."
        )
    else:
        st.caption("Every test that this model knows has been done.")
    default = [round(100 * point) for point in DecisionPoints()]
    st.slider(
        "Decision points",
        1,
        99,
        default,
        format="%d%%",
        key="decision points",
        persist_state="session",
    )
    table = held_out_performance(visit.model, visit.points).dropna()
    table["shown"] = [
        f"{row.estimate:.0%} ({100 * row.low:.0f} to {100 * row.high:.0f})"
        for row in table.itertuples()
    ]
    table["point"] = table["point"].map("Positive from {:.0%}".format)
    wide = table.pivot_table("shown", "measure", "point", aggfunc="first", sort=False)
    st.dataframe(wide.fillna("no patients").rename(index=MEASURES).rename_axis("Held-out patients"))


def inside(visit: Consultation) -> None:
    model = visit.model
    maps = {
        label: name for label, name in _MAPS.items() if name in open_artifacts(model.task).models
    }
    label = st.segmented_control(
        "Look at",
        ["This model", *maps],
        default="This model",
        key="inside",
        required=True,
        label_visibility="collapsed",
    )
    if label in maps:
        (model,) = load_models(model.task, [maps[label]])
        other = replace(visit, model=model.in_setting(visit.model.setting))
        st.caption(
            escape_markdown(f"From the {model.label}, which gives {wording.percent(other.risk)}.")
        )
    show_exhibits(model, visit.patient, "inside")


def report(visit: Consultation) -> None:
    from hdp.ui.report.patient import MAX_REFERENCE, check_reference, pdf_report

    reference = st.text_input(
        "Reference to print (optional)",
        max_chars=MAX_REFERENCE,
        # Keyed by the findings, so that one patient's reference is never printed for the next.
        key=f"reference {visit.codes.tobytes().hex()}",
        autocomplete="off",
        live="100ms",  # or a click straight after typing would download the page without it
    )
    with refusals():
        check_reference(reference)
    download("Download PDF", pdf_report(visit, reference), "hdp-report.pdf", type="primary")
    st.caption("For a letter")
    st.container(key="letter").code(visit.letter(), language=None, wrap_lines=True)


TABS = {
    "Why": why,
    "What if": what_if_tab,
    "Next test": next_test,
    "Inside the model": inside,
    "Report": report,
}
