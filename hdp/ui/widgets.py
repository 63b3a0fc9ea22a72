"""Small pieces that the pages share."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

from hdp.evaluation.metrics import METRICS
from hdp.tables.export import to_csv
from hdp.ui import scripts
from hdp.ui.choice import current_choice
from hdp.ui.frame import refusals
from hdp.ui.state import held

_ROW, _LETTER = 28, 6.2  # pixels


def lazy_tabs(panels: Mapping[str, Callable[..., None]], key: str, *arguments: Any) -> None:
    """Tabs of which only the open one is computed. It is open again when the user comes back."""
    opened: dict[str, str] = held("open tabs", dict)
    if key not in st.session_state and opened.get(key) in panels:
        st.session_state[key] = opened[key]
    tabs = st.tabs(list(panels), key=key, on_change="rerun")
    for tab, (label, panel) in zip(tabs, panels.items(), strict=True):
        if tab.open:
            opened[key] = label
            with tab, refusals():
                panel(*arguments)


def choose(label: str, options: Sequence[str], key: str, names: Mapping[str, str] = {}) -> str:
    """One of a few options, all in view. They render as Markdown, so none may be a user's text."""
    if len(options) == 1:
        return options[0]
    chosen = st.segmented_control(
        label,
        options,
        default=options[0],
        required=True,
        format_func=lambda option: names.get(option, option),
        key=key,
        persist_state="session",
        label_visibility="collapsed",
    )
    return chosen or options[0]


class Card(NamedTuple):
    label: str
    value: str | None
    detail: str
    help: str | None = None


def cards(figures: Sequence[Card]) -> None:
    """A row of headline figures."""
    for column, card in zip(st.columns(len(figures), border=True), figures, strict=True):
        with column.container(gap=None):
            st.metric(card.label, card.value, help=card.help)
            st.caption(card.detail)


def table(
    data: pd.DataFrame,
    name: str,
    formats: Mapping[str, str] = {},
    *,
    rows: int = 17,
    digits: str = "%.3f",
) -> None:
    """A compact table that scrolls beyond `rows`. Its download keeps every digit."""
    meanings = {metric.label: metric.meaning for metric in METRICS.values()}
    columns: dict[str, Any] = {
        column: st.column_config.NumberColumn(
            format=formats.get(column, digits if kind.kind == "f" else None),
            help=meanings.get(column),
            alignment="left",  # as its header is
        )
        for column, kind in data.dtypes.items()
        if kind.kind in "if"
    }
    # A table that scrolls sideways keeps its first column in view. Its text is given room, as the
    # grid would keep the widths of whatever it showed before.
    for column in [name for name in data if name not in columns and data.shape[1] > 8]:
        width = 20 + int(_LETTER * max(map(len, map(str, [column, *data[column]]))))
        columns[column] = st.column_config.Column(width=width, pinned=column == data.columns[0])
    st.dataframe(
        data,
        hide_index=True,
        height="content" if len(data) <= rows else 38 + _ROW * rows,
        row_height=_ROW,
        column_config=columns,
        placeholder="",
    )
    download_csv(data, name)


def download_csv(data: pd.DataFrame, name: str) -> None:
    download("Download CSV", partial(to_csv, data), f"{name}.csv", type="tertiary")


def download(label: str, data: bytes | Callable[[], bytes], name: str, **options: Any) -> None:
    """A button that saves a file, whose name carries the task on a page that has one.

    The file is made in the run that the click starts, so it is of what the boxes hold by then.
    Streamlit's own button hands out the last run's file, which a busy server may have discarded.
    """
    key, task = options.pop("key", f"download {name}"), current_choice().task
    if st.session_state.get("page of a task") and not name.startswith(f"{task}_"):
        name = f"{task}_{name}"
    asked = _asked_for()
    with st.container(key=f"saving {key}", width="content", gap=None):
        click = partial(asked.__setitem__, key, None)
        st.button(label, key=key, on_click=click, icon=":material/download:", **options)
        if key in asked:
            if (file := asked[key]) is None:
                with st.spinner("Making the file"), refusals():
                    file = asked[key] = scripts.File(name, data() if callable(data) else data)
            scripts.save(file, on_saved=partial(_saved, asked, key, file))


def _saved(asked: dict[str, scripts.File | None], key: str, file: scripts.File) -> None:
    if asked.get(key) is file:  # or the button has been clicked again
        del asked[key]


def cancel_downloads() -> None:
    _asked_for().clear()


def _asked_for() -> dict[str, scripts.File | None]:
    """By button: a request stands, through any interrupted runs, until the browser has the file."""
    return held("downloads", dict)
