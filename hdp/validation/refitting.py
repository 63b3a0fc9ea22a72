"""Recalibration to a cohort's own outcomes, judged on patients that it was not fitted to."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from hdp.evaluation.metrics import recalibration
from hdp.methods.calibration import Platt, losses

AS_IT_IS, INTERCEPT, SLOPE = "none", "intercept", "slope"
METHOD_LABELS = {AS_IT_IS: "As it is", INTERCEPT: "New intercept", SLOPE: "New intercept and slope"}
FOLDS = 5


@dataclass(frozen=True, eq=False)
class Refit:
    line: Platt  # fitted to all the patients
    held_out: np.ndarray  # each patient's log odds, by the line of the other folds


def _usable(line: Platt) -> Platt | None:
    """None where maximum likelihood has no answer, or would turn the risks around."""
    usable = line.slope > 0 and np.isfinite(line.intercept)
    return Platt(round(line.slope, 6), round(line.intercept, 6)) if usable else None


def cross_validate(
    log_odds: np.ndarray, outcomes: np.ndarray, people: np.ndarray
) -> dict[str, Refit]:
    """Each method that can be fitted in every fold. One person's rows stay in one fold."""
    folds, refits = _folds(outcomes, people), {}
    parts = [folds != fold for fold in range(FOLDS + 1)]  # the last holds everyone
    fits = [recalibration(outcomes[part] == 1, log_odds[part]) for part in parts]
    for place, method in enumerate((INTERCEPT, SLOPE)):
        lines = [_usable(fit[place]) for fit in fits]
        if None not in lines:
            slopes, intercepts = np.array(lines)[folds].T
            refits[method] = Refit(
                Platt(*np.array(lines)[-1].tolist()), slopes * log_odds + intercepts
            )
    return refits


def _folds(outcomes: np.ndarray, people: np.ndarray) -> np.ndarray:
    """People are shuffled, sorted by outcome and dealt out, which stratifies the folds."""
    ill = pd.Series(outcomes).groupby(people).max().to_numpy()
    order = np.lexsort([np.random.default_rng(0).random(len(ill)), ill])
    return (np.argsort(order) % FOLDS)[people]


def best_method(log_odds: dict[str, np.ndarray], outcomes: np.ndarray, people: np.ndarray) -> str:
    """The simplest whose held-out log loss is within one standard error of the lowest."""
    each = {
        method: np.bincount(people, losses(held_out, outcomes))
        for method, held_out in log_odds.items()
    }
    lowest = min(each.values(), key=np.mean)
    gaps = {method: loss - lowest for method, loss in each.items()}
    return next(name for name, gap in gaps.items() if gap.mean() <= gap.std() / np.sqrt(len(gap)))
