"""CatBoost, the one library among the comparators of Altufaili and Shleej."""

from typing import Any, ClassVar

import numpy as np
from catboost import CatBoostClassifier

from hdp.methods.base import Classifier
from hdp.methods.space import Between, Choice, Space


class CatBoost(Classifier):
    """Ordered boosting of oblivious trees.

    Ours: the settings. Categories arrive as the imputer's columns, not as target statistics.
    """

    space: ClassVar[Space] = {"depth": Choice(4, 3, 6), "rate": Between(0.04, 0.015, 0.2)}
    trials = 1

    def _fit(self, codes: np.ndarray, outcomes: np.ndarray, groups: np.ndarray | None) -> None:
        self.model_: Any = CatBoostClassifier(
            iterations=150,
            depth=self.settings["depth"],
            learning_rate=self.settings["rate"],
            boosting_type="Ordered",
            border_count=32,
            random_seed=self.seed,
            thread_count=1,
            logging_level="Silent",
            allow_writing_files=False,
        ).fit(*self._with_copies(codes, outcomes))

    def log_odds(self, filled: np.ndarray) -> np.ndarray:
        # A copy, because CatBoost makes the array that it is given read-only.
        return self.model_.predict(filled.copy(), "RawFormulaVal", thread_count=1)
