"""The Benchmark page's tabs that compare models with one another."""

from functools import partial

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from hdp.evaluation import curves
from hdp.evaluation.intervals import resample_count
from hdp.evaluation.metrics import METRICS, estimates
from hdp.evaluation.not_done import worst_shifts
from hdp.evaluation.paired import TESTED, verdict
from hdp.results.benchmark import Benchmark
from hdp.results.wording import METRIC_LABELS, label, p_value, wide
from hdp.ui.charts import curves as curve_charts
from hdp.ui.charts.theme import log_axis
from hdp.ui.frame import chart
from hdp.ui.palette import model_colour
from hdp.ui.session import model_label
from hdp.ui.widgets import choose, table

_PRESELECTED = ("ensemble", "logistic", "forest", "ft_ae")
_IDEAL = {"slope": 1.0, "intercept": 0.0}
_COSTS = {
    "one_row_ms": "One patient (ms)",
    "thousand_rows_ms": "1,000 patients (ms)",
    "fit_seconds": "Fit (s)",
    "search_seconds": "Search (s)",
    "size_kb": "Size (kB)",
}
_HEIGHT = 470


def leaderboard(bench: Benchmark) -> None:
    task = bench.dataset.task
    with st.spinner("Resampling"):
        scores = bench.leaderboard
    left, right = st.columns([2, 3], gap="medium")
    with left:
        metric = st.selectbox(
            "Rank by",
            list(METRICS),
            format_func=lambda key: f"Ranked by {METRICS[key].label}",
            key="rank by",
            persist_state="session",
            label_visibility="collapsed",
        )
        ranked = scores[scores["metric"] == metric].sort_values(
            "estimate",
            key=lambda x: -METRICS[metric].better * x + abs(x - _IDEAL.get(metric, x)),
            kind="stable",
        )
        _dots(ranked, f"{METRICS[metric].label}, with its 95% interval", _IDEAL.get(metric))
    with right:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(task.worded(METRICS[metric].meaning))
            intervals = st.toggle("Show intervals", key="intervals", persist_state="session")
        board = wide(scores, intervals=intervals).loc[ranked["model"]]
        board.insert(0, METRICS[metric].label, board.pop(METRICS[metric].label))  # so it is in view
        table(board.rename(index=label).reset_index(names="Model"), "leaderboard", rows=16)
        unit = "subjects" if task.group else "patients"
        st.caption(
            f"Intervals are from {resample_count(len(bench.risks)):,} resamples of the {unit}. "
            "Accuracy and what follows it use Youden’s threshold, chosen inside each training "
            "fold. A rank is no proof: see Significance."
        )


def discrimination(bench: Benchmark) -> None:
    models, outcomes, groups = _pick_models(bench), bench.dataset.outcomes, bench.dataset.groups
    rows, risks = _with_guidelines(bench, models)
    owners = None if groups is None else groups[rows]
    left, right = st.columns(2, gap="large")
    with left:
        curve = curves.roc_curve(outcomes[rows], risks, owners)
        figure = curve_charts.roc(curve, _scored(outcomes[rows], risks, "auc"), _HEIGHT)
        chart(_legend_inside(figure, "AUC", "right"))
    with right:
        curve = curves.precision_recall_curve(outcomes[rows], risks, owners)
        styles = _scored(outcomes[rows], risks, "pr_auc")
        chart(
            _legend_inside(curve_charts.precision_recall(curve, styles, _HEIGHT), "PR-AUC", "left")
        )
    differ = " So these figures differ from the Leaderboard’s." * (len(rows) < len(bench.risks))
    st.caption(
        f"The band is the 95% interval of {label(models[0])}. {_coverage(bench, rows, differ)}"
    )


def calibration(bench: Benchmark) -> None:
    models, groups, task = _pick_models(bench), bench.dataset.groups, bench.dataset.task
    rows, risks = _with_guidelines(bench, models)
    outcomes, owners = bench.dataset.outcomes[rows], None if groups is None else groups[rows]
    left, right = st.columns(2, gap="large")
    with left:
        curve = curves.calibration_curve(outcomes, risks, owners)
        chart(curve_charts.calibration(curve, height=_HEIGHT))
        st.caption(
            "On the diagonal, a risk means what it says. Each dot is an equal share of the "
            f"{task.noun}s, and the band is the 95% interval of {label(models[0])}. "
            + _coverage(bench, rows)
        )
    with right:
        spread = curves.risk_distribution(outcomes, risks[models[0]])
        chart(curve_charts.risk_distribution(spread, height=_HEIGHT, noun=task.noun))
        st.caption(f"The risks that {label(models[0])} gave. Less overlap is better.")


def decisions(bench: Benchmark) -> None:
    models, groups = _pick_models(bench), bench.dataset.groups
    rows, risks = _with_guidelines(bench, models)
    owners = None if groups is None else groups[rows]
    curve = curves.decision_curve(bench.dataset.outcomes[rows], risks, owners)
    chart(curve_charts.decision_pair(curve, _HEIGHT - 20, bench.dataset.task.noun))
    st.caption(
        "Net benefit counts true positives, less false positives weighted by the odds of the "
        "threshold. A model helps where it lies above both treating all and treating none. "
        f"The band is the 95% interval of {label(models[0])}. {_coverage(bench, rows)}"
    )


