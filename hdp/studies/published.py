"""The methods as their papers describe them, without the regularisation that we add to serve them.

Ours: where a paper gives no setting, it is the library's default. Blanking is always off. Gaps
still get the shared imputer's value, since the papers do not say what they did with them.
"""

from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.model_selection import ParameterGrid
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from hdp.evaluation.metrics import estimates
from hdp.methods import ad_svm, plain
from hdp.methods.space import Params, Space
from hdp.methods.training_part import TrainingPart
from hdp.tasks import Task

UNBLANKED: Params = {"blank": False}
GROWN: Params = {**UNBLANKED, "leaf": 1}  # trees that can learn a row by heart
_LBFGS_ROWS = 500


class AdaptiveDeepSvm(ad_svm.AdaptiveDeepSvm):
    """No weight decay, and scikit-learn's default SVM on the hidden features."""

    fixed: ClassVar[Params] = {**ad_svm.AdaptiveDeepSvm.fixed, "weight_decay": 0.0}

    @classmethod
    def space_for(cls, task: Task) -> Space:
        return {}  # so that the search does not blank either

    def _fit(self, codes: np.ndarray, outcomes: np.ndarray, groups: np.ndarray | None) -> None:
        super()._fit(codes, outcomes, groups)
        self.svm_ = _default_svm(self._hidden(self.imputer_.fill(codes)), outcomes)


class SupportVectors(plain.SupportVectors):
    """scikit-learn's default SVM."""

    def _fit(self, codes: np.ndarray, outcomes: np.ndarray, groups: np.ndarray | None) -> None:
        self.model_ = _default_svm(self.imputer_.fill(codes), outcomes)


class Ann(plain.Ann):
    """EHAD's network. The fixed settings are the optimum that the paper reports."""

    fixed: ClassVar[Params] = {"width": 64, "solver": "adam", "step": 0.001, "iterations": 2000}

    @classmethod
    def grid_scores(cls, part: TrainingPart) -> pd.DataFrame:
        """The paper's grid of `settings`, with their `accuracy` and `f1` on three inner folds.

        Ours: below the paper budget there is one limit on iterations, and L-BFGS, which never stops
        early, is tried only on a few hundred rows. It has no learning rate to vary.
        """
        whole = part.budget.name == "paper"
        shared = {"width": [32, 64], "iterations": [1000, 2000] if whole else [1000]}
        grids: list[Params] = [{**shared, "solver": ["adam"], "step": [0.001, 0.01]}]
        if whole or len(part.codes) < _LBFGS_ROWS:
            grids.append({**shared, "solver": ["lbfgs"]})
        rows = []
        for settings in ParameterGrid(grids):
            found = estimates(part.outcomes, expit(part.held_out(cls, UNBLANKED | settings)))
            rows.append((settings, found["accuracy"], found["f1"]))
        return pd.DataFrame(rows, columns=["settings", "accuracy", "f1"])

    def model(self, **settings: Any) -> Any:
        return MLPClassifier(
            (settings["width"], settings["width"] // 2),
            solver=settings["solver"],
            learning_rate_init=settings["step"],
            max_iter=settings["iterations"],
            early_stopping=True,
        )


# Keras' defaults, for EHAD's ten epochs in batches of 32.
LSTM: Params = {
    **UNBLANKED,
    "epochs": 10,
    "batch_size": 32,
    "learning_rate": 0.001,
    "weight_decay": 0.0,
    "dropout": 0.0,
    "schedule": "constant",
    "forget_bias": 1,
}

# The final settings of Rathod et al. Ours: a patience in the middle of their 10 to 20.
MODULAR: Params = {
    **UNBLANKED,
    "schedule": "restarts",
    "period": 10,
    "patience": 15,
    "class_weights": True,
    "label_smoothing": 0.05,
    "weight_averaging": True,
    "test_noise": 10,
    "derived": True,
    "optimiser": "adam",
}
TRANSFORMER: Params = {"unmixed": False, "learning_rate": 0.002}


def _default_svm(x: np.ndarray, y: np.ndarray) -> SVC:
    return SVC(gamma=1 / max(x.shape[1] * x.var(), 1e-9)).fit(x, y)  # "scale", as a number
