"""The 95% range of an estimate: how well the training patients pin down a patient like this one.

It is the range of a logistic regression of the outcome on the held-out log odds and on every
column. So it covers both the calibration and each finding's weight, and it widens for findings
that few patients had. It covers neither tests not done nor a change of population.
"""

from dataclasses import dataclass

import numpy as np

from hdp.methods.calibration import subject_weights, to_log_odds
from hdp.methods.imputer import Imputer

LOG_ODDS = 1  # their place among the terms
_PRECISION = 4.0  # a prior deviation of 0.5 for each weight, as in the calibration


@dataclass(frozen=True, eq=False)
class Uncertainty:
    imputer: Imputer
    covariance: np.ndarray

    def terms(self, codes: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
        """`log_odds` are those of the training population."""
        columns = np.nan_to_num(self.imputer.standardise(codes))
        return np.column_stack([np.ones(len(codes)), log_odds, columns])

    def half_width(self, terms: np.ndarray) -> np.ndarray:
        """In log odds: of patients' `terms`, or of differences between them."""
        return 1.96 * np.sqrt(np.einsum("ij,ij->i", terms @ self.covariance, terms))


def find_uncertainty(
    imputer: Imputer, codes: np.ndarray, held_out: np.ndarray, groups: np.ndarray | None
) -> Uncertainty:
    terms = Uncertainty(imputer, np.empty(0)).terms(codes, to_log_odds(held_out))
    weights = subject_weights(groups, len(codes)) * held_out * (1 - held_out)
    information = (terms.T * weights) @ terms + _PRECISION * np.eye(terms.shape[1])
    return Uncertainty(imputer, np.linalg.inv(information))
