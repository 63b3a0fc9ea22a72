"""Charts of a whole cohort."""

from html import escape

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from hdp.cohort.reader import Cohort
from hdp.cohort.reading import distributions
from hdp.cohort.scoring import risk_bands
from hdp.risk.shapley import Explanation
from hdp.tasks import Task
from hdp.ui.curve_charts import axes
from hdp.ui.theme import FAINT, LOWERS, MUTED, PRIMARY, RAISES, figure

_MOST_FIELDS = 15
_ACROSS = 4  # small charts in a row


def risk_histogram(risk: pd.Series, height: int = 300) -> go.Figure:
    bands = risk_bands(risk)
    counts = {"tickformat": ",d", "dtick": 1 if bands["patients"].max() < 6 else None}
    shares = {"range": [-0.02, 1.03], "tickformat": ".0%", "dtick": 0.2}
    chart = axes("Risk", "Patients", height, shares, counts)
    return chart.add_bar(
        x=bands["risk"],
        y=bands["patients"],
        width=0.046,
        marker_color=PRIMARY,
        hovertemplate="%{y:,} patients<extra></extra>",
    )


def _ranked(explanation: Explanation) -> pd.Series:
    """Mean absolute contribution in points, largest first, of the fields that anyone has."""
    known = ~np.isnan(explanation.codes).all(axis=0)
    sizes = 100 * explanation.values.abs().mean()[known]
    return sizes.sort_values(ascending=False, kind="stable").head(_MOST_FIELDS)


def _by_field(task: Task, names: pd.Index, title: str) -> go.Figure:
    labels = [escape(task.field(name).label) for name in names]
    rows = {"tickvals": np.arange(len(names)), "ticktext": labels, "showgrid": False}
    limits = {"range": [len(names) - 0.4, -0.6], "ticklabelstandoff": 6}
    return axes(title, "", max(220, 80 + 27 * len(names)), {}, rows | limits)


def importance(task: Task, explanation: Explanation) -> go.Figure:
    sizes = _ranked(explanation)
    chart = _by_field(task, sizes.index, "Mean size of effect (percentage points)")
    chart.update_xaxes(range=[0, 1.15 * max(sizes.max(), 0.1)])
    return chart.add_bar(
        x=sizes,
        y=np.arange(len(sizes)),
        orientation="h",
        width=0.62,
        marker_color=PRIMARY,
        texttemplate="%{x:.1f}",
        textposition="outside",
        hoverinfo="skip",
    )


def beeswarm(task: Task, explanation: Explanation) -> go.Figure:
    """A dot per patient and finding, coloured by how high the finding is among these patients."""
    names, swarms = _ranked(explanation).index, []
    width = max(np.ptp(explanation.values.to_numpy()), 1e-9) / 120
    for row, name in enumerate(names):
        field, codes = task.field(name), explanation.codes[:, task.names.index(name)]
        dots = pd.DataFrame({"x": explanation.values[name].to_numpy(), "code": codes}).dropna()
        dots = dots.sample(frac=1, random_state=row)  # so that a report links no two findings
        place = dots.groupby(dots["x"] // width).cumcount()
        offset = (place + 1) // 2 * (-1.0) ** place
        order = dots["code"] if field.levels else dots["code"].rank()
        span = len(field.levels) - 1 if field.levels else np.ptp(order)
        swarms.append(
            dots.assign(
                y=row + 0.38 * offset / max(offset.abs().max(), 5),
                colour=(order - (0 if field.levels else order.min())) / span if span else 0.5,
                text=[escape(field.brief(code)) for code in dots["code"]],
            )
        )
    dots = pd.concat(swarms)
    chart = _by_field(task, names, "Effect on the risk (percentage points)")
    chart.update_xaxes(zeroline=True, zerolinecolor=MUTED, zerolinewidth=1)
    key = {"tickvals": [0, 1], "ticktext": ["Low, or no", "High, or yes"], "thickness": 10}
    return chart.add_scatter(
        x=(100 * dots["x"]).round(2),
        y=dots["y"].round(3),
        mode="markers",
        text=dots["text"],
        hovertemplate="%{text}: %{x:+.1f}<extra></extra>",
        marker={
            "size": 4.5,
            "color": dots["colour"].round(2),
            "colorscale": [LOWERS, FAINT, RAISES],
            "cmin": 0,
            "cmax": 1,
            "colorbar": key | {"outlinewidth": 0, "len": 0.6},
        },
    )


def beside_training(cohort: Cohort) -> go.Figure:
    """A small chart per field: the shares of this file's values, and of the training data's."""
    shares = dict(list(distributions(cohort).items())[: 8 * _ACROSS])
    rows = -(-len(shares) // _ACROSS)
    chart = make_subplots(
        rows,
        _ACROSS,
        subplot_titles=[escape(cohort.task.field(name).title) for name in shares],
        horizontal_spacing=0.03,
        vertical_spacing=0.42 / rows,
        figure=figure(70 + 150 * rows, margin={"l": 8, "r": 8, "t": 60, "b": 8}),
    )
    for place, table in enumerate(shares.values()):
        words = table["at"].dtype == "str"
        cell = {"row": place // _ACROSS + 1, "col": place % _ACROSS + 1}
        for side, name, colour in (("file", "Your file", PRIMARY), ("training", "Training", FAINT)):
            chart.add_bar(
                x=table["at"].map(escape) if words else table["at"],
                y=table[side],
                name=name,
                marker_color=colour,
                showlegend=place == 0,
                hovertemplate="%{y:.0%}",
                **cell,
            )
        chart.update_xaxes(type="category" if words else "linear", **cell)
    chart.update_annotations(font_size=13).update_yaxes(visible=False, fixedrange=True)
    chart.update_xaxes(showgrid=False, fixedrange=True, tickfont_size=11, tickangle=0)
    legend = {"yref": "container", "y": 1, "yanchor": "top", "itemclick": False}
    return chart.update_layout(legend=legend)
