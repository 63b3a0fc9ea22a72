"""The model and setting pickers, and the models that they stand for."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from hdp import progress
from hdp.errors import InputError
from hdp.methods.registry import METHODS, OURS, PLAIN
from hdp.risk.consultation import Consultation
from hdp.risk.loading import load
from hdp.risk.model import RiskModel
from hdp.risk.setting import Setting, at_prevalence, named_settings
from hdp.tasks import Field, Task, get_dataset
from hdp.tasks.entry import Reading, parse_entry
from hdp.training.store import open_artifacts
from hdp.ui.choice import current_choice
from hdp.ui.frame import escape_markdown, refusals
from hdp.ui.visit import decision_points
from hdp.validation.recalibration import saved_settings

_OTHER_PREVALENCE = "Another prevalence…"
_PREVALENCE = Field(
    name="p", label="Prevalence", stage="", low=0.1, high=99, unit="%", required=True
)
_SETTING_HELP = (
    "Who the patient is one of. The same findings mean less where disease is rarer. A shift to "
    "another prevalence is an assumption: recalibrating on your own outcomes, on the Cohort page, "
    "is better."
)


def consult(model: RiskModel, reading: Reading) -> Consultation:
    return model.consult(reading.findings, decision_points(), reading.units)


def model_label(name: str) -> str:
    method = METHODS[name]
    if method.paper in (OURS, method.label):
        return method.label
    return f"{'Plain' if method.paper == PLAIN else method.paper}: {method.label}"


def chosen_model(task: Task) -> str:
    artifacts, wanted = open_artifacts(task), current_choice().get("model")
    return wanted if wanted in artifacts.models else artifacts.default_model


def pick_model(task: Task) -> str:
    """The model picker, grouped by paper."""
    models = open_artifacts(task).models
    return current_choice().pick("model", models, chosen_model(task), model_label)


def pick_setting(task: Task, model: str) -> Setting | None:
    """A named setting, a saved recalibration, or any prevalence: None while that is refused."""
    choice, seen = current_choice(), get_dataset(task).seen
    with refusals():
        settings = {
            one.name: one for one in (*named_settings(task, seen), *saved_settings(task, model))
        }
    options, wanted = [*settings, _OTHER_PREVALENCE], choice.get("setting")
    shown = wanted if wanted in options else options[0]
    name = choice.pick("setting", options, shown, str, help=_SETTING_HELP)
    if choice.get("setting") not in ("", name):
        st.caption(f"“{escape_markdown(wanted)}” is not saved for this model, so it is not used.")
    if name in settings:
        return settings[name]
    typed = choice.get("prevalence") or "20"
    box = partial(st.text_input, "Prevalence (%)", typed, live=True)
    typed = choice.show("prevalence", box, typed)
    try:
        return at_prevalence(seen, parse_entry(_PREVALENCE, typed.replace("%", "")) / 100)
    except InputError as error:
        st.markdown(f":red[:small[{escape_markdown(error)}]]")
        return None


def load_models(task: Task, names: Sequence[str]) -> list[RiskModel]:
    """The served models, with a progress bar while any is fitted for its first use here."""
    models: list[RiskModel] = []
    place = st.empty()

    def show(step: progress.Progress) -> None:
        place.progress((len(models) + 0.5) / len(names), step.text)

    with refusals(), progress.sent_to(show):
        for name in names:
            models.append(load(task, name))
    place.empty()
    return models
