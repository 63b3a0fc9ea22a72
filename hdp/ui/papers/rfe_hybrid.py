"""The studies of the RFE hybrid ensemble."""

import pandas as pd

from hdp.results.wording import label
from hdp.studies import store
from hdp.studies.datasets import DATASETS
from hdp.studies.papers import RFE_FIELDS, Paper
from hdp.ui.charts import papers as papers_charts
from hdp.ui.charts.curves import interval_dots
from hdp.ui.charts.data import heatmap
from hdp.ui.palette import MUTED, RAISES
from hdp.ui.papers.panels import SHARE, Panels, measure, side_by_side


def conditions(_paper: Paper) -> None:
    found = store.table("rfe_conditions")
    metric = measure(["accuracy", "precision", "sensitivity", "f1"], "conditions")
    means = found.pivot_table(metric, "model", "condition", sort=False).rename(index=label)
    gains = 100 * means.drop(columns="Neither").sub(means["Neither"], axis=0)
    note = (
        "The paper’s Tables 5 to 8: means over the splits with feature selection, with tuning, "
        "with both and with neither. Sensitivity is the paper’s recall. "
        "The chart gives each one’s gain over neither, in points."
    )
    side_by_side(
        heatmap(gains, "+.1f", centred=True), means.reset_index(names="Model"), "rfe", note
    )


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
    side_by_side(
        figure.update_layout(height=370), pd.DataFrame(shown), "rfe_fields", note, Kept="percent"
    )


def field_count(_paper: Paper) -> None:
    found = store.table("rfe_counts")
    titles, line = ("Fields kept", "Accuracy on inner folds"), found.assign(model="logistic")
    figure = papers_charts.series(line, "fields", "accuracy", titles, **SHARE)
    shown = found[["fields", "accuracy", "chosen"]].set_axis(
        ["Fields", "Accuracy", "Best in"], axis=1
    )
    note = (
        "The paper says that cross-validation chose six fields. Here each training part tries "
        "every count on ten inner folds. The band spans the splits, and the last column is the "
        "share of them in which that count did best."
    )
    side_by_side(figure.update_xaxes(dtick=1), shown, "rfe_counts", note, **{"Best in": "percent"})


PANELS: Panels = {
    "Selection and tuning": conditions,
    "Fields kept": fields_kept,
    "How many fields": field_count,
}
