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
from hdp.ui.choice import DEFAULT_TASK, current_choice
from hdp.ui.scripts import mend_lists
from hdp.wording import DISCLAIMER

if TYPE_CHECKING:
    import plotly.graph_objects as go

PAGES = {
    "Patient": "app.py",
    **{
        name: f"pages/{name}.py"
        for name in ("Compare", "Cohort", "Benchmark", "Papers", "Rhythm", "Data", "Train")
    },
}
_HERE = Path(__file__).parent


def open_page(title: str, *, pick_task: bool = True) -> Task:
    """Draw the menu, the task picker and the disclaimer, and return the chosen task."""
    limit_native_threads()
    st.set_page_config(f"{title} · hdp", str(_HERE / "icon.svg"), layout="wide")
    st.html(_HERE / "style.css")
    mend_lists()
    choice, names = current_choice(), task_names()
    choice.open(title)
    st.session_state["page of a task"] = pick_task
    with st.container(key="menu", horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown("**hdp**", width="content")
        for name in PAGES:
            with st.container(key="here" if name == title else None, width="content"):
                link(name, name)
        st.space("stretch")
        st.caption(DISCLAIMER, width="content")
        gone = choice.task not in names
        if gone:
            choice.set("task", DEFAULT_TASK)
        if pick_task:
            style: dict[str, Any] = {"label_visibility": "collapsed", "width": 300}
            choice.pick("task", names, choice.task, _task_label, **style)
    if gone:
        st.toast("That task is no longer here, so the first one is shown.")
    with refusals():
        task = get_task(choice.task)
        if pick_task:
            open_artifacts(task).check_patients(get_dataset(task))
    return task


def link(page: str, label: str, **style: Any) -> None:
    st.page_link(PAGES[page], label=label, query_params=current_choice().query, **style)


def go_to(page: str) -> None:
    st.switch_page(PAGES[page], query_params=current_choice().query)


def _task_label(name: str) -> str:
    try:
        task = get_task(name)
    except InputError:  # choosing it shows why
        return name
    if task.folder and task.title != name:  # titles can repeat, and a picker goes by its labels
        return f"{task.title} ({name})"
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
