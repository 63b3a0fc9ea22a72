"""The studies of the adaptive deep SVM."""

from functools import partial

import pandas as pd
import streamlit as st

from hdp.evaluation.metrics import METRICS
from hdp.results.wording import label
from hdp.studies import store
from hdp.studies.papers import Paper
from hdp.ui.charts import papers as papers_charts
from hdp.ui.papers.panels import Panels, by_model, measure, of_data, rivals, side_by_side
from hdp.ui.widgets import choose

_METRICS = ["accuracy", "precision", "f1", "mcc"]
_STAND_IN = "The CNN stands in for the paper’s “DCNN”, which it does not describe."


def _chosen(name: str, paper: Paper) -> tuple[pd.DataFrame, str]:
    with st.container(horizontal=True, gap="large"):
        return of_data(name, paper)[0], measure(_METRICS, name)


def k_fold(paper: Paper) -> None:
    found, metric = _chosen("ad_svm_folds", paper)
    found, name = found.assign(fold=found["split"] + 1), METRICS[metric].label
    figure = papers_charts.series(found, "fold", metric, ("Fold", name), hoverformat=".3f")
    by_fold = found.groupby("model", sort=False)[metric]
    shown = by_fold.agg(Mean="mean", Lowest="min", Highest="max")
    note = f"The paper’s Figure 6: one five-fold cross-validation. {_STAND_IN}"
    side_by_side(figure.update_xaxes(dtick=1), by_model(shown), "k_fold", note)


def gradients(paper: Paper) -> None:
    found, metric = _chosen("ad_svm_gradients", paper)
    shown = found.pivot_table(metric, "optimiser", "model", sort=False).rename(columns=label)
    figure = papers_charts.grouped_bars(shown, METRICS[metric].label)
    note = (
        f"The paper’s Tables 3 and 4: means of {found['splits'].max()} splits, with untuned "
        "networks and a customary learning rate for each optimiser. Gradient descent takes one "
        f"step an epoch. {_STAND_IN}"
    )
    side_by_side(figure, shown.reset_index(names="Optimiser"), "gradients", note)


def optimisers(_paper: Paper) -> None:
    problems = {"weights": "Weighting the fields", "network": "Tuning the network"}
    costs = {"weights": "Cost ÷ its exact minimum", "network": "1 / CSI + false positive rate"}
    problem = choose("Problem", list(problems), "problem", problems)
    found = store.table("optimisers", problem=problem).rename(columns={"optimiser": "model"})
    titles = "Evaluations", costs[problem]
    figure = papers_charts.series(
        found.drop(columns=["low", "high"]).query("evaluations >= 5"), "evaluations", "cost", titles
    )
    last = found.groupby("model", sort=False).last()
    shown = last[["cost", "low", "high"]].set_axis(["Median", "Best run", "Worst run"], axis=1)
    note = (
        f"The best cost after {last['evaluations'].max()} evaluations on Cleveland, over "
        f"{last['runs'].max()} runs of each. Lower is better. It compares optimisers, and says "
        "nothing of accuracy on new patients. African Bison is our reading of its paper’s abstract."
    )
    side_by_side(figure, shown.reset_index(names="Optimiser"), "optimisers", note)


_RIVALS = "The paper’s rivals on the same splits, and extra trees, which can learn rows by heart."

PANELS: Panels = {
    "Rivals": partial(rivals, f"{_RIVALS} {_STAND_IN}"),
    "Five folds": k_fold,
    "Gradient optimisers": gradients,
    "EAVSRO and its rivals": optimisers,
}
