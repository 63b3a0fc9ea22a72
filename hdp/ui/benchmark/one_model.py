"""The Benchmark page's tabs that look into one model."""

from functools import partial

import pandas as pd
import streamlit as st

from hdp.evaluation.curves import risk_distribution
from hdp.evaluation.threshold import MEASURES, at_threshold, confusion
from hdp.results.benchmark import LEFT_OUT, SITE, STAGE, Benchmark
from hdp.results.wording import wide, worst_errors
from hdp.ui.charts import curves as curve_charts
from hdp.ui.frame import chart
from hdp.ui.palette import model_colour
from hdp.ui.session import pick_model
from hdp.ui.widgets import Card, cards, choose, table
from hdp.wording import interval, percent

_FACTOR_NOTES = {
    SITE: "Each hospital’s patients, scored by models that saw other patients of that hospital.",
    LEFT_OUT: "Each hospital scored by models that never saw it: the nearest that these data come "
    "to a new clinic.",
    STAGE: "The same patients, with every test after that stage hidden.",
}


def threshold(bench: Benchmark) -> None:
    dataset, (first, second, third) = bench.dataset, st.columns(3, gap="large")
    own = min(99, max(1, round(100 * dataset.outcomes.mean())))
    with first:
        risk = bench.risks[model := pick_model(dataset.task)]
    slider = partial(st.slider, min_value=1, max_value=99, format="%d%%", persist_state="session")
    with second:
        cut = slider("Call positive from a risk of", value=50, key="cut") / 100
    with third:
        chosen = slider("Prevalence", value=own, key=f"prevalence of {dataset.name}")
    found = at_threshold(
        dataset.outcomes, risk, cut, None if chosen == own else chosen / 100, dataset.groups
    )
    cards([_card(*row) for row in found.itertuples(index=False)])
    left, right = st.columns([3, 2], gap="large")
    with left:
        spread = risk_distribution(dataset.outcomes, risk)
        chart(curve_charts.risk_distribution(spread, cut, 340, dataset.task.noun))
    with right:
        names = ["Called", "With the outcome", "Without it"]
        table(confusion(dataset.outcomes, risk, cut).set_axis(names, axis=1), "confusion")
        st.caption(
            f"The counts are of these {dataset.task.noun}s, {percent(dataset.outcomes.mean())} of "
            "them with the outcome. Predictive values at another prevalence assume that "
            "sensitivity and specificity carry over."
        )
        board, cuts = bench.estimates.loc[model], bench.thresholds[model]
        st.caption(
            f"The Leaderboard has sensitivity {board['sensitivity']:.0%} and specificity "
            f"{board['specificity']:.0%}, as it uses each fold’s own threshold "
            f"({interval(cuts.min(), cuts.max())}) and not this slider."
        )


def _card(measure: str, estimate: float, low: float, high: float) -> Card:
    if pd.isna(estimate):
        return Card(MEASURES[measure], None, "No such call")
    return Card(MEASURES[measure], percent(estimate), f"95% interval {interval(low, high)}")


def subgroups(bench: Benchmark) -> None:
    left, right = st.columns([1, 2], gap="large", vertical_alignment="bottom")
    with left:
        model = pick_model(bench.dataset.task)
    with right:
        factor = choose("Divide by", bench.factors, "factor")
    found = bench.by(factor, model)
    panels = {
        "auc": ("AUC", None),
        "slope": ("Calibration slope (ideally 1)", 1),
        "intercept": ("Calibration intercept (ideally 0)", 0),
    }
    for column, (metric, (title, guide)) in zip(st.columns(3), panels.items(), strict=True):
        rows = found[found["metric"] == metric].rename(columns={"level": "label"})
        with column:
            chart(curve_charts.interval_dots(rows, title, colours=model_colour(model), guide=guide))
    levels = found.groupby("level", sort=False)[["patients", "events", "predicted"]].first()
    counts = {
        bench.dataset.task.worded("Patients"): levels["patients"],
        "With the outcome": 100 * levels["events"] / levels["patients"],
        "Mean risk": 100 * levels["predicted"],
    }
    scores = wide(found[found["metric"].isin([*panels, "log_loss"])], "level", intervals=True)
    shown = pd.DataFrame(counts).join(scores).reset_index(names=factor)
    table(shown, "subgroups", digits="%.0f%%")
    st.caption(
        f"{_FACTOR_NOTES.get(factor, '')} An intercept above 0 means that the risks were too low "
        "for that group, and a slope below 1 that they were too extreme."
    )


def errors(bench: Benchmark) -> None:
    left, right = st.columns([1, 2], gap="large", vertical_alignment="bottom")
    with left:
        model = pick_model(bench.dataset.task)
    right.caption(
        "The most confident mistakes. Where nearly every model is wrong, the fault is unlikely to "
        "be this model’s. Rows count from 0, as in the stored tables."
    )
    table(worst_errors(bench, model), "worst_errors")
