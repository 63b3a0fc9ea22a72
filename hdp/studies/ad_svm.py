"""Netra et al.'s 80/20 protocol and their studies (doi:10.1038/s41598-025-15938-1).

Ours: splits are stratified, and the 920-row file is the 918 patients that it holds. The paper does
not describe its "DCNN", so the CNN of Rathod et al. stands in. Fully grown extra trees run beside
the paper's rivals, to show what repeated rows are worth.
"""

from functools import partial

import numpy as np
import pandas as pd

from hdp.methods.ad_svm import choose_weights
from hdp.methods.registry import METHODS
from hdp.methods.space import Params
from hdp.methods.training_part import TrainingPart
from hdp.studies import optimisers, published
from hdp.studies.datasets import DATASETS
from hdp.studies.published import GROWN, UNBLANKED, AdaptiveDeepSvm
from hdp.studies.trials import Fit, Plan, Tables, Variant, fit, held_out, joined, registered, scores

_FILES = ("kaggle", "heart")
_METRICS = ["accuracy", "precision", "f1", "mcc"]
_RIVALS = [
    *(registered(name, UNBLANKED) for name in ("cnn_lstm", "cnn", "adaboost")),
    Variant("svm", published.SupportVectors, {}),
]
# Ours: the paper gives no learning rates, so each optimiser has a customary one.
_GRADIENT_OPTIMISERS: dict[str, Params] = {
    "Adam": {"optimiser": "adam", "learning_rate": 0.01},
    "SGD": {"optimiser": "sgd", "learning_rate": 0.1},
    "RMSprop": {"optimiser": "rmsprop", "learning_rate": 0.01},
    "Adagrad": {"optimiser": "adagrad", "learning_rate": 0.05},
    "Gradient descent": {"optimiser": "sgd", "learning_rate": 0.5, "batch_size": 10**6},
}


def run(plan: Plan) -> Tables:
    parts = [reproduce(plan, data) for data in (*_FILES, "kaggle_once")]
    parts += [study(plan, data) for data in _FILES for study in (k_fold, by_gradient_optimiser)]
    return joined([*parts, optimisers.run(plan)])


def reproduce(plan: Plan, data: str) -> Tables:
    dataset = DATASETS[data]
    trees = registered("extra_trees", GROWN)
    fits: list[Fit] = [partial(deep_svm, longer=data == "kaggle"), *_RIVALS, trees]
    folds = plan.holdouts(dataset, 0.2, plan.count(10, paper=30))
    return {"splits": scores(dataset, held_out(plan, dataset, "Adaptive deep SVM", folds, fits))}


def deep_svm(part: TrainingPart, asked: np.ndarray, longer: bool = False) -> dict[str, np.ndarray]:
    """Ours: the paper gives no number of epochs, so the tuned network may also train `longer`."""
    params = AdaptiveDeepSvm.search(part)
    lengths = {"ad_svm": params}
    if longer:
        lengths["Ten times the epochs"] = params | {"epochs": 10 * params["epochs"]}
    return {
        name: fit(AdaptiveDeepSvm, settings, part).predict_proba(asked)[:, 1]
        for name, settings in lengths.items()
    }


def k_fold(plan: Plan, data: str) -> Tables:
    """Figure 6. Ours: k is 5, which keeps the paper's 80/20."""
    dataset = DATASETS[data]
    answers = held_out(plan, dataset, "K-fold", plan.folds(dataset, 5), [deep_svm, *_RIVALS])
    return {"ad_svm_folds": scores(dataset, answers, _METRICS)}


def by_gradient_optimiser(plan: Plan, data: str) -> Tables:
    """Tables 3 and 4, for the three classifiers that have a gradient to follow. Ours: the networks
    are untuned, so that only the optimiser varies."""
    dataset, tables = DATASETS[data], []
    folds = plan.holdouts(dataset, 0.2, plan.count(4, paper=30))
    for optimiser, recipe in _GRADIENT_OPTIMISERS.items():
        params = UNBLANKED | recipe
        fits = [Variant("ad_svm", AdaptiveDeepSvm, params, choose=_weighted)]
        fits += [Variant(n, METHODS[n].estimator_class, params) for n in ("cnn_lstm", "cnn")]
        table = scores(dataset, held_out(plan, dataset, optimiser, folds, fits), _METRICS)
        means = table.groupby(["data", "model"], sort=False)[_METRICS].mean().reset_index()
        tables.append(means.assign(optimiser=optimiser, splits=len(folds)))
    return {"ad_svm_gradients": pd.concat(tables, ignore_index=True)}


def _weighted(part: TrainingPart) -> Params:
    return {"weights": choose_weights(part)}
