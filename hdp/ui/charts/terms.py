"""Charts of a model's terms: an additive model's curves, and odds ratios."""

from html import escape

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from hdp.tasks import Task
from hdp.ui.charts.curves import interval_dots
from hdp.ui.charts.theme import figure
from hdp.ui.palette import FAINT, INK, LOWERS, PRIMARY, RAISES

_MOST_CURVES = 15


def curves(table: pd.DataFrame, task: Task, patient: np.ndarray, across: int = 3) -> go.Figure:
    """A small chart per field, the steepest first, on one scale and with the patient marked."""
    by_field = table.groupby("field", sort=False)["odds_ratio"]
    names = (by_field.max() / by_field.min()).nlargest(_MOST_CURVES).index
    rows = -(-len(names) // across)
    chart = make_subplots(
        rows,
        across,
        shared_yaxes="all",
        subplot_titles=[escape(task.field(name).title) for name in names],
        horizontal_spacing=0.04,
        vertical_spacing=0.45 / rows,
        figure=figure(40 + 135 * rows, showlegend=False, margin_t=26),
    )
    for place, name in enumerate(names):
        field, own = task.field(name), patient[task.names.index(name)]
        codes, ratios = table.loc[table["field"] == name, ["code", "odds_ratio"]].to_numpy().T
        cell = {"row": place // across + 1, "col": place % across + 1}
        chart.add_scatter(
            x=codes,
            y=ratios,
            mode="markers" if field.levels else "lines",
            marker={"color": PRIMARY, "size": 8},
            text=[escape(field.brief(code)) for code in codes],
            hovertemplate="%{text}: ×%{y:.2f}<extra></extra>",
            **cell,
        )
        mark = {"color": INK, "size": 11, "symbol": "diamond"}
        height = np.interp(own, codes, ratios)
        chart.add_scatter(
            x=[own], y=[height], mode="markers", marker=mark, hoverinfo="skip", **cell
        )
        if field.levels:
            words = [escape(field.brief(code).split()[0]) for code in codes]
            words = [word.replace("-", "-<br>") if len(word) > 8 else word for word in words]
            ends = [-0.5, len(codes) - 0.5]
            chart.update_xaxes(tickvals=codes, ticktext=words, range=ends, **cell)
        elif field.skewed:
            chart.update_xaxes(type="log", dtick=1, **cell)
    chart.add_hline(1, line={"color": FAINT, "width": 1.5}, layer="below")
    chart.update_annotations(font_size=13)
    chart.update_xaxes(showgrid=False, fixedrange=True, tickfont_size=11)
    return chart.update_yaxes(_ratio_axis(table["odds_ratio"]), tickfont_size=11, fixedrange=True)


def odds_ratios(table: pd.DataFrame) -> go.Figure:
    ratios = table["odds_ratio"]
    dots = pd.DataFrame({"label": table.index, "estimate": ratios, "low": 1, "high": ratios})
    colours = np.where(ratios > 1, RAISES, LOWERS).tolist()
    chart = interval_dots(dots, "Odds ratio", colours=colours, guide=1, digits=".2f")
    chart.update_traces(
        mode="markers+text",
        texttemplate=" %{x:.2f} ",
        textposition=np.where(ratios > 1, "middle right", "middle left"),
        cliponaxis=False,
        selector=-1,
    )
    return chart.update_xaxes(_ratio_axis(ratios))


def _ratio_axis(ratios: pd.Series) -> dict:
    low, high = np.log10([min(ratios.min(), 0.7), max(ratios.max(), 1.4)])
    step = 2 if high - low < 1.3 else 3 if high - low < 2.2 else 10
    powers = np.arange(-6, 7)
    words = [f"×{step**power:,}" if power >= 0 else f"÷{step**-power:,}" for power in powers]
    reach = [low - 0.15 * (high - low), high + 0.15 * (high - low)]
    return {"type": "log", "range": reach, "tickvals": float(step) ** powers, "ticktext": words}
