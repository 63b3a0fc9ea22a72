"""The rows that one model may learn from, and their inner folds."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hdp.methods.budget import Budget
from hdp.methods.calibration import (
    PRECISION,
    Platt,
    calibrated_loss,
    fit_platt,
    losses,
    subject_weights,
)
from hdp.methods.space import Params
from hdp.tasks import Task

Folds = list[tuple[np.ndarray, np.ndarray]]
EstimatorClass = type[Any]  # a subclass of `base.Classifier`, which builds on this module


def stratified_folds(y: np.ndarray, groups: np.ndarray | None, count: int, seed: int) -> Folds:
    from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

    splitter = StratifiedKFold if groups is None else StratifiedGroupKFold
    return list(splitter(count, shuffle=True, random_state=seed).split(y, y, groups))


@dataclass(frozen=True)
class Tuned:
    """All that the inner folds found for one method."""

    params: Params
    calibration: Platt
    held_out: np.ndarray  # calibrated log odds of the training part, each from a fit without it


@dataclass
class TrainingPart:
    """All that a search is given, so a test fold cannot reach it."""

    task: Task
    codes: np.ndarray
    outcomes: np.ndarray
    groups: np.ndarray | None
    budget: Budget
    seed: int
    prepared: Any = None  # the result of the method's `prepare` step
    members: Mapping[str, Tuned] = field(default_factory=dict)
    _held_out: dict[tuple, np.ndarray] = field(default_factory=dict, init=False)
    _folds: dict[int, Folds] = field(default_factory=dict, init=False)
    _selected: dict[tuple, Any] = field(default_factory=dict, init=False)

    @property
    def weights(self) -> np.ndarray:
        return subject_weights(self.groups, len(self.outcomes))

    def folds(self, count: int) -> Folds:
        if count not in self._folds:
            self._folds[count] = stratified_folds(self.outcomes, self.groups, count, self.seed)
        return self._folds[count]

    def without_fold(self, select: Callable[["TrainingPart"], Any], count: int, fold: int) -> Any:
        """What `select` finds without one of `count` inner folds, found once for all trials."""
        if (key := (select, count, fold)) not in self._selected:
            rows = self.folds(count)[fold][0]
            groups = None if self.groups is None else self.groups[rows]
            rest = self.codes[rows], self.outcomes[rows], groups
            self._selected[key] = select(TrainingPart(self.task, *rest, self.budget, self.seed))
        return self._selected[key]

    def inner_fits(
        self, estimator_class: EstimatorClass, params: Params
    ) -> Iterator[tuple[Any, np.ndarray]]:
        """Each inner fold's model, and the rows that it has not seen."""
        for fold, (fit, held) in enumerate(self.folds(estimator_class.inner_folds)):
            groups = None if self.groups is None else self.groups[fit]
            own = estimator_class.reselected(params, self, fold)
            model = estimator_class(self.task, own, self.seed)
            yield model.fit(self.codes[fit], self.outcomes[fit], groups), held

    def fold_by_fold(self, estimator_class: EstimatorClass, params: Params) -> Iterator[np.ndarray]:
        """Held-out log odds after each inner fold, NaN for rows not yet reached."""
        log_odds = np.full(len(self.outcomes), np.nan)
        for model, held in self.inner_fits(estimator_class, params):
            log_odds[held] = model.decision_function(self.codes[held])
            yield log_odds
        self.remember(estimator_class, params, log_odds)

    def remember(
        self, estimator_class: EstimatorClass, params: Params, held_out: np.ndarray
    ) -> None:
        self._held_out[_key(estimator_class, params)] = held_out

    def held_out(self, estimator_class: EstimatorClass, params: Params) -> np.ndarray:
        known = self._held_out.get(_key(estimator_class, params))
        return list(self.fold_by_fold(estimator_class, params))[-1] if known is None else known

    def loss(self, log_odds: np.ndarray, precision: float = PRECISION) -> float:
        done = ~np.isnan(log_odds)
        return calibrated_loss(log_odds[done], self.outcomes[done], self.weights[done], precision)

    def losses(self, log_odds: np.ndarray, precision: float = PRECISION) -> np.ndarray:
        """Each person's calibrated log loss."""
        by_row = self.weights * losses(
            self.calibrated({}, log_odds, precision).held_out, self.outcomes
        )
        if self.groups is None:
            return by_row
        return np.bincount(self.groups, by_row)[np.unique(self.groups)]

    def losses_of(self, estimator_class: EstimatorClass, params: Params) -> np.ndarray:
        held_out = self.held_out(estimator_class, params)
        return self.losses(held_out, estimator_class.calibration_precision)

    def calibrated(
        self, params: Params, log_odds: np.ndarray, precision: float = PRECISION
    ) -> Tuned:
        calibration = fit_platt(log_odds, self.outcomes, self.weights, precision)
        return Tuned(params, calibration, calibration(log_odds))


def _key(estimator_class: EstimatorClass, params: Params) -> tuple[EstimatorClass, str]:
    return estimator_class, json.dumps(params, sort_keys=True)
