"""ROC, precision-recall, calibration and decision curves, with pointwise 95% intervals."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hdp.evaluation.intervals import (
    Risks,
    Statistic,
    bootstrap,
    columns,
    jeffreys,
    stacked,
    subjects,
    summary,
    tallying,
)

TREAT_ALL, TREAT_NONE = "Treat all", "Treat none"
DECISION_THRESHOLDS = np.arange(1, 100) / 100
_MOST_POINTS = 200

Axes = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]


def roc_curve(outcomes: ArrayLike, risks: Risks, groups: ArrayLike | None = None) -> pd.DataFrame:
    """`model`, `threshold`, `false_positive_rate`, `sensitivity`, and its `low` and `high`."""

    def axes(tp: np.ndarray, fp: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return fp / fp[-1], tp / tp[-1]

    return _traced(outcomes, risks, groups, axes, "false_positive_rate", "sensitivity")


def precision_recall_curve(
    outcomes: ArrayLike, risks: Risks, groups: ArrayLike | None = None
) -> pd.DataFrame:
    """`model`, `threshold`, `sensitivity`, `precision`, and its `low` and `high`."""

    def axes(tp: np.ndarray, fp: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return tp / tp[-1], np.where(tp + fp > 0, tp / (tp + fp), 1)

    curve = _traced(outcomes, risks, groups, axes, "sensitivity", "precision")
    return curve[np.isfinite(curve["threshold"])].reset_index(drop=True)


def calibration_curve(
    outcomes: ArrayLike, risks: Risks, groups: ArrayLike | None = None, bins: int | None = None
) -> pd.DataFrame:
    """`model`, `predicted`, `observed`, `low`, `high` and `patients`, in groups of equal size:
    by default ten, or fewer where that would leave under 25 rows in each."""
    ill = np.asarray(outcomes) == 1
    count = bins or int(np.clip(len(ill) // 25, 2, 10))

    def curve(risk: np.ndarray) -> pd.DataFrame:
        edges = np.quantile(risk, np.arange(1, count) / count)
        rows = pd.DataFrame({"risk": risk, "ill": ill, "subject": subjects(groups, len(ill))})
        bands = rows.groupby(np.searchsorted(edges, risk))
        table = bands.agg(predicted=("risk", "mean"), observed=("ill", "mean"))
        low, high = jeffreys(table["observed"], bands["subject"].nunique())
        return table.assign(low=low, high=high, patients=bands.size())

    return stacked({name: curve(risk) for name, risk in columns(risks).items()})


def decision_curve(
    outcomes: ArrayLike,
    risks: Risks,
    groups: ArrayLike | None = None,
    thresholds: ArrayLike = DECISION_THRESHOLDS,
) -> pd.DataFrame:
    """`model`, `threshold`, `net_benefit` with `low` and `high`, and the net interventions
    `avoided` per patient, against treating all, with `avoided_low` and `avoided_high`.

    Treating all and treating none are rows like any model (Vickers and Elkin, 2006).
    """
    ill, cuts = np.asarray(outcomes) == 1, np.unique(np.asarray(thresholds, dtype=float))
    everyone = {**columns(risks), TREAT_ALL: np.ones(len(ill)), TREAT_NONE: np.zeros(len(ill))}
    counters = {name: _positives(ill, risk, cuts[::-1]) for name, risk in everyone.items()}
    odds = (cuts / (1 - cuts))[:, None]
    benefits = {
        name: (tp[-2::-1] - odds * fp[-2::-1]) / (tp[-1] + fp[-1])
        for name, (tp, fp) in bootstrap(counters, len(ill), groups).items()
    }

    def curve(benefit: np.ndarray) -> pd.DataFrame:
        avoided = summary((benefit - benefits[TREAT_ALL]) / odds).values()
        named = dict(zip(("avoided", "avoided_low", "avoided_high"), avoided, strict=True))
        return pd.DataFrame({"threshold": cuts, **summary(benefit, "net_benefit"), **named})

    return stacked({name: curve(benefit) for name, benefit in benefits.items()})


def risk_distribution(outcomes: ArrayLike, risk: ArrayLike, bins: int = 20) -> pd.DataFrame:
    """`outcome`, each band’s middle `risk`, its `patients`, and `share` of that outcome."""
    edges, tables = np.arange(bins + 1) / bins, []
    for outcome in (0, 1):
        counts = np.histogram(np.asarray(risk)[np.asarray(outcomes) == outcome], edges)[0]
        bands = {"outcome": outcome, "risk": edges[:-1] + 0.5 / bins, "patients": counts}
        tables.append(pd.DataFrame(bands | {"share": counts / max(1, counts.sum())}))
    return pd.concat(tables, ignore_index=True)


def _positives(ill: np.ndarray, risk: np.ndarray, falling: np.ndarray) -> Statistic:
    """True and false positives at each of these falling thresholds, and lastly among everyone."""
    first_called, steps = np.searchsorted(-falling, -risk), len(falling) + 1
    tally = tallying(first_called + steps * ~ill, 2 * steps)
    return lambda weights: (tally @ weights).reshape(2, steps, -1).cumsum(axis=1)


def _traced(
    outcomes: ArrayLike, risks: Risks, groups: ArrayLike | None, axes: Axes, x: str, y: str
) -> pd.DataFrame:
    """A curve through falling thresholds. Each resample's curve is read at the sample's own x."""
    ill, cuts, counters = np.asarray(outcomes) == 1, {}, {}
    for name, risk in columns(risks).items():
        distinct = np.unique(risk)[::-1]
        picks = np.linspace(0, len(distinct) - 1, min(len(distinct), _MOST_POINTS)).round()
        cuts[name] = np.append(np.inf, distinct[picks.astype(int)])
        counters[name] = _positives(ill, risk, cuts[name])

    tables = {}
    for name, (tp, fp) in bootstrap(counters, len(ill), groups).items():
        with np.errstate(divide="ignore", invalid="ignore"):
            across, up = axes(tp[:-1], fp[:-1])
        defined = (tp[-1] > 0) & (fp[-1] > 0)
        pairs = zip(across.T[defined][1:], up.T[defined][1:], strict=True)
        read = [np.interp(across[:, 0], *pair) for pair in pairs] or [np.nan * up[:, 0]]
        band = summary(np.column_stack([up[:, 0], *read]), y)
        tables[name] = pd.DataFrame({"threshold": cuts[name], x: across[:, 0], **band})
    return stacked(tables)
