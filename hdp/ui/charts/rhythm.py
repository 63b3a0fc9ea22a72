"""Charts of an RR recording. Many beats are drawn as a density, so length costs nothing."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from hdp.rhythm.analysis import Analysis
from hdp.rhythm.windows import SHORTEST
from hdp.ui.charts.theme import figure
from hdp.ui.palette import DIVERGING, FAINT, LOWERS, PALETTE, RAISES

MOST_POINTS = 1000  # what SVG redraws without lag; WebGL is missing on many hospital desktops
_CELLS = 80  # up the interval axis
_HEIGHT = 350
_RHYTHMS = ((True, "AF", RAISES), (False, "Not AF", LOWERS))  # the wide cloud underneath
Span = tuple[float, float]  # seconds from the start


def time_unit(analysis: Analysis) -> tuple[str, int]:
    """The unit that suits the recording's length, and its seconds."""
    return ("Hours", 3600) if analysis.times[-1] > 3 * 3600 else ("Minutes", 60)


def tachogram(analysis: Analysis, span: Span) -> go.Figure:
    """Each interval against time, with the episodes of AF shaded."""
    unit, seconds = time_unit(analysis)
    low, high = _interval_range(analysis)
    chart = figure(
        _HEIGHT,
        xaxis={
            "title": f"{unit} from the start",
            "range": np.divide(span, seconds),
            "fixedrange": True,
        },
        yaxis={"title": "RR interval (ms)", "range": [low, high], "fixedrange": True},
        legend={"itemsizing": "constant", "itemclick": False, "itemdoubleclick": False},
        showlegend=True,
    )
    # One outline for all episodes: Plotly slows badly with a shape for each.
    edges = analysis.episodes[["start", "start", "end", "end"]].to_numpy().ravel()
    chart.add_scatter(
        x=edges / seconds,
        y=np.tile([low, high, high, low], len(edges) // 4),
        mode="none",
        fill="toself",
        fillcolor="rgba(213, 94, 0, 0.1)",
        hoverinfo="skip",
        showlegend=False,
    )
    rows = _within(analysis, span)
    hover = f"%{{y:.0f}} ms at %{{x:.2f}} {unit.lower()}"
    _add_beats(
        chart,
        analysis.times[rows] / seconds,
        1000 * analysis.intervals[rows],
        analysis.af[rows],
        hover,
        columns=200,
    )
    return chart


def poincare(analysis: Analysis, span: Span) -> go.Figure:
    """Each interval against the next: a cigar in sinus rhythm, islands in ectopy, a fan in AF."""
    ends = _interval_range(analysis)
    axis = {"range": ends, "fixedrange": True, "constrain": "domain"}
    chart = figure(
        _HEIGHT,
        xaxis=axis | {"title": "RR interval (ms)"},
        yaxis=axis | {"title": "Next interval (ms)", "scaleanchor": "x"},
        showlegend=False,
    )
    low, high = ends
    chart.add_shape(type="line", x0=low, y0=low, x1=high, y1=high, line_color=FAINT, layer="below")
    rows = _within(analysis, span)
    # Two intervals with something left out between them are not a pair.
    followed = np.isclose(np.diff(analysis.times), analysis.intervals[1:], rtol=0, atol=SHORTEST)
    rows = rows[np.append(followed, False)[rows]]
    this, following = 1000 * analysis.intervals[rows], 1000 * analysis.intervals[rows + 1]
    hover = "%{x:.0f} ms, then %{y:.0f} ms"
    _add_beats(chart, this, following, analysis.af[rows], hover, columns=_CELLS)
    return chart


def comparison(
    table: pd.DataFrame, x_title: str, y_title: str, *, steps: bool = False
) -> go.Figure:
    """A line for each of the table's columns, against its index."""
    axis = {"fixedrange": True}
    chart = figure(
        300,
        xaxis=axis | {"title": x_title, "tickvals": None if steps else table.index},
        yaxis=axis | {"title": y_title, "rangemode": "normal" if steps else "tozero"},
        legend={"orientation": "v", "x": 1.02, "y": 1, "yanchor": "top"},
        hovermode="x unified",
    )
    for rank, (name, colour) in enumerate(zip(table, PALETTE, strict=False)):
        chart.add_scatter(
            x=table.index,
            y=table[name],
            name=name,
            mode="lines" if steps else "lines+markers",
            line={"color": colour, "width": 2 if rank else 4, "shape": "hv" if steps else "linear"},
            yhoverformat=".3~g",
        )
    return chart


def _interval_range(analysis: Analysis) -> list[float]:
    return [min(250, 950 * analysis.intervals.min()), max(1250, 1050 * analysis.intervals.max())]


def _within(analysis: Analysis, span: Span) -> np.ndarray:
    return np.flatnonzero((analysis.times >= span[0]) & (analysis.times <= span[1]))


def _add_beats(
    chart: go.Figure, x: np.ndarray, y: np.ndarray, af: np.ndarray, hover: str, *, columns: int
) -> None:
    dense = len(x) > MOST_POINTS
    if dense:
        _add_density(chart, x, y, af, columns)
    for is_af, name, colour in _RHYTHMS:
        chart.add_scatter(
            x=[None] if dense else x[af == is_af],  # an empty trace would lose its legend entry
            y=[None] if dense else y[af == is_af],
            name=name,
            mode="markers",
            marker={"size": 4, "opacity": 0.8, "color": colour},
            hovertemplate=hover,
        )


def _add_density(
    chart: go.Figure, x: np.ndarray, y: np.ndarray, af: np.ndarray, columns: int
) -> None:
    """Each cell takes the colour of its commoner rhythm, the deeper the more beats it holds."""
    (left, right), (low, high) = chart.layout.xaxis.range, chart.layout.yaxis.range
    across = np.linspace(left, right, columns + 1)
    up = np.linspace(low, high, _CELLS + 1)
    beats = np.histogram2d(y, x, [up, across])[0]
    in_af = np.histogram2d(y[af], x[af], [up, across])[0]
    crowded = np.quantile(beats[beats > 0], 0.95)
    depth = 0.35 + 0.65 * np.log(beats.clip(1, crowded + 1)) / np.log(crowded + 1)
    shade = np.where(in_af > beats / 2, depth, -depth)
    chart.add_heatmap(
        x=across,
        y=up,
        z=np.where(beats > 0, shade, np.nan).astype(np.float32),
        zmin=-1,
        zmax=1,
        colorscale=DIVERGING,
        showscale=False,
        hoverinfo="skip",
    )
