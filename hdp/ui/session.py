"""The model and setting pickers, and the models that they stand for."""

import importlib
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import streamlit as st

from hdp import progress
from hdp.errors import InputError
from hdp.methods.registry import METHODS, OURS, PLAIN, usual_methods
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

_ANY_PREVALENCE, _SAVED = "prevalence", "saved:"  # beside the named settings' own keys
_PREVALENCE = Field(
    name="p", label="Prevalence", stage="", low=0.1, high=99, unit="%", required=True
)
_SETTING_HELP = (
    "Who the patient is one of. The same findings mean less where disease is rarer. A prevalence "
    "shifts the model as trained, which is an assumption: recalibrating on your own outcomes, on "
    "the Cohort page, is better."
)


def consult(model: RiskModel, reading: Reading) -> Consultation:
    return model.consult(reading.findings, decision_points().get(model.task.name), reading.units)


def model_label(name: str) -> str:
    method = METHODS[name]
    if method.paper in (OURS, method.label):
        return method.label
    return f"{'Plain' if method.paper == PLAIN else method.paper}: {method.label}"


def chosen_model(task: Task) -> str:
    artifacts, wanted = open_artifacts(task), current_choice().get("model")
    return wanted if wanted in artifacts.models else artifacts.default_model


def methods_to_add(task: Task) -> list[str]:
    """Those that a task of the user's own lacks, if it has the rows to train them on."""
    if not task.folder or get_dataset(task).summary:
        return []
    artifacts = open_artifacts(task)
    tried = {*artifacts.models, *artifacts.manifest.get("failed", ())}
    return [method for method in usual_methods(task.more_methods) if method not in tried]


def pick_model(task: Task) -> str:
    """The model picker, grouped by paper."""
    models = open_artifacts(task).models
    return current_choice().pick("model", models, chosen_model(task), model_label)


def pick_setting(task: Task, model: str, default: str = "") -> Setting | None:
    """A named setting, a saved recalibration, or any prevalence: None while that is refused.

    `default` is the key of the one to show until the user chooses, if not the task's own.
    """
    choice, seen = current_choice(), get_dataset(task).seen
    settings = {one.key: one for one in named_settings(task, seen)}
    with refusals():
        settings |= {_SAVED + one.name: one for one in saved_settings(task, model)}
    labels = {key: one.name for key, one in settings.items()}
    labels[_ANY_PREVALENCE] = "Another prevalence…"
    wanted, default = choice.get("setting"), default or next(iter(settings))
    shown = wanted if wanted in labels else default
    key = choice.pick("setting", list(labels), shown, labels.get, default, help=_SETTING_HELP)
    if choice.get("setting") not in ("", key):
        name = escape_markdown(wanted.removeprefix(_SAVED))
        st.caption(f"“{name}” is not saved for this model, so it is not used.")
    if key in settings:
        return settings[key]
    typed = choice.get("prevalence") or "20"
    box = partial(st.text_input, "Prevalence (%)", typed, live=True)
    typed = choice.show("prevalence", box, typed)
    try:
        return at_prevalence(seen, parse_entry(_PREVALENCE, typed.replace("%", "")) / 100)
    except InputError as error:
        st.markdown(f":red[:small[{escape_markdown(error)}]]")
        return None


def load_models(task: Task, names: Sequence[str]) -> list[RiskModel]:
    """The served models, with a progress bar while any is slow to load or must be fitted."""
    models: list[RiskModel] = []
    place = st.empty()

    def show(step: progress.Progress) -> None:
        place.progress((len(models) + 0.5) / len(names), step.text)

    with refusals(), progress.sent_to(show):
        for name in names:
            if METHODS[name].module not in sys.modules and len(names) > 1:
                show(progress.Progress("Loading the models"))
            models.append(load(task, name))
    place.empty()
    return models


def import_methods(task: Task) -> None:
    """Spend a wait for the user on the libraries that the other models need, which take seconds.

    This is the end of a run and not a thread, because scikit-learn and PyTorch fail when they are
    imported side by side. Whatever the user does ends it, at the next module.
    """
    modules = dict.fromkeys(METHODS[name].module for name in open_artifacts(task).models)
    if not (missing := [module for module in modules if module not in sys.modules]):
        return
    place = st.empty()  # each write to it lets Streamlit end the run
    for _ in range(10):  # an import would hold up what the browser still needs to draw the page
        time.sleep(0.1)
        place.empty()
    for module in missing:
        place.empty()
        with suppress(Exception):  # a broken library is the concern of the page that needs it
            importlib.import_module(module)
