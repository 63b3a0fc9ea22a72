"""Any method's exhibits, drawn by their kind."""

from html import escape

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from hdp.methods.exhibit import Exhibit
from hdp.tasks import Task
from hdp.ui.charts.theme import figure
from hdp.ui.palette import FAINT, LOWERS, MUTED, PRIMARY, RAISES, SEQUENTIAL
from hdp.wording import percent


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
    names = np.array([escape(field.label) for field in task.fields], dtype=object)
    labels = np.where(not_done, '<span style="color:#9AA5AF">' + names + "</span>", names)
    if exhibit.kind == "fields":
        order = np.argsort(-table["weight"].to_numpy(), kind="stable")
        colours = np.where(not_done, FAINT, PRIMARY)
        return _bars(list(labels[order]), table["weight"].iloc[order], colours[order])
    drawn = figure(150 + 22 * len(table), yaxis={"autorange": "reversed"})
    faded = not_done[:, None] | not_done
    for hidden, scale in ((faded, SEQUENTIAL), (~faded, ["#FAFAFA", FAINT])):
        drawn.add_heatmap(
            z=table.mask(hidden),
            x=labels,
            y=labels,
            zmin=0,
            zmax=table.to_numpy().max(),
            colorscale=scale,
            showscale=scale is SEQUENTIAL,
            colorbar={"tickformat": ".0%", "thickness": 10, "outlinewidth": 0},
            xgap=1,
            ygap=1,
            hoverongaps=False,
            hovertemplate="%{y} attends to %{x}: %{z:.0%}<extra></extra>",
        )
    return drawn.update_xaxes(showgrid=False, tickangle=-40).update_yaxes(showgrid=False, dtick=1)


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
