"""The adaptive deep SVM of Netra et al. (doi:10.1038/s41598-025-15938-1)."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.feature_selection import chi2
from sklearn.svm import SVC
from torch import nn

from hdp.methods.eavsro import minimise
from hdp.methods.exhibit import Exhibit
from hdp.methods.imputer import Imputer, shared_imputer
from hdp.methods.nets import dense
from hdp.methods.nets.trainer import ACTIVATIONS, predict
from hdp.methods.network import Network
from hdp.methods.plain import fit_model, model_log_odds
from hdp.methods.space import Params
from hdp.methods.training_part import TrainingPart

MAX_FIELDS = 10
MIN_WEIGHT, MAX_WEIGHT = 0.01, 0.99
# Ours: chi-square is linear in each weight, so the paper's objective is best with every field at
# 0.99. Fixing the count and the weights' mean makes it a choice.
MEAN_WEIGHT = 0.8
# Hidden units, the learning rate's logarithm and the activation's position.
NETWORK_LOW = (5, np.log10(0.01), 0)
NETWORK_HIGH = (255, np.log10(0.99), len(ACTIVATIONS) - 1e-9)
_NETWORK_START = (32, np.log10(0.01), list(ACTIVATIONS).index("tanh"))


def min_max(imputer: Imputer, filled: np.ndarray) -> np.ndarray:
    return (filled - imputer.low) / np.maximum(imputer.high - imputer.low, 1e-9)


def chi_squares(part: TrainingPart) -> np.ndarray:
    """Each field's chi-square with the outcome, at a weight of one."""
    imputer = shared_imputer(part.task, part.codes)
    scaled = np.clip(min_max(imputer, imputer.fill(part.codes)), 0, None)
    return np.bincount(imputer.owner, np.nan_to_num(chi2(scaled, part.outcomes)[0]))


def field_weights(position: np.ndarray) -> np.ndarray:
    """A point of the unit box as weights: its highest fields are kept, and shifted alike until
    their weights, each within the paper's range, have the fixed mean."""
    kept = np.argsort(-position, kind="stable")[:MAX_FIELDS]
    spread = 4 * position[kept]  # so that the box reaches both ends of the range
    shifts = np.sort(np.concatenate([MIN_WEIGHT - spread, MAX_WEIGHT - spread]))
    means = np.clip(spread + shifts[:, None], MIN_WEIGHT, MAX_WEIGHT).mean(axis=1)
    weights = np.zeros(len(position))
    weights[kept] = np.clip(spread + np.interp(MEAN_WEIGHT, means, shifts), MIN_WEIGHT, MAX_WEIGHT)
    return weights


def weighting_cost(position: np.ndarray, scores: np.ndarray) -> float:
    """Equation 4."""
    return 1 / max(float(field_weights(position) @ scores), 1e-12)


def choose_weights(part: TrainingPart) -> list[float]:
    """The fields' weights that EAVSRO finds for equation 4."""
    scores = chi_squares(part)
    box = np.zeros(len(scores)), np.ones(len(scores))
    found = minimise(lambda position: weighting_cost(position, scores), *box, seed=part.seed)
    return field_weights(found.position).round(4).tolist()


def detection_cost(called: np.ndarray, outcomes: np.ndarray) -> float:
    """Equation 9: one over the critical success index, plus the false positive rate."""
    ill = outcomes == 1
    success = max((called & ill).sum(), 0.5) / (called | ill).sum()
    return float(1 / success + called[~ill].mean())


def network_settings(position: np.ndarray) -> Params:
    return {
        "units": round(position[0]),
        "learning_rate": round(float(10 ** position[1]), 4),
        "activation": list(ACTIVATIONS)[int(position[2])],
    }


class AdaptiveDeepSvm(Network):
    """Weighted min-max fields feed a network, whose last hidden layer feeds an RBF SVM.

    Ours: weights multiply, as the prose says, though equation 3 prints a sum. The second hidden
    layer has 16 units, the learning rate is searched on a log scale, and one member of EAVSRO's
    population starts at our default. The paper gives no C or gamma and does not tune them: we fix C
    at 0.3 and gamma at a tenth of scikit-learn's, for a margin smooth enough to be a risk.
    """

    fixed: ClassVar[Params] = {
        **Network.fixed,
        **network_settings(np.array(_NETWORK_START)),
        "weight_decay": 0.003,
        "weights": None,
    }
    network_: dense.Mlp
    max_rows = 2500

    @classmethod
    def search(cls, part: TrainingPart) -> Params:
        given = {**cls.given(part), "weights": choose_weights(part)}
        if part.budget.name == "quick":
            return given

        def cost(position: np.ndarray) -> float:
            log_odds = part.held_out(cls, {**given, **network_settings(position)})
            return detection_cost(log_odds >= 0, part.outcomes)

        found = minimise(
            cost,
            NETWORK_LOW,
            NETWORK_HIGH,
            population=part.budget.trials(3, paper=10),
            iterations=part.budget.trials(2, paper=50),
            seed=part.seed,
            start=_NETWORK_START,
        )
        return {**given, **network_settings(found.position)}

    @classmethod
    def reselected(cls, params: Params, part: TrainingPart, fold: int) -> Params:
        if not params.get("weights"):
            return params
        return {**params, "weights": part.without_fold(choose_weights, cls.inner_folds, fold)}

    @property
    def weights(self) -> np.ndarray:
        return np.array(self.settings["weights"] or [MEAN_WEIGHT] * len(self.task.fields))

    def inputs(self, filled: np.ndarray) -> np.ndarray:
        return min_max(self.imputer_, filled) * self.weights[self.imputer_.owner]

    def build(self, inputs: int, settings: dict[str, Any]) -> nn.Module:
        widths, activation = [settings["units"], 16], settings["activation"]
        return dense.Mlp(inputs=inputs, widths=widths, activation=activation, dropout=0, norm=False)

    def _fit(self, codes: np.ndarray, outcomes: np.ndarray, groups: np.ndarray | None) -> None:
        super()._fit(codes, outcomes, groups)
        filled, labels = self._with_copies(codes, outcomes)
        hidden = self._hidden(filled)
        gamma = 0.1 / max(hidden.var(axis=0).sum(), 1e-3)
        self.svm_ = fit_model(SVC(C=0.3, gamma=gamma), hidden, labels, self.seed)

    def to_numbers(self) -> None:
        return None  # its support vectors are training patients

    def _hidden(self, filled: np.ndarray) -> np.ndarray:
        return predict(self.network_.hidden, self.inputs(filled))

    def log_odds(self, filled: np.ndarray) -> np.ndarray:
        return model_log_odds(self.svm_, self._hidden(filled))

    def exhibits(self, filled: np.ndarray) -> list[Exhibit]:
        note = "EAVSRO chose these for all patients. A field at zero still informs the gaps."
        table = pd.DataFrame({"weight": self.weights}, self.task.names)
        return [Exhibit("fields", "Feature weights", note, table)]
