"""Charts of many patients' Shapley values."""

from html import escape

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from hdp.tasks import Task
from hdp.ui.charts.curves import axes
from hdp.ui.palette import FAINT, LOWERS, MUTED, PRIMARY, RAISES

_MOST_FIELDS = 15


def _ranked(values: pd.DataFrame, codes: np.ndarray) -> pd.Series:
    """Mean absolute contribution in points, largest first, of the fields that anyone has."""
    sizes = 100 * values.abs().mean()[~np.isnan(codes).all(axis=0)]
    return sizes.sort_values(ascending=False, kind="stable").head(_MOST_FIELDS)


def _by_field(names: list[str], title: str) -> go.Figure:
    labels = list(map(escape, names))
    rows = {"tickvals": np.arange(len(names)), "ticktext": labels, "showgrid": False}
    limits = {"range": [len(names) - 0.4, -0.6], "ticklabelstandoff": 6}
    return axes(title, "", max(220, 80 + 27 * len(names)), {}, rows | limits)


def importance(task: Task, values: pd.DataFrame, codes: np.ndarray) -> go.Figure:
    sizes = _ranked(values, codes)
    chart = _by_field(
        [task.field(name).label for name in sizes.index], "Mean size of effect (points)"
    )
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


def beeswarm(task: Task, values: pd.DataFrame, codes: np.ndarray) -> go.Figure:
    """A dot per patient and finding, coloured by how high the finding is among these patients."""
    names, swarms = _ranked(values, codes).index, []
    width = max(np.ptp(values.to_numpy()), 1e-9) / 120
    for row, name in enumerate(names):
        field, own = task.field(name), codes[:, task.names.index(name)]
        dots = pd.DataFrame({"x": values[name].to_numpy(), "code": own}).dropna()
        dots = dots.sample(frac=1, random_state=row)  # so that a report links no two findings
        place = dots.groupby(dots["x"] // width).cumcount()
        offset = (place + 1) // 2 * (-1.0) ** place
        order = dots["code"] if field.levels else dots["code"].rank()
        span = len(field.levels) - 1 if field.levels else np.ptp(order)
        dots["y"] = row + 0.38 * offset / max(offset.abs().max(), 5)
        dots["colour"] = (order - (0 if field.levels else order.min())) / span if span else 0.5
        # Most dots lie hidden beneath later ones, and a browser would take a second to draw them.
        dots = dots[~(dots[["x", "y"]] // [width / 2, 0.08]).duplicated(keep="last")]
        swarms.append(dots.assign(text=[escape(field.brief(code)) for code in dots["code"]]))
    dots = pd.concat(swarms)
    chart = _by_field([task.field(name).rising for name in names], "Effect on the risk (points)")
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
