"""The current patient under every model, then two or three of them side by side."""

import pandas as pd
import streamlit as st

from hdp.training.store import open_artifacts
from hdp.ui import session
from hdp.ui.charts.risk import model_dots, waterfall
from hdp.ui.frame import PAGES, chart, escape_markdown, open_page
from hdp.ui.palette import model_colour
from hdp.ui.patient import form
from hdp.ui.patient.exhibits import show_exhibits
from hdp.ui.widgets import table
from hdp.wording import percent

task = open_page("Compare")
artifacts = open_artifacts(task)
names = artifacts.models
chosen_model = st.session_state.get("model")
chosen_model = chosen_model if chosen_model in names else artifacts.default_model

who, example, setting_box = st.container(key="bar").columns([6, 3, 3])
with example:
    form.pick_example(task)
with setting_box:
    setting = session.pick_setting(task, chosen_model)
patient = session.current_patient(task)
if patient is None:
    who.subheader("One patient under every model")
    who.page_link(PAGES["Patient"], label="Enter a patient first, or choose an example here.")
    session.load_models(task, names)
    st.stop()

visits = {
    model.name: session.consultation(model, setting, patient)
    for model in session.load_models(task, names)
}
estimates = pd.DataFrame(
    {
        "model": name,
        "label": visit.model.label,
        **visit.estimate,
        "vote": visit.risk >= visit.model.threshold,
    }
    for name, visit in visits.items()
).sort_values("risk", ascending=False)
low, high = percent(estimates["risk"].min()), percent(estimates["risk"].max())
who.subheader(escape_markdown(f"The {len(names)} models give this patient {low} to {high}"))
who.caption(
    escape_markdown(" · ".join(f"{f.label}: {value}" for f, value in visits[chosen_model].findings))
)

overview, side_by_side = st.tabs(["All models", "Side by side"], key="view", on_change="rerun")
if overview.open:
    dots, notes = overview.columns([2, 1], gap="large")
    with dots:
        chart(
            model_dots(estimates, [model_colour(name) for name in estimates["model"]]), key="dots"
        )
    with notes:
        st.metric("Models that call it positive", f"{estimates['vote'].sum()} of {len(names)}")
        st.caption(
            "A filled dot is a positive call at that model’s own benchmark threshold, whatever the "
            "setting. Lines are 95% calibration ranges. Models that agree may still be wrong "
            "together, since all learned from the same patients."
        )
        for caution in visits[chosen_model].cautions:
            st.warning(escape_markdown(caution))
        with st.expander("As a table"):
            table(estimates.drop(columns="label"), "models")

if side_by_side.open:
    with side_by_side:
        usual = [name for name in (chosen_model, "ft_ae", "cnn", *names) if name in names]
        picked = st.multiselect(
            "Models",
            names,
            list(dict.fromkeys(usual))[:3],
            session.model_label,
            key=f"compared {task.name}",
            max_selections=3,
            persist_state="session",
            label_visibility="collapsed",
        )
        for column, name in zip(st.columns(len(picked) or 1, border=True), picked, strict=False):
            visit = visits[name]
            with column:
                st.subheader(escape_markdown(f"{visit.model.label}: {percent(visit.risk)}"))
                kind = "exact" if visit.explanation.exact[0] else "estimated"
                st.caption(
                    escape_markdown(
                        f"95% calibration range {visit.interval}; {kind} Shapley values"
                    )
                )
                chart(waterfall(task, visit.explanation), key=f"waterfall {name}")
                show_exhibits(visit.model, patient, name)
