"""The ablations and studies of each paper: a chart on the left, its table on the right."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from hdp.evaluation.metrics import METRICS
from hdp.results.benchmark import open_benchmark
from hdp.results.wording import METRIC_LABELS, label, p_value, wide, worst_errors
from hdp.studies import from_benchmark, store
from hdp.studies.datasets import DATASETS, TITLES
from hdp.studies.papers import RFE_FIELDS, Claim, Paper
from hdp.ui.charts import papers as papers_charts
from hdp.ui.charts.curves import interval_dots
from hdp.ui.charts.data import heatmap
from hdp.ui.frame import chart
from hdp.ui.palette import MUTED, PRIMARY, RAISES
from hdp.ui.widgets import choose, table

_SHARE = {"tickformat": ".0%", "hoverformat": ".1%"}


def _show(figure: go.Figure, data: pd.DataFrame, name: str, note: str, **formats: str) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        chart(figure)
    with right:
        st.caption(note)
        table(data, name, formats, rows=9)


def _of_data(name: str, paper: Paper) -> tuple[pd.DataFrame, str]:
    """A study's rows for one of its data sets, which the user picks."""
    options = list(store.table(name, paper=paper.name)["data"].unique())
    data = choose("Data", options, f"data {paper.name} {name}", TITLES)
    return store.table(name, paper=paper.name, data=data), data


def _pick_claim(paper: Paper) -> Claim:
    claims = {one.data: one for one in paper.claims}
    return claims[choose("Data", list(claims), "claimed data", TITLES)]


def _by_model(scores: pd.DataFrame) -> pd.DataFrame:
    return scores.rename(index=label).reset_index(names="Model")


def differences(metrics: list[str], note: str, paper: Paper) -> None:
    with st.container(horizontal=True, gap="large"):
        found, data = _of_data("differences", paper)
        metric = choose("Measure", metrics, f"measure {paper.name}", METRIC_LABELS)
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
    _show(figure, pd.DataFrame(shown), "differences", note, Difference="%+.3f")


def rivals(note: str, paper: Paper) -> None:
    splits = _of_data("splits", paper)[0].groupby("model", sort=False)["accuracy"]
    rows = {label(name): values.to_numpy() for name, values in splits}
    figure = papers_charts.strips(rows, "accuracy", [PRIMARY, *[MUTED] * (len(rows) - 1)])
    shown = splits.agg(**{"Mean accuracy": "mean"}, Lowest="min", Highest="max", Splits="size")
    _show(figure.update_layout(height=330), _by_model(shown), "rivals", note)


def conditions(_paper: Paper) -> None:
    found = store.table("rfe_conditions")
    means = found.pivot_table("accuracy", "model", "condition", sort=False).rename(index=label)
    gains = 100 * means.drop(columns="Neither").sub(means["Neither"], axis=0)
    note = (
        "Mean accuracy over the splits, with feature selection, with tuning, with both and with "
        "neither. The chart gives each one’s gain over neither, in points."
    )
    _show(heatmap(gains, "+.1f", centred=True), means.reset_index(names="Model"), "rfe", note)


def fields_kept(_paper: Paper) -> None:
    kept = store.table("rfe_fields").sort_values("share", ascending=False)
    names = [DATASETS["cleveland"].task.field(name).label for name in kept["field"]]
    theirs = kept["field"].isin(RFE_FIELDS)
    rows = pd.DataFrame(
        {"label": names, "estimate": kept["share"], "low": 0, "high": kept["share"]}
    )
    colours = [RAISES if one else MUTED for one in theirs]
    figure = interval_dots(rows, "Share of splits that kept it", colours=colours, digits=".0%")
    shown = {"Field": names, "Kept": kept["share"], "Among the paper’s six": theirs}
    note = "Elimination runs afresh in each training part. The paper’s six fields are in orange."
    _show(figure.update_layout(height=370), pd.DataFrame(shown), "rfe_fields", note, Kept="percent")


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
        "nothing of accuracy on new patients."
    )
    _show(figure, shown.reset_index(names="Optimiser"), "optimisers", note)


def diversity(paper: Paper) -> None:
    found = _of_data("ehad_diversity", paper)[0]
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
    found = _of_data("ehad_metrics", paper)[0].set_index("model").rename(columns=METRIC_LABELS)
    compared = found.drop(["Weighted vote", "Stacking"])
    left, right = st.columns(2, gap="large")
    with left:
        z = ((compared - compared.mean()) / compared.std()).rename(index=label)
        chart(heatmap(z, "+.1f", centred=True))
    with right:
        chart(papers_charts.ranks(compared).update_layout(height=290))
    st.caption("Z-scores and ranks of the mean metrics. Both magnify small gaps: see the table.")
    table(_by_model(compared), "ehad_metrics")


def training_size(_paper: Paper) -> None:
    found = store.table("ehad_sizes")
    titles = "Training patients", "Mean accuracy"
    shown = found.pivot_table("accuracy", "patients", "model", sort=False).rename(columns=label)
    note = "On Cleveland. Every size is judged on the same held-out patients."
    figure = papers_charts.series(found, "patients", "accuracy", titles, **_SHARE)
    _show(figure, shown.reset_index(names="Patients"), "training_size", note)


