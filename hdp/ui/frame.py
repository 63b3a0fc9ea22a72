"""What every page shares. A page calls `open_page` first, so it works when opened by its link."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import streamlit as st

from hdp.errors import InputError
from hdp.tasks import Task, get_dataset, get_task, task_names
from hdp.threads import limit_native_threads
from hdp.training.store import open_artifacts
from hdp.wording import DISCLAIMER

if TYPE_CHECKING:
    import plotly.graph_objects as go

PAGES = {
    "Patient": "app.py",
    **{
        name: f"pages/{name}.py"
        for name in ("Compare", "Cohort", "Benchmark", "Papers", "Rhythm", "Data")
    },
}
_HERE = Path(__file__).parent


def open_page(title: str, *, pick_task: bool = True) -> Task:
    """Draw the menu, the task picker and the disclaimer, and return the chosen task."""
    limit_native_threads()
    st.set_page_config(f"{title} · hdp", str(_HERE / "icon.svg"), layout="wide")
    st.html(_HERE / "style.css")
    with st.container(key="menu", horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown("**hdp**", width="content")
        for name, script in PAGES.items():
            with st.container(key="here" if name == title else None, width="content"):
                st.page_link(script, label=name)
        st.space("stretch")
        st.caption(DISCLAIMER, width="content")
        if pick_task:
            st.selectbox(
                "Task",
                task_names(),
                format_func=_task_label,
                key="task",
                persist_state="session",
                label_visibility="collapsed",
                width=300,
            )
    with refusals():
        task = get_task(st.session_state.get("task", "heart"))
        if pick_task:
            open_artifacts(task).check_patients(get_dataset(task))
    return task


def _task_label(name: str) -> str:
    try:
        task = get_task(name)
    except InputError:  # choosing it shows why
        return name
    return f"{task.title} (benchmark)" if task.benchmark else task.title


def escape_markdown(text: object) -> str:
    """Text that Markdown leaves as it is. Nearly every label and message renders Markdown."""
    # An invisible word joiner breaks up what Streamlit would recognise even after unescaping:
    # addresses, :shortcodes:, dashes, and the start of a list.
    joints = r"(?<=[:@])(?=\S)|(?<=www)(?=\.)|(?<=-)(?=-)|^(?=[-+=]|\d+[.)] )"
    broken = re.sub(joints, "\u2060", " ".join(str(text).split()), flags=re.IGNORECASE)
    return re.sub(r"([\\`*_\[\]<>#|~$&])", r"\\\1", broken)


@contextmanager
def refusals() -> Iterator[None]:
    """Show an `InputError` as a message, and end the page there."""
    try:
        yield
    except InputError as error:
        st.error(escape_markdown(error))
        st.stop()


def chart(figure: "go.Figure", *, key: str | None = None, **options: Any) -> Any:
    config = {"displayModeBar": False, "showSendToCloud": False}
    return st.plotly_chart(figure, theme=None, config=config, key=key, **options)
