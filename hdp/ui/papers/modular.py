"""The studies of modular deep learning."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from hdp.evaluation.metrics import METRICS
from hdp.methods.exhibit import Exhibit
from hdp.results.benchmark import open_benchmark
from hdp.results.wording import label, p_value, wide, worst_errors
from hdp.studies import from_benchmark, store
from hdp.studies.datasets import DATASETS, TITLES
from hdp.studies.papers import Claim, Paper
from hdp.tasks import BUILT_IN
from hdp.ui.charts import papers as papers_charts
from hdp.ui.charts.curves import interval_dots
from hdp.ui.charts.exhibits import exhibit_chart
from hdp.ui.papers.panels import (
    SHARE,
    Panels,
    by_model,
    differences,
    measure,
    of_data,
    side_by_side,
)
from hdp.ui.widgets import choose, table


def _pick_claim(paper: Paper) -> Claim:
    claims = {one.data: one for one in paper.claims}
    return claims[choose("Data", list(claims), "claimed data", TITLES)]


def folds(paper: Paper) -> None:
    with st.container(horizontal=True, gap="large"):
        found, data = of_data("modular_fold_tests", paper)
        metric = measure(list(found["metric"].unique()), "folds")
    found = found[found["metric"] == metric].set_index("model")
    shown = {"Mean": found["mean"], "SD": found["spread"], "Wilcoxon p": found["p"].map(p_value)}
    bands, claimed = store.table("roc", paper=paper.name, data=data), found.index[0]
    drawn = bands[bands["model"].isin([claimed, "logistic", "forest"])]
    note = (
        f"Five folds with the paper’s final settings. The band is one standard deviation of the "
        f"folds’ curves for {label(claimed)}, which the others are tested against. With so few "
        "folds, p cannot fall below 0.0625."
    )
    side_by_side(papers_charts.roc(drawn), by_model(pd.DataFrame(shown)), "fold_tests", note)


def maps(paper: Paper) -> None:
    with st.container(horizontal=True, gap="large"):
        found, data = of_data("modular_maps", paper)
        title = choose("Map", list(found["map"].unique()), "mean map")
    found, task = found[found["map"] == title], DATASETS[data].task
    if found["flat"].any():
        st.write(
            "This network looks at all of its inputs nearly alike, so there is no map to show."
        )
        return
    labels = {field.name: field.label for field in task.fields}
    if found["asking"].isna().all():
        exhibit = Exhibit("fields", title, "", found.set_index("field")[["weight"]])
        shown = exhibit.table.sort_values("weight", ascending=False).set_axis(["Share"], axis=1)
    else:
        shown = found.pivot_table("weight", "asking", "field", sort=False)
        exhibit = Exhibit("pairs", title, "", shown)
    figure = exhibit_chart(exhibit, task, np.zeros(len(labels), dtype=bool))
    note = (
        "The paper’s Figures 17 to 19: the mean of every patient’s map, from a network with our "
        "defaults. It shows where the network looked, not why the risk is what it is."
    )
    shown = shown.rename(index=labels, columns=labels).reset_index(names="Field")
    side_by_side(figure, shown, "mean_map", note)


def pooled(name: str, metrics: list[str], note: str, paper: Paper) -> None:
    found = of_data(name, paper)[0]
    rows = found[found["metric"] == metrics[0]].assign(label=lambda rows: rows["model"].map(label))
    figure = interval_dots(rows, f"{METRICS[metrics[0]].label}, with its 95% interval")
    shown = wide(found)[[METRICS[metric].label for metric in metrics]]
    side_by_side(figure, by_model(shown), name, note)


def prevalence(paper: Paper) -> None:
    claim = _pick_claim(paper)
    found = from_benchmark.by_prevalence(open_benchmark(BUILT_IN[claim.task]), claim.model)
    long = found.melt("Prevalence", var_name="model")
    figure = papers_charts.series(long, "Prevalence", "value", ("Prevalence", ""), **SHARE)
    note = (
        f"{label(claim.model)} at Youden’s threshold, if its sensitivity and specificity carry "
        "over to a population with that prevalence."
    )
    side_by_side(figure.update_xaxes(SHARE), found, "prevalence", note, Prevalence="percent")


def errors(paper: Paper) -> None:
    claim = _pick_claim(paper)
    table(worst_errors(open_benchmark(BUILT_IN[claim.task]), claim.model, 8), "worst_errors")
    st.caption(f"The most confident mistakes of {label(claim.model)}. Rows count from 0.")


def sizes(paper: Paper) -> None:
    found = of_data("network_sizes", paper)[0].set_index("model")
    shown = found.set_axis(["Parameters", "FLOPs", "One patient (ms)"], axis=1)
    rows = pd.DataFrame({"label": found.index.map(label), "estimate": found["flops"], "low": 0})
    figure = interval_dots(rows.assign(high=rows["estimate"]), "FLOPs a patient", digits=",")
    note = (
        "At default settings; a blend costs the sum of its two networks. FLOPs count matrix "
        "products and convolutions. The time is of one core, and includes preparing the inputs."
    )
    side_by_side(figure, by_model(shown), "sizes", note, Parameters="localized", FLOPs="localized")


def proposed(_paper: Paper) -> None:
    table(from_benchmark.proposed_and_best(), "architecture")
    st.caption(
        "The paper’s rule proposes a network from a data set’s size and shape. The best of seven "
        "is picked after the fact, so its figure is a little flattered."
    )


_COMPONENTS = (
    "Each component is added alone to the CNN, or for Parkinson’s the MLP, on five folds. Another "
    "seed shows what chance alone does."
)
_CALIBRATION = "One network’s scores, calibrated in each way on the inner folds."
_LEFT_OUT = "Parkinson’s voice: each of 32 people is scored by untuned models of the other 31."

PANELS: Panels = {
    "Folds and ROC": folds,
    "Mean maps": maps,
    "Components": partial(differences, ["auc", "log_loss"], _COMPONENTS),
    "Platt or isotonic": partial(
        pooled, "calibration", ["log_loss", "brier", "ece", "auc"], _CALIBRATION
    ),
    "One subject out": partial(pooled, "left_out", ["auc", "log_loss", "accuracy"], _LEFT_OUT),
    "Prevalence": prevalence,
    "Worst errors": errors,
    "Size and speed": sizes,
    "Architecture": proposed,
}