def losses(paper: Paper) -> None:
    found = store.table("ehad_losses", paper=paper.name).rename(columns=str.capitalize)
    long = found.melt("Epoch", var_name="model", value_name="loss")
    note = "The LSTM on Cleveland, as a mean over splits. The paper’s model stops at ten epochs."
    _show(papers_charts.series(long, "Epoch", "loss", ("Epoch", "Log loss")), found, "loss", note)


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
    shown = pd.DataFrame({"Row": found["row"], "Interaction (points)": 100 * found["interaction"]})
    _show(figure, shown, "interaction", note)


def pooled(name: str, metrics: list[str], note: str, paper: Paper) -> None:
    found = _of_data(name, paper)[0]
    rows = found[found["metric"] == metrics[0]].assign(label=lambda rows: rows["model"].map(label))
    figure = interval_dots(rows, f"{METRICS[metrics[0]].label}, with its 95% interval")
    shown = wide(found)[[METRICS[metric].label for metric in metrics]]
    _show(figure, _by_model(shown), name, note)


def prevalence(paper: Paper) -> None:
    claim = _pick_claim(paper)
    found = from_benchmark.by_prevalence(open_benchmark(DATASETS[claim.task]), claim.model)
    long = found.melt("Prevalence", var_name="model")
    figure = papers_charts.series(long, "Prevalence", "value", ("Prevalence", ""), **_SHARE)
    note = (
        f"{label(claim.model)} at Youden’s threshold, if its sensitivity and specificity carry "
        "over to a population with that prevalence."
    )
    _show(figure.update_xaxes(_SHARE), found, "prevalence", note, Prevalence="percent")


def errors(paper: Paper) -> None:
    claim = _pick_claim(paper)
    table(worst_errors(open_benchmark(DATASETS[claim.task]), claim.model, 8), "worst_errors")
    st.caption(f"The most confident mistakes of {label(claim.model)}. Rows count from 0.")


def sizes(paper: Paper) -> None:
    found = _of_data("network_sizes", paper)[0].set_index("model")
    shown = found.set_axis(["Parameters", "FLOPs", "One patient (ms)"], axis=1)
    rows = pd.DataFrame({"label": found.index.map(label), "estimate": found["flops"], "low": 0})
    figure = interval_dots(rows.assign(high=rows["estimate"]), "FLOPs a patient", digits=",")
    note = (
        "At default settings; a blend costs the sum of its two networks. FLOPs count matrix "
        "products and convolutions. The time is of one core, and includes preparing the inputs."
    )
    _show(figure, _by_model(shown), "sizes", note, Parameters="localized", FLOPs="localized")


def proposed(_paper: Paper) -> None:
    table(from_benchmark.proposed_and_best(), "architecture")
    st.caption(
        "The paper’s rule proposes a network from a data set’s size and shape. The best of seven "
        "is picked after the fact, so its figure is a little flattered."
    )


_ABLATION = "Ten folds of the 918 patients, untuned. Another seed shows what chance alone does."
_COMPONENTS = (
    "Each component is added alone to the CNN, or for Parkinson’s the MLP, on five folds. Another "
    "seed shows what chance alone does."
)
_RIVALS = "The paper’s rivals on the same splits, and extra trees, which can learn rows by heart."
_VOTING = "The majority vote, its members, two other ways to combine them, and three tree models."
_CALIBRATION = "One network’s scores, calibrated in each way on the inner folds."
_LEFT_OUT = "Each of the 32 people is scored by untuned models trained on the other 31."

STUDIES: dict[str, dict[str, Callable[[Paper], None]]] = {
    "multiview": {
        "Ablations and tests": partial(differences, ["accuracy", "auc", "log_loss"], _ABLATION)
    },
    "rfe_hybrid": {"Selection and tuning": conditions, "Fields kept": fields_kept},
    "ad_svm": {"Rivals": partial(rivals, _RIVALS), "Optimisers": optimisers},
    "ehad": {
        "Voting and stacking": partial(rivals, _VOTING),
        "Diversity": diversity,
        "Ten-fold tests": partial(differences, ["accuracy"], "One 10-fold cross-validation."),
        "Z-scores and ranks": rankings,
        "Training size": training_size,
        "LSTM loss": losses,
        "Age and cholesterol": interaction,
    },
    "modular": {
        "Components": partial(differences, ["auc", "log_loss"], _COMPONENTS),
        "Platt or isotonic": partial(
            pooled, "calibration", ["log_loss", "brier", "ece", "auc"], _CALIBRATION
        ),
        "One subject out": partial(pooled, "left_out", ["auc", "log_loss", "accuracy"], _LEFT_OUT),
        "Prevalence": prevalence,
        "Worst errors": errors,
        "Size and speed": sizes,
        "Proposed architecture": proposed,
    },
}
