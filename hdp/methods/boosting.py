"""XGBoost, as a member of the ensemble. The library is needed to fit it, and not to score."""

from typing import ClassVar

import numpy as np

from hdp.methods.base import Classifier
from hdp.methods.calibration import FIRM_PRECISION
from hdp.methods.numbers import Numbers
from hdp.methods.space import Between, Choice, Params, Space, defaults
from hdp.methods.training_part import TrainingPart
from hdp.methods.trees import Trees, from_xgboost

_SURE = 11.512915  # the log odds of a risk of 1 in 100,000 from certainty
_FEW_PEOPLE = 100  # too few to choose even among four settings by


class XGBoost(Classifier):
    """Ours: where the task knows which way a field moves risk, the trees may not go against it."""

    space: ClassVar[Space] = {
        "depth": Choice(3, 1, 2, 4),
        "rate": Between(0.05, 0.015, 0.3),
        "columns": Between(0.3, 0.2, 1.0),
        "leaf": Between(1.0, 0.05, 10),
    }
    fixed: ClassVar[Params] = {"trees": 120, "weighted": True}
    starts = ({"columns": 1.0, "rate": 0.07}, {"rate": 0.02})  # sharp, and cautious
    trials = 4  # only those and the defaults: on a few hundred patients, more trials find luck
    evidence = 0.5
    inner_folds = 5
    calibration_precision = FIRM_PRECISION
    max_rows = 100_000

    @classmethod
    def search(cls, part: TrainingPart) -> Params:
        few = part.weights.sum() < _FEW_PEOPLE
        return defaults(cls.space_for(part.task)) if few else super().search(part)

    def _fit(self, codes: np.ndarray, outcomes: np.ndarray, groups: np.ndarray | None) -> None:
        import xgboost

        settings, (filled, labels) = self.settings, self._with_copies(codes, outcomes)
        weights, rows_each = None, len(labels) // len(outcomes)  # so that a leaf counts patients
        if settings["weighted"]:
            weights, rows_each = self._row_weights(len(labels), len(outcomes), groups), 1
        shared = {"max_bin": 512, "nthread": 1}
        options = shared | {
            "objective": "binary:logistic",
            "max_depth": settings["depth"],
            "learning_rate": settings["rate"],
            "colsample_bynode": settings["columns"],
            "min_child_weight": settings["leaf"] * rows_each,
            "subsample": 0.7,
            "monotone_constraints": tuple(self.imputer_.trends.tolist()),
            "seed": self.seed,
        }
        rows = xgboost.QuantileDMatrix(filled, labels, weight=weights, **shared)
        booster = xgboost.train(options, rows, settings["trees"], verbose_eval=False)
        self.trees_ = from_xgboost(booster, settings["depth"])

    def to_numbers(self) -> Numbers:
        return self.trees_._asdict()

    def _restore(self, numbers: Numbers) -> None:
        self.trees_ = Trees(**numbers)

    def log_odds(self, filled: np.ndarray) -> np.ndarray:
        return self.trees_.log_odds(filled).clip(-_SURE, _SURE)
