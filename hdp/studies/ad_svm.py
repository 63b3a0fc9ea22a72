"""Netra et al.'s 80/20 protocol, and their optimiser (doi:10.1038/s41598-025-15938-1).

Ours: splits are stratified, and the 920-row file is the 918 patients that it holds. Fully grown
extra trees run beside the paper's rivals, to show what repeated rows are worth.
"""

import numpy as np

from hdp.methods.registry import METHODS
from hdp.methods.training_part import TrainingPart
from hdp.studies import optimisers, published
from hdp.studies.datasets import DATASETS
from hdp.studies.trials import Fit, Plan, Tables, Variant, fit, held_out, joined, scores


def run(plan: Plan) -> Tables:
    protocols = [reproduce(plan, name) for name in ("kaggle", "kaggle_once", "heart")]
    return joined([*protocols, optimisers.run(plan)])


def reproduce(plan: Plan, data: str) -> Tables:
    dataset = DATASETS[data]
    fits: list[Fit] = [
        deep_svm,
        *(
            Variant(n, METHODS[n].estimator_class, published.UNBLANKED)
            for n in ("cnn_lstm", "cnn", "adaboost")
        ),
        Variant("svm", published.SupportVectors, {}),
        Variant("extra_trees", METHODS["extra_trees"].estimator_class, published.GROWN),
    ]
    folds = plan.holdouts(dataset, 0.2, plan.count(20, paper=30))
    return {"splits": scores(dataset, held_out(plan, dataset, "Adaptive deep SVM", folds, fits))}


def deep_svm(part: TrainingPart, asked: np.ndarray) -> dict[str, np.ndarray]:
    """Ours: the paper gives no number of epochs, so the tuned network is also trained longer."""
    params = published.AdaptiveDeepSvm.search(part)
    lengths = {"ad_svm": params, "Ten times the epochs": params | {"epochs": 10 * params["epochs"]}}
    return {
        name: fit(published.AdaptiveDeepSvm, settings, part).predict_proba(asked)[:, 1]
        for name, settings in lengths.items()
    }
