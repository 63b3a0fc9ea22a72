"""The last step of every model, which keeps a test not done from moving the risk.

A gap is filled with its expected value, but the risk at that value is not the expected risk where
a field's effect bends. The adjustment depends only on which fields are unknown, and never on what
the others show, so it keeps every direction. It is fitted by hiding fields of training patients
and asking for the same mean risk. It never sees who had the outcome, so a gap cannot come to stand
for a hospital.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from hdp.methods.averaging import Scorer
from hdp.methods.logistic import fit_logistic

_ROWS = 15_000  # scored in all, with one field hidden
# Where over a twentieth lack a test, those who had it are a chosen group, and hiding it may
# rightly move their mean risk by this much.
_OFTEN_LACKING, _TOLERANCE = 0.05, 0.015
_PRECISION = 1.0


@dataclass(frozen=True)
class GapAdjustment:
    offsets: list[float]  # added to the log odds for each field that is unknown
    shares: list[float]  # of what the model knows, that each field brings
    level: float = 0.0  # added for everyone, so that the mean risk stays as it was
    # As less is known, the log odds are multiplied by 1 - `shrinkage` and moved by `shift`, both in
    # proportion to the square of the share unknown. With nothing known they are the prevalence's.
    shrinkage: float = 0.0
    shift: float = 0.0

    def __call__(self, log_odds: np.ndarray, codes: np.ndarray) -> np.ndarray:
        moved = log_odds + np.isnan(codes) @ np.array(self.offsets) + self.level
        return moved + self.ignorance(codes) * (self.shift - self.shrinkage * moved)

    def ignorance(self, codes: np.ndarray) -> np.ndarray:
        return (np.isnan(codes) @ np.array(self.shares)) ** 2


def fit_gap_adjustment(score: Scorer, codes: np.ndarray, prevalence: float) -> GapAdjustment:
    rng, width = np.random.default_rng(0), codes.shape[1]
    patients = rng.permutation(codes)[: max(200, _ROWS // width)]
    before, offsets, shares = score(patients), np.zeros(width), np.zeros(width)
    for field, known in enumerate(~np.isnan(patients.T)):
        if not known.any():
            continue
        after = score(np.where(np.arange(width) == field, np.nan, patients[known]))
        tolerance = _TOLERANCE * (1 - known.mean() > _OFTEN_LACKING)
        was = expit(before[known]).mean()
        offsets[field] = _offset(
            after, np.clip(expit(after).mean(), was - tolerance, was + tolerance)
        )
        shares[field] = np.mean((after - before[known]) ** 2)
    shares /= max(shares.sum(), 1e-9)
    found = GapAdjustment(offsets.round(6).tolist(), shares.round(6).tolist())
    found = replace(found, level=_offset(found(before, patients), expit(before).mean()))

    nothing = np.full((1, width), np.nan)
    start, base = found(score(nothing), nothing)[0], logit(prevalence)
    twice = np.vstack([patients, patients])
    hidden = np.where(rng.random(twice.shape) < rng.random((len(twice), 1)), np.nan, twice)
    after, ignorance = found(score(hidden), hidden), found.ignorance(hidden)
    (shrinkage,) = fit_logistic(
        np.c_[ignorance * (start - after)],
        np.tile(expit(found(before, patients)), 2),
        offset=after + ignorance * (base - start),
        precision=_PRECISION,
    ).clip(0, 0.9)
    shift = base - start * (1 - shrinkage)
    return replace(found, shrinkage=round(float(shrinkage), 6), shift=round(float(shift), 6))


def _offset(log_odds: np.ndarray, mean_risk: float) -> float:
    """What must be added for this mean risk."""
    ones = np.ones(len(log_odds))
    (offset,) = fit_logistic(np.c_[ones], mean_risk * ones, offset=log_odds, precision=_PRECISION)
    return round(float(offset), 6)
