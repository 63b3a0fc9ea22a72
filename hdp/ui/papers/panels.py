"""What the papers' studies share: a chart on the left, its table on the right."""

from collections.abc import Callable

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from hdp.evaluation.metrics import METRICS
from hdp.results.wording import METRIC_LABELS, label, p_value
from hdp.studies import store
from hdp.studies.datasets import DATASETS, TITLES
from hdp.studies.papers import Paper
from hdp.ui.charts import papers as papers_charts
from hdp.ui.charts import shap
from hdp.ui.charts.curves import interval_dots
from hdp.ui.frame import chart
from hdp.ui.palette import MUTED, PRIMARY
from hdp.ui.widgets import choose, table

Panels = dict[str, Callable[[Paper], None]]
SHARE = {"tickformat": ".0%", "hoverformat": ".1%"}


def side_by_side(
    figure: go.Figure, data: pd.DataFrame, name: str, note: str, **formats: str
) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        chart(figure)
    with right:
        st.caption(note)
        table(data, name, formats, rows=13)


def of_data(name: str, paper: Paper) -> tuple[pd.DataFrame, str]:
    """A study's rows for one of its data sets, which the user picks."""
    options = list(store.table(name, paper=paper.name)["data"].unique())
    data = choose("Data", options, f"data {paper.name} {name}", TITLES)
    return store.table(name, paper=paper.name, data=data), data


def by_model(scores: pd.DataFrame) -> pd.DataFrame:
    return scores.rename(index=label).reset_index(names="Model")


def measure(metrics: list[str], key: str) -> str:
    return choose("Measure", metrics, f"measure {key}", METRIC_LABELS)


def differences(metrics: list[str], note: str, paper: Paper) -> None:
    with st.container(horizontal=True, gap="large"):
        found, data = of_data("differences", paper)
        metric = measure(metrics, paper.name)
    rows = found[found["metric"] == metric].assign(label=lambda rows: rows["model"].map(label))
    shown = {
        "Variant": rows["label"],
        METRICS[metric].label: rows["estimate"],
        "Difference": rows["difference"],
        "McNemar p" if metric == "accuracy" else "p": rows["p_holm"].map(p_value),
    }
    if metric == "accuracy":
        shown["Wilcoxon p"] = rows["wilcoxon_holm"].map(p_value)
        tests = store.table("omnibus", paper=paper.name, data=data).itertuples()
        note += "".join(f" {one.test} across all: p{p_value(one.p, '=')}." for one in tests)
    gaps = rows.iloc[1:].assign(estimate=rows["difference"])
    title = f"{METRICS[metric].label} minus that of {rows['label'].iloc[0]}"
    figure = interval_dots(gaps, title, guide=0)
    note += " The table’s p values are corrected by Holm’s method; the 95% intervals are not."
    side_by_side(figure, pd.DataFrame(shown), "differences", note, Difference="%+.3f")


def rivals(note: str, paper: Paper) -> None:
    splits = of_data("splits", paper)[0].groupby("model", sort=False)["accuracy"]
    rows = {label(name): values.to_numpy() for name, values in splits}
    figure = papers_charts.strips(rows, "accuracy", [PRIMARY, *[MUTED] * (len(rows) - 1)])
    shown = splits.agg(**{"Mean accuracy": "mean"}, Lowest="min", Highest="max", Splits="size")
    side_by_side(figure.update_layout(height=330), by_model(shown), "rivals", note)


def explained(note: str, paper: Paper) -> None:
    found = store.table("explanations", paper=paper.name)
    models = list(found["model"].unique())
    model = choose("Model", models, f"explained {paper.name}", {one: label(one) for one in models})
    found = found[found["model"] == model].set_index("row")
    dataset = DATASETS[found["data"].iloc[0]]
    values, codes = found[dataset.task.names], dataset.codes[found.index]
    left, right = st.columns(2, gap="large")
    with left:
        chart(shap.importance(dataset.task, values, codes))
    with right:
        chart(shap.beeswarm(dataset.task, values, codes))
    st.caption(
        f"SHAP values of {len(values)} patients of “{TITLES[dataset.name]}”, from a model fitted "
        f"to that whole table. They are estimates. {note}"
    )
