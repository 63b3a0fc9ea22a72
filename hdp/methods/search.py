"""Tuning, on inner folds of a training part and on nothing else."""

import warnings
from typing import Any

import numpy as np

from hdp.methods.space import Between, Choice, Params, Space, defaults
from hdp.methods.training_part import EstimatorClass, TrainingPart

# A trial this far behind the best, on the inner folds done so far, is not finished.
_HOPELESS = 0.02


def tpe(part: TrainingPart, estimator_class: EstimatorClass, space: Space, given: Params) -> Params:
    """Optuna's TPE on calibrated log loss, starting from the defaults."""
    standard = {**defaults(space), **given}
    trials = part.budget.trials(estimator_class.trials)
    if trials <= 1:
        return standard
    import optuna

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    with warnings.catch_warnings(action="ignore", category=optuna.exceptions.ExperimentalWarning):
        sampler = optuna.samplers.TPESampler(n_startup_trials=max(2, trials // 3), seed=part.seed)
    study = optuna.create_study(sampler=sampler)
    study.enqueue_trial(defaults(space))
    if "blank" in space:  # it helps on some tasks and hurts on others, so both are always tried
        study.enqueue_trial(defaults(space) | {"blank": False})
    for start in estimator_class.starts:
        study.enqueue_trial(defaults(space) | start)
    best, best_path, precision = standard, None, estimator_class.calibration_precision
    for _ in range(trials):
        trial = study.ask()
        params = {**{name: _suggest(trial, name, one) for name, one in space.items()}, **given}
        path: list[float] = []
        for log_odds in part.fold_by_fold(estimator_class, params):
            path.append(part.loss(log_odds, precision))
            if best_path and path[-1] > best_path[len(path) - 1] + _HOPELESS:
                study.tell(trial, path[-1] - best_path[len(path) - 1] + best_path[-1])
                break
        else:
            study.tell(trial, path[-1])
            if best_path is None or path[-1] < best_path[-1]:
                best, best_path = params, path
    return unless_luck(part, estimator_class, standard, best)


def unless_luck(
    part: TrainingPart, estimator_class: EstimatorClass, standard: Params, best: Params
) -> Params:
    """`best` must beat `standard` by more than the noise of the paired difference: on a few hundred
    patients, the best of many trials is otherwise mostly luck."""
    before, after = (part.losses_of(estimator_class, params) for params in (standard, best))
    return best if gain_lower_bound(before, after, estimator_class.evidence) > 0 else standard


def gain_lower_bound(before: np.ndarray, after: np.ndarray, standard_errors: float) -> float:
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
