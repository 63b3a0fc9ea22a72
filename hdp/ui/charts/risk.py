"""Charts of one patient's risk: under every model, and as one finding varies."""

from collections.abc import Sequence
from dataclasses import replace
from html import escape

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from hdp.tasks import Field, Unit
from hdp.ui.charts.theme import figure, log_axis
from hdp.ui.palette import GRID, INK, MUTED, PRIMARY
from hdp.wording import percent

_HALO = "0 0 3px white, " * 3 + "0 0 3px white"  # keeps a label clear of the lines under it


def model_dots(estimates: pd.DataFrame, colours: list[str], chosen: str) -> go.Figure:
    """A dot and its range for each of the models whose labels index `RiskModel.estimate`'s rows."""
    risk, rows = 100 * estimates["risk"], np.arange(len(estimates))
    labels = [f"<b>{label} (chosen)</b>" if label == chosen else label for label in estimates.index]
    chart = figure(
        40 + min(30, max(15, 470 // len(estimates))) * len(estimates),
        xaxis={"range": [-1, 108], "ticksuffix": "%", "dtick": 25, "fixedrange": True},
        yaxis={"range": [len(estimates) - 0.4, -0.6], "fixedrange": True},
        showlegend=False,
        font_size=13,
        margin_t=24,
    )
    chart.update_xaxes(side="top")
    chart.update_yaxes(tickvals=rows, ticktext=labels, ticklabelstandoff=8)
    own = list(estimates.index).index(chosen)
    chart.add_hrect(own - 0.5, own + 0.5, fillcolor=GRID, line_width=0, layer="below")
    chart.add_scatter(
        x=risk,
        y=rows,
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
        x=100 * estimates["risk_high"].fillna(estimates["risk"]) + 1,
        y=rows,
        mode="text",
        text=[f" {escape(percent(value))}" for value in estimates["risk"]],
        textposition="middle right",
        textfont_shadow=_HALO,
        hoverinfo="skip",
    )
    return chart


def decision_lines(chart: go.Figure, points: Sequence[float], axis: str) -> go.Figure:
    for point in points:
        line = {"color": MUTED, "dash": "dot", "width": 1}
        (chart.add_vline if axis == "x" else chart.add_hline)(100 * point, line=line, layer="below")
    return chart


def what_if_curve(
    field: Field,
    curve: pd.DataFrame,
    points: Sequence[float],
    unit: Unit | None = None,
    noun: str = "patient",
) -> go.Figure:
    """The table of `what_if.across`, with this patient marked."""
    risk = 100 * curve["risk"]
    low, high = (100 * curve[end].fillna(curve["risk"]) for end in ("risk_low", "risk_high"))
    top = next(edge for edge in (20, 60, 100) if high.max() < 0.9 * edge or edge == 100)
    x = curve["value"]
    if unit:
        x, field = x / unit.factor, replace(field, unit=unit.name)
    chart = figure(
        270,
        showlegend=False,
        xaxis={"title": escape(field.title), "fixedrange": True},
        yaxis={"range": [0, top], "ticksuffix": "%", "title": "Risk", "fixedrange": True},
        margin_t=28,
    )
    hover = "%{x}: %{y:.0f}%<extra></extra>"
    if field.levels or len(curve) <= 6:
        if field.levels:
            x = pd.Series([escape(field.brief(code)) for code in range(len(field.levels))])
        bars = {"array": high - risk, "arrayminus": risk - low, "width": 0, "color": PRIMARY}
        marker = {"color": PRIMARY, "size": 9}
        chart.add_scatter(
            x=x,
            y=risk,
            mode="markers+text",
            marker=marker,
            error_y=bars,
            text=[f" {escape(percent(one))}" for one in curve["risk"]],
            textposition="middle right",
            textfont_shadow=_HALO,
            cliponaxis=False,
            hovertemplate=hover,
        )
        chart.update_xaxes(type="category", range=[-0.5, len(x) - 0.5], showgrid=False)
    else:
        chart.add_scatter(
            x=[*x, *x[::-1]],
            y=[*high, *low[::-1]],
            fill="toself",
            fillcolor="rgba(11, 92, 138, 0.14)",
            mode="none",
            hoverinfo="skip",
        )
        chart.add_scatter(x=x, y=risk, mode="lines", line_color=PRIMARY, hovertemplate=hover)
        if field.skewed and x.min() > 0:
            chart.update_xaxes(log_axis(x))
    chart.add_scatter(
        x=x[curve["own"]],
        y=risk[curve["own"]],
        mode="markers+text",
        marker={"color": INK, "size": 13, "symbol": "diamond"},
        text=f"This {noun}",
        textposition="top center",
        textfont_shadow=_HALO,
        cliponaxis=False,
        hoverinfo="skip",
    )
    return decision_lines(chart, points, "y")
