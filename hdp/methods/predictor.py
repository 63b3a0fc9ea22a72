"""From codes to a risk in the training population. Folds and served models both end here, so what
is cross-validated is what is served."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from hdp.methods.averaging import Averaging, find_averaging
from hdp.methods.calibration import Platt
from hdp.methods.exhibit import Exhibit
from hdp.methods.gap_adjustment import GapAdjustment, fit_gap_adjustment

if TYPE_CHECKING:
    from hdp.methods.base import Classifier


@dataclass(frozen=True, eq=False)
class Predictor:
    estimator: "Classifier"
    calibration: Platt
    averaging: Averaging | None = None
    adjustment: GapAdjustment | None = None

    def with_averaging(self, codes: np.ndarray, outcomes: np.ndarray) -> Self:
        """Given the rows that the estimator was fitted on."""
        return replace(self, averaging=find_averaging(self._calibrated, codes, outcomes))

    def with_adjustment(self, codes: np.ndarray, outcomes: np.ndarray) -> Self:
        return replace(self, adjustment=fit_gap_adjustment(self._averaged, codes, outcomes.mean()))

    def log_odds(self, codes: np.ndarray) -> np.ndarray:
        log_odds = self._averaged(codes)
        return self.adjustment(log_odds, codes) if self.adjustment else log_odds

    def exhibits(self, codes: np.ndarray) -> list[Exhibit]:
        exhibits = self.estimator.exhibits(self.estimator.imputer_.fill(codes))
        return [exhibit.calibrated(self.calibration.slope) for exhibit in exhibits]

    def _averaged(self, codes: np.ndarray) -> np.ndarray:
        if self.averaging is None:
            return self._calibrated(codes)
        return self.averaging.log_odds(self._calibrated, codes)

    def _calibrated(self, codes: np.ndarray) -> np.ndarray:
        if not len(codes):
            return np.empty(0)
        return self.calibration(self.estimator.log_odds(self.estimator.imputer_.fill(codes)))
