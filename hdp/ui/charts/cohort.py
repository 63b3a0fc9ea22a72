"""Charts of a whole cohort."""

from html import escape

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from hdp.cohort.reader import Cohort
from hdp.cohort.scoring import risk_bands
from hdp.cohort.summary import distributions
from hdp.ui.charts.curves import axes
from hdp.ui.charts.theme import figure
from hdp.ui.palette import FAINT, PRIMARY

_ACROSS = 4  # small charts in a row


def risk_histogram(risk: pd.Series, height: int = 300, noun: str = "patient") -> go.Figure:
    bands = risk_bands(risk)
    counts = {"tickformat": ",d", "dtick": 1 if bands["patients"].max() < 6 else None}
    shares = {"range": [-0.02, 1.03], "tickformat": ".0%", "dtick": 0.2}
    chart = axes("Risk", f"{noun.capitalize()}s", height, shares, counts)
    return chart.add_bar(
        x=bands["risk"],
        y=bands["patients"],
        width=0.046,
        marker_color=PRIMARY,
        hovertemplate=f"%{{y:,}} {noun}s<extra></extra>",
    )


def beside_training(cohort: Cohort) -> go.Figure | None:
    """A small chart per field: the shares of this file's values, and of the training data's."""
    shares = dict(list(distributions(cohort).items())[: 8 * _ACROSS])
    if not shares:  # an imported model comes without its training data
        return None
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
