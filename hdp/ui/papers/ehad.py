"""The studies of EHAD."""

from functools import partial

import pandas as pd
import streamlit as st

from hdp.results.wording import METRIC_LABELS, label
from hdp.studies import store
from hdp.studies.datasets import DATASETS
from hdp.studies.papers import Paper
from hdp.ui.charts import papers as papers_charts
from hdp.ui.charts.data import heatmap
from hdp.ui.frame import chart
from hdp.ui.papers.panels import (
    SHARE,
    Panels,
    by_model,
    differences,
    explained,
    of_data,
    rivals,
    side_by_side,
)
from hdp.ui.widgets import table


def diversity(paper: Paper) -> None:
    found = of_data("ehad_diversity", paper)[0]
    pairs = found["first"].map(label) + " and " + found["second"].map(label)
    left, right = st.columns(2, gap="large")
    with left:
        shown = {"Members": pairs, "Q statistic": found["q"], "Cohen’s kappa": found["kappa"]}
        table(pd.DataFrame(shown), "diversity")
    right.write(
        "A vote gains only where its members make different mistakes. Q is 0 when two members err "
        "independently, and near 1 when they err on the same patients. Kappa is the agreement of "
        "their calls beyond chance. Both are means over the splits."
    )


def rankings(paper: Paper) -> None:
    found = of_data("ehad_metrics", paper)[0].set_index("model").rename(columns=METRIC_LABELS)
    compared = found.drop(["Weighted vote", "Stacking"])
    left, right = st.columns(2, gap="large")
    with left:
        z = ((compared - compared.mean()) / compared.std()).rename(index=label)
        chart(heatmap(z, "+.1f", centred=True))
    with right:
        chart(papers_charts.ranks(compared).update_layout(height=290))
    st.caption("Z-scores and ranks of the mean metrics. Both magnify small gaps: see the table.")
    table(by_model(compared), "ehad_metrics")


def grid(_paper: Paper) -> None:
    found = store.table("ehad_grid")
    layers = [f"({width}, {width // 2})" for width in found["width"]]
    solvers = [
        "L-BFGS" if row.solver == "lbfgs" else f"Adam at {row.step:g}" for row in found.itertuples()
    ]
    shown = {"Layers": layers, "Solver": solvers, "Iterations": found["iterations"]}
    shown |= {"Accuracy": found["accuracy"], "F1": found["f1"], "Chosen": found["chosen"]}
    left, right = st.columns([3, 2], gap="large")
    with left:
        table(pd.DataFrame(shown), "ehad_grid", {"Chosen": "percent"})
    right.write(
        "The ANN’s grid search, run inside each Cleveland training part: mean scores on three "
        "inner folds, and how often each setting won. The paper reports (64, 32) with Adam at "
        "0.001. Adam stops early here, as in the paper, which can leave it undertrained."
    )


def training_size(_paper: Paper) -> None:
    found = store.table("ehad_sizes")
    titles = "Training patients", "Mean accuracy"
    shown = found.pivot_table("accuracy", "patients", "model", sort=False).rename(columns=label)
    note = "On Cleveland. Every size is judged on the same held-out patients."
    figure = papers_charts.series(found, "patients", "accuracy", titles, **SHARE)
    side_by_side(figure, shown.reset_index(names="Patients"), "training_size", note)


def timings(_paper: Paper) -> None:
    found = store.table("ehad_times")
    shown = found.pivot_table("milliseconds", "patients", "model", sort=False).rename(columns=label)
    titles = "Patients scored", "Milliseconds"
    figure = papers_charts.series(found, "patients", "milliseconds", titles, rangemode="tozero")
    note = (
        "The paper’s Figure 12: milliseconds of one core to predict, with the inputs’ preparation. "
        "The vote is the sum of its members. For 30 patients, the paper reports 941 ms."
    )
    side_by_side(figure, shown.reset_index(names="Patients"), "ehad_times", note)


def losses(paper: Paper) -> None:
    found = store.table("ehad_losses", paper=paper.name).rename(columns=str.capitalize)
    long = found.melt("Epoch", var_name="model", value_name="loss")
    note = "The LSTM on Cleveland, as a mean over splits. The paper’s model stops at ten epochs."
    side_by_side(
        papers_charts.series(long, "Epoch", "loss", ("Epoch", "Log loss")), found, "loss", note
    )


def interaction(_paper: Paper) -> None:
    found = store.table("ehad_interaction")
    patients = DATASETS["cleveland"].table.iloc[found["row"]].reset_index(drop=True)
    figure = papers_charts.interaction(
        patients["age"], patients["cholesterol"], found["interaction"]
    )
    note = (
        "How much more, or less, age and cholesterol move a Cleveland patient’s risk together than "
        "apart, in the mean of the three members. The values are estimates."
    )
    shown = patients[["age", "cholesterol"]].rename(columns=str.capitalize)
    shown["Interaction (points)"] = 100 * found["interaction"]
    side_by_side(figure, shown, "interaction", note, Age="%d", Cholesterol="%d")


_VOTING = "The majority vote, its members, two other ways to combine them, and three tree models."
_SHAP = "The paper’s leading fields are age, cholesterol, blood pressure and heart rate."

PANELS: Panels = {
    "Voting": partial(rivals, _VOTING),
    "Diversity": diversity,
    "Ten-fold tests": partial(differences, ["accuracy"], "One 10-fold cross-validation."),
    "Ranks": rankings,
    "ANN grid": grid,
    "Training size": training_size,
    "Time": timings,
    "LSTM loss": losses,
    "SHAP": partial(explained, _SHAP),
    "Age and cholesterol": interaction,
}
