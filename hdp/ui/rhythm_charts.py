"""Charts of an RR recording. Each draws a bounded number of points, however long the recording."""

import numpy as np
import plotly.graph_objects as go

from hdp.rhythm.analysis import Analysis
from hdp.ui.theme import FAINT, LOWERS, RAISES, figure

MOST_POINTS = 3000  # what SVG draws without lag; WebGL is missing on many hospital desktops
_HEIGHT = 350
_RHYTHMS = ((True, "AF", RAISES), (False, "Not AF", LOWERS))  # the wide cloud underneath
Span = tuple[float, float]  # seconds from the start


def shown(analysis: Analysis, span: Span) -> tuple[np.ndarray, int]:
    """Which intervals to draw, and how many the span holds.

    They are sampled at random: every nth would show only half of a bigeminy.
    """
    inside = np.flatnonzero((analysis.times >= span[0]) & (analysis.times <= span[1]))
    drawn = np.random.default_rng(0).choice(inside, min(len(inside), MOST_POINTS), replace=False)
    return np.sort(drawn), len(inside)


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
        fillcolor="rgba(213, 94, 0, 0.12)",
        hoverinfo="skip",
        showlegend=False,
    )
    rows, _ = shown(analysis, span)
    hover = f"%{{y:.0f}} ms at %{{x:.2f}} {unit.lower()}"
    _add_beats(
        chart,
        analysis.times[rows] / seconds,
        1000 * analysis.intervals[rows],
        analysis.af[rows],
        hover,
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
    chart.add_scatter(x=ends, y=ends, mode="lines", line_color=FAINT, hoverinfo="skip")
    rows, _ = shown(analysis, span)
    # Two intervals with something left out between them are not a pair.
    followed = np.isclose(np.diff(analysis.times), analysis.intervals[1:], rtol=0, atol=1e-4)
    rows = rows[np.append(followed, False)[rows]]
    this, following = 1000 * analysis.intervals[rows], 1000 * analysis.intervals[rows + 1]
    _add_beats(chart, this, following, analysis.af[rows], "%{x:.0f} ms, then %{y:.0f} ms")
    return chart


def _interval_range(analysis: Analysis) -> list[float]:
    return [min(250, 950 * analysis.intervals.min()), max(1250, 1050 * analysis.intervals.max())]


def _add_beats(chart: go.Figure, x: np.ndarray, y: np.ndarray, af: np.ndarray, hover: str) -> None:
    marker = {"size": 3, "opacity": 0.6} if len(x) > 600 else {"size": 5, "opacity": 0.8}
    for is_af, name, colour in _RHYTHMS:
        chart.add_scatter(
            x=x[af == is_af],
            y=y[af == is_af],
            name=name,
            mode="markers",
            marker=marker | {"color": colour},
            hovertemplate=hover,
        )
