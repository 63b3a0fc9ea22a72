"""Decision points: below one, disease is unlikely; above the other, likely; between, test."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from hdp.evaluation.threshold import at_threshold
from hdp.methods.calibration import to_log_odds

if TYPE_CHECKING:
    from hdp.risk.model import RiskModel


class DecisionPoints(NamedTuple):
    low: float = 0.15
    high: float = 0.85

    def zone(self, risk: np.ndarray | float) -> np.ndarray:
        """0 below the lower point, 2 above the upper, else 1; in whole percentages, as shown."""
        shown = np.round(100 * np.asarray(risk))
        return (shown >= round(100 * self.low)).astype(int) + (shown > round(100 * self.high))

    def describe(self, risk: float) -> str:
        return (
            f"Below the {self.low:.0%} decision point",
            f"Between the {self.low:.0%} and {self.high:.0%} decision points",
            f"Above the {self.high:.0%} decision point",
        )[int(self.zone(risk))]


class EscBands(NamedTuple):
    """The decision points of the 2024 ESC guideline (doi:10.1093/eurheartj/ehae177): the top of
    each band of likelihood but the last."""

    very_low: float = 0.05
    low: float = 0.15
    moderate: float = 0.50
    high: float = 0.85

    def zone(self, risk: np.ndarray | float) -> np.ndarray:
        """From 0 for very low to 4 for very high; in whole percentages, as shown."""
        return np.searchsorted(np.round(100 * np.array(self)), np.round(100 * np.asarray(risk)))

    def describe(self, risk: float) -> str:
        return ("Very low", "Low", "Moderate", "High", "Very high")[int(self.zone(risk))]

    def suggestion(self, risk: float, has_calcium_score: bool) -> str:
        """For a patient who has had no imaging."""
        return (
            "that further testing may be deferred",
            "CT angiography" if has_calcium_score else "a calcium score, or CT angiography",
            "CT angiography or stress imaging",
            "stress imaging",
            "invasive angiography",
        )[int(self.zone(risk))]


Points = DecisionPoints | EscBands


def held_out_performance(model: "RiskModel", points: Points) -> pd.DataFrame:
    """Sensitivity, specificity and predictive values at each point, in the model's setting.

    Empty in the `clinic` setting, for which we have no patients.
    """
    if model.clinic:
        return pd.DataFrame(columns=["point", "measure", "estimate", "low", "high"])
    patients = model.training_patients
    dataset, risks = patients.dataset, expit(model.setting(to_log_odds(patients.held_out)))
    tables = [
        at_threshold(dataset.outcomes, risks, point, model.setting.prevalence, dataset.groups)
        for point in points
    ]
    return pd.concat(tables, keys=points, names=["point"]).reset_index("point")
