"""The RFE hybrid ensemble of Chaudhari et al. (doi:10.46604/aiti.2024.13825)."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import RFE
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import ParameterGrid
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from hdp.methods.base import Classifier
from hdp.methods.calibration import to_log_odds
from hdp.methods.distances import NearestNeighbours
from hdp.methods.exhibit import Exhibit
from hdp.methods.imputer import shared_imputer
from hdp.methods.plain import fit_model, model_log_odds, xgboost_classifier
from hdp.methods.registry import METHODS
from hdp.methods.space import Params
from hdp.methods.training_part import TrainingPart

FIELDS_KEPT = 6

MEMBERS: dict[str, Callable[..., Any]] = {
    "logistic": partial(LogisticRegression, max_iter=500),
    "tree": DecisionTreeClassifier,
    "svm": partial(SVC, gamma=1 / FIELDS_KEPT, max_iter=20_000),
    "knn": NearestNeighbours,
    "naive_bayes": GaussianNB,
    "forest": RandomForestClassifier,
    "xgboost": xgboost_classifier,
    "ann": partial(MLPClassifier, max_iter=40, learning_rate_init=0.005),
}

# The ranges of Table 4. Its optima were tuned on Cleveland's patients, so they get no favour here.
# Ours: the MLP's grid, as the table repeats the SVM's there by mistake; and no leaf size for kNN,
# since it changes no prediction.
GRIDS: dict[str, dict[str, list]] = {
    "logistic": {"C": [1, 5, 10, 15, 20, 25]},
    "tree": {"criterion": ["gini", "entropy"]},
    "svm": {
        "C": [0.01, 0.1, 0.25, 0.5, 0.75, 1, 10, 100],
        "gamma": [0.001, 0.01, 0.1, 0.25, 0.5, 0.75, 1],
        "kernel": ["linear", "rbf", "poly"],
    },
    "knn": {"n_neighbors": list(range(1, 56))},
    "naive_bayes": {"var_smoothing": [1e-9]},
    "forest": {
        "n_estimators": [1, 5, 10, 15, 20, 25, 30],
        "max_depth": [3, 4, 5],
        "max_leaf_nodes": [10, 15, 20],
        "min_samples_leaf": [10, 15, 20, 25],
    },
    "xgboost": {
        "learning_rate": [0.05, 0.1, 0.15, 0.2],
        "max_depth": [3, 4, 5],
        "gamma": [0.0, 0.1, 0.2, 0.3],
    },
    "ann": {"alpha": [0.001, 0.1, 1], "hidden_layer_sizes": [16, 32, 100]},
}


def ranker() -> LogisticRegression:
    """Ours: logistic regression ranks the fields; the paper names no model."""
    return LogisticRegression(max_iter=500)


def standard_values(part: TrainingPart) -> np.ndarray:
    """One standardised column for each field."""
    imputer = shared_imputer(part.task, part.codes)
    return scale(pd.DataFrame(imputer.values(imputer.fill(part.codes))))


def eliminate(part: TrainingPart) -> list[str]:
    """The six fields that survive."""
    if len(names := part.task.names) <= FIELDS_KEPT:
        return names
    ranking = RFE(ranker(), n_features_to_select=FIELDS_KEPT)
    return np.array(names)[ranking.fit(standard_values(part), part.outcomes).support_].tolist()


class RfeHybrid(Classifier):
    """Six fields, then eight grid-searched classifiers.

    Ours: the paper says only that they are "integrated". The risk is the mean of their
    probabilities, and `predict` is their vote. Below the paper budget each grid is sampled, and
    on the quick one the members keep their libraries' defaults.
    """

    fixed: ClassVar[Params] = {"fields": None, "members": {name: {} for name in MEMBERS}}
    trials = 5
    max_rows = 2500

    @classmethod
    def search(cls, part: TrainingPart) -> Params:
        fields = eliminate(part)
        members = {name: cls.grid_search(part, name, fields) for name in MEMBERS}
        found = {"fields": fields, "members": members}
        if part.budget.name == "quick" or not part.task.optional.any():
            return found
        options = [{**found, "blank": blank} for blank in (True, False)]
        return min(options, key=lambda params: part.loss(part.held_out(cls, params)))

    @classmethod
    def reselected(cls, params: Params, part: TrainingPart, fold: int) -> Params:
        if not params.get("fields"):
            return params
        return {**params, "fields": part.without_fold(eliminate, cls.inner_folds, fold)}

    @classmethod
    def grid_search(cls, part: TrainingPart, member: str, fields: list[str] | None) -> Params:
        """One member's most accurate settings on the inner folds. Log loss breaks a tie."""
        if part.budget.name == "quick":
            return {}
        grid = ParameterGrid(GRIDS[member])
        order = np.random.default_rng(part.seed).permutation(len(grid))
        points = [grid[int(i)] for i in order[: part.budget.trials(cls.trials, paper=len(grid))]]

        def errors(point: Params) -> tuple[int, float]:
            alone = {"fields": fields, "members": {member: point}, "blank": False}
            log_odds = part.held_out(cls, alone)
            return int(((log_odds >= 0) != part.outcomes).sum()), part.loss(log_odds)

        return min(points, key=errors) if len(points) > 1 else points[0]

    def _fit(self, codes: np.ndarray, outcomes: np.ndarray, groups: np.ndarray | None) -> None:
        self.kept_ = np.isin(self.task.names, self.settings["fields"] or self.task.names)
        filled, labels = self._with_copies(codes, outcomes)
        self.members_ = {
            name: fit_model(MEMBERS[name](**point), self._kept(filled), labels, self.seed)
            for name, point in self.settings["members"].items()
        }

    def _kept(self, filled: np.ndarray) -> np.ndarray:
        return filled[:, self.kept_[self.imputer_.owner]]

    def member_risks(self, filled: np.ndarray) -> np.ndarray:
        kept = self._kept(filled)
        return expit([model_log_odds(member, kept) for member in self.members_.values()])

    def log_odds(self, filled: np.ndarray) -> np.ndarray:
        return to_log_odds(self.member_risks(filled).mean(axis=0))

    def calls(self, filled: np.ndarray) -> np.ndarray:
        """The majority vote. The mean probability breaks a tie."""
        risks = self.member_risks(filled)
        votes = (risks >= 0.5).mean(axis=0)
        return np.where(votes == 0.5, risks.mean(axis=0), votes) >= 0.5

    def exhibits(self, filled: np.ndarray) -> list[Exhibit]:
        risks = self.member_risks(filled)[:, 0]
        labels = [METHODS[name].label for name in self.members_]
        votes = pd.DataFrame({"risk": risks, "weight": 1 / len(risks)}, labels)
        kept = pd.DataFrame({"weight": self.kept_ / self.kept_.sum()}, self.task.names)
        note = "The members see only these. The others still inform any gap among them."
        count = (
            f"{(risks >= 0.5).sum()} of {len(risks)} members vote for the outcome. The paper does "
            "not say how it combines them; the risk shown is their calibrated mean."
        )
        return [
            Exhibit("members", "Votes", count, votes),
            Exhibit("fields", "Fields kept by elimination", note, kept),
        ]
