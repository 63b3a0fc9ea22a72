"""Charts of the papers' claims and studies."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from hdp.evaluation.metrics import METRICS
from hdp.methods.registry import METHODS
from hdp.studies.claims import Finding
from hdp.studies.papers import Paper
from hdp.ui.charts import curves as curve_charts
from hdp.ui.charts.curves import Style
from hdp.ui.charts.theme import figure
from hdp.ui.palette import INK, MUTED, PALETTE, PRIMARY, RAISES


def diagram(paper: Paper) -> str:
    """The method's steps, as HTML."""
    steps = ("".join(f"<span>{text}</span>" for text in boxes) for boxes in paper.diagram)
    return f'<div class="diagram"><div>{"</div>→<div>".join(steps)}</div></div>'


def strips(rows: dict[str, np.ndarray], metric: str, colours: list[str]) -> go.Figure:
    """A dot for every split, and a bar at their mean."""
    chart = figure(
        max(220, 90 + 44 * len(rows)),
        showlegend=False,
        margin={"l": 8, "r": 24, "t": 26, "b": 8},
        xaxis={"title": METRICS[metric].label, "fixedrange": True,
               "tickformat": ".0%" if metric == "accuracy" else ".2f", "hoverformat": ".3f"},
        yaxis={"tickvals": list(range(len(rows))), "ticktext": list(rows), "fixedrange": True,
               "range": [len(rows) - 0.5, -0.5], "showgrid": False},
    )  # fmt: skip
    for index, (values, colour) in enumerate(zip(rows.values(), colours, strict=True)):
        if not len(values):
            continue
        apart = 0.5 * (np.arange(len(values)) * 0.618 + 0.5) % 0.5 - 0.25  # so that ties show
        dots = {"color": colour, "size": 8, "opacity": 0.5}
        chart.add_scatter(x=values, y=index + apart, mode="markers", marker=dots, hoverinfo="x")
        bar = {"symbol": "line-ns", "size": 20, "line": {"color": INK, "width": 2.5}}
        chart.add_scatter(x=[values.mean()], y=[index], mode="markers", marker=bar, hoverinfo="x")
    return chart


def claim(found: Finding) -> go.Figure:
    rows = {
        "<b>Reproduced</b>": found.reproduced,
        **found.contrasts,
        "<b>Leak-free</b>": np.empty(0),
    }
    chart = strips(rows, found.claim.metric, [PRIMARY, *[MUTED] * (len(rows) - 1)])
    chart.add_scatter(
        x=found.leak_free,
        y=[len(rows) - 1] * 3,
        mode="lines+markers",
        line={"color": INK, "width": 1.5},
        marker={"size": [12, 0, 0], "symbol": "diamond", "opacity": 1},
        hoverinfo="x",
    )
    chart.add_vline(
        found.claim.value,
        line={"color": RAISES, "dash": "dash"},
        annotation={"text": "Claimed", "font": {"color": RAISES}},
        annotation_position="top",
    )
    return chart


def three_figures(table: pd.DataFrame, metric: str) -> go.Figure:
    """A row per model, with its claimed, reproduced and leak-free figure."""
    chart = figure(
        100 + 40 * len(table),
        xaxis={"title": METRICS[metric].label, "hoverformat": ".3f", "fixedrange": True},
        yaxis={"autorange": "reversed", "fixedrange": True, "ticklabelstandoff": 8},
    )
    looks = (RAISES, "circle-open"), (PRIMARY, "circle"), (INK, "diamond")
    for (name, values), (colour, symbol) in zip(table.items(), looks, strict=True):
        marker = {
            "color": colour,
            "symbol": symbol,
            "size": 11,
            "line_width": 2 * (colour == RAISES),
        }
        chart.add_scatter(x=values, y=table.index, name=name, mode="markers", marker=marker)
    return chart


def grouped_bars(table: pd.DataFrame, title: str) -> go.Figure:
    """A group for each row, with a bar for each column."""
    chart = curve_charts.axes("", title, 350, {"showgrid": False}, {"hoverformat": ".3f"})
    for colour, (name, values) in zip(PALETTE, table.items(), strict=False):
        chart.add_bar(x=table.index, y=values, name=name, marker_color=colour)
    return chart


def _styles(table: pd.DataFrame) -> dict[str, Style]:
    """One that is no registry method gets a colour too."""
    names = table["model"].unique()
    return {name: Style(name, PALETTE[i]) for i, name in enumerate(names) if name not in METHODS}


def roc(bands: pd.DataFrame) -> go.Figure:
    return curve_charts.roc(bands, _styles(bands), 370)


def series(
    table: pd.DataFrame, x: str, y: str, titles: tuple[str, str], **yaxis: object
) -> go.Figure:
    """A line per `model`."""
    styles = _styles(table)
    mode = "lines+markers" if table[x].nunique() < 10 else "lines"
    return curve_charts.lines(curve_charts.axes(*titles, 350, {}, yaxis), table, x, y, styles, mode)


def ranks(scores: pd.DataFrame) -> go.Figure:
    """A bump chart of models (rows) across metrics (columns)."""
    places = scores.round(6).rank(ascending=False, method="min").rename_axis("model")
    long = places.melt(var_name="metric", value_name="rank", ignore_index=False).reset_index()
    chart = series(long, "metric", "rank", ("", "Rank"), autorange="reversed", dtick=1)
    return chart.update_layout(legend={"orientation": "v", "x": 1.02, "y": 1, "yanchor": "top"})


def interaction(ages: pd.Series, cholesterol: pd.Series, values: pd.Series) -> go.Figure:
    chart = curve_charts.axes("Age (years)", "SHAP interaction (points)", 350, {}, {})
    dots = {
        "color": cholesterol,
        "colorscale": "Cividis",
        "cmin": cholesterol.quantile(0.02),
        "cmax": cholesterol.quantile(0.98),
        "colorbar": {
            "title": {"text": "Cholesterol<br>(mg/dL)", "font": {"size": 14}},
            "thickness": 12,
        },
        "size": 8,
    }
    return chart.add_scatter(x=ages, y=100 * values, mode="markers", marker=dots)
