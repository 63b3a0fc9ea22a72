"""The networks of Rathod et al. (doi:10.1371/journal.pone.0348670).

Ours: layer sizes and search ranges, which our copy of the paper lacks. Class weights, label
smoothing, early stopping, weight averaging, test-time noise and augmentation are all settings,
but off by default.
"""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from torch import Tensor, nn

from hdp.methods.exhibit import Exhibit
from hdp.methods.features import Features
from hdp.methods.nets import convolutional, dense, transformer
from hdp.methods.nets.trainer import Criterion, Examples, Recipe, predict, tensor, train
from hdp.methods.network import Draw, Network
from hdp.methods.search import gain_lower_bound
from hdp.methods.space import Between, Choice, Params, Space
from hdp.methods.training_part import TrainingPart
from hdp.tasks import Dataset

_LOOKED = "It shows where the network looked, not why the risk is what it is."
_SHARED: Space = {
    "learning_rate": Between(0.003, 0.001, 0.02),
    "weight_decay": Between(0.02, 1e-4, 0.1),
    "dropout": Between(0.3, 0, 0.5),
    "schedule": Choice("restarts", "step", "plateau"),
}


def proposed_architecture(dataset: Dataset) -> tuple[str, str]:
    """The method that the paper's rule proposes for a data set, and the rule's reason.

    Ours: the numbers that make its three descriptions decidable.
    """
    rows, fields = dataset.codes.shape
    people = rows if dataset.groups is None else len(np.unique(dataset.groups))
    if people < 10 * fields:
        return "mlp", "very few people for so many grouped measures"
    if sum(bool(field.levels) for field in dataset.task.fields) >= fields / 4:
        return "ft_ae", "a small table of mixed clinical findings that interact"
    return "cnn_ae", "a moderate table of physiologically linked measurements"


class Modular(Network):
    fixed: ClassVar[Params] = {**Network.fixed, "features": None}

    @classmethod
    def search(cls, part: TrainingPart) -> Params:
        """Ours: RFECV's features are used only where they clearly help this network. Its forest
        scores nearly alike at any count, so it often keeps a handful by chance."""
        every = super().search(part)
        if part.prepared is None:
            return every
        selected = {**every, "features": part.prepared}
        before, after = (part.losses(part.held_out(cls, one)) for one in (every, selected))
        return selected if gain_lower_bound(before, after, 1.0) > 0 else every

    def inputs(self, filled: np.ndarray) -> np.ndarray:
        return self.features_(filled)

    def _fit(self, codes: np.ndarray, outcomes: np.ndarray, groups: np.ndarray | None) -> None:
        filled = self.imputer_.fill(codes)
        self.features_ = Features(self.imputer_, filled, self.settings["features"])
        super()._fit(codes, outcomes, groups)

    def _by_field(self, title: str, note: str, by_feature: np.ndarray) -> Exhibit:
        weights = by_feature @ self.features_.shares
        table = pd.DataFrame({"weight": weights / max(weights.sum(), 1e-12)}, self.task.names)
        return Exhibit("fields", title, f"{note} {_LOOKED}", table)


class Mlp(Modular):
    space: ClassVar[Space] = {
        **_SHARED,
        "learning_rate": Between(0.001, 0.0003, 0.02),
        "dropout": Between(0.5, 0, 0.6),
        "width": Choice(64, 32, 128),
        "activation": Choice("relu", "gelu"),
    }
    trials = 8

    def build(self, inputs: int, settings: dict[str, Any]) -> nn.Module:
        return dense.Mlp(
            inputs=inputs,
            widths=[settings["width"], settings["width"] // 2],
            activation=settings["activation"],
            dropout=settings["dropout"],
        )


class Cnn(Modular):
    space: ClassVar[Space] = {**_SHARED, "kernel": Choice(3, 7, 15)}
    fixed: ClassVar[Params] = {**Modular.fixed, "cbam": True}
    network_: convolutional.Cnn
    trials = 3

    def build(self, inputs: int, settings: dict[str, Any]) -> nn.Module:
        shape = {name: settings[name] for name in ("kernel", "dropout", "cbam")}
        return convolutional.Cnn(inputs=inputs, channels=8, **shape)

    def exhibits(self, filled: np.ndarray) -> list[Exhibit]:
        support = self.network_.grad_cam(tensor(self.inputs(filled)))[0].double().numpy()
        note = "Each field’s share of the CNN’s support for the answer that it favours."
        return [self._by_field("Grad-CAM", note, support)]


class Transformer(Modular):
    space: ClassVar[Space] = {
        **_SHARED,
        "learning_rate": Between(0.002, 0.001, 0.01),
        "weight_decay": Between(0.003, 1e-4, 0.02),
    }
    fixed: ClassVar[Params] = {**Modular.fixed, "width": 16, "blocks": 2, "heads": 2}
    network_: transformer.FtTransformer
    trials = 3
    max_rows = 3000

    def build(self, inputs: int, settings: dict[str, Any]) -> nn.Module:
        shape = {name: settings[name] for name in ("width", "blocks", "heads", "dropout")}
        return transformer.FtTransformer(inputs=inputs, **shape)

    def exhibits(self, filled: np.ndarray) -> list[Exhibit]:
        inputs, shares, names = self.inputs(filled), self.features_.shares, self.task.names
        pairs = shares.T @ predict(self.network_.feature_attention, inputs)[0] @ shares
        pairs /= np.maximum(pairs.sum(axis=1, keepdims=True), 1e-12)
        return [
            self._by_field(
                "CLS attention",
                "Each field’s share of the attention of the token that gives the answer.",
                predict(self.network_.cls_attention, inputs)[0],
            ),
            Exhibit(
                "pairs",
                "Field-by-field attention",
                f"How each row’s field divides its attention among the columns. {_LOOKED}",
                pd.DataFrame(pairs, names, names),
            ),
        ]


class Autoencoder(Modular):
    """`joint` learns to reconstruct and to classify at once. The other two first learn to
    reconstruct, then classify with the encoder `frozen` or `fine_tuned`."""

    space: ClassVar[Space] = {
        **_SHARED,
        "variant": Choice("joint", "frozen", "fine_tuned"),
        "learning_rate": Between(0.005, 0.002, 0.03),
        "weight_decay": Between(0.01, 1e-4, 0.05),
    }
    network_: dense.Autoencoder
    trials = 6

    def build(self, inputs: int, settings: dict[str, Any]) -> nn.Module:
        code = max(2, round(0.6 * inputs))  # the paper's "conservative compression"
        return dense.Autoencoder(inputs=inputs, code=code, dropout=settings["dropout"])

    def learn(self, draw: Draw, recipe: Recipe, validation: Examples | None) -> None:
        network, variant = self.network_, self.settings["variant"]
        if variant == "joint":

            def both(_: nn.Module, x: Tensor, y: Tensor, criterion: Criterion) -> Tensor:
                return criterion(network(x), y) + network.reconstruction_error(x)

            self.history_ = train(network, draw, recipe, objective=both, validation=validation)
            return
        unsupervised = replace(recipe, weight_decay=1e-5)
        train(network, draw, unsupervised, objective=dense.reconstruct, validation=validation)
        network.encoder.requires_grad_(variant == "fine_tuned")
        super().learn(draw, recipe, validation)
