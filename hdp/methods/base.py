"""The scikit-learn estimator that every method is."""

from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, resample

from hdp.methods.exhibit import Exhibit
from hdp.methods.imputer import blank, shared_imputer
from hdp.methods.search import tpe
from hdp.methods.space import Choice, Params, Space, defaults
from hdp.methods.training_part import TrainingPart
from hdp.tasks import Task

_BLANKED_ROWS = 2500  # copies stop adding anything once a table has about this many rows
_MAX_COPIES = 2


class Classifier(ClassifierMixin, BaseEstimator):
    """Takes a task's codes, with NaN for a test not done, and gives uncalibrated log odds.

    `params` is the plain JSON that `search` returns; whatever it leaves out takes its default.
    `fit` never searches. A subclass gives `_fit` and `log_odds`.
    """

    space: ClassVar[Space] = {}  # what is searched, with defaults
    fixed: ClassVar[Params] = {}  # settings that only a study changes
    trials: ClassVar[int] = 15  # at the standard budget
    inner_folds: ClassVar[int] = 3
    max_rows: ClassVar[int] = 20_000  # a larger table is subsampled

    def __init__(self, task: Task, params: Params | None = None, seed: int = 0) -> None:
        self.task = task
        self.params = params
        self.seed = seed

    @classmethod
    def search(cls, part: TrainingPart) -> Params:
        return tpe(part, cls, cls.space_for(part.task), {})

    @classmethod
    def space_for(cls, task: Task) -> Space:
        return {**cls.space, "blank": Choice(True, False)} if task.optional.any() else cls.space

    @property
    def settings(self) -> dict[str, Any]:
        given = self.params or {}
        return {"blank": False, **self.fixed, **defaults(self.space_for(self.task)), **given}

    def fit(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray | None = None) -> Self:
        codes, outcomes = np.asarray(X, dtype=float), np.asarray(y, dtype=int)
        self.classes_ = np.array([0, 1])
        self.imputer_ = shared_imputer(self.task, codes)
        rows = np.arange(len(codes))
        if len(rows) > self.max_rows:
            rows = resample(
                rows, replace=False, n_samples=self.max_rows, stratify=y, random_state=self.seed
            )
        self._fit(codes[rows], outcomes[rows], None if groups is None else groups[rows])
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        return self.log_odds(self.imputer_.fill(np.asarray(X, dtype=float)))

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        risk = expit(self.decision_function(X))
        return np.column_stack([1 - risk, risk])

    def predict(self, X: np.ndarray) -> np.ndarray:
        return (self.decision_function(X) >= 0).astype(int)

    def log_odds(self, filled: np.ndarray) -> np.ndarray:
        """Score rows that the imputer has filled, so that a blend need fill them only once."""
        raise NotImplementedError

    def exhibits(self, filled: np.ndarray) -> list[Exhibit]:
        """The inner workings for one filled row."""
        return []

    def _fit(self, codes: np.ndarray, outcomes: np.ndarray, groups: np.ndarray | None) -> None:
        raise NotImplementedError

    def _with_copies(self, codes: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The filled rows and, if blanking is on, further copies of them with tests hidden."""
        rng = np.random.default_rng(self.seed)
        copies = int(np.clip(_BLANKED_ROWS // len(codes), 1, _MAX_COPIES)) * self.settings["blank"]
        stacked = np.vstack([codes, *(blank(self.task, codes, rng) for _ in range(copies))])
        return self.imputer_.fill(stacked), np.tile(y, 1 + copies)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.classifier_tags.multi_class = False
        return tags
