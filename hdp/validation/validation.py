"""How well a model's risks match a cohort's own outcomes, as tidy tables of numbers."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from hdp.cohort.reader import Cohort
from hdp.cohort.scoring import model_for
from hdp.errors import InputError
from hdp.evaluation import curves
from hdp.evaluation.intervals import stacked
from hdp.evaluation.metrics import log_losses, metrics
from hdp.evaluation.subgroups import subgroups
from hdp.evaluation.threshold import at_threshold
from hdp.methods.calibration import to_log_odds
from hdp.risk.model import RiskModel
from hdp.risk.source import RiskSource, risk_of
from hdp.validation.comparison import Rival, compared, find_rivals, shared_risks
from hdp.validation.eligibility import Eligible, check_outcomes, eligible
from hdp.validation.recalibration import save_setting
from hdp.validation.refitting import AS_IT_IS, Refit, best_method, cross_validate

FEWEST_EVENTS = 10  # with the outcome, and without it, for any figure
ENOUGH_EVENTS = 100  # for figures precise enough to act on
HEADLINE = ("auc", "brier", "slope", "intercept")
THRESHOLDS = (0.05, 0.15, 0.5)
TOO_FEW = (
    f"Too few events to validate: that takes at least {FEWEST_EVENTS} people with the outcome and "
    "as many without it."
)
RECALIBRATED = "Recalibrated"  # and judged on held-out patients


@dataclass(frozen=True, eq=False, repr=False)
class Validation(Eligible):
    """The tables are worked out when first asked for, and only if there are `enough` events."""

    model: RiskSource
    rivals: Sequence[Rival]
    thresholds: Sequence[float]

    def __repr__(self) -> str:
        return f"<Validation of {self.model.label} on {len(self.outcomes):,} rows>"

    @property
    def events(self) -> int:
        return int(self.outcomes.sum())

    @cached_property
    def fewest(self) -> int:
        """People with the outcome or without it, whichever are fewer."""
        return min(len(np.unique(self.people[self.outcomes == value])) for value in (0, 1))

    @property
    def enough(self) -> bool:
        return self.fewest >= FEWEST_EVENTS

    @cached_property
    def refits(self) -> dict[str, Refit]:
        """From the log odds before the setting's own line, so that a new line replaces it."""
        log_odds = to_log_odds(self.risk, 1e-15)
        if isinstance(self.model, RiskModel):
            log_odds = (log_odds - self.model.setting.intercept) / self.model.setting.slope
        return cross_validate(log_odds, self.outcomes, self.people) if self.enough else {}

    @cached_property
    def _held_out(self) -> dict[str, np.ndarray]:
        refitted = {method: refit.held_out for method, refit in self.refits.items()}
        return {AS_IT_IS: to_log_odds(self.risk, 1e-15), **refitted}

    @cached_property
    def advised(self) -> str:
        return best_method(self._held_out, self.outcomes, self.people)

    @cached_property
    def _metrics(self) -> pd.DataFrame:
        risks = {method: expit(log_odds) for method, log_odds in self._held_out.items()}
        return (
            metrics(self.outcomes, risks, self._groups).set_index(["model", "metric"]).sort_index()
        )

    @property
    def headline(self) -> pd.DataFrame:
        """`estimate`, `low` and `high`, by metric."""
        return self._metrics.loc[AS_IT_IS].loc[list(HEADLINE)]

    @cached_property
    def recalibrations(self) -> pd.DataFrame:
        """`method` and its line's `slope` and `intercept`, then each held-out `metric` with its
        `estimate`, `low` and `high`. The risks as they are have no line."""
        lines = pd.DataFrame([one.line for one in self.refits.values()], list(self.refits))
        scores = self._metrics.loc[list(self._held_out)].reset_index(names=["method", "metric"])
        return scores.join(lines.reindex(columns=["slope", "intercept"]), on="method")

    @cached_property
    def calibration(self) -> pd.DataFrame:
        return curves.calibration_curve(self.outcomes, self._compared, self._groups)

    @cached_property
    def decision(self) -> pd.DataFrame:
        return curves.decision_curve(self.outcomes, self._compared, self._groups)

    @cached_property
    def subgroups(self) -> pd.DataFrame:
        """`factor`, `level`, `patients`, `events` and mean `predicted` risk, then each `metric`
        with its `estimate`, `low` and `high`."""
        found = subgroups(self.outcomes, {AS_IT_IS: self.risk}, self.factors, self._groups)
        return found.drop(columns="model")

    @cached_property
    def odd_subgroups(self) -> pd.DataFrame:
        """The rows of `subgroups` whose level is so unlike everyone's that no one recalibration
        would suit both: their intercepts differ by over a third, and by three standard errors."""
        rows = self.subgroups.query("metric == 'intercept'")
        gap = (rows["estimate"] - self.headline.loc["intercept", "estimate"]).abs()
        error = (rows["high"] - rows["low"]) / (2 * 1.96)
        enough = np.minimum(rows["events"], rows["patients"] - rows["events"]) >= FEWEST_EVENTS
        # A group is a part of everyone, so the two intercepts' errors largely cancel.
        error *= np.sqrt(1 - rows["patients"].astype(float) / len(self.outcomes))
        return rows[enough & (gap > 1 / 3) & (gap > 3 * error)]

    @cached_property
    def at_thresholds(self) -> pd.DataFrame:
        """`threshold`, and each `measure` of calling positive from it, with `estimate`, `low` and
        `high`: sensitivity, specificity and the predictive values in these patients."""
        tables = {
            cut: at_threshold(self.outcomes, self.risk, cut, None, self._groups)
            for cut in self.thresholds
        }
        return stacked(tables, "threshold")

    @cached_property
    def comparison(self) -> pd.DataFrame:
        """The other scores: see `comparison.compared`."""
        return compared(self, self.rivals, FEWEST_EVENTS)

    @cached_property
    def shared(self) -> pd.DataFrame:
        """The risks of the model and of the other scores, for the patients who have them all."""
        risks = shared_risks(self, self.model.name, self.rivals)
        enough = np.bincount(self.outcomes[risks.index], minlength=2).min() >= FEWEST_EVENTS
        return risks if enough else risks[[]]

    @cached_property
    def shared_losses(self) -> pd.Series:
        """The log loss of each of `shared`, lowest first."""
        outcomes = self.outcomes[self.shared.index]
        losses = {name: log_losses(outcomes, risk).mean() for name, risk in self.shared.items()}
        return pd.Series(losses, dtype=float).sort_values()

    @cached_property
    def shared_curves(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The calibration and decision curves of `shared`."""
        rows = self.shared.index
        given = self.outcomes[rows], self.shared, self.people[rows] if self.grouped else None
        return curves.calibration_curve(*given), curves.decision_curve(*given)

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values, with a list of rows for each table."""
        about = {"model": self.model.name, "patients": len(self.outcomes), "events": self.events}
        if isinstance(self.model, RiskModel):
            about |= {"version": self.model.version, "setting": self.model.setting.key}
        about |= {"left_out": self.left_out, "enough": self.enough}
        if not self.enough:
            return about
        tables = {"headline": self.headline.reset_index()} | {
            name: getattr(self, name)
            for name in ("at_thresholds", "comparison", "subgroups", "recalibrations")
        }
        rows = {name: json.loads(table.to_json(orient="records")) for name, table in tables.items()}
        return about | {"advised": self.advised} | rows

    def save(self, name: str, method: str | None = None, *, replace: bool = False) -> Path:
        """Save a recalibration: by default the advised one, or else a new intercept."""
        if not isinstance(self.model, RiskModel):
            raise InputError("Only a fitted model's recalibration can be saved.")
        if not self.enough:
            raise InputError(TOO_FEW)
        method = method or (next(iter(self.refits)) if self.advised == AS_IT_IS else self.advised)
        if method not in self.refits:
            raise InputError(
                "No positive slope fits these outcomes. Recalibrate the intercept only."
            )
        slope, intercept = self.refits[method].line
        counts = {"patients": len(self.outcomes), "events": self.events}
        return save_setting(
            self.model, name, slope=slope, intercept=intercept, replace=replace, **counts
        )

    @property
    def _groups(self) -> np.ndarray | None:
        return self.people if self.grouped else None

    @property
    def _compared(self) -> dict[str, np.ndarray]:
        risks = {self.model.name: self.risk}
        if self.advised != AS_IT_IS:
            risks[RECALIBRATED] = expit(self._held_out[self.advised])
        return risks


def validate(
    model: RiskSource,
    cohort: Cohort,
    *,
    compare: Sequence[str | RiskSource] = (),
    by: Sequence[str] = (),
    thresholds: Sequence[float] = THRESHOLDS,
    risk: pd.Series | None = None,
) -> Validation:
    """Judge a model or a published score on a cohort's outcomes.

    `compare` names columns of other scores, and `by` columns of subgroups.
    `risk` saves time for a caller who already has the model's risks of `cohort.patients`.
    """
    check_outcomes(cohort)
    if not all(0 < cut < 1 for cut in thresholds):
        raise InputError("A threshold is a risk between 0 and 1, such as 0.15 for 15%.")
    if isinstance(model, RiskModel) and model.task.name != cohort.task.name:
        raise InputError(
            f"The model is of {model.task.name}, and the cohort was read for {cohort.task.name}."
        )
    if isinstance(model, RiskModel) and (suited := model_for(cohort, model)) is not model:
        model, risk = suited, None
    if lacking := [name for name in model.fields if name not in cohort.task.extended.names]:
        raise InputError(f"{model.label} needs {lacking[0]}, which {cohort.task.name} lacks.")
    if risk is None:
        risk = pd.Series(risk_of(model, cohort.patients), cohort.patients.index)
    rivals, cuts = find_rivals(model, cohort, compare), sorted(set(thresholds or THRESHOLDS))
    return Validation(
        **vars(eligible(cohort, model, risk, by)), model=model, rivals=rivals, thresholds=cuts
    )
