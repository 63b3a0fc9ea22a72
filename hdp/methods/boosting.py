"""XGBoost, as a member of the ensemble. The library is needed to fit it, and not to score."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from hdp.methods.base import Classifier
from hdp.methods.calibration import FIRM_PRECISION
from hdp.methods.numbers import Numbers
from hdp.methods.search import gain_lower_bound, unless_luck
from hdp.methods.space import Between, Choice, Params, Space, defaults
from hdp.methods.training_part import TrainingPart
from hdp.methods.trees import Trees, from_xgboost

_SURE = 11.512915  # the log odds of a risk of 1 in 100,000 from certainty
_FEW_PEOPLE = 100  # too few to choose any setting by
_SHARP = {"columns": 1.0, "rate": 0.07}


class XGBoost(Classifier):
    """Ours: where the task knows which way a field moves risk, the trees may not go against it."""

    space: ClassVar[Space] = {
        "depth": Choice(3, 1, 2, 4),
        "rate": Between(0.05, 0.015, 0.3),
        "columns": Between(0.3, 0.2, 1.0),
        "leaf": Between(1.0, 0.05, 10),
    }
    fixed: ClassVar[Params] = {"trees": 120, "weighted": True}
    trials = 1  # but for the `paper` budget, `search` does without them
    evidence = 0.25
    inner_folds = 5
    calibration_precision = FIRM_PRECISION
    max_rows = 100_000

    @classmethod
    def search(cls, part: TrainingPart) -> Params:
        """The number of trees matters most, and one fit tries them all. Sharper trees are tried
        only where the last of the usual ones still helped."""
        usual = defaults(cls.space_for(part.task))
        if part.budget.name == "quick" or part.weights.sum() < _FEW_PEOPLE:
            return usual
        *tried, shorter, standard = cls._by_size(part, usual, (30, 60, 90, cls.fixed["trees"]))
        if gain_lower_bound(part.losses_of(cls, shorter), part.losses_of(cls, standard), 1.0) > 0:
            tried += cls._by_size(part, usual | _SHARP, (60, 120, 240))
        tried += [super().search(part)] if part.budget.name == "paper" else []
        best = min([standard, *tried], key=lambda params: part.losses_of(cls, params).mean())
        return unless_luck(part, cls, standard, best)

    @classmethod
    def _by_size(cls, part: TrainingPart, params: Params, sizes: Sequence[int]) -> list[Params]:
        """These settings with each number of trees, whose held-out log odds `part` then has."""
        held_out = np.empty((len(sizes), len(part.outcomes)))
        for model, held in part.inner_fits(cls, params | {"trees": max(sizes)}):
            filled, trees = model.fill(part.codes[held]), model.trees_
            for log_odds, size in zip(held_out, sizes, strict=True):
                model.trees_ = trees.first(size)
                log_odds[held] = model.log_odds(filled)
        tried = [params | {"trees": size} for size in sizes]
        for one, log_odds in zip(tried, held_out, strict=True):
            part.remember(cls, one, log_odds)
        return tried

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
