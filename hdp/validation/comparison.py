"""A model beside other scores of the same patients."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hdp.cohort.reader import Cohort
from hdp.errors import InputError
from hdp.evaluation.intervals import summary
from hdp.evaluation.metrics import METRICS, auc, metric_table, resampled
from hdp.risk.guideline import esc_2024, published_scores
from hdp.risk.model import RiskModel
from hdp.risk.setting import named_settings
from hdp.risk.source import RiskSource, risk_of
from hdp.tables.cells import is_gap, parse_numbers, tidy
from hdp.validation.eligibility import Eligible, as_judged

PROBABILITY, PERCENT, POINTS = SCALES = ("probability", "percent", "points")
DIFFERENCE = "auc_difference"  # the model's AUC minus the score's
_MODEL = " "  # no score's label, as headers are stripped
_OF_RISKS = ("brier", "log_loss", "slope", "intercept")


@dataclass(frozen=True, eq=False)
class Rival:
    label: str
    scale: str  # how it was read: one of SCALES
    values: pd.Series  # by patient, NaN for one that it lacks; from 0 to 1 unless it is points


def find_rivals(
    model: RiskSource, cohort: Cohort, compare: Sequence[str | RiskSource]
) -> list[Rival]:
    """The columns and scores asked for, then the task's published scores and other setting."""
    asked = [
        _column(cohort, one) if isinstance(one, str) else _scored(cohort, one, one.label)
        for one in compare
    ]
    return list({one.label: one for one in (*asked, *_unasked(model, cohort))}.values())


def _unasked(model: RiskSource, cohort: Cohort) -> Iterator[Rival]:
    if not isinstance(model, RiskModel):
        return
    for setting in named_settings(model.trained_task, model.trained_seen):
        if setting != model.setting:
            yield _scored(cohort, model.in_setting(setting), f"{model.label}: {setting.name}")
    if scores := published_scores(model.task):
        sources: list[RiskSource] = [esc_2024, *scores]
        yield from (_scored(cohort, source, source.label) for source in sources)


def _scored(cohort: Cohort, source: RiskSource, label: str) -> Rival:
    risk = pd.Series(risk_of(source, cohort.patients), cohort.patients.index)
    return Rival(label, PROBABILITY, as_judged(cohort, source, risk))


def _column(cohort: Cohort, asked: str) -> Rival:
    """`asked` is a header, and may end in `=percent`, `=probability` or `=points`."""
    header, _, scale = asked.rpartition("=")
    header, scale = (header, scale) if scale in SCALES else (asked, "")
    place = cohort.table.position(header)
    header, cells = cohort.table.headers[place], tidy(cohort.patients_cells(place))
    values = pd.Series(parse_numbers(cells.str.rstrip("% "), cohort.table.decimal), cells.index)
    if (unread := values.isna() & ~is_gap(cells)).any():
        line = cohort.table.cells.index[unread.idxmax()]
        raise InputError(f"{header!r} cannot be compared, as line {line:,} holds no number there.")
    known = values.dropna()
    if not scale and (cells.str.endswith("%").any() or re.search("%|percent|pct", header, re.I)):
        scale = PERCENT
    elif not scale:
        scale = PROBABILITY if known.between(0, 1).all() and (known % 1).any() else POINTS
    top = {PROBABILITY: 1, PERCENT: 100}.get(scale)
    if top and not known.between(0, top).all():
        raise InputError(f"{header!r} is read as {scale}, but has values outside 0 to {top}.")
    return Rival(header, scale, values / (top or 1))


def compared(found: Eligible, rivals: Sequence[Rival], fewest: int) -> pd.DataFrame:
    """`score`, its `scale`, and the `patients` who have both it and the model's risk; then each
    `metric` of the score with `estimate`, `low` and `high`.

    Points have only an AUC. Where fewer points go with the outcome, they are `turned` round.
    """
    rows: dict[str, pd.DataFrame] = {}
    # Scores of the same patients share their resamples, and the model's figures on them.
    alike: dict[bytes, list[Rival]] = {}
    for rival in rivals:
        alike.setdefault(rival.values[found.rows].notna().to_numpy().tobytes(), []).append(rival)
    for patients, group in alike.items():
        rows |= _on_the_same_patients(found, np.frombuffer(patients, bool), group, fewest)
    tables = [rows[one.label].assign(score=one.label, scale=one.scale) for one in rivals]
    names = ["score", "scale", "turned", "patients", "metric", "estimate", "low", "high"]
    return pd.concat([*tables, pd.DataFrame()], ignore_index=True).reindex(columns=names)


def _on_the_same_patients(
    found: Eligible, both: np.ndarray, rivals: Sequence[Rival], fewest: int
) -> dict[str, pd.DataFrame]:
    outcomes, people = found.outcomes[both], found.people[both] if found.grouped else None
    if np.bincount(outcomes, minlength=2).min() < fewest:
        lone = pd.DataFrame([{"metric": "auc", "patients": len(outcomes), "turned": False}])
        return {rival.label: lone for rival in rivals}
    risks, turned = {}, set()
    for rival in rivals:
        values = rival.values[found.rows][both]
        if rival.scale == POINTS:
            values = values.rank() / (len(values) + 1)
            if auc(outcomes, values) < 0.5:
                values = 1 - values
                turned.add(rival.label)
        risks[rival.label] = values
    resamples = resampled(outcomes, {_MODEL: found.risk[both], **risks}, people, 0.5)

    def figures(rival: Rival) -> pd.DataFrame:
        own = metric_table({rival.label: resamples[rival.label]}).drop(columns="model")
        own = own[own["metric"].isin(["auc", *_OF_RISKS * (rival.scale != POINTS)])]
        gap = (resamples[_MODEL] - resamples[rival.label])[list(METRICS).index("auc")]
        table = pd.concat([own, pd.DataFrame({"metric": [DIFFERENCE], **summary(gap[None])})])
        return table.assign(patients=len(outcomes), turned=rival.label in turned)

    return {rival.label: figures(rival) for rival in rivals}


def shared_risks(found: Eligible, name: str, rivals: Sequence[Rival]) -> pd.DataFrame:
    """The model's risks and each rival's that is one, of the patients who have them all, by their
    place in `found`. A rival that would cost half of the patients is left out."""
    risks = {one.label: one.values[found.rows].to_numpy() for one in rivals if one.scale != POINTS}
    risks = {label: risk for label, risk in risks.items() if np.isnan(risk).mean() < 0.5}
    return pd.DataFrame({name: found.risk} | risks).dropna()
