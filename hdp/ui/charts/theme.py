"""The look of every chart."""

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from hdp.ui.palette import GRID, INK, PALETTE

_AXIS = {
    "gridcolor": GRID,
    "zeroline": False,
    "automargin": True,
    "title": {"standoff": 10, "font": {"size": 14}},
}
_TEMPLATE = go.layout.Template(
    layout={
        "font": {
            "family": '"Source Sans", "Source Sans Pro", sans-serif',
            "size": 14,
            "color": INK,
        },
        "colorway": PALETTE,
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.02, "x": 0},
        "hoverlabel": {"bgcolor": "white", "font": {"color": INK}},
    }
)


def figure(height: int = 360, **layout: object) -> go.Figure:
    """An empty chart in our style. Labels are HTML to Plotly: `html.escape` any user's text."""
    margin = {"l": 8, "r": 8, "t": 8, "b": 8}
    base = {"template": _TEMPLATE, "height": height, "margin": margin, "plot_bgcolor": "white"}
    return go.Figure(layout=base | layout)


def log_axis(values: ArrayLike) -> dict[str, object]:
    """Every tick written in full. Plotly's own read "2 3 4 5 100 2"."""
    sizes = np.asarray(values, dtype=float)
    low, high = sizes[sizes > 0].min(), sizes[sizes > 0].max()
    decades = 10.0 ** np.arange(np.floor(np.log10(low)), np.ceil(np.log10(high)) + 1)
    for steps in ([1], [1, 3], [1, 2, 5], [1, 1.5, 2, 3, 5, 7], np.arange(1, 10, 0.5)):
        ticks = np.outer(decades, steps).ravel()
        if ((low <= ticks) & (ticks <= high)).sum() >= 4:
            break
    words = [np.format_float_positional(tick, 3, fractional=False, trim="-") for tick in ticks]
    return {"type": "log", "tickvals": ticks, "ticktext": words}
