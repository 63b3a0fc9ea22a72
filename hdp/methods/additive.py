"""Our additive model: a curve for each field, which may only run the way of its direction."""

from typing import ClassVar

import numpy as np
import scipy
from scipy.special import expit

from hdp.methods.base import Classifier
from hdp.methods.calibration import FIRM_PRECISION, losses
from hdp.methods.exhibit import Exhibit
from hdp.methods.numbers import Numbers
from hdp.methods.space import Between, Space
from hdp.methods.terms import curves

_KNOTS = np.array([0.005, *np.arange(1, 8) / 8, 0.995])  # quantiles; a curve is flat beyond them
_FEW_VALUES = 5  # each gets a knot of its own


class Additive(Classifier):
    """Logistic regression on a piecewise-linear function of each column.

    `slope` penalises a column's mean slope, and `bend` each piece's departure from that mean. So a
    curve is a straight line until the patients show otherwise.
    """

    space: ClassVar[Space] = {"slope": Between(3.0, 0.05, 100), "bend": Between(5.0, 0.02, 500)}
    starts = (
        {"slope": 0.1, "bend": 0.1},  # free
        {"slope": 0.3, "bend": 200.0},  # straight
        {"slope": 10.0, "bend": 30.0},  # and ever flatter, for fields that say little
        {"slope": 30.0, "bend": 100.0},
        {"slope": 100.0, "bend": 500.0},
    )
    trials = 7  # only those and the defaults: on a few hundred patients, more trials find luck
    evidence = 0.25
    inner_folds = 5
    calibration_precision = FIRM_PRECISION
    max_rows = 100_000

    def _fit(self, codes: np.ndarray, outcomes: np.ndarray, groups: np.ndarray | None) -> None:
        filled, labels = self._with_copies(codes, outcomes)
        weights = self._row_weights(len(labels), len(outcomes), groups)
        self.knots_ = [_knots(column) for column in self.imputer_.standardise(codes).T]
        pieces = np.array([len(knots) - 1 for knots in self.knots_])
        column = np.repeat(np.arange(len(pieces)), pieces)  # of each piece
        starts = np.concatenate([knots[:-1] for knots in self.knots_])
        ends = np.concatenate([knots[1:] for knots in self.knots_])
        ramps = np.clip(filled[:, column], starts, ends) - starts
        middles = np.average(ramps, axis=0, weights=weights)

        mean = (column[:, None] == column) / pieces[column]
        penalty = self.settings["slope"] * mean / pieces[column]
        penalty += self.settings["bend"] * (np.eye(len(column)) - mean)
        trends = self.imputer_.trends[column]
        self.intercept_, slopes = _solve(ramps - middles, labels, weights, penalty, trends)

        # Each curve as its height at each knot, with the average patient at zero.
        self.heights_ = [
            np.append(0, np.cumsum(slopes[own] * np.diff(knots))) - slopes[own] @ middles[own]
            for knots, own in zip(self.knots_, column == np.c_[: len(pieces)], strict=True)
        ]

    def to_numbers(self) -> Numbers:
        curves = map(np.array, zip(self.knots_, self.heights_, strict=True))
        return {"intercept": np.array(self.intercept_)} | {
            f"curve {i}": c for i, c in enumerate(curves)
        }

    def _restore(self, numbers: Numbers) -> None:
        curves = [numbers[f"curve {column}"] for column in range(len(self.imputer_.owner))]
        self.intercept_ = numbers["intercept"].item()
        self.knots_, self.heights_ = ([curve[row] for curve in curves] for row in (0, 1))

    def effects(self, filled: np.ndarray) -> np.ndarray:
        """Each column's part of the log odds."""
        columns = zip(filled.T, self.knots_, self.heights_, strict=True)
        return np.array([np.interp(*column) for column in columns]).T

    def log_odds(self, filled: np.ndarray) -> np.ndarray:
        return self.intercept_ + self.effects(filled).sum(axis=1)

    def exhibits(self, filled: np.ndarray) -> list[Exhibit]:
        return [curves(self.imputer_, self.effects)]


def _knots(column: np.ndarray) -> np.ndarray:
    known = column[~np.isnan(column)]
    distinct = np.unique(known)
    if len(distinct) <= _FEW_VALUES:
        return distinct if len(distinct) else np.zeros(1)
    knots = np.unique(np.quantile(known, _KNOTS))
    return knots if len(knots) > 1 else distinct[[0, -1]]


def _solve(
    design: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    penalty: np.ndarray,
    trends: np.ndarray,
) -> tuple[float, np.ndarray]:
    """The intercept and the slopes of least penalised log loss, no slope against its trend."""
    # In units of like curvature, the search needs a few times fewer steps.
    units = np.append(weights.sum() / 6, weights @ design**2 / 6 + penalty.diagonal()) ** -0.5

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        intercept, slopes = np.split(point * units, [1])
        log_odds, pull = design @ slopes + intercept, penalty @ slopes
        errors = weights * (expit(log_odds) - labels)
        gradient = np.append(errors.sum(), errors @ design + pull)
        return weights @ losses(log_odds, labels) + slopes @ pull / 2, gradient * units

    bounds = [(0 if trend > 0 else None, 0 if trend < 0 else None) for trend in (0, *trends)]
    start = np.zeros(len(units))
    found = (
        scipy.optimize.minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds).x
        * units
    )
    return float(found[0]), found[1:]
