"""Whatever gives a risk: a fitted model or a published score. Curves and validation take either."""

from typing import Protocol

import numpy as np
import pandas as pd
from scipy.special import expit


class RiskSource(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def label(self) -> str: ...

    @property
    def fields(self) -> tuple[str, ...]:
        """The names of those that it uses."""

    def covers(self, patients: pd.DataFrame) -> np.ndarray:
        """Which patients it applies to."""

    def log_odds(self, patients: pd.DataFrame) -> np.ndarray:
        """Of patients whom it covers."""


def risk_of(source: RiskSource, patients: pd.DataFrame) -> np.ndarray:
    """NaN for a patient whom it does not cover."""
    covered, risk = source.covers(patients), np.full(len(patients), np.nan)
    risk[covered] = expit(source.log_odds(patients[covered]))
    return risk
