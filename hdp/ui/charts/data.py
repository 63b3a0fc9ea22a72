"""Charts that describe a task's patients."""

from html import escape

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from hdp.results.describe import WITH, WITHOUT
from hdp.ui.charts.curves import axes, translucent
from hdp.ui.charts.theme import figure, log_axis
from hdp.ui.palette import LOWERS, RAISES, SEQUENTIAL

_MOST_LABELLED = 20  # columns of a heatmap that have room for their numbers
_PALE = ["#5FA8D3", "#FFFFFF", "#EC9659"]  # the diverging colours, light enough to write on


def distribution(table: pd.DataFrame, title: str, *, log: bool) -> go.Figure:
    chart = axes(escape(title), "Share of each group", 440, {}, {"tickformat": ".0%"})
    words = not pd.api.types.is_numeric_dtype(table["value"])
    x = table["value"].map(escape) if words else table["value"]
    for name, colour in ((WITH, RAISES), (WITHOUT, LOWERS)):
        if words or len(table) < 8:
            chart.add_bar(x=x, y=table[name], name=name, marker_color=colour)
        else:
            line = {"color": colour, "shape": "hvh"}
            chart.add_scatter(
                x=x, y=table[name], name=name, mode="lines", line=line, fill="tozeroy"
            )
            chart.data[-1].fillcolor = translucent(colour, 0.2)
    return chart.update_xaxes(
        {"type": "category"} if words else log_axis(x) if log else {"type": "linear"}
    )


def heatmap(table: pd.DataFrame, digits: str, *, centred: bool, height: int = 0) -> go.Figure:
    """Colours run from 0 to 1, or if `centred` to either side of zero."""
    reach = float(np.nanmax(np.abs(table.to_numpy()), initial=1e-9))
    scale = {"colorscale": _PALE, "zmin": -reach, "zmax": reach}

    def axis(labels: pd.Index) -> dict:
        ticks = {"tickvals": list(range(len(labels))), "ticktext": [escape(str(x)) for x in labels]}
        return ticks | {"showgrid": False, "fixedrange": True, "ticks": "", "ticklabelstandoff": 6}

    chart = figure(
        height or 50 + 34 * len(table),
        xaxis=axis(table.columns) | {"side": "top"},
        yaxis=axis(table.index) | {"autorange": "reversed"},
    )
    labelled = table.shape[1] <= _MOST_LABELLED
    return chart.add_heatmap(
        z=table.to_numpy(),
        text=[
            ["" if np.isnan(x) else f"{x:{digits}}".replace("-", "−") for x in row]
            for row in table.to_numpy()
        ],
        texttemplate="%{text}" if labelled else None,
        textfont={"size": 13 if table.shape[1] <= 12 else 11},
        hovertemplate="%{y}<br>%{x}<br>%{text}<extra></extra>",
        showscale=not labelled,
        xgap=2,
        ygap=2,
        **(scale if centred else {"colorscale": SEQUENTIAL[:2], "zmin": 0, "zmax": 1}),
    )
