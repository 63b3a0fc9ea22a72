"""AMCCNet, after Netra et al. (doi:10.1038/s41598-025-15938-1), and the networks it is set against.

Each takes windows of RR intervals in seconds and returns the log odds of AF in their middles;
`BeatNetwork` returns them for every interval.
"""

import numpy as np
import torch
from torch import Tensor, nn

from hdp.methods.nets.trainer import ACTIVATIONS
from hdp.rhythm.windows import MIDDLE, STRIDE, WINDOW

_CHANNELS = 7
_NEIGHBOURS = 12  # how far, either way, to look for a repeat of a pattern
_SMALL_CHANGE = 0.05  # the size of sinus variation, as a share of an interval
_WIDTH = 48
_STAGES = 4  # each halves the length
_PRIMARY_KINDS, _PRIMARY_SIZE, _CLASS_SIZE, _ROUNDS = 4, 8, 16, 3


def channels(intervals: Tensor) -> Tensor:
    """Describe each interval: (windows, length) to (windows, channels, length).

    Ours: the paper has no rhythm input. The channels are the interval, its ratio to the window's
    mean and to each of the two before it, and the distance to the nearest repeat of it, alone and
    with one and two beside it. Ectopic rhythms repeat their patterns; AF does not.
    """
    logs = np.log(intervals.numpy().T, order="C")  # time first, so that a shift is a block copy
    nearest = np.full((3, *logs.shape), np.inf, dtype=logs.dtype)
    for lag in range(1, _NEIGHBOURS + 1):
        single = np.abs(logs[lag:] - logs[:-lag])
        pair = np.maximum(single, np.roll(single, 1, 0))
        triple = np.maximum(pair, np.roll(single, -1, 0))
        for best, distance in zip(nearest, (single, pair, triple), strict=True):
            np.minimum(best[lag:], distance, out=best[lag:])
            np.minimum(best[:-lag], distance, out=best[:-lag])
    changes = [logs - np.roll(logs, lag, 0) for lag in (1, 2)]
    compressed = np.arcsinh(np.array([*changes, *nearest]) / _SMALL_CHANGE)
    described = np.array([2 * logs, 4 * (logs - logs.mean(0)), *compressed])
    return torch.from_numpy(described).permute(2, 0, 1).contiguous()


def squash(vectors: Tensor) -> Tensor:
    """Equation 15: keep each capsule's direction and bring its length below one."""
    squared = vectors.square().sum(-1, keepdim=True)
    return vectors * (squared + 1e-9).sqrt() / (1 + squared)


def route(votes: Tensor, rounds: int = _ROUNDS) -> Tensor:
    """Routing by agreement: votes (windows, classes, capsules, size) to one capsule per class."""
    agreement = votes.new_zeros(*votes.shape[:3], 1)
    with torch.no_grad():
        for _ in range(rounds - 1):
            classes = squash((agreement.softmax(1) * votes).sum(2, keepdim=True))
            agreement += (votes * classes).sum(3, keepdim=True)
    return squash((agreement.softmax(1) * votes).sum(2))


