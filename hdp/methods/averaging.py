"""The risk when a decisive field is not known.

The imputer fills a gap with its expected value, which serves while risk changes smoothly. Where it
jumps at a cut-off, the risk at the mean is not the mean risk: the mean troponin is a raised one, so
a patient without the test would be called ill. The risk is then averaged over real values instead.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy
from scipy.special import expit

from hdp.methods.calibration import to_log_odds

Scorer = Callable[[np.ndarray], np.ndarray]  # from codes to calibrated log odds

_RECIPIENTS, _STAND_INS = 16, 6
# Hiding a perfect predictor changes a risk by twice the outcome's variance, on average. A field
# that comes this near is decisive even if its mean happens to lie on the cut-off.
_SETTLES = 0.85


class Averaging(NamedTuple):
    codes: np.ndarray  # a row for each, with values for the decisive fields only
    shares: np.ndarray  # of the training patients that each stands for

    def log_odds(self, score: Scorer, codes: np.ndarray) -> np.ndarray:
        lacking = np.isnan(codes[:, ~np.isnan(self.codes).all(axis=0)]).any(axis=1)
        if not lacking.any():
            return score(codes)
        own, found = codes[lacking, None], np.empty(len(codes))
        risks = _risks(score, np.where(np.isnan(own), self.codes, own))
        found[lacking], found[~lacking] = to_log_odds(risks @ self.shares), score(codes[~lacking])
        return found


def _decisive_shift(outcomes: np.ndarray) -> float:
    """How far hiding a field may move the mean risk: about a third of a unit of log odds, which is
    8 points at a prevalence of a half."""
    return 0.32 * outcomes.var()


def find_averaging(score: Scorer, codes: np.ndarray, outcomes: np.ndarray) -> Averaging:
    """A few training patients whose decisive values between them act as everyone's do."""
    count = int(min(60 / outcomes.var(), 3000))  # more where the outcome is rare
    patients = np.random.default_rng(0).permutation(codes)[:count]
    fields, known = np.eye(patients.shape[1], dtype=bool)[:, None], ~np.isnan(patients)
    changes = _risks(score, np.where(fields, np.nan, patients)) - _risks(score, patients)
    counts = np.maximum(known.sum(axis=0), 20)  # a few prove nothing
    decisive = np.abs(changes.sum(axis=1)) / counts > _decisive_shift(outcomes)
    decisive |= np.abs(changes).sum(axis=1) / counts > _SETTLES * 2 * outcomes.var()
    if not decisive.any():
        return Averaging(patients[:0], np.empty(0))

    had = known[:, decisive].sum(axis=1)
    donors = np.where(decisive, patients[had >= np.sort(had)[-_STAND_INS]], np.nan)
    # Each donor is described by what each of their values does to some other patients' risks.
    lent = np.where(fields[decisive, None], donors[:, None], patients[:_RECIPIENTS])
    effects = _risks(score, lent).mean(axis=2).T
    hierarchy = scipy.cluster.hierarchy
    kinds = hierarchy.fcluster(hierarchy.linkage(effects, "ward"), _STAND_INS, "maxclust")
    groups = [np.flatnonzero(kinds == kind) for kind in np.unique(kinds)]
    typical = [
        rows[np.linalg.norm(effects[rows] - effects[rows].mean(axis=0), axis=1).argmin()]
        for rows in groups
    ]
    return Averaging(donors[typical], np.array([len(rows) for rows in groups]) / len(donors))


def _risks(score: Scorer, codes: np.ndarray) -> np.ndarray:
    """Of an array of any shape whose last axis is the fields."""
    return expit(score(codes.reshape(-1, codes.shape[-1]))).reshape(codes.shape[:-1])
