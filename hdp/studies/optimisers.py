"""EAVSRO against six other optimisers, at equal numbers of evaluations, on the paper's two costs.

This compares optimisers, not classifiers: both costs are the ones being minimised, on Cleveland.
"""

from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hdp.methods import ad_svm
from hdp.methods.optimisers import OPTIMISERS, Cost, minimise_with
from hdp.studies.datasets import DATASETS
from hdp.studies.trials import Plan, Tables, resumably
from hdp.tasks import Dataset

_POINTS = 50  # of each curve that are stored


def run(plan: Plan) -> Tables:
    dataset, tables = DATASETS["cleveland"], []
    problems = {
        "weights": (weighting, 10, plan.count(50, paper=50), plan.count(3, paper=30)),
        "network": (tuning, plan.count(5, paper=10), plan.count(3, paper=50), plan.count(3, 10)),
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
    scores = ad_svm.chi_squares(plan.whole(dataset))
    cost = partial(ad_svm.weighting_cost, scores=scores)
    box = np.zeros(len(scores)), np.ones(len(scores))
    return _history(name, cost, box, *effort) * best_weighted_score(scores)


def tuning(plan: Plan, dataset: Dataset, name: str, *effort: int) -> np.ndarray:
    """Equation 9, on three inner folds."""
    part = plan.whole(dataset)
    given = {"epochs": plan.budget.epochs, "blank": False}

    def cost(position: np.ndarray) -> float:
        log_odds = part.held_out(ad_svm.AdaptiveDeepSvm, given | ad_svm.network_settings(position))
        return ad_svm.detection_cost(log_odds >= 0, part.outcomes)

    return _history(name, cost, (ad_svm.NETWORK_LOW, ad_svm.NETWORK_HIGH), *effort)


def _history(
    name: str, cost: Cost, box: tuple[ArrayLike, ArrayLike], population: int, rounds: int, seed: int
) -> np.ndarray:
    return minimise_with(
        name, cost, *box, population=population, iterations=rounds, seed=seed
    ).history
