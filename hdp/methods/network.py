"""A PyTorch network as a method: from settings to the trainer, and from rows to tensors."""

import dataclasses
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
import torch
from scipy.special import expit
from torch import nn

from hdp.methods.base import Classifier
from hdp.methods.budget import BUDGETS
from hdp.methods.calibration import to_log_odds
from hdp.methods.imputer import blank
from hdp.methods.nets.augment import NOISE
from hdp.methods.nets.trainer import Examples, Recipe, predict, seeded, train
from hdp.methods.numbers import Numbers, under, within
from hdp.methods.search import tpe
from hdp.methods.space import Params
from hdp.methods.training_part import TrainingPart, stratified_folds

Draw = Callable[[np.random.Generator], Examples]

_RECIPE = {field.name for field in dataclasses.fields(Recipe)}
_BATCHES_PER_EPOCH = 8
_BLANKED_SHARE = 0.6


class Network(Classifier):
    """Any field of the trainer's `Recipe` may be a setting, and so may `test_noise`, the number
    of noisy copies whose probabilities are averaged."""

    fixed: ClassVar[Params] = {"epochs": BUDGETS["standard"].epochs, "test_noise": 0}
    trials = 5
    max_rows = 5000

    @classmethod
    def search(cls, part: TrainingPart) -> Params:
        return tpe(part, cls, cls.space_for(part.task), cls.given(part))

    @classmethod
    def given(cls, part: TrainingPart) -> Params:
        """The settings that are not searched."""
        return {"epochs": part.budget.epochs}

    def build(self, inputs: int, settings: dict[str, Any]) -> nn.Module:
        raise NotImplementedError

    def inputs(self, filled: np.ndarray) -> np.ndarray:
        return filled

    def learn(self, draw: Draw, recipe: Recipe, validation: Examples | None) -> None:
        self.history_ = train(self.network_, draw, recipe, validation=validation)

    def _fit(self, codes: np.ndarray, outcomes: np.ndarray, groups: np.ndarray | None) -> None:
        settings, validation = self.settings, None
        if settings.get("patience"):
            fit, held = stratified_folds(outcomes, groups, 5, self.seed)[0]
            validation = self.inputs(self.imputer_.fill(codes[held])), outcomes[held]
            codes, outcomes = codes[fit], outcomes[fit]
        intact = self.inputs(self.imputer_.fill(codes))

        def draw(rng: np.random.Generator) -> Examples:
            if not settings["blank"]:
                return intact, outcomes
            rows, inputs = rng.random(len(codes)) < _BLANKED_SHARE, intact.copy()
            inputs[rows] = self.inputs(self.imputer_.fill(blank(self.task, codes[rows], rng)))
            return inputs, outcomes

        recipe = {name: value for name, value in settings.items() if name in _RECIPE}
        recipe.setdefault("batch_size", int(np.clip(len(codes) // _BATCHES_PER_EPOCH, 16, 256)))
        with seeded(self.seed):
            self.network_ = self.build(intact.shape[1], settings)
            self.learn(draw, Recipe(**recipe), validation)

    def to_numbers(self) -> Numbers | None:
        return under(
            "network", {name: one.numpy() for name, one in self.network_.state_dict().items()}
        )

    def _restore(self, numbers: Numbers) -> None:
        weights = {name: torch.tensor(one) for name, one in within("network", numbers).items()}
        inputs = self.inputs(np.zeros((1, len(self.imputer_.owner)))).shape[1]
        with seeded(self.seed):  # which leaves the generator as it was
            self.network_ = self.build(inputs, self.settings).eval()
        self.network_.load_state_dict(weights)

    def log_odds(self, filled: np.ndarray) -> np.ndarray:
        inputs = self.inputs(filled)
        if not (copies := self.settings["test_noise"]):
            return predict(self.network_, inputs)
        # The same noise for every row, so that a risk does not depend on the rest of its batch.
        noise = np.random.default_rng(self.seed).normal(0, NOISE, (copies, inputs.shape[1]))
        risks = [expit(predict(self.network_, inputs + shift)) for shift in noise]
        return to_log_odds(np.mean(risks, axis=0))
