"""What follows the user from page to page. It lives in the browser session's memory only."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from hdp.methods.registry import METHODS, OURS, PLAIN
from hdp.risk.model import RiskModel, load
from hdp.tasks import Task
from hdp.tasks.task import Findings
from hdp.training.store import open_artifacts
from hdp.ui.frame import refusals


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


def load_models(task: Task, names: Sequence[str]) -> list[RiskModel]:
    """The served models, with a progress bar while any is fitted for its first use here."""
    models: list[RiskModel] = []
    place = st.empty()

    def show(name: str) -> None:
        text = f"Fitting {METHODS[name].label}. This happens once on this computer."
        place.progress((len(models) + 0.5) / len(names), text)

    with refusals():
        for name in names:
            models.append(load(task, name, on_fit=show))
    place.empty()
    return models
