"""Any method's exhibits, drawn by their kind."""

from html import escape

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from hdp.methods.exhibit import Exhibit
from hdp.tasks import Task
from hdp.ui.charts.theme import figure
from hdp.ui.palette import FAINT, LOWERS, MUTED, PALETTE, PRIMARY, RAISES, SEQUENTIAL
from hdp.wording import percent

_OWN, _USUAL = "This patient", "Average patient"


def exhibit_chart(exhibit: Exhibit, task: Task, not_done: np.ndarray) -> go.Figure:
    table = exhibit.table
    if exhibit.kind == "parts":
        return _bars(list(table.index), table["weight"], PRIMARY)
    if exhibit.kind == "members":
        members = [f"{name} (weight {weight:.0%})" for name, weight in table["weight"].items()]
        drawn = _bars(members, table["risk"], np.where(table["risk"] >= 0.5, RAISES, LOWERS))
        drawn.update_traces(text=[escape(percent(risk)) for risk in table["risk"]])
        drawn.add_vline(0.5, line={"color": MUTED, "dash": "dot", "width": 1})
        title = "Member’s own risk, in the training population"
        return drawn.update_xaxes(range=[0, 1.1], dtick=0.25, title=title)
    # A setting may ask for more fields than its model has learned, and a map has only the latter.
    not_done = not_done[[task.names.index(name) for name in table.index]]
    names = np.array([escape(task.field(name).label) for name in table.index], dtype=object)
    labels = np.where(not_done, '<span style="color:#9AA5AF">' + names + "</span>", names)
    if exhibit.kind == "fields":
        order = np.argsort(-table["weight"].to_numpy(), kind="stable")
        colours = np.where(not_done, FAINT, PRIMARY)
        drawn = _bars(list(labels[order]), table["weight"].iloc[order], colours[order])
        if exhibit.usual is not None:
            _add_usual(drawn, exhibit.usual["weight"].iloc[order])
        return drawn
    return _pairs(exhibit, labels, not_done)


def _add_usual(drawn: go.Figure, usual: pd.Series) -> None:
    """A thin bar under each of the patient's."""
    own = drawn.data[0]
    own.update(name=_OWN, width=0.52, offset=-0.42, showlegend=False)
    drawn.add_bar(x=[None], y=[None], name=_OWN, marker_color=PRIMARY)  # its own bars may be grey
    drawn.add_bar(
        x=usual,
        y=own.y,
        orientation="h",
        name=_USUAL,
        width=0.2,
        offset=0.14,
        marker_color=PALETTE[1],
        hovertemplate=f"{_USUAL}: %{{x:.0%}}<extra></extra>",
    )
    drawn.update_xaxes(range=[0, 1.18 * max(*own.x, usual.max(), 0.01)])
    drawn.update_layout(barmode="overlay", height=80 + 27 * len(usual), legend_itemclick=False)


def _pairs(exhibit: Exhibit, labels: np.ndarray, not_done: np.ndarray) -> go.Figure:
    """The patient's heat map, with the average patient's beside it on the same scale."""
    own, faded = exhibit.table, not_done[:, None] | not_done
    layers = [(own.mask(faded), SEQUENTIAL, "x"), (own.where(faded), ["#FAFAFA", FAINT], "x")]
    drawn = figure(190 + 20 * len(own), yaxis={"autorange": "reversed"})
    if exhibit.usual is not None:
        layers.append((exhibit.usual, SEQUENTIAL, "x2"))
        drawn.update_layout(xaxis={"domain": [0, 0.48]}, xaxis2={"domain": [0.52, 1]}, margin_t=26)
        for axis, title in (("x", _OWN), ("x2", _USUAL)):
            place = {"xref": f"{axis} domain", "yref": "paper", "x": 0.5, "y": 1}
            drawn.add_annotation(text=title, yanchor="bottom", showarrow=False, **place)
    most = max(table.fillna(0).max(axis=None) for table, _, _ in layers)
    for index, (table, scale, axis) in enumerate(layers):
        drawn.add_heatmap(
            z=table,
            x=labels,
            y=labels,
            xaxis=axis,
            zmin=0,
            zmax=most,
            colorscale=scale,
            showscale=index == 0,
            colorbar={"tickformat": ".0%", "thickness": 10, "outlinewidth": 0},
            xgap=1,
            ygap=1,
            hoverongaps=False,
            hovertemplate="%{y} attends to %{x}: %{z:.0%}<extra></extra>",
        )
    drawn.update_xaxes(showgrid=False, tickangle=-90, dtick=1, tickfont_size=11)
    return drawn.update_yaxes(showgrid=False, dtick=1)


def _bars(labels: list[str], values: pd.Series, colours: str | np.ndarray) -> go.Figure:
    drawn = figure(
        60 + 24 * len(labels),
        xaxis={
            "tickformat": ".0%",
            "range": [0, 1.18 * max(values.max(), 0.01)],
            "fixedrange": True,
        },
        yaxis={"autorange": "reversed", "dtick": 1, "fixedrange": True, "ticksuffix": "  "},
    )
    return drawn.add_bar(
        x=values,
        y=labels,
        orientation="h",
        marker_color=colours,
        text=[f"{value:.0%}" for value in values],
        textposition="outside",
        constraintext="none",
        hoverinfo="skip",
    )
