"""The Compare page: one patient under every model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd
import streamlit as st

from hdp.risk.consultation import Consultation
from hdp.risk.model import RiskModel
from hdp.risk.setting import TRAINING, Setting
from hdp.tasks.entry import Reading
from hdp.ui import session
from hdp.ui.charts.risk import model_dots, waterfall
from hdp.ui.choice import current_choice
from hdp.ui.frame import chart, escape_markdown
from hdp.ui.palette import model_colour
from hdp.ui.patient.exhibits import show_exhibits
from hdp.ui.widgets import table
from hdp.validation.recalibration import saved_settings
from hdp.wording import percent


@dataclass(frozen=True)
class Comparison:
    answers: dict[str, Consultation]  # by model, all in one setting
    chosen: Consultation
    recalibrated: Consultation | None  # the chosen model's, in a setting that is its alone


def compared(
    models: Sequence[RiskModel], chosen: str, setting: Setting, reading: Reading
) -> Comparison:
    own, recalibrated = next(model for model in models if model.name == chosen), None
    if setting in saved_settings(own.task, chosen):
        recalibrated = session.consult(own.in_setting(setting), reading)
        setting = own.in_setting(setting.base).setting
    answers = {model.name: session.consult(model.in_setting(setting), reading) for model in models}
    return Comparison(answers, answers[chosen], recalibrated)


def headline(comparison: Comparison) -> None:
    chosen, risks = comparison.chosen, [answer.risk for answer in comparison.answers.values()]
    low, high = percent(min(risks)), percent(max(risks))
    span = low if low == high else f"{low} to {high}"
    every = "All" if low == high else "The"
    who = f"{every} {len(risks)} models give" if len(risks) > 1 else f"{chosen.model.label} gives"
    st.subheader(escape_markdown(f"{who} this {chosen.model.task.noun} {span}"))
    st.caption(escape_markdown(" · ".join(f"{f.label}: {value}" for f, value in chosen.findings)))


def overview(comparison: Comparison) -> None:
    chosen = comparison.chosen
    answers = sorted(comparison.answers.values(), key=lambda answer: -answer.risk)
    labels = [answer.model.label for answer in answers]
    estimates = pd.DataFrame([answer.estimate for answer in answers], labels)
    dots, notes = st.columns([2, 1], gap="large")
    with dots:
        colours = [model_colour(answer.model.name) for answer in answers]
        chart(model_dots(estimates, colours, chosen.model.label), key="dots")
    with notes:
        st.metric(f"{chosen.model.label}, the chosen model", escape_markdown(percent(chosen.risk)))
        st.write(escape_markdown(chosen.sentence))
        if own := comparison.recalibrated:
            st.info(
                escape_markdown(
                    f"“{own.model.setting.name}” was fitted to {own.model.label} alone, which "
                    f"gives {percent(own.risk)} there. The models are compared without it."
                )
            )
        _what_differs(chosen)
        for caution in chosen.cautions:
            st.warning(escape_markdown(caution))
        with st.expander("As a table"):
            shown = (100 * estimates).clip(0.51, 99.49).set_axis(["Risk", "From", "To"], axis=1)
            table(shown.reset_index(names="Model"), "models", digits="%.0f%%")


def _what_differs(answer: Consultation) -> None:
    if answer.interval:
        st.caption(
            f"Each line is a {answer.interval_name}. Models that agree may still be wrong "
            "together, since all learned from the same patients."
        )
    if not answer.model.clinic:
        return
    if answer.interval:
        st.write("In this setting the models differ only in how they weigh the tests.")
    else:
        st.info(
            "**Why they all agree.** In this setting the history, the risk factors and the modern "
            "tests count by published figures. The models weigh only other tests, such as the "
            "resting work-up and the exercise ECG, and none of those is entered."
        )
    as_trained = partial(current_choice().set, "setting", TRAINING)
    st.button("Compare them in the training population", on_click=as_trained)


def side_by_side(comparison: Comparison) -> None:
    answers, model = comparison.answers, comparison.chosen.model
    usual = [name for name in (model.name, "ft_ae", "cnn", *answers) if name in answers]
    picked = st.multiselect(
        "Models",
        list(answers),
        list(dict.fromkeys(usual))[:3],
        session.model_label,
        key=f"compared {model.task.name} {model.name} {model.version}",
        max_selections=3,
        persist_state="session",
        label_visibility="collapsed",
    )
    for column, name in zip(st.columns(len(picked) or 1, border=True), picked, strict=False):
        answer = answers[name]
        with column:
            st.subheader(escape_markdown(f"{answer.model.label}: {percent(answer.risk)}"))
            kind = "exact" if answer.explanation.exact[0] else "estimated"
            span = answer.interval and f"{answer.interval_name} {answer.interval}. "
            st.caption(escape_markdown(f"{span}{kind.capitalize()} Shapley values."))
            drawn = waterfall(answer.model.task, answer.explanation, units=answer.units)
            chart(drawn, key=f"waterfall {name}")
            if answer.model.clinic:
                st.caption("Inside the model, as trained:")
            show_exhibits(answer.model.in_setting(TRAINING), answer.patient, name)


TABS = {"All models": overview, "Side by side": side_by_side}
