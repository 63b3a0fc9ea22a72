"""One colour-blind-safe palette, a fixed colour per model, and the look of every chart."""

import plotly.graph_objects as go

from hdp.methods.registry import METHODS

INK, MUTED, FAINT, GRID = "#1C2833", "#5F6B76", "#C9D2DA", "#E9EDF1"
PRIMARY = "#0B5C8A"
RAISES, LOWERS = "#D55E00", "#0072B2"  # also: with the outcome, and without it
SEQUENTIAL = ["#F4F8FB", "#8FBFDC", PRIMARY]
DIVERGING = [LOWERS, "#FFFFFF", RAISES]

# Okabe and Ito's colours, and two of Tol's. Models that share a colour differ in dash.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#332288", "#999933")
_DASHES = ("solid", "dash", "dot")
_OTHERS = [name for name in METHODS if name != "ensemble"]


def model_colour(name: str) -> str:
    return PALETTE[_OTHERS.index(name) % len(PALETTE)] if name in _OTHERS else INK


def model_dash(name: str) -> str:
    return _DASHES[_OTHERS.index(name) // len(PALETTE) % 3] if name in _OTHERS else "solid"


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
