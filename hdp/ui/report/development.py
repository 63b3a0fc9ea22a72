"""How a task's models were developed, in the order of TRIPOD+AI (doi:10.1136/bmj-2023-078378)."""

import numpy as np
import pandas as pd

from hdp.evaluation import curves
from hdp.evaluation.sample_size import people_in, sample_size_note, sample_size_of
from hdp.results import describe, specification
from hdp.results.benchmark import Benchmark, open_benchmark
from hdp.results.wording import label, subgroup_table, wide
from hdp.risk.loading import load
from hdp.risk.model import RiskModel
from hdp.risk.setting import TRAINING
from hdp.tasks import Dataset, Field, Task, get_dataset, stored
from hdp.ui.charts import curves as curve_charts
from hdp.ui.charts import terms
from hdp.ui.report.html import render
from hdp.wording import percent

_HEIGHT = 380
_METRICS = ["auc", "log_loss", "brier", "slope", "intercept"]
_TERMS = {
    "intercept": "Intercept",
    "level": "1 if {field} is {detail}",
    "value": "{field}",
    "distance": "{field}: its distance from {detail:g}",
    "logarithm": "ln of {field}, or of {detail:.6g} if that is more",
}


def development_report(task: str | Task) -> bytes:
    """One offline HTML file. It lists no patient."""
    dataset = get_dataset(task)
    bench, task = open_benchmark(dataset), dataset.task
    main = bench.artifacts.default_model
    shown = [name for name in dict.fromkeys((main, "additive", "logistic")) if name in bench.models]
    models = {name: load(dataset, name, TRAINING) for name in shown}
    given = dataset.outcomes, bench.risks[shown], dataset.groups
    scores = bench.leaderboard[bench.leaderboard["metric"].isin(_METRICS)]
    return render(
        "development.html",
        f"Model development report: {task.title}",
        task=task,
        model=models[main],
        run=bench.artifacts.manifest,
        others=[label(name) for name in bench.models if name != main],
        flow=_flow(dataset),
        fields=pd.DataFrame(map(_predictor, task.fields)),
        size=sample_size_of(dataset),
        size_note=sample_size_note(dataset),
        participants=describe.by_outcome(dataset),
        performance=wide(scores, intervals=True).rename(index=label).reset_index(names="Model"),
        charts={
            "Discrimination": curve_charts.roc(curves.roc_curve(*given), height=_HEIGHT),
            "Calibration": curve_charts.calibration(
                curves.calibration_curve(*given), height=_HEIGHT
            ),
            "Net benefit": curve_charts.decision(curves.decision_curve(*given), height=_HEIGHT),
        },
        net_benefit=_net_benefit(bench, main),
        subgroups=subgroup_table(bench, main),
        equation=_equation(models["logistic"]) if "logistic" in models else None,
        additive=_additive(models["additive"]) if "additive" in models else None,
    )


def _flow(dataset: Dataset) -> pd.DataFrame:
    folder, rows = dataset.task.folder, len(dataset.codes)
    left_out = stored.read_description(folder).get("left_out", {}) if folder else {}
    steps = {"Rows in the file": rows + sum(left_out.values())} if left_out else {}
    steps |= {f"Left out: {reason.lower()}": count for reason, count in left_out.items()}
    steps |= {"Rows analysed": rows, "Rows with the outcome": dataset.outcomes.sum()}
    steps |= {"People analysed": people_in(dataset)} if dataset.task.group else {}
    return pd.DataFrame({"Step": list(steps), "Count": list(steps.values())})


def _predictor(field: Field) -> dict[str, str]:
    if field.normal is not None:
        direction = f"lowest at {field.normal}"
    else:
        direction = {1: "rises", -1: "falls", 0: "free"}[field.trend]
    values = ", ".join(map(field.brief, range(len(field.levels)))) or "a number"
    return {"Field": field.title, "Values": values, "Risk’s direction": direction}


def _net_benefit(bench: Benchmark, model: str) -> pd.DataFrame:
    dataset = bench.dataset
    curve = curves.decision_curve(
        dataset.outcomes, bench.risks[[model]], dataset.groups, np.arange(1, 10) / 10
    )
    own, everyone = (curve[curve["model"] == name] for name in (model, curves.TREAT_ALL))
    figures = 100 * own[["net_benefit", "low", "high"]].to_numpy()
    return pd.DataFrame(
        {
            "Acting from a risk of": own["threshold"].map(percent).tolist(),
            "Net benefit per 100": ["{:z.1f} ({:z.1f} to {:z.1f})".format(*row) for row in figures],
            "Of treating all": [f"{100 * value:z.1f}" for value in everyone["net_benefit"]],
        }
    )


def _equation(model: RiskModel) -> pd.DataFrame:
    table, titles = specification.equation(model), {f.name: f.title for f in model.task.fields}
    return pd.DataFrame(
        {
            "Term": _TERMS[row.term].format(field=titles.get(row.field), detail=row.detail),
            "Coefficient": f"{row.coefficient:.6g}",
            "Odds ratio per unit": f"{np.exp(row.coefficient):.4g}" if row.field else "",
        }
        for row in table.itertuples()
    )


def _additive(model: RiskModel) -> dict[str, object]:
    (points, totals), task = specification.points_table(model), model.task
    nobody = np.full(len(task.fields), np.nan)
    return {
        "chart": terms.curves(model.predictor.exhibits(nobody[None])[0].table, task, nobody),
        "points": pd.DataFrame(
            {
                "Field": task.field(name).label,
                "Points": "; ".join(
                    f"{task.field(name).brief(row.code)} = {row.points}" for row in own.itertuples()
                ),
            }
            for name, own in points.groupby("field", sort=False)
        ),
        "totals": pd.DataFrame(
            {"Total points": totals["total"], "Risk": totals["risk"].map(percent)}
        ),
    }
