"""Tuning, on inner folds of a training part and on nothing else."""

import json
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from hdp.methods.calibration import Platt, calibrated_loss, fit_platt, losses, subject_weights
from hdp.methods.registry import Budget
from hdp.tasks import Task

if TYPE_CHECKING:
    from hdp.methods.base import Classifier

Params = dict[str, Any]
Folds = list[tuple[np.ndarray, np.ndarray]]

# A trial this far behind the best, on the inner folds done so far, is not finished.
_HOPELESS = 0.02


@dataclass(frozen=True)
class Between:
    """A number, searched on a log scale unless its range reaches zero."""

    default: float
    low: float
    high: float


class Choice:
    """One of some values. The first is the default."""

    def __init__(self, *values: Any) -> None:
        self.values = values
        self.default = values[0]


Space = Mapping[str, Between | Choice]


def defaults(space: Space) -> Params:
    return {name: setting.default for name, setting in space.items()}


def stratified_folds(y: np.ndarray, groups: np.ndarray | None, count: int, seed: int) -> Folds:
    kind = StratifiedKFold if groups is None else StratifiedGroupKFold
    return list(kind(count, shuffle=True, random_state=seed).split(y, y, groups))


@dataclass(frozen=True)
class Tuned:
    """All that the inner folds found for one method."""

    params: Params
    calibration: Platt
    held_out: np.ndarray  # calibrated log odds of the training part, each from a fit without it


@dataclass
class Inner:
    """A training part. It is all that a search is given, so a test fold cannot reach it."""

    task: Task
    codes: np.ndarray
    outcomes: np.ndarray
    groups: np.ndarray | None
    budget: Budget
    seed: int
    prepared: Any = None  # the result of the method's `prepare` step
    members: Mapping[str, Tuned] = field(default_factory=dict)
    _held_out: dict[str, np.ndarray] = field(default_factory=dict)

    @property
    def weights(self) -> np.ndarray:
        return subject_weights(self.groups, len(self.outcomes))

    def folds(self, count: int) -> Folds:
        return stratified_folds(self.outcomes, self.groups, count, self.seed)

    def fold_by_fold(self, kind: type["Classifier"], params: Params) -> Iterator[np.ndarray]:
        """Held-out log odds after each inner fold, NaN for rows not yet reached."""
        log_odds = np.full(len(self.outcomes), np.nan)
        for fit, held in self.folds(kind.inner_folds):
            groups = None if self.groups is None else self.groups[fit]
            model = kind(self.task, params, self.seed)
            model.fit(self.codes[fit], self.outcomes[fit], groups)
            log_odds[held] = model.decision_function(self.codes[held])
            yield log_odds
        self._held_out[json.dumps(params, sort_keys=True)] = log_odds

    def held_out(self, kind: type["Classifier"], params: Params) -> np.ndarray:
        known = self._held_out.get(json.dumps(params, sort_keys=True))
        return list(self.fold_by_fold(kind, params))[-1] if known is None else known

    def loss(self, log_odds: np.ndarray) -> float:
        done = ~np.isnan(log_odds)
        return calibrated_loss(log_odds[done], self.outcomes[done], self.weights[done])

    def losses(self, log_odds: np.ndarray) -> np.ndarray:
        """Each person's calibrated log loss."""
        by_row = self.weights * losses(self.calibrated({}, log_odds).held_out, self.outcomes)
        if self.groups is None:
            return by_row
        return np.bincount(self.groups, by_row)[np.unique(self.groups)]

    def calibrated(self, params: Params, log_odds: np.ndarray) -> Tuned:
        calibration = fit_platt(log_odds, self.outcomes, self.weights)
        return Tuned(params, calibration, calibration(log_odds))


def tpe(inner: Inner, kind: type["Classifier"], space: Space, given: Params) -> Params:
    """Optuna's TPE on calibrated log loss, starting from the defaults.

    Another setting must beat the defaults by a standard error of the paired difference: on a few
    hundred patients, the best of many trials is otherwise mostly luck.
    """
    standard = {**defaults(space), **given}
    trials = inner.budget.trials(kind.trials)
    if trials <= 1:
        return standard
    import optuna

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    with warnings.catch_warnings(action="ignore", category=optuna.exceptions.ExperimentalWarning):
        sampler = optuna.samplers.TPESampler(n_startup_trials=max(2, trials // 3), seed=inner.seed)
    study = optuna.create_study(sampler=sampler)
    study.enqueue_trial(defaults(space))
    if "blank" in space:  # it helps on some tasks and hurts on others, so both are always tried
        study.enqueue_trial(defaults(space) | {"blank": False})
    best, best_path = standard, None
    for _ in range(trials):
        trial = study.ask()
        params = {**{name: _suggest(trial, name, one) for name, one in space.items()}, **given}
        path: list[float] = []
        for log_odds in inner.fold_by_fold(kind, params):
            path.append(inner.loss(log_odds))
            if best_path and path[-1] > best_path[len(path) - 1] + _HOPELESS:
                study.tell(trial, path[-1] - best_path[len(path) - 1] + best_path[-1])
                break
        else:
            study.tell(trial, path[-1])
            if best_path is None or path[-1] < best_path[-1]:
                best, best_path = params, path
    before, after = (inner.losses(inner.held_out(kind, params)) for params in (standard, best))
    return best if sure_gain(before, after, 1.0) > 0 else standard


def sure_gain(before: np.ndarray, after: np.ndarray, standard_errors: float) -> float:
    """The mean fall in people's losses, less this many standard errors of it."""
    gain = before - after
    return float(gain.mean() - standard_errors * gain.std() / np.sqrt(len(gain)))


def _suggest(trial: Any, name: str, setting: Between | Choice) -> Any:
    if isinstance(setting, Choice):
        return trial.suggest_categorical(name, setting.values)
    if isinstance(setting.default, int):
        return trial.suggest_int(name, setting.low, setting.high, log=setting.low > 0)
    value = trial.suggest_float(name, setting.low, setting.high, log=setting.low > 0)
    return float(f"{value:.3g}")
