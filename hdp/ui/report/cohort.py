"""A cohort's report: one HTML file that loads nothing from anywhere and lists no patient."""

import datetime
from pathlib import Path

import jinja2
import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from hdp.cohort import summary
from hdp.cohort.reader import Cohort
from hdp.cohort.remarks import remarks
from hdp.evaluation.curves import risk_distribution
from hdp.risk.model import RiskModel
from hdp.risk.shapley import Explanation
from hdp.ui.charts import cohort as cohort_charts
from hdp.ui.charts import curves as curve_charts
from hdp.ui.charts import shap as shap_charts
from hdp.ui.palette import PALETTE
from hdp.validation import wording
from hdp.validation.validation import RECALIBRATED, Validation

_HEIGHT = 350
_CONFIG = {"displayModeBar": False, "showSendToCloud": False, "responsive": True}


def validation_charts(validation: Validation) -> dict[str, go.Figure]:
    by_outcome = risk_distribution(validation.outcomes, validation.risk)
    styles = {RECALIBRATED: curve_charts.Style(RECALIBRATED, PALETTE[2])}
    charts = {
        "Calibration": curve_charts.calibration(validation.calibration, styles, _HEIGHT),
        "Decision curve": curve_charts.decision(validation.decision, styles, _HEIGHT),
        "Risks by outcome": curve_charts.risk_distribution(by_outcome, height=_HEIGHT),
    }
    for chart in charts.values():  # room for two lines of legend, so that the three line up
        chart.update_layout(margin_t=56, legend_font_size=12, showlegend=True)
    return charts


def about_explanation(cohort: Cohort, explanation: Explanation) -> str:
    shown, total = len(explanation.values), len(cohort.codes)
    whom = f"a random {shown:,} of the {total:,} patients" if shown < total else "every patient"
    kind = "Exact" if explanation.exact.all() else "Estimated"
    return cohort.task.worded(
        f"{kind} Shapley values of {whom}. A dot is one finding in one patient, and a test not "
        "done has none. Categories are coloured in the order of the template. These are the "
        "model's reasons, not the effects of treatment."
    )


def report(
    name: str,
    cohort: Cohort,
    model: RiskModel,
    risk: pd.Series,
    explanation: Explanation,
    validation: Validation | None,
) -> bytes:
    enough = validation is not None and validation.enough
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["drawn"] = lambda chart: chart.update_layout(
        font_family="system-ui, sans-serif", font_size=12
    ).to_html(full_html=False, include_plotlyjs=False, config=_CONFIG)
    page = environment.get_template("cohort.html").render(
        name=name,
        today=datetime.date.today().isoformat(),
        task=cohort.task,
        model=model,
        remarks=remarks(cohort, model),
        fields=summary.field_table(cohort),
        distributions=cohort_charts.beside_training(cohort),
        histogram=cohort_charts.risk_histogram(risk, noun=model.task.noun),
        importance=shap_charts.importance(model.task, explanation.values, explanation.codes),
        beeswarm=shap_charts.beeswarm(model.task, explanation.values, explanation.codes),
        about_explanation=about_explanation(cohort, explanation),
        validation=validation,
        wording=wording,
        figures=wording.headline_figures(validation) if validation and enough else [],
        charts=validation_charts(validation) if validation and enough else {},
        plotly=get_plotlyjs(),
    )
    return page.encode(errors="replace")
