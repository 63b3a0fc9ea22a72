"""Small pieces that the pages share."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

from hdp.evaluation.metrics import METRICS
from hdp.tables.export import to_csv
from hdp.ui.frame import refusals

_ROW, _LETTER = 28, 6.2  # pixels


def lazy_tabs(panels: Mapping[str, Callable[..., None]], key: str, *arguments: Any) -> None:
    """Tabs of which only the open one is computed."""
    tabs = st.tabs(list(panels), key=key, on_change="rerun")
    for tab, panel in zip(tabs, panels.values(), strict=True):
        if tab.open:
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
    download("Download CSV", to_csv(data), f"{name}.csv", key=f"download {name}", type="tertiary")


def download(label: str, data: bytes | Callable[[], bytes], name: str, **options: Any) -> None:
    """Given a function, the file is made only when it is asked for. Streamlit can discard such a
    file before the browser has it, if other sessions are busy, so give bytes where that is quick.
    """
    st.download_button(label, data, name, on_click="ignore", icon=":material/download:", **options)
