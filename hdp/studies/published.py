"""The methods as their papers describe them, without the regularisation that we add to serve them.

Ours: where a paper gives no setting, it is the library's default. Blanking is always off. Gaps
still get the shared imputer's value, since the papers do not say what they did with them.
"""

from typing import Any, ClassVar

import numpy as np
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from hdp.methods import ad_svm, plain
from hdp.methods.space import Params, Space
from hdp.tasks import Task

UNBLANKED: Params = {"blank": False}
GROWN: Params = {**UNBLANKED, "leaf": 1}  # trees that can learn a row by heart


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
    """EHAD's network, at the optimum of its grid search."""

    def model(self, **settings: Any) -> Any:
        return MLPClassifier((64, 32), max_iter=2000, early_stopping=True)


# Keras' defaults, for EHAD's ten epochs in batches of 32.
LSTM: Params = {
    **UNBLANKED,
    "epochs": 10,
    "batch_size": 32,
    "learning_rate": 0.001,
    "weight_decay": 0.0,
    "dropout": 0.0,
    "schedule": "constant",
}


def _default_svm(x: np.ndarray, y: np.ndarray) -> SVC:
    return SVC(gamma=1 / max(x.shape[1] * x.var(), 1e-9)).fit(x, y)  # "scale", as a number
