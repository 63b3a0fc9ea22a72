"""Fully connected networks. Each takes (rows, features) and gives one log odds per row."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from hdp.methods.nets.trainer import ACTIVATIONS, Criterion


class Mlp(nn.Module):
    """Equation 2 of Rathod et al.: batch normalisation, and dropout that falls with depth."""

    def __init__(
        self, *, inputs: int, widths: list[int], activation: str, dropout: float, norm: bool = True
    ) -> None:
        super().__init__()
        self.hidden = nn.Sequential()
        for depth, (before, after) in enumerate(pairwise([inputs, *widths])):
            self.hidden.append(nn.Linear(before, after))
            self.hidden.append(nn.BatchNorm1d(after) if norm else nn.Identity())
            self.hidden.extend([ACTIVATIONS[activation](), nn.Dropout(dropout / (1 + depth))])
        self.head = nn.Linear(widths[-1], 1)

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.hidden(x)).squeeze(-1)


def _coder(inputs: int, width: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, width), nn.GELU(), nn.Linear(width, outputs))


class Autoencoder(nn.Module):
    """Equations 5 and 6 of Rathod et al., with a classifier on the code."""

    def __init__(self, *, inputs: int, code: int, dropout: float) -> None:
        super().__init__()
        self.encoder = _coder(inputs, 48, code)
        self.decoder = _coder(code, 48, inputs)
        self.head = nn.Sequential(nn.Dropout(dropout), nn.Linear(code, 1))

    def reconstruction_error(self, x: Tensor) -> Tensor:
        return nn.functional.mse_loss(self.decoder(self.encoder(x)), x)

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.encoder(x)).squeeze(-1)


class MultiView(nn.Module):
    """Equations 1 and 2 of Altufaili and Shleej: an autoencoder per view, then a gate.

    `sizes` has each view's code size; without it there are no autoencoders, and the columns are
    their own code. `gate` is "patient" for weights that depend on the codes, "fixed" for one
    learned vector, or "none". The head trains the gate.
    """

    def __init__(self, *, views: list[list[int]], sizes: list[int] | None, gate: str) -> None:
        super().__init__()
        self.views, self.gate_kind = views, gate
        shapes = list(zip(map(len, views), sizes, strict=True)) if sizes else []
        self.encoders = nn.ModuleList(_coder(columns, 32, code) for columns, code in shapes)
        self.decoders = nn.ModuleList(_coder(code, 32, columns) for columns, code in shapes)
        size = sum(sizes or map(len, views))
        self.gate = _coder(size, 16, size)
        self.head = nn.Linear(size, 1)

    def codes(self, x: Tensor) -> list[Tensor]:
        if not self.encoders:
            return [x[:, view] for view in self.views]
        return [encode(x[:, view]) for encode, view in zip(self.encoders, self.views, strict=True)]

    def reconstruction_error(self, x: Tensor) -> Tensor:
        parts = zip(self.decoders, self.codes(x), self.views, strict=True)
        errors = [nn.functional.mse_loss(decode(code), x[:, view]) for decode, code, view in parts]
        return torch.stack(errors).sum()

    def weights(self, codes: Tensor) -> Tensor:
        if self.gate_kind == "none":
            return torch.ones_like(codes)
        return self.gate(
            codes if self.gate_kind == "patient" else torch.zeros_like(codes)
        ).sigmoid()

    def recalibrated(self, x: Tensor) -> Tensor:
        codes = torch.cat(self.codes(x), dim=1)
        return self.weights(codes) * codes

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.recalibrated(x)).squeeze(-1)


def reconstruct(network: nn.Module, x: Tensor, y: Tensor, criterion: Criterion) -> Tensor:
    """The trainer's objective for an autoencoder that never sees the label."""
    assert isinstance(network, Autoencoder | MultiView)
    return network.reconstruction_error(x)