class MultiScale(nn.Module):
    """Convolutions of several kernel sizes side by side, which halve the length."""

    def __init__(self, inputs: int, kernels: tuple[int, ...]) -> None:
        super().__init__()
        self.branches = nn.ModuleList(
            nn.Conv1d(inputs, _WIDTH // len(kernels), size, 2, size // 2, bias=False)
            for size in kernels
        )

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([branch(x) for branch in self.branches], dim=1)


class CapsuleNetwork(nn.Module):
    """Convolutions, primary capsules, and a routed capsule each for AF and not AF.

    With kernels 3, 5 and 7 this is AMCCNet; with one kernel, the paper's plain CapsNet.

    Ours: convolutions are one-dimensional, in four stages of 48 channels with batch normalisation;
    `hidden` is the width of the layer that forms the primary capsules; capsules have 8 and 16
    dimensions and three routing rounds. The difference in length of the two class capsules is
    scaled to log odds and trained by cross-entropy, with no decoder, because windows are averaged
    as probabilities.
    """

    def __init__(self, *, kernels: tuple[int, ...], hidden: int, activation: str) -> None:
        super().__init__()
        nonlinearity = ACTIVATIONS[activation]
        layers: list[nn.Module] = []
        for inputs in [_CHANNELS] + [_WIDTH] * (_STAGES - 1):
            layers += [MultiScale(inputs, kernels), nn.BatchNorm1d(_WIDTH), nonlinearity()]
        self.convolutions = nn.Sequential(*layers)
        self.primary = nn.Sequential(
            nn.Linear(_WIDTH, hidden),
            nonlinearity(),
            nn.Linear(hidden, _PRIMARY_KINDS * _PRIMARY_SIZE),
        )
        capsules = WINDOW // 2**_STAGES * _PRIMARY_KINDS
        self.transforms = nn.Parameter(0.1 * torch.randn(2, capsules, _PRIMARY_SIZE, _CLASS_SIZE))
        self.scale = nn.Parameter(torch.tensor(8.0))

    def forward(self, intervals: Tensor) -> Tensor:
        features = self.convolutions(channels(intervals)).transpose(1, 2)
        primary = squash(self.primary(features).reshape(len(intervals), -1, _PRIMARY_SIZE))
        votes = torch.einsum("wpi,cpio->wcpo", primary, self.transforms).contiguous()
        not_af, af = route(votes).norm(dim=-1).unbind(1)
        return self.scale * (af - not_af)


class RecurrentNetwork(nn.Module):
    """The paper's RNN and GRU baselines.

    Ours: one bidirectional layer reads AMCCNet's channels, four intervals a step, and its states
    are averaged over the window and over its middle.
    """

    _STEP = 4

    def __init__(self, *, cell: str, hidden: int) -> None:
        super().__init__()
        layer = {"rnn": nn.RNN, "gru": nn.GRU}[cell]
        self.recurrent = layer(self._STEP * _CHANNELS, hidden, batch_first=True, bidirectional=True)
        self.output = nn.Linear(4 * hidden, 1)

    def forward(self, intervals: Tensor) -> Tensor:
        steps = (
            channels(intervals).transpose(1, 2).reshape(len(intervals), WINDOW // self._STEP, -1)
        )
        states, _ = self.recurrent(steps)
        margin = (WINDOW - STRIDE) // 2 // self._STEP
        summary = torch.cat([states.mean(1), states[:, margin:-margin].mean(1)], dim=1)
        return self.output(summary).squeeze(1)


def propagate(nodes: Tensor, edges: Tensor) -> Tensor:
    """One graph convolution's mixing, D^-1/2 (A + I) D^-1/2 X, where the graph is a chain.

    `nodes` is (windows, length, features), and `edges` holds the weight between each node and the
    next. A chain needs no square matrix.
    """
    before, after = (nn.functional.pad(edges, ends)[..., None] for ends in ((1, 0), (0, 1)))
    scale = (1 + before + after).rsqrt()
    scaled = scale * nodes
    return scale * (scaled + before * scaled.roll(1, 1) + after * scaled.roll(-1, 1))


class GraphNetwork(nn.Module):
    """The paper's GCN baseline, of which it says only that beats are nodes and that the edges
    depend on the time between them.

    Ours: a node holds AMCCNet's channels, since intervals show nothing of a beat's shape.
    Successive beats are joined with the weight exp(-seconds between them). After two graph
    convolutions, the nodes are averaged over the window and over its middle.
    """

    def __init__(self, *, hidden: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList([nn.Linear(_CHANNELS, hidden), nn.Linear(hidden, hidden)])
        self.output = nn.Linear(2 * hidden, 1)

    def forward(self, intervals: Tensor) -> Tensor:
        nodes, edges = channels(intervals).transpose(1, 2), torch.exp(-intervals[:, 1:])
        for layer in self.layers:
            nodes = layer(propagate(nodes, edges)).relu()
        return self.output(torch.cat([nodes.mean(1), nodes[:, MIDDLE].mean(1)], dim=1)).squeeze(1)


class BeatNetwork(nn.Module):
    """Ours: a score for every beat, because one for a window cannot say where an episode begins.

    Two convolutions reduce AMCCNet's channels to four intervals a step, and a bidirectional LSTM
    scores the four.
    """

    _STEP = 4

    def __init__(self, *, hidden: int) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for inputs in (_CHANNELS, _WIDTH):
            layers += [MultiScale(inputs, (5,)), nn.BatchNorm1d(_WIDTH), nn.ReLU()]
        self.convolutions = nn.Sequential(*layers)
        self.recurrent = nn.LSTM(_WIDTH, hidden, batch_first=True, bidirectional=True)
        self.output = nn.Linear(2 * hidden, self._STEP)

    def forward(self, intervals: Tensor) -> Tensor:
        states, _ = self.recurrent(self.convolutions(channels(intervals)).transpose(1, 2))
        return self.output(states).flatten(1)
