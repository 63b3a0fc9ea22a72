"""The look of every chart."""

import plotly.graph_objects as go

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
