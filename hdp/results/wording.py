"""Names and figures in words, the same on the pages and in the docs."""

import numpy as np
import pandas as pd

from hdp.evaluation.metrics import METRICS
from hdp.methods.registry import METHODS
from hdp.results.benchmark import Benchmark
from hdp.wording import percent, with_interval

METRIC_LABELS = {name: metric.label for name, metric in METRICS.items()}
DEFINITIONS = {
    "Claimed": "is the figure that the paper prints.",
    "Reproduced": "is our build of the method, on the paper’s data and by its protocol. It is "
    "repeated, so that the luck of one split shows.",
    "Leak-free": "is the same method in our benchmark: each patient once, and everything learned "
    "inside the training folds, the threshold included.",
}


def label(name: str) -> str:
    """A registry method's label. A study's variant is already named in words."""
    return METHODS[name].label if name in METHODS else name


def p_value(p: float, equals: str = "") -> str:
    return "" if np.isnan(p) else "<0.001" if p < 0.001 else f"{equals}{p:.3f}"


def wide(scores: pd.DataFrame, by: str = "model", *, intervals: bool = False) -> pd.DataFrame:
    """A long table of metrics with a column for each, in the order in which they came."""
    ends = zip(scores["estimate"], scores["low"], scores["high"], strict=True)
    texts = [with_interval(*one).replace("-", "−") for one in ends]
    cells = scores.assign(cell=texts if intervals else scores["estimate"])
    table = cells.pivot(index=by, columns="metric", values="cell")
    return table.loc[scores[by].unique(), scores["metric"].unique()].rename(columns=METRIC_LABELS)


def worst_errors(bench: Benchmark, model: str, count: int = 15) -> pd.DataFrame:
    """`Benchmark.worst_errors`, with each patient's findings."""
    errors, dataset = bench.worst_errors(model, count), bench.dataset
    table = {
        "Row": errors.index,
        "Risk": list(map(percent, errors["risk"])),
        "Outcome": np.where(errors["outcome"], "Yes", "No"),
        "Models wrong": [f"{wrong} of {len(bench.models)}" for wrong in errors["models_wrong"]],
    }
    for field, codes in zip(dataset.task.fields, dataset.codes[errors.index].T, strict=True):
        name = f"{field.label} (field)" if field.label in table else field.label
        table[name] = [field.brief(code) for code in codes]
    return pd.DataFrame(table)


def subgroup_table(bench: Benchmark, model: str) -> pd.DataFrame:
    """Discrimination and calibration in every subgroup of the task's patients."""
    tables = [pd.DataFrame(columns=["Group"])]
    for factor in bench.factors:
        found = bench.by(factor, model)
        shown = found[found["metric"].isin(["auc", "slope", "intercept"])]
        scores = wide(shown, "level", intervals=True)
        scores.insert(0, "Patients", found.groupby("level")["patients"].first().astype(object))
        tables.append(scores.rename(index=f"{factor}: {{}}".format).reset_index(names="Group"))
    return pd.concat(tables, ignore_index=True)
