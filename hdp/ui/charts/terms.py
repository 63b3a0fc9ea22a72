"""Charts of a model's terms: an additive model's curves, and odds ratios."""

from html import escape

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from hdp.tasks import Field, Task
from hdp.ui.charts.curves import interval_dots
from hdp.ui.charts.theme import figure
from hdp.ui.palette import FAINT, INK, LOWERS, PRIMARY, RAISES

_MOST_CURVES = 15
_PATIENT = {
    "mode": "markers",
    "marker": {"color": INK, "size": 11, "symbol": "diamond"},
    "hoverinfo": "skip",
}
_TITLE = {"x": 0.5, "y": 1, "yanchor": "bottom", "showarrow": False, "font": {"size": 13}}
_NO_EFFECT = {
    "type": "line", "x0": 0, "x1": 1, "y0": 1, "y1": 1,
    "line": {"color": FAINT, "width": 1.5}, "layer": "below",
}  # fmt: skip


def curves(table: pd.DataFrame, task: Task, patient: np.ndarray, across: int = 3) -> go.Figure:
    """A small chart per field, the steepest first, on one scale and with the patient marked."""
    by_field = table.groupby("field", sort=False)["odds_ratio"]
    names = (by_field.max() / by_field.min()).nlargest(_MOST_CURVES).index
    rows, small = -(-len(names) // across), {"fixedrange": True, "tickfont": {"size": 11}}
    scale = _ratio_axis(table["odds_ratio"]) | small
    # Gathered first: every change to a figure that exists costs Plotly milliseconds.
    traces, titles, guides, axes = [], [], [], {}
    for place, name in enumerate(names):
        field, own = task.field(name), patient[task.names.index(name)]
        codes, ratios = table.loc[table["field"] == name, ["code", "odds_ratio"]].to_numpy().T
        number = place + 1 if place else ""
        x, y = f"x{number}", f"y{number}"
        axes[f"xaxis{number}"] = _value_axis(field, codes) | small | {"showgrid": False}
        axes[f"yaxis{number}"] = scale | {"showticklabels": place % across == 0}
        curve = {
            "x": codes,
            "y": ratios,
            "mode": "markers" if field.levels else "lines",
            "marker": {"color": PRIMARY, "size": 8},
            "text": [escape(field.brief(code)) for code in codes],
            "hovertemplate": "%{text}: ×%{y:.2f}<extra></extra>",
        }
        mark = {"x": [own], "y": [np.interp(own, codes, ratios)], **_PATIENT}
        traces += [go.Scatter(xaxis=x, yaxis=y, **trace) for trace in (curve, mark)]
        above = {"xref": f"{x} domain", "yref": f"{y} domain"}
        titles.append({"text": escape(field.title), **above, **_TITLE})
        guides.append({"xref": f"{x} domain", "yref": y, **_NO_EFFECT})
    grid = {"rows": rows, "columns": across, "pattern": "independent", "xgap": 0.12, "ygap": 0.45}
    layout = {"grid": grid, "annotations": titles, "shapes": guides, "showlegend": False, **axes}
    return figure(20 + 135 * rows, margin_t=26, **layout).add_traces(traces)


def _value_axis(field: Field, codes: np.ndarray) -> dict:
    if not field.levels:
        return {"type": "log", "dtick": 1} if field.skewed else {}
    words = [escape(field.brief(code).split()[0]) for code in codes]
    words = [word.replace("-", "-<br>") if len(word) > 8 else word for word in words]
    return {"tickvals": codes, "ticktext": words, "range": [-0.5, len(codes) - 0.5]}


def odds_ratios(table: pd.DataFrame) -> go.Figure:
    ratios = table["odds_ratio"]
    dots = pd.DataFrame({"label": table.index, "estimate": ratios, "low": 1, "high": ratios})
    colours = np.where(ratios > 1, RAISES, LOWERS).tolist()
    chart = interval_dots(dots, "Odds ratio", colours=colours, guide=1, digits=".2f")
    chart.add_scatter(
        x=ratios.clip(lower=1),
        y=np.arange(len(ratios)),
        mode="text",
        text=[f"  {ratio:.2f}" for ratio in ratios],
        textposition="middle right",
        cliponaxis=False,
        hoverinfo="skip",
    )
    chart.update_layout(margin_r=36)  # room for the largest figure, however narrow the chart
    return chart.update_xaxes(_ratio_axis(ratios))


def _ratio_axis(ratios: pd.Series) -> dict:
    low, high = np.log10([min(ratios.min(), 0.7), max(ratios.max(), 1.4)])
    step = 2 if high - low < 1.3 else 3 if high - low < 2.2 else 10
    powers = np.arange(-6, 7)
    words = [f"×{step**power:,}" if power >= 0 else f"÷{step**-power:,}" for power in powers]
    reach = [low - 0.15 * (high - low), high + 0.15 * (high - low)]
    return {"type": "log", "range": reach, "tickvals": float(step) ** powers, "ticktext": words}
