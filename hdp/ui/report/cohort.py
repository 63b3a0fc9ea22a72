"""A cohort's report: one HTML file that loads nothing from anywhere and lists no patient."""

from itertools import cycle

import pandas as pd
import plotly.graph_objects as go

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
from hdp.ui.report.html import render
from hdp.validation import wording
from hdp.validation.validation import RECALIBRATED, Validation

_HEIGHT = 350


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


def comparison_charts(validation: Validation) -> dict[str, go.Figure]:
    """Of the patients who have every risk. Empty if no other score is a risk."""
    if not (others := list(validation.shared)[1:]):
        return {}
    colours = cycle(PALETTE[1:])
    styles = {name: curve_charts.Style(name, next(colours), "solid") for name in others}
    calibration, decision = validation.shared_curves
    return {
        "Calibration of each": curve_charts.calibration(calibration, styles, _HEIGHT + 60),
        "Decision curves": curve_charts.decision(decision, styles, _HEIGHT + 60),
    }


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
    return render(
        "cohort.html",
        f"Cohort report: {name}",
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
        comparison_charts=comparison_charts(validation) if validation and enough else {},
    )
