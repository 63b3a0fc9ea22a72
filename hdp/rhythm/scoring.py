"""How well AF was found: a row per record, and a summary per model and data set."""

import numpy as np
import pandas as pd

from hdp.rhythm.corpus import Record
from hdp.rhythm.decision import burden

BLOCK = 64  # intervals; sensitivity, specificity and F1 count blocks, each judged by its majority
_RESAMPLES = 2000
_LEAST_BURDEN = 1.0  # percent, for the mean percentage error


def score_record(record: Record, found: np.ndarray) -> dict[str, str | float]:
    """`found` says, for each usable interval, whether the model called it AF."""
    intervals, af = record.series, record.labels
    truth, call = (
        flags[: len(flags) // BLOCK * BLOCK].reshape(-1, BLOCK).mean(axis=1) > 0.5
        for flags in (af, found)
    )
    return {
        "record": record.name,
        "hours": intervals.sum() / 3600,
        "burden": 100 * burden(af, intervals),
        "estimate": 100 * burden(found, intervals),
        "true_af": np.sum(truth & call),
        "false_af": np.sum(~truth & call),
        "missed_af": np.sum(truth & ~call),
        "true_other": np.sum(~truth & ~call),
    }


def summarise(records: pd.DataFrame, by: tuple[str, ...] = ("model", "set")) -> pd.DataFrame:
    """Burden errors are in percentage points, with a 95% bootstrap range over records."""
    return records.groupby(list(by), sort=False).apply(_summary).reset_index()


def _summary(records: pd.DataFrame) -> pd.Series:
    hits, false, missed, others = records[["true_af", "false_af", "missed_af", "true_other"]].sum()
    error = (records["estimate"] - records["burden"]).abs().to_numpy()
    size = (records["estimate"] + records["burden"]).to_numpy() / 2
    resampled = np.random.default_rng(0).choice(error, (_RESAMPLES, len(error))).mean(axis=1)
    burdens = records["burden"].to_numpy()
    enough = burdens >= _LEAST_BURDEN
    has_af = hits + missed > 0
    return pd.Series(
        {
            "records": len(records),
            "hours": records["hours"].sum(),
            "sensitivity": hits / (hits + missed) if has_af else np.nan,
            "specificity": others / (others + false) if others + false else np.nan,
            "f1": 2 * hits / (2 * hits + false + missed) if has_af else np.nan,
            "mae": error.mean(),
            "mae_low": np.quantile(resampled, 0.025),
            "mae_high": np.quantile(resampled, 0.975),
            "rmse": np.sqrt(np.mean(error**2)),
            # Equation 22. Ours: a record with no AF, and none found, has no error.
            "smape": 100 * np.divide(error, size, out=np.zeros_like(error), where=size > 0).mean(),
            # Equation 24. Ours: it divides by the true burden, so records near none are left out.
            "mpe": 100 * np.mean(error[enough] / burdens[enough]) if enough.any() else np.nan,
        }
    )
