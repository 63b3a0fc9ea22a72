"""Charts of one patient's risk and its reasons."""

from html import escape

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from hdp.risk.shapley import Explanation
from hdp.risk.waterfall import steps
from hdp.risk.wording import percent, points
from hdp.tasks import Task
from hdp.ui.theme import FAINT, INK, LOWERS, MUTED, RAISES, figure


def waterfall(task: Task, explanation: Explanation, patient: int = 0) -> go.Figure:
    """From the risk with nothing known, by one bar per finding, to this patient's risk."""
    table = steps(task, explanation, patient)
    base, risk = explanation.base, explanation.risk[patient]
    labels = ["Nothing known", *map(escape, table["label"]), "<b>This patient</b>"]
    rows = np.arange(len(labels))
    ends = 100 * np.array([base, *table["end"]])
    room = 0.14 * max(np.ptp(ends), 10)
    chart = figure(
        70 + min(36, 330 // len(labels)) * len(labels),
        showlegend=False,
        xaxis={"ticksuffix": "%", "range": [ends.min() - room, ends.max() + room], "fixedrange": True,
               "tickvals": np.arange(0, 101, 10 if np.ptp(ends) > 25 else 5)},
        yaxis={"tickvals": rows, "ticktext": labels, "range": [len(rows) - 0.5, -0.5],
               "showgrid": False, "fixedrange": True},
    )  # fmt: skip
    chart.add_scatter(
        x=np.repeat(ends, 2),
        y=np.repeat(rows, 2)[1:-1],
        mode="lines",
        line={"color": FAINT, "width": 1},
        hoverinfo="skip",
    )
    chart.add_bar(
        x=100 * table["change"],
        base=ends[:-1],
        y=rows[1:-1],
        orientation="h",
        width=0.66,
        marker_color=np.where(table["change"] > 0, RAISES, LOWERS),
        text=[points(change) for change in table["change"]],
        textposition="outside",
        constraintext="none",
        cliponaxis=False,
        hoverinfo="skip",
    )
    chart.add_scatter(
        x=[100 * base, 100 * risk],
        y=rows[[0, -1]],
        mode="markers+text",
        marker={"color": [MUTED, INK], "size": 11, "symbol": "diamond"},
        text=[f" {percent(base)}", f" <b>{escape(percent(risk))}</b>"],
        textposition="middle right",
        cliponaxis=False,
        hoverinfo="skip",
    )
    return chart


def model_dots(estimates: pd.DataFrame, colours: list[str]) -> go.Figure:
    """A dot and its interval for each row of `label`, `risk`, `risk_low` and `risk_high`."""
    risk = 100 * estimates["risk"]
    chart = figure(
        50 + 22 * len(estimates),
        xaxis={"range": [-1, 108], "ticksuffix": "%", "dtick": 25, "fixedrange": True},
        yaxis={"range": [len(estimates) - 0.4, -0.6], "dtick": 1, "fixedrange": True},
        showlegend=False,
    )
    chart.add_scatter(
        x=risk,
        y=estimates["label"],
        mode="markers",
        marker={"color": colours, "size": 11},
        error_x={
            "array": 100 * estimates["risk_high"] - risk,
            "arrayminus": risk - 100 * estimates["risk_low"],
            "color": MUTED,
            "thickness": 1.5,
            "width": 0,
        },
        hoverinfo="skip",
    )
    chart.add_scatter(
        x=100 * estimates["risk_high"] + 1,
        y=estimates["label"],
        mode="text",
        text=[escape(percent(value)) for value in estimates["risk"]],
        textposition="middle right",
        hoverinfo="skip",
    )
    return chart
