"""The papers' plain methods, all but XGBoost. Ours: every default and search range."""

import warnings
from typing import Any, ClassVar

import numpy as np
from sklearn import ensemble, linear_model, naive_bayes, neural_network, svm, tree
from sklearn.exceptions import ConvergenceWarning

from hdp.methods.base import Classifier
from hdp.methods.calibration import to_log_odds
from hdp.methods.distances import NearestNeighbours, rbf_margin
from hdp.methods.exhibit import Exhibit
from hdp.methods.numbers import Numbers
from hdp.methods.space import Between, Choice, Space
from hdp.methods.terms import odds_ratios

_VOTE_LIMIT = 0.005  # a unanimous vote of trees or neighbours is not certainty
_MARGIN_TO_LOG_ODDS = 1.5  # roughly; calibration does the rest


def fit_model(model: Any, x: np.ndarray, y: np.ndarray, seed: int) -> Any:
    """Fit a library's classifier so that its answers depend on the seed alone."""
    if "random_state" in model.get_params():
        model.set_params(random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return model.fit(x, y)  # an iteration limit is a form of early stopping here


def model_log_odds(model: Any, x: np.ndarray) -> np.ndarray:
    """A fitted library classifier's score, on the scale of log odds."""
    if isinstance(model, svm.SVC):
        return _MARGIN_TO_LOG_ODDS * _margin(model, x)
    if isinstance(model, ensemble.AdaBoostClassifier):  # which divides its margin by these
        return model.decision_function(x) * model.estimator_weights_.sum() / 2
    if hasattr(model, "decision_function"):
        return model.decision_function(x)
    votes = (NearestNeighbours, tree.DecisionTreeClassifier)
    forests = (ensemble.RandomForestClassifier, ensemble.ExtraTreesClassifier)
    limit = _VOTE_LIMIT if isinstance(model, votes + forests) else 1e-5
    return to_log_odds(model.predict_proba(x)[:, 1], limit)


def _margin(model: svm.SVC, x: np.ndarray) -> np.ndarray:
    """As `decision_function`, through matrix products, which are several times faster."""
    if model.kernel == "linear":
        return x @ model.coef_[0] + model.intercept_[0]
    return rbf_margin(model, x) if model.kernel == "rbf" else model.decision_function(x)


def xgboost_classifier(**settings: Any) -> Any:
    from xgboost import XGBClassifier  # seconds to import, and most models do without

    return XGBClassifier(n_jobs=1, **settings)


class Plain(Classifier):
    def model(self, **settings: Any) -> Any:
        """The library's classifier, not yet fitted."""
        raise NotImplementedError

    def _fit(self, codes: np.ndarray, outcomes: np.ndarray, groups: np.ndarray | None) -> None:
        filled, labels = self._with_copies(codes, outcomes)
        self.copies_ = len(labels) // len(outcomes)  # so that a leaf or a k counts patients
        self.model_ = fit_model(self.model(**self.settings), filled, labels, self.seed)

    def log_odds(self, filled: np.ndarray) -> np.ndarray:
        return model_log_odds(self.model_, filled)


class Logistic(Plain):
    space: ClassVar[Space] = {"C": Between(0.2, 0.005, 1000)}
    starts = tuple({"C": c} for c in (0.015, 0.06, 1.0, 10.0, 1000.0))
    trials = 7  # only those and the defaults
    inner_folds = 5
    max_rows = 1_000_000

    def model(self, **settings: Any) -> Any:
        return linear_model.LogisticRegression(C=settings["C"] / self.copies_, max_iter=500)

    def _fit(self, codes: np.ndarray, outcomes: np.ndarray, groups: np.ndarray | None) -> None:
        super()._fit(codes, outcomes, groups)
        self.slopes_, self.intercept_ = self.model_.coef_[0], self.model_.intercept_

    def to_numbers(self) -> Numbers:
        return {"slopes": self.slopes_, "intercept": self.intercept_}

    def _restore(self, numbers: Numbers) -> None:
        self.slopes_, self.intercept_ = numbers["slopes"], numbers["intercept"]

    def log_odds(self, filled: np.ndarray) -> np.ndarray:
        return filled @ self.slopes_ + self.intercept_

    def exhibits(self, filled: np.ndarray) -> list[Exhibit]:
        return [odds_ratios(self.imputer_, lambda rows: rows * self.slopes_)]


class Neighbours(Plain):
    space: ClassVar[Space] = {"neighbours": Between(25, 3, 60)}
    inner_folds = 5
    max_rows = 3000

    def model(self, **settings: Any) -> Any:
        return NearestNeighbours(settings["neighbours"] * self.copies_)


class Tree(Plain):
    space: ClassVar[Space] = {"depth": Between(5, 2, 10), "leaf": Between(12, 1, 40)}
    inner_folds = 5

    def model(self, **settings: Any) -> Any:
        return tree.DecisionTreeClassifier(
            criterion="entropy",
            max_depth=settings["depth"],
            min_samples_leaf=settings["leaf"] * self.copies_,
        )


class Forest(Plain):
    space: ClassVar[Space] = {"leaf": Between(3, 1, 15), "features": Between(0.2, 0.1, 0.9)}
    forest: ClassVar[type] = ensemble.RandomForestClassifier
    trials = 8
    max_rows = 10_000

    def model(self, **settings: Any) -> Any:
        return self.forest(
            120,
            criterion="entropy",
            min_samples_leaf=settings["leaf"] * self.copies_,
            max_features=settings["features"],
        )


class ExtraTrees(Forest):
    space: ClassVar[Space] = {"leaf": Between(2, 1, 15), "features": Between(0.35, 0.1, 1.0)}
    forest = ensemble.ExtraTreesClassifier


class SupportVectors(Plain):
    space: ClassVar[Space] = {"C": Between(1.0, 0.1, 100), "width": Between(0.25, 0.03, 3)}
    trials = 12
    max_rows = 2500

    def model(self, **settings: Any) -> Any:
        gamma = settings["width"] / len(self.imputer_.owner)
        return svm.SVC(C=settings["C"] / self.copies_, gamma=gamma)


class NaiveBayes(Plain):
    space: ClassVar[Space] = {"smoothing": Between(0.1, 1e-4, 3)}
    inner_folds = 5
    max_rows = 1_000_000

    def model(self, **settings: Any) -> Any:
        return naive_bayes.GaussianNB(var_smoothing=settings["smoothing"])


class GradientBoosting(Plain):
    space: ClassVar[Space] = {
        "depth": Choice(2, 1, 3, 4),
        "rate": Between(0.05, 0.02, 0.3),
        "columns": Between(0.3, 0.15, 1.0),
        "leaf": Between(8, 2, 30),
    }
    trials = 10
    max_rows = 10_000

    def model(self, **settings: Any) -> Any:
        return ensemble.GradientBoostingClassifier(
            n_estimators=150,
            max_depth=settings["depth"],
            learning_rate=settings["rate"],
            max_features=settings["columns"],
            min_samples_leaf=settings["leaf"] * self.copies_,
            subsample=0.7,
        )


class AdaBoost(Plain):
    space: ClassVar[Space] = {"depth": Choice(1, 2), "rate": Between(0.4, 0.05, 1.0)}
    trials = 6
    max_rows = 5000

    def model(self, **settings: Any) -> Any:
        stump = tree.DecisionTreeClassifier(max_depth=settings["depth"])
        return ensemble.AdaBoostClassifier(stump, n_estimators=80, learning_rate=settings["rate"])


class Ann(Plain):
    """The (64, 32) network of EHAD. Ours: weight decay takes the place of early stopping."""

    space: ClassVar[Space] = {"decay": Between(0.8, 0.01, 3), "rate": Between(0.0006, 0.0002, 0.01)}
    trials = 8

    def model(self, **settings: Any) -> Any:
        return neural_network.MLPClassifier(
            (64, 32), alpha=settings["decay"], learning_rate_init=settings["rate"], max_iter=60
        )
