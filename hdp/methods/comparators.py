"""The five systems in Table 3 of Altufaili and Shleej (doi:10.21203/rs.3.rs-8256525/v1).

Ours: every size and setting, which that paper does not give. They are small, for a few hundred
patients, and are searched only on the paper budget.
"""

from typing import Any, ClassVar

import numpy as np
from torch import Tensor, nn

from hdp.methods.nets import contextual, sparse
from hdp.methods.nets.trainer import Criterion, Examples, Recipe, tensor, train
from hdp.methods.network import Draw, Network
from hdp.methods.space import Between, Choice, Params, Space

_SPARSITY = 1e-3  # the weight of the entropy of TabNet's masks
_COMPANIONS = 64


class Comparator(Network):
    fixed: ClassVar[Params] = {**Network.fixed, "optimiser": "adamw"}
    trials = 1
    max_rows = 3000


class TabNet(Comparator):
    space: ClassVar[Space] = {
        "learning_rate": Between(0.01, 0.005, 0.03),
        "weight_decay": Between(4.0, 0.5, 8),
        "steps": Choice(2, 3),
    }
    network_: sparse.TabNet

    def build(self, inputs: int, settings: dict[str, Any]) -> nn.Module:
        return sparse.TabNet(inputs=inputs, width=8, steps=settings["steps"], relaxation=1.5)

    def learn(self, draw: Draw, recipe: Recipe, validation: Examples | None) -> None:
        def sparsely(_: nn.Module, x: Tensor, y: Tensor, criterion: Criterion) -> Tensor:
            log_odds, masks = self.network_.decide(x)
            entropy = -(masks * (masks + 1e-10).log()).sum(2).mean()
            return criterion(log_odds, y) + _SPARSITY * entropy

        self.history_ = train(
            self.network_, draw, recipe, objective=sparsely, validation=validation
        )


class TabTransformer(Comparator):
    space: ClassVar[Space] = {
        "learning_rate": Between(0.003, 0.001, 0.01),
        "weight_decay": Between(0.5, 0.01, 2),
        "dropout": Between(0.2, 0, 0.5),
    }

    def build(self, inputs: int, settings: dict[str, Any]) -> nn.Module:
        return contextual.TabTransformer(
            owner=self.imputer_.owner.tolist(),
            categorical=[bool(field.levels) for field in self.task.fields],
            width=8,
            blocks=2,
            dropout=settings["dropout"],
        )


class Saint(Comparator):
    """Ours: its companions are made up, from a Gaussian like the training rows, so that the fitted
    network holds no patient."""

    space: ClassVar[Space] = TabTransformer.space
    network_: contextual.Saint

    def build(self, inputs: int, settings: dict[str, Any]) -> nn.Module:
        owner, dropout = self.imputer_.owner.tolist(), settings["dropout"]
        return contextual.Saint(owner=owner, width=16, companions=_COMPANIONS, dropout=dropout)

    def learn(self, draw: Draw, recipe: Recipe, validation: Examples | None) -> None:
        rng = np.random.default_rng(self.seed)
        rows = draw(rng)[0]
        centre, mixtures = rows.mean(axis=0), rng.normal(size=(_COMPANIONS, len(rows)))
        self.network_.companions[:] = tensor(centre + mixtures @ (rows - centre) / len(rows) ** 0.5)
        super().learn(draw, recipe, validation)


class Node(Comparator):
    space: ClassVar[Space] = {
        "learning_rate": Between(0.04, 0.01, 0.2),
        "weight_decay": Between(0.01, 0.001, 0.3),
        "depth": Choice(3, 2, 4),
    }

    def build(self, inputs: int, settings: dict[str, Any]) -> nn.Module:
        return sparse.Node(inputs=inputs, layers=2, trees=12, depth=settings["depth"])