def significance(bench: Benchmark) -> None:
    left, right = st.columns([3, 2], gap="large")
    with left, st.container(horizontal=True):
        box = partial(st.selectbox, options=bench.models, format_func=model_label)
        reference = box("Is this model", key="one", persist_state="session")
        other = box("really better than", index=1, key="other", persist_state="session")
    if other == reference:
        left.info("Choose two different models.")
        return
    tests, worded = bench.against(reference), bench.dataset.task.worded
    with left:
        said = verdict(tests, other, label(other), label(reference))
        st.container(border=True).write(worded(said))
        view = choose("Rows", ["These two", "Every model"], "significance rows")
        own = tests if view == "Every model" else tests[tests["model"] == other]
        shown = {
            "Model": own["model"].map(label),
            "Measure": own["metric"].map(METRIC_LABELS),
            "Difference": own["difference"],
            "From": own["low"],
            "To": own["high"],
            "p": own["p"].map(p_value),
            "Corrected p": own["p_holm"].map(p_value),
        }
        table(pd.DataFrame(shown), "significance", rows=8, digits="%+.3f")
        st.caption(
            f"Each difference is that model minus {label(reference)}, on the same "
            f"{bench.dataset.task.noun}s. AUC and log loss use a paired bootstrap, and accuracy "
            "McNemar’s test. Holm’s correction is across every pair of models; "
            "the intervals are not corrected."
        )
    with right:
        metric = choose("Measure", TESTED, "tested", METRIC_LABELS)
        gaps = tests[tests["metric"] == metric].rename(columns={"difference": "estimate"})
        gaps = gaps.sort_values("estimate", ascending=METRICS[metric].better < 0)
        _dots(gaps, f"{METRICS[metric].label} minus that of {label(reference)}", 0)


def not_done(bench: Benchmark) -> None:
    worst = worst_shifts(bench.shifts).sort_values("shift", key=abs)
    st.write(
        "A test that was not done should say nothing. We blank one field, or all after one "
        "stage, for the patients who have it. The **not-done shift** is the worst change in "
        "their mean risk, and ideally it is zero."
    )
    left, right = st.columns([2, 3], gap="medium")
    with left:
        _dots(worst.assign(estimate=100 * worst["shift"]), "Not-done shift (points)", 0, "+.1f")
    with right:
        view = choose("Rows", ["Worst of each model", "Every blanking"], "not done rows")
        rows = bench.shifts if view == "Every blanking" else worst
        shown = {
            "Model": rows["model"].map(label),
            "Blanked": rows["blanked"],
            "Patients": rows["patients"],
            "Shift (points)": 100 * rows["shift"],
        }
        table(pd.DataFrame(shown), "not_done", rows=13, digits="%+.1f")


def costs(bench: Benchmark) -> None:
    titles = {name: bench.dataset.task.worded(title) for name, title in _COSTS.items()}
    cost = choose("Cost", list(titles), "cost", titles)
    measured = bench.artifacts.table("costs").sort_values(cost)
    left, right = st.columns([2, 3], gap="medium")
    with right:
        shown = measured.set_index("model")[list(_COSTS)].rename(index=label, columns=titles)
        table(
            shown.reset_index(names="Model"), "costs", {"Size (kB)": "%.0f"}, rows=14, digits="%.2f"
        )
        st.caption(
            "Processor time on one core of the computer that trained the served models. A blend "
            "counts the members that it uses."
        )
    with left:
        _dots(measured.assign(estimate=measured[cost]), titles[cost], None, ".3~g", log=True)


def _dots(
    rows: pd.DataFrame, title: str, guide: float | None, digits: str = ".3f", *, log: bool = False
) -> None:
    rows = rows.reindex(columns=["model", "estimate", "low", "high"])
    figure = curve_charts.interval_dots(
        rows.assign(label=rows["model"].map(label)),
        title,
        colours=[model_colour(name) for name in rows["model"]],
        guide=guide,
        digits=digits,
    )
    chart(figure.update_xaxes(log_axis(rows["estimate"])) if log else figure)


def _pick_models(bench: Benchmark) -> list[str]:
    chosen = st.multiselect(
        "Models",
        bench.models,
        default=[name for name in _PRESELECTED if name in bench.models] or bench.models[:4],
        format_func=label,
        key="curve models",
        persist_state="session",
        label_visibility="collapsed",
    )
    return chosen or [bench.artifacts.default_model]


def _with_guidelines(bench: Benchmark, models: list[str]) -> tuple[np.ndarray, pd.DataFrame]:
    """The rows to draw, and their risks: every curve of a chart is of the same patients."""
    risks = bench.risks[models]
    if bench.guidelines is not None and st.toggle(
        "Compare with the guidelines", True, key="guidelines", persist_state="session"
    ):
        risks = risks.join(bench.guidelines, how="inner")
    return risks.index.to_numpy(), risks


def _coverage(bench: Benchmark, rows: np.ndarray, consequence: str = "") -> str:
    if not (left_out := len(bench.risks) - len(rows)):
        return ""
    return (
        f"Every curve here leaves out the {left_out:,} patients whom the guidelines do not cover: "
        f"those with no anginal features, or under 30.{consequence} The guidelines were made for "
        "clinics with far less disease, so the fair baseline is their three inputs refitted."
    )


def _scored(outcomes: np.ndarray, risks: pd.DataFrame, metric: str) -> curve_charts.Styles:
    return {
        name: style._replace(label=f"{estimates(outcomes, risks[name])[metric]:.3f}  {style.label}")
        for name, style in curve_charts.default_styles(list(risks)).items()
        if name in risks
    }


def _legend_inside(figure: go.Figure, title: str, side: str) -> go.Figure:
    place = {"x": 0.98 if side == "right" else 0.03, "xanchor": side, "y": 0.03}
    legend = {
        "orientation": "v",
        "title": {"text": title, "font": {"size": 14}},
        "bgcolor": "rgba(255,255,255,0.85)",
        **place,
    }
    return figure.update_layout(legend=legend | {"maxheight": 0.6})
