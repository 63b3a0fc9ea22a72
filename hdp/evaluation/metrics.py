"""Discrimination, calibration and classification, as functions of how often each row counts."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import logit

from hdp.evaluation.intervals import (
    Risks,
    Statistic,
    bootstrap,
    columns,
    stacked,
    summary,
    tallying,
)
from hdp.methods.calibration import Platt
from hdp.methods.logistic import fit_logistic
from hdp.threads import one_thread

# One for all, or per model: a number, or each row's own, as when every fold chose one.
Thresholds = float | Mapping[str, float | np.ndarray]

_LIMIT = 1e-6  # a risk of exactly 0 or 1 has no log odds
_ECE_BINS = 10
_FIT_BANDS = 40


class Metric(NamedTuple):
    label: str
    better: int  # +1 where higher is better, -1 where lower is, 0 where neither
    meaning: str


METRICS = {
    "auc": Metric("AUC", 1, "How often a patient with the outcome outranks one without."),
    "pr_auc": Metric("PR-AUC", 1, "Average precision. Chance is the prevalence."),
    "log_loss": Metric("Log loss", -1, "Error of the risks, harsh on confident mistakes."),
    "brier": Metric("Brier", -1, "Mean squared error of the risks."),
    "ece": Metric("ECE", -1, "Mean gap between risk and outcome in ten bands."),
    "slope": Metric("Calibration slope", 0, "Ideally 1. Below 1, the risks are too extreme."),
    "intercept": Metric("Calibration intercept", 0, "Ideally 0. Below 0, the risks are too high."),
    "accuracy": Metric("Accuracy", 1, "Share of patients called correctly."),
    "sensitivity": Metric("Sensitivity", 1, "Share of those with the outcome called positive."),
    "specificity": Metric("Specificity", 1, "Share of those without it called negative."),
    "precision": Metric("Precision", 1, "Share of those called positive who had the outcome."),
    "f1": Metric("F1", 1, "Harmonic mean of precision and sensitivity."),
    "mcc": Metric("MCC", 1, "Matthews’ correlation of the calls with the outcome."),
}


def metrics(
    outcomes: ArrayLike, risks: Risks, groups: ArrayLike | None = None, thresholds: Thresholds = 0.5
) -> pd.DataFrame:
    """`model`, `metric` (a key of METRICS), `estimate`, `low` and `high`. NaN where undefined."""
    return metric_table(resampled(outcomes, risks, groups, thresholds))


def metric_table(found: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """`metrics`, from what `resampled` gave."""
    return stacked(
        {name: pd.DataFrame({"metric": list(METRICS), **summary(found[name])}) for name in found}
    )


@one_thread()
def resampled(
    outcomes: ArrayLike, risks: Risks, groups: ArrayLike | None, thresholds: Thresholds
) -> dict[str, np.ndarray]:
    """Per model, an array of metrics by resamples, of which the first is the sample itself."""
    ill = np.asarray(outcomes) == 1
    statistics = {
        name: _statistic(ill, risk, calls(name, risk, thresholds))
        for name, risk in columns(risks).items()
    }
    return bootstrap(statistics, len(ill), groups)


@one_thread()
def estimates(
    outcomes: ArrayLike, risk: ArrayLike, called: ArrayLike | None = None
) -> dict[str, float]:
    """One model's metrics without intervals. By default it calls a risk of one half positive."""
    risk = np.asarray(risk, dtype=float)
    positive = risk >= 0.5 if called is None else np.asarray(called, dtype=bool)
    with np.errstate(divide="ignore", invalid="ignore"):
        values = _statistic(np.asarray(outcomes) == 1, risk, positive)(np.ones((len(risk), 1)))
    return dict(zip(METRICS, values[:, 0].tolist(), strict=True))


def auc(outcomes: ArrayLike, scores: ArrayLike) -> float:
    """Of any score that rises with the risk."""
    ill = np.asarray(outcomes) == 1
    return float(_ranking(ill, np.asarray(scores, dtype=float))(np.ones((len(ill), 1)))[0, 0])


def log_losses(ill: np.ndarray, risk: np.ndarray) -> np.ndarray:
    """Each patient's."""
    return -np.log(np.maximum(np.where(ill, risk, 1 - risk), _LIMIT))


def calls(name: str, risk: np.ndarray, thresholds: Thresholds) -> np.ndarray:
    return risk >= (thresholds[name] if isinstance(thresholds, Mapping) else thresholds)


