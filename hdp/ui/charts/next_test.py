"""Where each test not yet done could put a patient's risk."""

from collections.abc import Sequence
from html import escape

import numpy as np
import plotly.graph_objects as go

from hdp.risk.next_test import Forecast
from hdp.ui.charts.risk import decision_lines
from hdp.ui.charts.theme import figure
from hdp.ui.palette import FAINT, INK, LOWERS, PRIMARY, RAISES, SEQUENTIAL
from hdp.wording import percent


def prospect_ranges(prospects: list[Forecast], now: float, points: Sequence[float]) -> go.Figure:
    rows = np.arange(len(prospects))
    chart = figure(
        80 + 42 * len(prospects),
        showlegend=False,
        barmode="overlay",
        xaxis={"range": [-2, 102], "ticksuffix": "%", "title": "Risk after the test", "dtick": 25},
        yaxis={"range": [len(rows) - 0.5, -0.5], "showgrid": False, "ticklabelstandoff": 8},
        margin={"l": 8, "r": 20, "t": 24, "b": 8},
    )
    labels = [f"<b>{escape(one.test)}</b><br>{escape(_summary(one))}" for one in prospects]
    chart.update_yaxes(tickvals=rows, ticktext=labels, fixedrange=True)
    for row, one in enumerate(prospects):
        if one.results:
            _add_results(chart, row, one, now)
        else:
            _add_spread(chart, row, one)
    chart.add_vline(
        100 * now,
        line={"color": INK, "width": 2},
        annotation={"text": f"Now {escape(percent(now))}"},
        annotation_position="top",
    )
    return decision_lines(chart.update_xaxes(fixedrange=True, showgrid=False), points, "x")


def _summary(test: Forecast) -> str:
    if not test.results:
        return f"{percent(test.crossing)} chance of crossing"
    return " · ".join(f"{percent(test.risks[end])} if {test.results[end]}" for end in (0, -1))


def _add_results(chart: go.Figure, row: int, test: Forecast, now: float) -> None:
    chart.add_scatter(
        x=100 * test.risks,
        y=np.full(len(test.risks), row),
        mode="lines+markers",
        line={"color": FAINT, "width": 2},
        marker={"color": np.where(test.risks > now, RAISES, LOWERS), "size": 10},
        text=[escape(f"{a}: {percent(b)}") for a, b in zip(test.results, test.risks, strict=True)],
        hovertemplate="%{text}<extra></extra>",
    )


def _add_spread(chart: go.Figure, row: int, test: Forecast) -> None:
    """The middle 90% and 50% of its results."""
    for shares, colour in (((0.05, 0.95), SEQUENTIAL[1]), ((0.25, 0.75), PRIMARY)):
        low, high = 100 * test.quantiles(*shares)
        chart.add_bar(
            x=[max(high - low, 0.5)],
            base=[low],
            y=[row],
            orientation="h",
            width=0.4,
            marker_color=colour,
            hoverinfo="skip",
        )
