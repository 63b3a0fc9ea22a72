"""What follows the user from page to page. It lives in the browser session's memory only."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from hdp import progress
from hdp.methods.registry import METHODS, OURS, PLAIN
from hdp.risk.consultation import Consultation
from hdp.risk.decision import DecisionPoints
from hdp.risk.loading import load
from hdp.risk.model import RiskModel
from hdp.risk.setting import Setting, at_prevalence, named_settings
from hdp.tasks import Field, Task, get_dataset
from hdp.tasks.entry import parse_entry
from hdp.tasks.task import Findings
from hdp.training.store import open_artifacts
from hdp.ui.frame import refusals
from hdp.validation.recalibration import saved_settings

_OTHER_PREVALENCE = "Another prevalence…"
_PREVALENCE = Field(
    name="p", label="Prevalence", stage="", low=0.1, high=99, unit="%", required=True
)


def scope(task: Task) -> str:
    """Tasks with the same fields share a patient."""
    return task.layout or task.name


def current_patient(task: Task) -> pd.DataFrame | None:
    findings = st.session_state.get(f"patient {scope(task)}")
    return None if findings is None else pd.DataFrame([findings], columns=task.names)


def set_patient(task: Task, findings: Findings | None) -> None:
    """Make these findings, in the fields' own units, the current patient and fill the form."""
    known = findings and {name: value for name, value in findings.items() if pd.notna(value)}
    st.session_state[f"patient {scope(task)}"] = known
    st.session_state[f"refill {scope(task)}"] = True
    st.session_state[f"units {scope(task)}"] = None


def consultation(model: RiskModel, setting: Setting, patient: pd.DataFrame) -> Consultation:
    low, high = st.session_state.get("decision points", [100 * one for one in DecisionPoints()])
    units = st.session_state.get(f"units {scope(model.task)}")
    points = DecisionPoints(low / 100, high / 100)
    return model.in_setting(setting).consult(patient, points, units)


def model_label(name: str) -> str:
    method = METHODS[name]
    if method.paper in (OURS, method.label):
        return method.label
    return f"{'Plain' if method.paper == PLAIN else method.paper}: {method.label}"


def pick_model(task: Task) -> str:
    """The model picker, grouped by paper. The choice survives a change of page."""
    return st.selectbox(
        "Model",
        open_artifacts(task).models,
        format_func=model_label,
        key="model",
        persist_state="session",
    )


def pick_setting(task: Task, model: str) -> Setting:
    """The training population, a named one, a saved recalibration, or any prevalence."""
    seen = get_dataset(task).seen
    with refusals():
        settings = {
            one.name: one for one in (*named_settings(task, seen), *saved_settings(task, model))
        }
    name = st.selectbox(
        "Setting",
        [*settings, _OTHER_PREVALENCE],
        key=f"setting {task.name}",
        persist_state="session",
        help="Who the patient is one of. The same findings mean less where disease is rarer. "
        "A shift to another prevalence is an assumption: recalibrating on your own outcomes, on "
        "the Cohort page, is better.",
    )
    if name in settings:
        return settings[name]
    typed = st.text_input("Prevalence (%)", "20", key="prevalence", persist_state="session")
    with refusals():
        return at_prevalence(seen, parse_entry(_PREVALENCE, typed.replace("%", "")) / 100)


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
