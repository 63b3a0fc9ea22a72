"""How well a model's risks match a cohort's own outcomes."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from hdp.cohort.eligibility import Eligible, eligible
from hdp.cohort.reader import Cohort
from hdp.cohort.recalibration import save_setting
from hdp.cohort.refitting import AS_IT_IS, METHOD_LABELS, Refit, best_method, cross_validate
from hdp.errors import InputError
from hdp.evaluation import curves
from hdp.evaluation.metrics import METRICS, metrics
from hdp.evaluation.subgroups import subgroups
from hdp.methods.calibration import to_log_odds
from hdp.risk.wording import counted, with_interval

if TYPE_CHECKING:
    from hdp.risk.model import RiskModel

FEWEST_EVENTS = 10  # with the outcome, and without it, for any figure
ENOUGH_EVENTS = 100  # for figures precise enough to act on
HEADLINE = {"auc": "AUC", "brier": "Brier", "slope": "Slope", "intercept": "Intercept"}
RECALIBRATED = "Recalibrated"  # and judged on held-out patients


@dataclass(frozen=True, eq=False)
class Validation(Eligible):
    """The tables are worked out when first asked for, and only if there are `enough` events."""

    model: "RiskModel"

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

    @property
    def summary(self) -> str:
        total, noun = len(self.outcomes), "row" if self.model.task.group else "patient"
        text = f"{self.events:,} of {counted(total, noun)} had the outcome"
        if total:
            text += f" ({self.events / total:.1%}); the mean risk was {self.risk.mean():.1%}"
        return " ".join([f"{text}.", *self.who])

    @property
    def cautions(self) -> list[str]:
        need = "people with the outcome and as many without it"
        if not self.enough:
            return [f"Too few events to validate: that takes at least {FEWEST_EVENTS} {need}."]
        found = []
        if self.fewest < ENOUGH_EVENTS:
            found.append(
                f"Too few events for firm conclusions, which take about {ENOUGH_EVENTS} {need}. "
                "Go by the intervals."
            )
        if self.headline.loc["auc", "high"] < 0.5:
            found.append(
                "Higher risks had the outcome less often. Is it coded the other way round?"
            )
        return found

    @cached_property
    def refits(self) -> dict[str, Refit]:
        """From the training population's log odds, so that one can stand in for any setting."""
        setting = self.model.setting
        log_odds = (to_log_odds(self.risk, 1e-15) - setting.intercept) / setting.slope
        return cross_validate(log_odds, self.outcomes, self.people) if self.enough else {}

    @cached_property
    def _held_out(self) -> dict[str, np.ndarray]:
        refitted = {method: refit.held_out for method, refit in self.refits.items()}
        return {AS_IT_IS: to_log_odds(self.risk, 1e-15), **refitted}

    @cached_property
    def advised(self) -> str:
        return best_method(self._held_out, self.outcomes, self.people)

    @property
    def advice(self) -> str:
        if self.advised == AS_IT_IS:
            return "In cross-validation no recalibration clearly beat the risks as they are."
        return f"Cross-validation favours a {METHOD_LABELS[self.advised].lower()}."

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
        rows = []
        for method in self._held_out:
            line, found = self.refits.get(method), self._metrics.loc[method]
            fitted = f"{line.line.slope:.2f} × log odds {line.line.intercept:+.2f}" if line else ""
            scores = {METRICS[m].label: ranged(found.loc[m], 3) for m in ("log_loss", "brier")}
            rows.append({"Risks": METHOD_LABELS[method], "Line": fitted, **scores})
        return pd.DataFrame(rows)

    @cached_property
    def calibration(self) -> pd.DataFrame:
        return curves.calibration_curve(self.outcomes, self._compared, self._groups)

    @cached_property
    def decision(self) -> pd.DataFrame:
        return curves.decision_curve(self.outcomes, self._compared, self._groups)

    @cached_property
    def subgroups(self) -> pd.DataFrame:
        found = subgroups(self.outcomes, {AS_IT_IS: self.risk}, self.factors, self._groups)
        rows = []
        for (factor, level), part in found.groupby(["factor", "level"], sort=False):
            patients, events, predicted = part.iloc[0][["patients", "events", "predicted"]]
            enough = min(events, patients - events) >= FEWEST_EVENTS
            scores = part.set_index("metric")
            figures = {
                label: ranged(scores.loc[name]) if enough else "too few events"
                for name, label in HEADLINE.items()
            }
            counts = {
                "Patients": patients,
                "Events": events,
                "Observed": f"{events / patients:.0%}",
            }
            rows.append(
                {
                    "Group": f"{factor}: {level}",
                    **counts,
                    "Mean risk": f"{predicted:.0%}",
                    **figures,
                }
            )
        return pd.DataFrame(rows)

    def save(self, name: str, method: str | None = None, *, replace: bool = False) -> Path:
        """Save a recalibration: by default the advised one, or else a new intercept."""
        if not self.enough:
            raise InputError(self.cautions[0])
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
        return self.people if self.model.task.group else None

    @property
    def _compared(self) -> dict[str, np.ndarray]:
        risks = {self.model.name: self.risk}
        if self.advised != AS_IT_IS:
            risks[RECALIBRATED] = expit(self._held_out[self.advised])
        return risks


def ranged(row: pd.Series, decimals: int = 2) -> str:
    """An `estimate` with its `low` and `high`."""
    return with_interval(row["estimate"], row["low"], row["high"], decimals) or "not estimable"


class Figure(NamedTuple):
    label: str
    value: str
    interval: str
    meaning: str


def headline_figures(validation: Validation) -> list[Figure]:
    figures = []
    for name, row in validation.headline.iterrows():
        value, _, ends = ranged(row, 3 if name == "brier" else 2).partition(" (")
        interval = ends and f"95% interval {ends.rstrip(')')}"
        figures.append(Figure(METRICS[name].label, value, interval, METRICS[name].meaning))
    return figures


def validate(cohort: Cohort, model: "RiskModel", risk: pd.Series) -> Validation:
    """`risk` is the model's, for `cohort.patients`."""
    return Validation(**vars(eligible(cohort, model, risk)), model=model)
