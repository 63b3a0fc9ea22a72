"""Charts of the tables of `hdp.evaluation`.

A `model` that is a registry name gets its label and its fixed colour. Any other is a comparator,
drawn in grey under its own name, unless `styles` says otherwise.
"""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from hdp.evaluation.curves import TREAT_ALL, TREAT_NONE
from hdp.methods.registry import METHODS
from hdp.ui.charts.theme import figure
from hdp.ui.palette import FAINT, INK, LOWERS, MUTED, PRIMARY, RAISES, model_colour, model_dash

HEIGHT = 400
_COMPARATOR_DASHES = ("solid", "2px,3px", "8px,4px", "dashdot")
_POLICY = "#A3AEB8"  # treating all or none: paler than a comparator, darker than a band
_SHARE = {"range": [-0.01, 1.01], "tickformat": ".0%", "dtick": 0.2}


class Style(NamedTuple):
    label: str
    colour: str
    dash: str = "solid"


Styles = Mapping[str, Style] | None


def default_styles(names: Sequence[str]) -> dict[str, Style]:
    found = {TREAT_ALL: Style(TREAT_ALL, _POLICY), TREAT_NONE: Style(TREAT_NONE, _POLICY, "dot")}
    others = [name for name in names if name not in METHODS and name not in found]
    for index, name in enumerate(others):
        found[name] = Style(name, MUTED, _COMPARATOR_DASHES[index % len(_COMPARATOR_DASHES)])
    for name in set(names) & set(METHODS):
        found[name] = Style(METHODS[name].label, model_colour(name), model_dash(name))
    return found


def translucent(colour: str, opacity: float = 0.1) -> str:
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red},{green},{blue},{opacity})"


def roc(curve: pd.DataFrame, styles: Styles = None, height: int = HEIGHT) -> go.Figure:
    chart = axes("False positive rate (1 − specificity)", "Sensitivity", height, _SHARE, _SHARE)
    _guide(chart, [0, 1], [0, 1])
    return lines(chart, curve, "false_positive_rate", "sensitivity", styles)


def precision_recall(curve: pd.DataFrame, styles: Styles = None, height: int = HEIGHT) -> go.Figure:
    chart = axes("Sensitivity (recall)", "Precision", height, _SHARE, _SHARE)
    prevalence = curve["precision"].iloc[-1]  # the lowest threshold calls everyone positive
    _guide(chart, [0, 1], [prevalence, prevalence])
    return lines(chart, curve, "sensitivity", "precision", styles)


def calibration(curve: pd.DataFrame, styles: Styles = None, height: int = HEIGHT) -> go.Figure:
    chart = axes("Predicted risk", "Observed share with the outcome", height, _SHARE, _SHARE)
    _guide(chart, [0, 1], [0, 1])
    return lines(chart, curve, "predicted", "observed", styles, mode="lines+markers")


def decision(
    curve: pd.DataFrame,
    styles: Styles = None,
    height: int = HEIGHT,
    *,
    avoided: bool = False,
    noun: str = "patient",
) -> go.Figure:
    """Net benefit, or with `avoided` the net interventions avoided, per 100 patients."""
    names = (
        ["avoided", "avoided_low", "avoided_high"] if avoided else ["net_benefit", "low", "high"]
    )
    y, low, high = 100 * curve[names].to_numpy().T
    shown = curve.assign(y=y, low=low, high=high)
    top = max(shown["y"].max(), shown["high"].max(), 1)
    title = "Interventions avoided per 100" if avoided else f"Net benefit per 100 {noun}s"
    limits = {"range": [-0.1 * top, 1.02 * top], "hoverformat": ".1f"}
    chart = axes("Risk at which one would act", title, height, _SHARE, limits)
    return lines(chart, shown, "threshold", "y", styles)


def decision_pair(curve: pd.DataFrame, height: int = HEIGHT, noun: str = "patient") -> go.Figure:
    """Net benefit and interventions avoided, side by side under one legend."""
    chart, second = decision(curve, height=height, noun=noun), decision(curve, avoided=True)
    chart.add_traces(second.update_traces(xaxis="x2", yaxis="y2", showlegend=False).data)
    return chart.update_layout(
        xaxis_domain=[0, 0.46],
        xaxis2=second.layout.xaxis.update(domain=[0.54, 1], anchor="y2"),
        yaxis2=second.layout.yaxis.update(anchor="x2"),
    )


