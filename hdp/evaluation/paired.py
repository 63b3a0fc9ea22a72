"""Is the difference between two models real? Tests on the same patients, corrected by Holm."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import bdtr, chdtrc, ndtr

from hdp.evaluation.intervals import Risks, columns, subjects, summary
from hdp.evaluation.metrics import METRICS, Thresholds, calls, resampled

TESTED = ("auc", "log_loss", "accuracy")
LEVEL = 0.05


def holm(p_values: ArrayLike) -> np.ndarray:
    p = np.asarray(p_values, dtype=float)
    order, adjusted = np.argsort(p), np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def mcnemar(first: ArrayLike, second: ArrayLike, groups: ArrayLike | None = None) -> float:
    """The exact p value, from whether each of two models was right about each row.

    Rows of one subject are not independent, so with `groups` it is Durkalski's clustered form.
    """
    gain = np.asarray(first, dtype=int) - np.asarray(second, dtype=int)
    if groups is None:
        wins, losses = (gain > 0).sum(), (gain < 0).sum()
        return min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)))
    owner = subjects(groups, len(gain))
    means = np.bincount(owner, gain) / np.bincount(owner)
    return float(chdtrc(1, means.sum() ** 2 / (means @ means))) if means.any() else 1.0


def paired_tests(
    outcomes: ArrayLike,
    risks: Risks,
    reference: str,
    groups: ArrayLike | None = None,
    thresholds: Thresholds = 0.5,
    resamples: Mapping[str, np.ndarray] | None = None,
) -> pd.DataFrame:
    """Every other `model` against the reference, on each `metric` of TESTED: the `difference`
    (model minus reference), its `low` and `high`, `p`, and `p_holm` across the models.

    For AUC and log loss, p is from the paired bootstrap's standard error, which unlike a count of
    resamples can be small enough to survive correction. For accuracy it is McNemar's.
    `resamples` saves time for a caller who already has `resampled` of the same arguments.
    """
    pairs = [(name, reference) for name in risks if name != reference]
    return _tested(outcomes, risks, pairs, groups, thresholds, resamples).drop(columns="reference")


def every_pair(
    outcomes: ArrayLike,
    risks: Risks,
    groups: ArrayLike | None = None,
    thresholds: Thresholds = 0.5,
    resamples: Mapping[str, np.ndarray] | None = None,
) -> pd.DataFrame:
    """`paired_tests` with each model as the `reference`, and `p_holm` across all the pairs.

    Corrected for one reference at a time, a pair could get another verdict when it was swapped.
    """
    pairs = list(combinations(risks, 2))
    tests = _tested(outcomes, risks, pairs, groups, thresholds, resamples)
    swapped = tests.assign(
        model=tests["reference"],
        reference=tests["model"],
        difference=-tests["difference"],
        low=-tests["high"],
        high=-tests["low"],
    )
    return pd.concat([tests, swapped], ignore_index=True)


def _tested(
    outcomes: ArrayLike,
    risks: Risks,
    pairs: Sequence[tuple[str, str]],
    groups: ArrayLike | None,
    thresholds: Thresholds,
    resamples: Mapping[str, np.ndarray] | None,
) -> pd.DataFrame:
    risks, ill = columns(risks), np.asarray(outcomes) == 1
    found = resamples or resampled(outcomes, risks, groups, thresholds)
    right = {name: calls(name, risk, thresholds) == ill for name, risk in risks.items()}
    rows = []
    for name, reference in pairs:
        differences = dict(zip(METRICS, found[name] - found[reference], strict=True))
        for metric in TESTED:
            gap = differences[metric]
            if metric == "accuracy":
                p = mcnemar(right[name], right[reference], groups)
            else:
                p = 2 * ndtr(-abs(gap[0]) / max(np.nanstd(gap[1:], ddof=1), 1e-9))
            rows.append((name, reference, metric, *map(float, summary(gap).values()), p))
    names = ["model", "reference", "metric", "difference", "low", "high", "p"]
    table = pd.DataFrame(rows, columns=names)
    return table.assign(p_holm=table.groupby("metric")["p"].transform(holm))


def verdict(tests: pd.DataFrame, model: str, label: str, reference_label: str) -> str:
    """One model's rows of `paired_tests`, for a reader who is no statistician."""
    own = tests[tests["model"] == model].set_index("metric")
    skills = {
        "auc": "ranking patients by risk",
        "log_loss": "giving accurate probabilities",
        "accuracy": "calling patients positive or negative",
    }
    won: dict[str, list[str]] = {}
    real = own["p_holm"] < LEVEL
    for metric in own.index[real]:
        ahead = own.loc[metric, "difference"] * METRICS[metric].better > 0
        won.setdefault(label if ahead else reference_label, []).append(skills[metric])
    count = tests["model"].nunique()
    if "reference" in tests:  # one reference's rows of `every_pair`
        count = count * (count + 1) // 2
    allowing = f", allowing for {count} comparisons" if count > 1 else ""
    if not won:
        return (
            f"These patients do not show that either {reference_label} or {label} is better: "
            f"differences this small can arise by chance{allowing}."
        )
    claims = "; ".join(f"{name} is better at {' and at '.join(at)}" for name, at in won.items())
    unsettled = " or at ".join(skills[metric] for metric in own.index[~real])
    rest = f" Neither is clearly better at {unsettled}." if unsettled else ""
    return f"{claims}. That is more than chance would explain{allowing}.{rest}"
