"""The Compare page: one patient under every model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import pandas as pd
import streamlit as st

from hdp.risk.consultation import Consultation
from hdp.risk.setting import TRAINING, Setting
from hdp.tasks import Task
from hdp.tasks.entry import Reading
from hdp.training.store import open_artifacts
from hdp.ui import session
from hdp.ui.charts.risk import model_dots
from hdp.ui.charts.waterfall import waterfall
from hdp.ui.choice import current_choice
from hdp.ui.frame import chart, escape_markdown, link
from hdp.ui.palette import model_colour
from hdp.ui.patient.exhibits import show_exhibits
from hdp.ui.widgets import download_csv
from hdp.validation.recalibration import saved_settings
from hdp.wording import percent

_WHY_ALL_AGREE = (
    "**Why they all agree.** In this setting the history, the risk factors and the modern tests "
    "count by published figures. The models weigh only other tests, such as the resting work-up "
    "and the exercise ECG, and none of those is entered."
)


@dataclass(frozen=True)
class Comparison:
    """One patient in one setting. A model is loaded when it is first asked."""

    names: list[str]
    reading: Reading
    chosen: Consultation
    recalibrated: Consultation | None  # the chosen model's, in a setting that is its alone

    @property
    def all_agree(self) -> bool:
        """In the `clinic` setting a model weighs only tests, and this patient may have had none."""
        return bool(self.chosen.model.clinic) and not self.chosen.interval

    @cached_property
    def highest_first(self) -> list[Consultation]:
        answers = [self.chosen] if self.all_agree else self.under(self.names)
        return sorted(answers, key=lambda answer: -answer.risk)

    def under(self, names: Sequence[str]) -> list[Consultation]:
        own = self.chosen.model
        models = session.load_models(own.trained_task, names)
        return [session.consult(model.in_setting(own.setting), self.reading) for model in models]


def compared(task: Task, chosen: str, setting: Setting, reading: Reading) -> Comparison:
    (model,), recalibrated = session.load_models(task, [chosen]), None
    if setting in saved_settings(task, chosen):
        recalibrated = session.consult(model.in_setting(setting), reading)
        setting = model.in_setting(setting.base).setting
    answer = session.consult(model.in_setting(setting), reading)
    return Comparison(open_artifacts(task).models, reading, answer, recalibrated)


def headline(comparison: Comparison) -> None:
    chosen, count = comparison.chosen, len(comparison.names)
    high, low = (percent(comparison.highest_first[end].risk) for end in (0, -1))
    span = low if low == high else f"{low} to {high}"
    every = "All" if low == high else "The"
    who = f"{every} {count} models give" if count > 1 else f"{chosen.model.label} gives"
    st.subheader(escape_markdown(f"{who} this {chosen.model.task.noun} {span}"))


def findings(comparison: Comparison) -> None:
    found = [f"{field.label}: {value}" for field, value in comparison.chosen.findings]
    st.caption(escape_markdown(" · ".join(found)))


def overview(comparison: Comparison) -> None:
    chosen = comparison.chosen
    dots, notes = st.columns([2, 1], gap="large")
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
        for caution in chosen.cautions:
            st.warning(escape_markdown(caution))
        if not comparison.all_agree:
            _about_dots(chosen)
        if session.methods_to_add(chosen.model.trained_task):
            link("Train", "Add the other methods to this task", icon=":material/add:")
    with dots:
        if comparison.all_agree:
            st.info(_WHY_ALL_AGREE)
            _offer_training_population()
        else:
            _dots(comparison)


def _dots(comparison: Comparison) -> None:
    place, chosen = st.empty(), comparison.chosen

    def draw(answers: Sequence[Consultation]) -> pd.DataFrame:
        labels = [answer.model.label for answer in answers]
        estimates = pd.DataFrame([answer.estimate for answer in answers], labels)
        colours = [model_colour(answer.model.name) for answer in answers]
        with place:
            chart(model_dots(estimates, colours, chosen.model.label), key=f"dots {len(answers)}")
        return estimates

    if "compared" not in st.session_state and len(comparison.names) > 1:
        st.session_state["compared"] = True
        draw([chosen])  # the browser then loads Plotly while the server loads the other models
    shown = draw(comparison.highest_first).set_axis(["Risk", "From", "To"], axis=1)
    download_csv(shown.reset_index(names="Model"), "models")


def _about_dots(answer: Consultation) -> None:
    st.caption(
        f"Each line is a {answer.interval_name}. Models that agree may still be wrong together, "
        f"since all learned from the same {answer.model.task.noun}s."
    )
    if answer.model.clinic:
        st.write("In this setting the models differ only in how they weigh the tests.")
        _offer_training_population()


def _offer_training_population() -> None:
    as_trained = partial(current_choice().set, "setting", TRAINING)
    st.button("Compare them in the training population", on_click=as_trained)


def side_by_side(comparison: Comparison) -> None:
    names, model = comparison.names, comparison.chosen.model
    usual = [name for name in (model.name, "ft_ae", "cnn", *names) if name in names]
    picked = st.multiselect(
        "Models",
        names,
        list(dict.fromkeys(usual))[:3],
        session.model_label,
        key=f"compared {model.task.name} {model.name} {model.version}",
        max_selections=3,
        persist_state="session",
        label_visibility="collapsed",
    )
    answers = comparison.under(picked)
    for column, answer in zip(st.columns(len(picked) or 1, border=True), answers, strict=False):
        with column:
            st.subheader(escape_markdown(f"{answer.model.label}: {percent(answer.risk)}"))
            kind = "exact" if answer.explanation.exact[0] else "estimated"
            span = answer.interval and f"{answer.interval_name} {answer.interval}. "
            st.caption(escape_markdown(f"{span}{kind.capitalize()} Shapley values."))
            st.html(waterfall(answer.model.task, answer.explanation, answer.units))
            if answer.model.clinic:
                st.caption("Inside the model, as trained:")
            show_exhibits(
                answer.model.in_setting(TRAINING),
                answer.patient,
                answer.model.name,
                narrow=len(picked) > 2,
            )


TABS = {"All models": overview, "Side by side": side_by_side}
