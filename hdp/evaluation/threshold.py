"""What one threshold does: its confusion matrix, and its predictive values at any prevalence."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hdp.evaluation.intervals import jeffreys, subjects

MEASURES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
}
_DRAWS = 4000


def confusion(outcomes: ArrayLike, risk: ArrayLike, threshold: float) -> pd.DataFrame:
    """Counts: a row for each `call`, positive first, by `with_outcome` and `without_outcome`."""
    ill, called = np.asarray(outcomes) == 1, np.asarray(risk) >= threshold
    rows = [("Positive", called), ("Negative", ~called)]
    counts = [(call, (who & ill).sum(), (who & ~ill).sum()) for call, who in rows]
    return pd.DataFrame(counts, columns=["call", "with_outcome", "without_outcome"])


def predictive_values(
    sensitivity: ArrayLike, specificity: ArrayLike, prevalence: ArrayLike
) -> tuple[np.ndarray, np.ndarray]:
    """PPV and NPV by Bayes' rule, if sensitivity and specificity carry over to that prevalence."""
    found, cleared, ill = np.asarray(sensitivity), np.asarray(specificity), np.asarray(prevalence)
    tp, tn = found * ill, cleared * (1 - ill)
    with np.errstate(divide="ignore", invalid="ignore"):
        return tp / (tp + (1 - cleared) * (1 - ill)), tn / (tn + (1 - found) * ill)


def at_threshold(
    outcomes: ArrayLike,
    risk: ArrayLike,
    threshold: float,
    prevalence: float | None = None,
    groups: ArrayLike | None = None,
) -> pd.DataFrame:
    """`measure` (a key of MEASURES), `estimate`, `low` and `high`.

    Predictive values are these patients' own, unless a `prevalence` is given.
    """
    ill, called = np.asarray(outcomes) == 1, np.asarray(risk) >= threshold
    owner, among = subjects(groups, len(ill)), (ill, ~ill, called, ~called)
    share = np.array([(ill == called)[who].mean() if who.any() else np.nan for who in among])
    people = np.array([np.count_nonzero(np.bincount(owner[who])) for who in among])
    low, high = jeffreys(share, people)
    if prevalence is not None:
        share[2:] = predictive_values(share[0], share[1], prevalence)
        right, wrong = share[:2] * people[:2] + 0.5, (1 - share[:2]) * people[:2] + 0.5
        found, cleared = np.random.default_rng(0).beta(right, wrong, (_DRAWS, 2)).T
        ends = np.percentile(predictive_values(found, cleared, prevalence), [2.5, 97.5], axis=1)
        low[2:], high[2:] = np.minimum(ends[0], share[2:]), np.maximum(ends[1], share[2:])
    return pd.DataFrame({"measure": list(MEASURES), "estimate": share, "low": low, "high": high})
