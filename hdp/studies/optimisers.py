"""EAVSRO against four other optimisers, at equal numbers of evaluations, on the paper's two costs.

This compares optimisers, not classifiers: both costs are the ones being minimised, on Cleveland.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hdp.methods import ad_svm
from hdp.methods.eavsro import Variant, minimise
from hdp.studies.datasets import DATASETS
from hdp.studies.trials import Plan, Tables, resumably
from hdp.tasks import Dataset

Cost = Callable[[np.ndarray], float]

_POPULATIONS: dict[str, Variant] = {
    "EAVSRO": "eavsro",
    "Random step (SRO)": "sro",
    "Northern Goshawk": "goshawk",
}
OPTIMISERS = (*_POPULATIONS, "Random search", "TPE")
_POINTS = 50  # of each curve that are stored


def run(plan: Plan) -> Tables:
    dataset, tables = DATASETS["cleveland"], []
    problems = {
        "weights": (weighting, 10, plan.count(50, paper=50), plan.count(10, paper=30)),
        "network": (tuning, plan.count(6, paper=10), plan.count(6, paper=50), plan.count(5, 10)),
    }
    for problem, (solve, population, iterations, runs) in problems.items():
        calls = [
            partial(solve, plan, dataset, name, population, iterations, plan.seed + run)
            for name in OPTIMISERS
            for run in range(runs)
        ]
        found = np.reshape(resumably(dataset, "Optimisers", calls), (len(OPTIMISERS), runs, -1))
        steps = np.unique(np.linspace(0, found.shape[2] - 1, _POINTS).round().astype(int))
        for name, histories in zip(OPTIMISERS, found[:, :, steps], strict=True):
            low, cost, high = np.percentile(histories, [0, 50, 100], axis=0)
            labels = {"problem": problem, "optimiser": name, "runs": runs, "evaluations": steps + 1}
            tables.append(pd.DataFrame(labels | {"cost": cost, "low": low, "high": high}))
    return {"optimisers": pd.concat(tables, ignore_index=True)}


def best_weighted_score(scores: np.ndarray) -> float:
    """The closed form: the best fields start at the least weight, and what is left of the fixed
    sum goes to them in order of score."""
    kept = np.sort(scores)[::-1][: ad_svm.MAX_FIELDS]
    room = ad_svm.MAX_WEIGHT - ad_svm.MIN_WEIGHT
    spare = len(kept) * (ad_svm.MEAN_WEIGHT - ad_svm.MIN_WEIGHT)
    return float(kept @ (ad_svm.MIN_WEIGHT + np.clip(spare - room * np.arange(len(kept)), 0, room)))


def weighting(plan: Plan, dataset: Dataset, name: str, *effort: int) -> np.ndarray:
    """Equation 4, as a multiple of its exact minimum."""
    scores = ad_svm.chi_squares(plan.part(dataset, np.arange(len(dataset.outcomes))))
    cost = partial(ad_svm.weighting_cost, scores=scores)
    box = np.zeros(len(scores)), np.ones(len(scores))
    return history(name, cost, *box, *effort) * best_weighted_score(scores)


def tuning(plan: Plan, dataset: Dataset, name: str, *effort: int) -> np.ndarray:
    """Equation 9, on three inner folds."""
    part = plan.part(dataset, np.arange(len(dataset.outcomes)))
    given = {"epochs": plan.budget.epochs, "blank": False}

    def cost(position: np.ndarray) -> float:
        log_odds = part.held_out(ad_svm.AdaptiveDeepSvm, given | ad_svm.network_settings(position))
        return ad_svm.detection_cost(log_odds >= 0, part.outcomes)

    return history(name, cost, ad_svm.NETWORK_LOW, ad_svm.NETWORK_HIGH, *effort)


def history(
    name: str,
    cost: Cost,
    low: ArrayLike,
    high: ArrayLike,
    population: int,
    iterations: int,
    seed: int,
) -> np.ndarray:
    """The best cost so far, after each of the evaluations that EAVSRO would make."""
    evaluations, box = population * (1 + iterations), np.column_stack([low, high]).astype(float)
    if variant := _POPULATIONS.get(name):
        rounds = -(-iterations // 2) if variant == "goshawk" else iterations  # it evaluates twice
        found = minimise(
            cost, low, high, population=population, iterations=rounds, seed=seed, variant=variant
        )
        return found.history[:evaluations]
    if name == "TPE":
        return np.minimum.accumulate(_tpe(cost, box, evaluations, seed))
    points = np.random.default_rng(seed).uniform(box[:, 0], box[:, 1], (evaluations, len(box)))
    return np.minimum.accumulate([cost(point) for point in points])


def _tpe(cost: Cost, box: np.ndarray, evaluations: int, seed: int) -> list[float]:
    import optuna

    def objective(trial: optuna.Trial) -> float:
        return cost(np.array([trial.suggest_float(str(i), *ends) for i, ends in enumerate(box)]))

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    study.optimize(objective, evaluations)
    return [trial.values[0] for trial in study.trials]