def risk_distribution(
    table: pd.DataFrame, threshold: float | None = None, height: int = HEIGHT, noun: str = "patient"
) -> go.Figure:
    """Patients with the outcome above the line, and those without it below."""
    chart = axes("Predicted risk", f"{noun.capitalize()}s", height, _SHARE, {})
    sides = ((1, 1, "With the outcome", RAISES), (0, -1, "Without it", LOWERS))
    for outcome, sign, name, colour in sides:
        bands = table[table["outcome"] == outcome]
        chart.add_bar(
            x=bands["risk"],
            y=sign * bands["patients"],
            customdata=bands["patients"],
            name=name,
            marker_color=colour,
            hovertemplate=f"%{{customdata:,}} {noun}s<extra></extra>",
        )
    most = max(table["patients"].max(), 2)
    step = int(float(f"{most / 2:.1g}"))
    ticks = step * np.arange(-3, 4)
    chart.update_yaxes(tickvals=ticks, ticktext=[f"{abs(tick):,}" for tick in ticks])
    chart.update_layout(barmode="relative", bargap=0.08)
    if threshold is not None:
        chart.add_vline(threshold, line={"color": INK, "width": 2})
    return chart


def interval_dots(
    table: pd.DataFrame,
    title: str,
    *,
    colours: Sequence[str] | str = PRIMARY,
    guide: float | None = None,
    digits: str = ".3f",
) -> go.Figure:
    """A forest plot: a row for each `label`, with its `estimate` from `low` to `high`."""
    rows, labels = np.arange(len(table)), [escape(str(label)) for label in table["label"]]
    chart = figure(
        70 + (28 if len(table) <= 12 else 20 if len(table) <= 26 else 17) * len(table),
        showlegend=False,
        xaxis={"title": escape(title), "hoverformat": digits, "fixedrange": True},
        yaxis={"tickvals": rows, "ticktext": labels, "range": [len(rows) - 0.4, -0.6],
               "fixedrange": True, "ticklabelstandoff": 8},
    )  # fmt: skip
    if digits.endswith("%"):
        chart.update_xaxes(tickformat=".0%")
    if guide is not None:
        _guide(chart, [guide, guide], [-1, len(rows)])
    chart.add_scatter(
        x=np.column_stack([table["low"], table["high"], np.nan * rows]).ravel(),
        y=np.repeat(rows, 3),
        mode="lines+markers",
        marker={"opacity": 0},  # unseen, but Plotly leaves room around markers and not lines
        line={"color": MUTED, "width": 1.5},
        hoverinfo="skip",
    )
    chart.add_scatter(
        x=table["estimate"],
        y=rows,
        mode="markers",
        marker={"color": colours, "size": 10},
        text=labels,
        hovertemplate="%{text}: %{x}<extra></extra>",
    )
    return chart


def axes(x: str, y: str, height: int, xaxis: dict[str, Any], yaxis: dict[str, Any]) -> go.Figure:
    return figure(
        height,
        margin={"l": 8, "r": 22, "t": 8, "b": 8},  # room for the last tick's label
        xaxis={"title": x, "fixedrange": True, **xaxis},
        yaxis={"title": y, "fixedrange": True, **yaxis},
    )


def lines(
    chart: go.Figure, curve: pd.DataFrame, x: str, y: str, styles: Styles, mode: str = "lines"
) -> go.Figure:
    """A line per `model`. Only the first has its interval shaded: more would hide one another."""
    names = list(curve["model"].unique())
    looks = default_styles(names) | dict(styles or {})
    if "low" in curve:
        first = curve[curve["model"] == names[0]]
        chart.add_scatter(
            x=np.append(first[x], first[x][::-1]),
            y=np.append(first["high"], first["low"][::-1]),
            mode="none",
            fill="toself",
            fillcolor=translucent(looks[names[0]].colour),
            hoverinfo="skip",
            showlegend=False,
        )
    for rank, name in reversed(list(enumerate(names))):  # the first is drawn on top
        points, (label, colour, dash) = curve[curve["model"] == name], looks[name]
        chart.add_scatter(
            x=points[x],
            y=points[y],
            mode=mode,
            name=escape(label),
            legendgroup=str(rank),
            legendrank=rank + 1,
            line={"color": colour, "dash": dash, "width": 2 if rank else 3},
        )
    return chart.update_layout(showlegend=len(names) > 1, legend_traceorder="normal")


def _guide(chart: go.Figure, x: list[float], y: list[float]) -> None:
    line = {"color": FAINT, "width": 1.5}
    chart.add_scatter(x=x, y=y, mode="lines", line=line, hoverinfo="skip", showlegend=False)
