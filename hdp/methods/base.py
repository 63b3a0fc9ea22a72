"""What every method is: a scikit-learn classifier with settings, a search and an imputer."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from hdp.methods.calibration import PRECISION, subject_weights
from hdp.methods.estimator import Estimator
from hdp.methods.exhibit import Exhibit
from hdp.methods.imputer import Imputer, filled_copies, shared_imputer
from hdp.methods.numbers import Numbers
from hdp.methods.search import tpe
from hdp.methods.space import Choice, Params, Space, defaults
from hdp.methods.training_part import TrainingPart
from hdp.tasks import Task

_BLANKED_ROWS = 2500  # copies stop adding anything once a table has about this many rows
_MAX_COPIES = 2
_COPIES_WEIGHT = 0.4  # of the blanked copies together, where a method takes weights


class Classifier(Estimator):
    """Takes a task's codes, with NaN for a test not done, and gives uncalibrated log odds.

    `params` is the plain JSON that `search` returns; whatever it leaves out takes its default.
    The setting `directed` keeps the task's directions in the imputer. `fit` never searches.
    A subclass gives `_fit` and `log_odds`.
    """

    space: ClassVar[Space] = {}  # what is searched, with defaults
    fixed: ClassVar[Params] = {}  # settings that only a study changes
    starts: ClassVar[tuple[Params, ...]] = ()  # what a search tries right after the defaults
    trials: ClassVar[int] = 15  # at the standard budget
    evidence: ClassVar[float] = 1.0  # standard errors by which a trial must beat the defaults
    inner_folds: ClassVar[int] = 3
    calibration_precision: ClassVar[float] = PRECISION  # the pull toward no change
    max_rows: ClassVar[int] = 20_000  # a larger table is subsampled

    def __init__(self, task: Task, params: Params | None = None, seed: int = 0) -> None:
        self.task = task
        self.params = params
        self.seed = seed

    @classmethod
    def search(cls, part: TrainingPart) -> Params:
        return tpe(part, cls, cls.space_for(part.task), {})

    @classmethod
    def reselected(cls, params: Params, part: TrainingPart, fold: int) -> Params:
        """`params`, with any fields that `search` chose by the outcomes chosen again without this
        inner fold. Otherwise the fold's predictions would look better than a new patient's."""
        return params

    @classmethod
    def space_for(cls, task: Task) -> Space:
        return {**cls.space, "blank": Choice(True, False)} if task.optional.any() else cls.space

    @property
    def settings(self) -> dict[str, Any]:
        shared = {"blank": False, "directed": True}
        return {
            **shared,
            **self.fixed,
            **defaults(self.space_for(self.task)),
            **(self.params or {}),
        }

    def fit(self, X: ArrayLike, y: ArrayLike, groups: np.ndarray | None = None) -> Self:
        """The second of the two labels, in sorted order, is the outcome."""
        from sklearn.utils import resample

        codes, outcomes = self._training_rows(X, y)
        if codes.shape[1] != len(self.task.fields):
            raise ValueError(f"X needs a column for each of the {len(self.task.fields)} fields.")
        self.imputer_ = shared_imputer(self.task, codes, directed=self.settings["directed"])
        rows = np.arange(len(codes))
        if len(rows) > self.max_rows:
            rows = resample(
                rows, replace=False, n_samples=self.max_rows, stratify=y, random_state=self.seed
            )
        self._fit(codes[rows], outcomes[rows], None if groups is None else groups[rows])
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        return self.log_odds(self.fill(X))

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        risk = expit(self.decision_function(X))
        return np.column_stack([1 - risk, risk])

    def predict(self, X: ArrayLike) -> np.ndarray:
        called = self.calls(self.fill(X))
        return self.classes_[called.astype(int)]

    def fill(self, X: ArrayLike) -> np.ndarray:
        """Check the rows, and give them as the imputer fills them."""
        codes = self._asked_rows(X)
        return self.imputer_.fill(codes)

    def calls(self, filled: np.ndarray) -> np.ndarray:
        """Which filled rows it calls positive."""
        return self.log_odds(filled) > 0

    def log_odds(self, filled: np.ndarray) -> np.ndarray:
        """Score rows that the imputer has filled, so that a blend need fill them only once."""
        raise NotImplementedError

    def exhibits(self, filled: np.ndarray) -> list[Exhibit]:
        """The inner workings for one filled row."""
        return []

    @property
    def all_settings(self) -> Params:
        """`params` that leave nothing to a default."""
        return self.settings

    def to_numbers(self) -> Numbers | None:
        """All that was fitted but the imputer, or None for a method that must be refitted."""
        return None

    def restore(self, imputer: Imputer, numbers: Numbers) -> Self:
        """In place of `fit`, from what `to_numbers` gave."""
        self.imputer_, self.classes_ = imputer, np.array([0, 1])
        self.n_features_in_ = len(self.task.fields)
        self._restore(numbers)
        return self

    def _restore(self, numbers: Numbers) -> None:
        raise NotImplementedError

    def _fit(self, codes: np.ndarray, outcomes: np.ndarray, groups: np.ndarray | None) -> None:
        raise NotImplementedError

    def _with_copies(self, codes: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The filled rows and, if blanking is on, further copies of them with tests hidden."""
        copies = int(np.clip(_BLANKED_ROWS // len(codes), 1, _MAX_COPIES)) * self.settings["blank"]
        return filled_copies(self.imputer_, codes, copies, self.seed), np.tile(y, 1 + copies)

    @staticmethod
    def _row_weights(rows: int, patients: int, groups: np.ndarray | None) -> np.ndarray:
        """For the `rows` that `_with_copies` gave. Each person counts once in all."""
        copies = rows // patients - 1
        shares = [1 - _COPIES_WEIGHT, *[_COPIES_WEIGHT / copies] * copies] if copies else [1]
        return np.outer(shares, subject_weights(groups, patients)).ravel()
