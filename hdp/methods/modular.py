"""The networks of Rathod et al. (doi:10.1371/journal.pone.0348670).

Ours: layer sizes and search ranges, which our copy of the paper lacks. Class weights, label
smoothing, early stopping, weight averaging, test-time noise and augmentation are all settings,
but off by default.
"""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from torch import Tensor, nn

from hdp.methods.exhibit import Exhibit
from hdp.methods.features import Features
from hdp.methods.maps import UsualMap, is_flat, shares
from hdp.methods.nets import convolutional, dense, transformer
from hdp.methods.nets.trainer import Criterion, Examples, Recipe, predict, tensor, train
from hdp.methods.network import Draw, Network
from hdp.methods.numbers import Numbers, under, within
from hdp.methods.search import gain_lower_bound
from hdp.methods.space import Between, Choice, Params, Space
from hdp.methods.training_part import TrainingPart
from hdp.tasks import Dataset

_MAPPED_ROWS = 300  # at most, for the average patient's maps
GRAD_CAM, ATTENTION, PAIRS = "Grad-CAM", "CLS attention", "Field-by-field attention"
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
    """`features` lists the inputs to keep. By default that is all, or all but the `derived`."""

    fixed: ClassVar[Params] = {**Network.fixed, "features": None, "derived": True}
    notes: ClassVar[dict[str, str]] = {}  # how to read each of its maps, by title

    @classmethod
    def search(cls, part: TrainingPart) -> Params:
        """Ours: RFECV's features are used only where they clearly help this network. Its forest
        scores nearly alike at any count, so it often keeps a handful by chance."""
        every = super().search(part)
        if part.prepared is None:
            return every
        selected = {**every, "features": part.prepared.kept}
        before, after = (part.losses(part.held_out(cls, one)) for one in (every, selected))
        return selected if gain_lower_bound(before, after, 1.0) > 0 else every

    @classmethod
    def reselected(cls, params: Params, part: TrainingPart, fold: int) -> Params:
        if part.prepared is None or params.get("features") != part.prepared.kept:
            return params
        return {**params, "features": part.prepared.by_fold[fold]}

    def inputs(self, filled: np.ndarray) -> np.ndarray:
        return self.features_(filled)

    def _fit(self, codes: np.ndarray, outcomes: np.ndarray, groups: np.ndarray | None) -> None:
        filled = self.imputer_.fill(codes)
        plain = None if self.settings["derived"] else list(range(filled.shape[1]))
        self.features_ = Features(self.imputer_, filled, self.settings["features"] or plain)
        super()._fit(codes, outcomes, groups)
        sample = filled[:: -(-len(filled) // _MAPPED_ROWS)]
        raw = self.raw_maps(self.inputs(sample))
        self.usual_maps_ = {
            title: UsualMap(maps.mean(axis=0), is_flat(raw[title]))
            for title, maps in self.maps(sample).items()
        }

    def to_numbers(self) -> Numbers:
        numbers = (super().to_numbers() or {}) | under("features", self.features_.to_numbers())
        for place, usual in enumerate(self.usual_maps_.values()):
            numbers |= {f"map {place}": usual.mean, f"map {place} is flat": np.array(usual.flat)}
        return numbers

    def _restore(self, numbers: Numbers) -> None:
        self.features_ = Features.from_numbers(self.imputer_, within("features", numbers))
        super()._restore(numbers)
        self.usual_maps_ = {
            title: UsualMap(numbers[f"map {place}"], bool(numbers[f"map {place} is flat"]))
            for place, title in enumerate(self.notes)
        }

    def raw_maps(self, inputs: np.ndarray) -> dict[str, np.ndarray]:
        """Where the network looks among its own inputs, by title. These decide what is flat."""
        return {}

    def maps(self, filled: np.ndarray) -> dict[str, np.ndarray]:
        """Each row's maps as shares of the fields, by title."""
        raw = self.raw_maps(self.inputs(filled))
        return {title: shares(self.features_.by_field(maps)) for title, maps in raw.items()}

    def exhibits(self, filled: np.ndarray) -> list[Exhibit]:
        return [
            self.usual_maps_[title].beside(maps[0], self.task.names, title, self.notes[title])
            for title, maps in self.maps(filled).items()
        ]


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
    notes: ClassVar[dict[str, str]] = {
        GRAD_CAM: "Each field’s share of the CNN’s support for the answer that it favours."
    }
    network_: convolutional.Cnn
    trials = 3

    def build(self, inputs: int, settings: dict[str, Any]) -> nn.Module:
        shape = {name: settings[name] for name in ("kernel", "dropout", "cbam")}
        return convolutional.Cnn(inputs=inputs, channels=8, **shape)

    def raw_maps(self, inputs: np.ndarray) -> dict[str, np.ndarray]:
        return {GRAD_CAM: self.network_.grad_cam(tensor(inputs)).double().numpy()}


class Transformer(Modular):
    """Ours: AdamW, since Adam's L2 penalty flattens so small a network's attention; a start that
    keeps the tokens apart; and no derived features unless RFECV's clearly help. `unmixed` off,
    `derived` on and the `adam` optimiser give the paper's network."""

    space: ClassVar[Space] = {
        **_SHARED,
        "learning_rate": Between(0.005, 0.003, 0.008),
        "weight_decay": Between(0.003, 1e-4, 0.1),
    }
    fixed: ClassVar[Params] = {
        **Modular.fixed,
        "width": 16,
        "blocks": 2,
        "heads": 2,
        "optimiser": "adamw",
        "unmixed": True,
        "derived": False,
    }
    notes: ClassVar[dict[str, str]] = {
        ATTENTION: "Each field’s share of the attention of the token that gives the answer, "
        "weighted by how much that field has to tell beyond the average patient’s.",
        PAIRS: "How each row’s field divides its attention among the columns.",
    }
    network_: transformer.FtTransformer
    trials = 3
    max_rows = 3000

    def build(self, inputs: int, settings: dict[str, Any]) -> nn.Module:
        shape = {name: settings[name] for name in ("width", "blocks", "heads", "dropout")}
        network = transformer.FtTransformer(inputs=inputs, **shape)
        if settings["unmixed"]:
            network.start_unmixed()
        return network

    def raw_maps(self, inputs: np.ndarray) -> dict[str, np.ndarray]:
        return {
            ATTENTION: predict(self.network_.cls_attention, inputs),
            PAIRS: predict(self.network_.feature_attention, inputs),
        }

    def maps(self, filled: np.ndarray) -> dict[str, np.ndarray]:
        inputs, by_field = self.inputs(filled), self.features_.by_field
        pairs = by_field(by_field(predict(self.network_.feature_attention, inputs)).mT).mT
        weighted = by_field(predict(self.network_.weighted_attention, inputs))
        return {ATTENTION: shares(weighted), PAIRS: shares(pairs)}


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