def _statistic(ill: np.ndarray, risk: np.ndarray, called: np.ndarray) -> Statistic:
    ranking, calibration = _ranking(ill, risk), _calibration(ill, risk)
    band = np.minimum((risk * _ECE_BINS).astype(int), _ECE_BINS - 1)
    cells = [ill & called, ill & ~called, ~ill & called, ~ill & ~called]
    gaps = (band == np.arange(_ECE_BINS)[:, None]) * (ill - risk)
    terms = np.vstack([*cells, log_losses(ill, risk), (risk - ill) ** 2, gaps])
    own_gaps = gaps.mean(axis=1, keepdims=True)

    def statistic(weights: np.ndarray) -> np.ndarray:
        sums = terms.dot(weights)  # unlike `@`, it lets other threads run
        tp, fn, fp, tn, loss, squares, *gap = sums / sums[:4].sum(axis=0)
        margins = (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)
        return np.array(
            [
                *ranking(weights),
                loss,
                squares,
                _ece(own_gaps, np.array(gap)),
                *calibration(weights),
                tp + tn,
                tp / (tp + fn),
                tn / (tn + fp),
                tp / (tp + fp),
                2 * tp / (2 * tp + fp + fn),
                (tp * tn - fp * fn) / np.sqrt(margins),
            ]
        )

    return statistic


def _ece(own: np.ndarray, resampled: np.ndarray) -> np.ndarray:
    """The sample's ECE, moved up or down by the whole of what each resample did to its bands.

    Ours: a resample's own ECE is inflated, so its percentiles can lie wholly above the estimate.
    By the triangle inequality the ECE errs by no more than its bands' gaps do together, so these
    percentiles hold the true value at least as often as they claim.
    """
    change = resampled - own
    moved = np.copysign(np.abs(change).sum(axis=0), change.sum(axis=0))
    return np.maximum(np.abs(own).sum() + moved, 0)


def _ranking(ill: np.ndarray, risk: np.ndarray) -> Statistic:
    """AUC and average precision. The sorting is done once, and a resample only adds up weights."""
    levels = np.unique(-risk[ill])  # the cases' risks, from the highest down, and then a last
    level, steps = np.searchsorted(levels, -risk), len(levels) + 1
    tied = ~ill & (np.append(levels, np.nan)[level] == -risk)
    with_ties, tie = np.unique(level[tied], return_inverse=True)
    # Each level's cases, then the controls between it and the one before, then those that tie.
    cells = level + steps * ~ill
    cells[tied] = 2 * steps + tie
    tally = tallying(cells, 2 * steps + len(with_ties))

    def statistic(weights: np.ndarray) -> np.ndarray:
        cases, controls, ties = np.split((tally @ weights).T.copy(), [steps, 2 * steps], axis=1)
        controls[:, with_ties] += ties
        tp, fp = _running(cases), _running(controls)
        outranked = np.vecdot(cases, fp) - np.vecdot(cases[:, with_ties], ties) / 2
        precision = np.vecdot(cases, tp / np.maximum(tp + fp, 1))
        return np.array([1 - outranked / (tp[:, -1] * fp[:, -1]), precision / tp[:, -1]])

    return statistic


def _running(counts: np.ndarray) -> np.ndarray:
    """`cumsum(axis=1)` of whole numbers. NumPy's own is slower, and holds up other threads."""
    totals = counts.astype(int).cumsum().reshape(counts.shape)
    return totals - (totals[:, :1] - counts[:, :1])


@one_thread()
def recalibration(ill: np.ndarray, log_odds: np.ndarray) -> tuple[Platt, Platt]:
    """By maximum likelihood, the best line of slope 1 and the best of any slope. NaN for none."""
    x, ones, both = log_odds, np.ones(len(ill)), 0 < ill.sum() < len(ill)
    (shift,) = fit_logistic(ones[:, None], ill, offset=x) if both else [np.nan]
    # Where the risks separate the outcomes, or are all alike, no slope is best.
    overlap = both and x[ill].min() < x[~ill].max() and x[~ill].min() < x[ill].max()
    line = fit_logistic(np.column_stack([x, ones]), ill) if overlap else [np.nan] * 2
    return Platt(1.0, float(shift)), Platt(*map(float, line))


def _calibration(ill: np.ndarray, risk: np.ndarray) -> Statistic:
    """The slope of a logistic recalibration, and its intercept when the slope is held at one.

    Ours: for speed, a resample is refitted on narrow bands of log odds and not row by row. How far
    that moves the banded fit is added to the sample's exact one.
    """
    x, ones = logit(np.clip(risk, _LIMIT, 1 - _LIMIT)), np.ones(len(risk))
    shifted, line = recalibration(ill, x)
    edges = np.linspace(x.min(), x.max(), _FIT_BANDS)
    band = np.unique(np.digitize(x, edges), return_inverse=True)[1]
    middles = np.bincount(band, x) / np.bincount(band)
    design = np.column_stack([middles, np.ones(len(middles))])
    tally = tallying(band + len(middles) * ill, 2 * len(middles))

    def refit(weights: np.ndarray) -> np.ndarray:
        well, cases = np.split((tally @ weights).T, 2, axis=1)
        # What is left after a step is about the square of its size.
        fit = partial(fit_logistic, cases=cases, rows=well + cases, tolerance=0.02, steps=8)
        shifts = fit(design[:, 1:], offset=middles, start=shifted.intercept)
        return np.array([fit(design, start=line)[:, 0], shifts[:, 0]])

    with np.errstate(divide="ignore", invalid="ignore"):
        correction = np.array([[line.slope], [shifted.intercept]]) - refit(ones[:, None])
    return lambda weights: refit(weights) + correction
