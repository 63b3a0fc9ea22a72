"""The features of Rathod et al. (doi:10.1371/journal.pone.0348670): derived, winsorised, chosen."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import RFECV

from hdp.methods.base import Classifier
from hdp.methods.imputer import Imputer, shared_imputer
from hdp.methods.numbers import Numbers
from hdp.methods.training_part import TrainingPart

_FENCE = 3.0  # Ours: Tukey's outer fence, as the inner one clips clinically telling values
_STORED = ("keep", "shares", "low", "high", "centre", "scale")


class Features:
    """The imputer's columns, then the task's derived features, winsorised and standardised.

    Ours: gaps get the shared imputer's value in place of the paper's median, and the logarithms
    are the imputer's too.
    """

    def __init__(self, imputer: Imputer, filled: np.ndarray, keep: list[int] | None = None) -> None:
        self.imputer = imputer
        names = imputer.task.names
        derived = imputer.task.derive(imputer.values(filled))
        sources = [(names[owner],) for owner in imputer.owner] + [one.sources for one in derived]
        self.keep = list(range(len(sources))) if keep is None else keep
        # How much of each feature belongs to each field: maps fold back through this.
        self.shares = np.array([np.isin(names, sources[i]) / len(sources[i]) for i in self.keep])

        raw = self._raw(filled)
        first, third = np.percentile(raw, [25, 75], axis=0)
        reach = np.where(third - first > 1e-9, _FENCE * (third - first), np.inf)
        self.low = np.maximum(first - reach, raw.min(axis=0) - raw.std(axis=0))
        self.high = np.minimum(third + reach, raw.max(axis=0) + raw.std(axis=0))
        categories = [bool(imputer.task.field(sources[i][0]).levels) for i in self.keep]
        is_category = np.array(categories) & (self.shares.max(axis=1) == 1)
        self.low[is_category], self.high[is_category] = -np.inf, np.inf
        clipped = np.clip(raw, self.low, self.high)
        self.centre, self.scale = clipped.mean(axis=0), np.maximum(clipped.std(axis=0), 1e-9)
        self.scale[is_category] = 1

    def to_numbers(self) -> Numbers:
        return {name: np.asarray(getattr(self, name)) for name in _STORED}

    @classmethod
    def from_numbers(cls, imputer: Imputer, numbers: Numbers) -> Self:
        features = cls.__new__(cls)
        vars(features).update({name: numbers[name] for name in _STORED}, imputer=imputer)
        return features

    def by_field(self, by_feature: np.ndarray) -> np.ndarray:
        """Fold the last axis back onto the fields. A field gets the mean over the features that it
        feeds: their sum would reward it for feeding many."""
        return by_feature @ (self.shares / np.maximum(self.shares.sum(axis=0), 1e-12))

    def __call__(self, filled: np.ndarray) -> np.ndarray:
        return (np.clip(self._raw(filled), self.low, self.high) - self.centre) / self.scale

    def _raw(self, filled: np.ndarray) -> np.ndarray:
        derived = self.imputer.task.derive(self.imputer.values(filled))
        return np.column_stack([filled, *(one.values for one in derived)])[:, self.keep]


@dataclass(frozen=True)
class Selection:
    kept: list[int]
    by_fold: list[list[int]]  # as many features, eliminated without that inner fold's rows


def select(part: TrainingPart) -> Selection | None:
    """RFECV with the paper's forest, once per fold for all seven of its methods.

    Ours: the standard budget has half the trees, and the quick one keeps every feature.
    """
    if part.budget.name == "quick":
        return None
    imputer = shared_imputer(part.task, part.codes)
    filled = imputer.fill(part.codes)
    trees = part.budget.trials(50, paper=100)
    forest = RandomForestClassifier(
        trees,
        max_depth=5,
        min_samples_split=5,
        max_samples=5000 if len(filled) > 10_000 else None,
        random_state=part.seed,
    )
    folds, fewest = part.folds(Classifier.inner_folds), part.task.min_features
    selector = RFECV(forest, min_features_to_select=fewest, cv=folds, scoring="roc_auc")
    selector.fit(Features(imputer, filled)(filled), part.outcomes)
    # RFECV has already run an elimination inside each inner fold, so those cost nothing more.
    results = selector.cv_results_
    step = list(results["n_features"]).index(selector.n_features_)
    supports = [results[f"split{fold}_support"][step] for fold in range(len(folds))]
    kept, *by_fold = (np.flatnonzero(one).tolist() for one in (selector.support_, *supports))
    return Selection(kept, by_fold)
