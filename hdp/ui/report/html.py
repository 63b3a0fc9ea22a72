"""A report as one HTML file that loads nothing from anywhere."""

import base64
import datetime
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from hdp.tables.export import to_csv

_CONFIG = {"displayModeBar": False, "showSendToCloud": False, "responsive": True}


def render(template: str, title: str, **parts: Any) -> bytes:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {"drawn": _drawn, "as_csv": _as_csv}
    shared = {"title": title, "today": datetime.date.today().isoformat(), "plotly": get_plotlyjs()}
    return environment.get_template(template).render(shared | parts).encode(errors="replace")


def _drawn(chart: go.Figure) -> str:
    chart.update_layout(font_family="system-ui, sans-serif", font_size=12)
    return chart.to_html(full_html=False, include_plotlyjs=False, config=_CONFIG)


def _as_csv(table: pd.DataFrame) -> str:
    return f"data:text/csv;base64,{base64.b64encode(to_csv(table)).decode()}"
