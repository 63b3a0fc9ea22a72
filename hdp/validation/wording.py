"""A validation in words, the same on the page, in the report and from the command."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from hdp.evaluation.metrics import METRICS
from hdp.evaluation.threshold import MEASURES
from hdp.risk.model import RiskModel
from hdp.validation.comparison import DIFFERENCE, PERCENT, POINTS, PROBABILITY
from hdp.validation.refitting import AS_IT_IS, METHOD_LABELS
from hdp.validation.validation import ENOUGH_EVENTS, FEWEST_EVENTS, HEADLINE, TOO_FEW, Validation
from hdp.wording import counted, quoted, with_interval

_SHORT_LABELS = dict(zip(HEADLINE, ("AUC", "Brier", "Slope", "Intercept"), strict=True))
_SCALES = {PROBABILITY: "probability", PERCENT: "percentage", POINTS: "points"}
_UNDEFINED = "not estimable"


class Figure(NamedTuple):
    label: str
    value: str
    interval: str
    meaning: str


def summary(found: Validation) -> str:
    total, noun = len(found.outcomes), "row" if found.grouped else "patient"
    text = f"{found.events:,} of {counted(total, noun)} had the outcome"
    if total:
        text += f" ({found.events / total:.1%}); the mean risk was {found.risk.mean():.1%}"
    sentences = [f"{text}.", f"The outcome is the column {quoted([found.outcome_column])}."]
    if found.grouped_by:
        people = counted(len(np.unique(found.people)), "patient")
        sentences.append(
            f"By {quoted([found.grouped_by])} these are {people}, and the intervals resample "
            "patients, not rows."
        )
    if reasons := [f"{counted(count, 'row')} {why}" for why, count in found.left_out.items()]:
        sentences.append(f"Left out: {'; '.join(reasons)}.")
    if found.held_out:
        sentences.append(
            f"{found.held_out:,} are training patients, judged by the risks that their own "
            "records got when held out in cross-validation. This is no external validation."
        )
    if found.seen_in_training:
        sentences.append(
            f"{found.seen_in_training:,} are training patients, whom the model has seen: this "
            "setting has no held-out risks, so the figures are no independent test."
        )
    return " ".join(sentences)


def cautions(found: Validation) -> list[str]:
    if not found.enough:
        return [TOO_FEW]
    texts = [found.outcome_caution] if found.outcome_caution else []
    if _fitted_here(found):
        texts.append(
            "This setting is the recalibration that was fitted to these same patients, so its "
            "calibration here is perfect by construction. Only other patients can test it."
        )
    if found.fewest < ENOUGH_EVENTS:
        texts.append(
            f"Too few events for firm conclusions, which take about {ENOUGH_EVENTS} people with "
            "the outcome and as many without it. Go by the intervals."
        )
    if found.headline.loc["auc", "high"] < 0.5:
        texts.append("Higher risks had the outcome less often. Is it coded the other way round?")
    if odd := [
        f"{row.factor}: {row.level} ({row.predicted:.0%} predicted, "
        f"{row.events / row.patients:.0%} observed)"
        for row in found.odd_subgroups.itertuples()
    ]:
        texts.append(
            "Calibration clearly differs between subgroups, which no one recalibration mends. "
            f"{'; '.join(odd)}."
        )
    return texts


def _fitted_here(found: Validation) -> bool:
    """A saved line holds no patient, but the patients that it came from give it again."""
    if not isinstance(found.model, RiskModel):
        return False
    line = found.model.setting.slope, found.model.setting.intercept
    return any(np.allclose(refit.line, line, 0, 1e-4) for refit in found.refits.values())


def advice(found: Validation) -> str:
    if found.advised == AS_IT_IS:
        return "In cross-validation no recalibration clearly beat the risks as they are."
    return f"Cross-validation favours a {METHOD_LABELS[found.advised].lower()}."


def ranged(row: pd.Series, decimals: int = 2) -> str:
    """An `estimate` with its `low` and `high`."""
    return with_interval(row["estimate"], row["low"], row["high"], decimals) or _UNDEFINED


def headline_figures(found: Validation) -> list[Figure]:
    figures = []
    for name, row in found.headline.iterrows():
        value, low, high = (f"{one:z.{3 if name == 'brier' else 2}f}" for one in row)
        shown = (
            (_UNDEFINED, "")
            if np.isnan(row["estimate"])
            else (value, f"95% interval {low} to {high}")
        )
        figures.append(Figure(METRICS[name].label, *shown, METRICS[name].meaning))
    return figures


def subgroup_table(found: Validation) -> pd.DataFrame:
    rows = []
    for (factor, level), part in found.subgroups.groupby(["factor", "level"], sort=False):
        patients, events, predicted = part.iloc[0][["patients", "events", "predicted"]]
        enough, scores = min(events, patients - events) >= FEWEST_EVENTS, part.set_index("metric")
        counts = {
            "Group": f"{factor}: {level}",
            "Patients": patients,
            "Events": events,
            "Observed": f"{events / patients:.0%}",
            "Mean risk": f"{predicted:.0%}",
        }
        figures = {
            label: ranged(scores.loc[name]) if enough else "too few events"
            for name, label in _SHORT_LABELS.items()
        }
        rows.append(counts | figures)
    return pd.DataFrame(rows)


def recalibration_table(found: Validation) -> pd.DataFrame:
    rows = []
    for method, part in found.recalibrations.groupby("method", sort=False):
        (slope, intercept), scores = part.iloc[0][["slope", "intercept"]], part.set_index("metric")
        line = "" if method == AS_IT_IS else f"{slope:.2f} × log odds {intercept:+.2f}"
        figures = {
            METRICS[name].label: ranged(scores.loc[name], 3) for name in ("log_loss", "brier")
        }
        rows.append({"Risks": METHOD_LABELS[method], "Line": line, **figures})
    return pd.DataFrame(rows)


def threshold_table(found: Validation) -> pd.DataFrame:
    def cell(row: pd.Series) -> str:
        figure = f"{row['estimate']:.0%} ({100 * row['low']:.0f} to {100 * row['high']:.0f})"
        return "no such call" if np.isnan(row["estimate"]) else figure

    return pd.DataFrame(
        {"Positive from": f"{100 * cut:g}%"}
        | {MEASURES[row["measure"]]: cell(row) for _, row in part.iterrows()}
        for cut, part in found.at_thresholds.groupby("threshold")
    )


def comparison_table(found: Validation) -> pd.DataFrame:
    labels = {"auc": "Its AUC", DIFFERENCE: "Model’s AUC minus it"} | {
        name: _SHORT_LABELS[name] for name in HEADLINE[1:]
    }
    rows = []
    for score, part in found.comparison.groupby("score", sort=False):
        first, scores = part.iloc[0], part.set_index("metric")
        figures = {
            label: ranged(scores.loc[name], 2 if name in ("slope", "intercept") else 3)
            if name in scores.index
            else ""
            for name, label in labels.items()
        }
        scale = _SCALES[first["scale"]] + ", lower is worse" * bool(first["turned"])
        rows.append({"Score": score, "Read as": scale, "Patients": first["patients"], **figures})
    return pd.DataFrame(rows)


def best_fit(found: Validation) -> str:
    """Which of the risks suits this population, or nothing if there is only one."""
    if len(losses := found.shared_losses.rename({found.model.name: _in_its_setting(found)})) < 2:
        return ""
    (first, lowest), (second, next_lowest) = losses.head(2).items()
    return (
        f"Of these risks, “{first}” fits this population best: on the {len(found.shared):,} who "
        f"have them all, its log loss is {lowest:.3f}, against {next_lowest:.3f} for “{second}”."
    )


def _in_its_setting(found: Validation) -> str:
    model = found.model
    return f"{model.label}: {model.setting.name}" if isinstance(model, RiskModel) else model.label
