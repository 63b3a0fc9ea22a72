"""Networks that choose among their inputs with sparse softmaxes: TabNet and NODE."""

import torch
from torch import Tensor, nn

_HALF = 0.5**0.5  # keeps the variance of a residual sum


def _ranked(scores: Tensor) -> tuple[Tensor, Tensor]:
    return scores.sort(-1, descending=True).values, torch.arange(1, scores.shape[-1] + 1)


def sparsemax(scores: Tensor) -> Tensor:
    """The nearest point of the simplex, along the last axis (doi:10.48550/arXiv.1602.02068)."""
    ordered, counts = _ranked(scores)
    return (scores - ((ordered.cumsum(-1) - 1) / counts).amax(-1, keepdim=True)).relu()


def entmax(scores: Tensor) -> Tensor:
    """1.5-entmax, between softmax and sparsemax (doi:10.48550/arXiv.1905.05702)."""
    halved = (scores - scores.amax(-1, keepdim=True)) / 2
    ordered, counts = _ranked(halved)
    mean = ordered.cumsum(-1) / counts
    room = 1 / counts - (ordered.square().cumsum(-1) / counts - mean.square())
    cuts = mean - room.clamp(min=1e-12).sqrt()
    cut = cuts.gather(-1, (cuts <= ordered).sum(-1, keepdim=True) - 1)
    return (halved - cut).relu().square()


def entmoid(score: Tensor) -> Tensor:
    """`entmax` of the pair (score, 0), in closed form. It is exactly 0 or 1 beyond 2 either way."""
    score = score.clamp(-2, 2)
    return 0.5 + score * (8 - score.square()).sqrt() / 8


def _gated(inputs: int, width: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, 2 * width), nn.BatchNorm1d(2 * width), nn.GLU())


class TabNet(nn.Module):
    """Arik and Pfister (doi:10.48550/arXiv.1908.07442): each step masks the inputs, and decides.

    Ours: a feature transformer has one shared layer and one of the step's own, where the paper
    has two of each. Batches are small enough to need no ghost batches.
    """

    def __init__(self, *, inputs: int, width: int, steps: int, relaxation: float) -> None:
        super().__init__()
        self.relaxation = relaxation
        self.shared = nn.Linear(inputs, 4 * width)
        self.shared_gates = nn.ModuleList(
            nn.Sequential(nn.BatchNorm1d(4 * width), nn.GLU()) for _ in range(1 + steps)
        )
        self.own = nn.ModuleList(_gated(2 * width, 2 * width) for _ in range(1 + steps))
        self.attentive = nn.ModuleList(
            nn.Sequential(nn.Linear(width, inputs), nn.BatchNorm1d(inputs)) for _ in range(steps)
        )
        for attend in self.attentive:  # masks start wide, or a closed input never gets a gradient
            nn.init.constant_(attend.get_parameter("1.weight"), 0.05)
        self.head = nn.Linear(width, 1)

    def _transform(self, x: Tensor, step: int) -> tuple[Tensor, ...]:
        shared = self.shared_gates[step](self.shared(x))
        return ((shared + self.own[step](shared)) * _HALF).chunk(2, dim=1)

    def decide(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """The log odds, and the masks as (steps, rows, inputs)."""
        prior, state = torch.ones_like(x), self._transform(x, 0)[1]
        decisions, masks = [], []
        for step, attend in enumerate(self.attentive, 1):
            masks.append(sparsemax(prior * attend(state)))
            prior = prior * (self.relaxation - masks[-1])
            decision, state = self._transform(masks[-1] * x, step)
            decisions.append(decision.relu())
        return self.head(torch.stack(decisions).sum(0)).squeeze(-1), torch.stack(masks)

    def forward(self, x: Tensor) -> Tensor:
        return self.decide(x)[0]


class ObliviousTrees(nn.Module):
    """Soft trees whose every level asks one question of all its nodes. Gives (rows, trees)."""

    def __init__(self, *, inputs: int, trees: int, depth: int) -> None:
        super().__init__()
        self.choice = nn.Parameter(torch.rand(trees, depth, inputs))
        self.threshold = nn.Parameter(torch.randn(trees, depth) * 0.3)
        self.log_scale = nn.Parameter(torch.full((trees, depth), -0.7))
        self.response = nn.Parameter(torch.randn(trees, 2**depth))

    def leaves(self, x: Tensor) -> Tensor:
        """How much of each row reaches each leaf, (rows, trees, leaves)."""
        asked = torch.einsum("ri,tdi->rtd", x, entmax(self.choice))
        right = entmoid((asked - self.threshold) * (-self.log_scale).exp())
        reach = torch.ones_like(right[..., :1])
        for answer in right.split(1, dim=2):
            reach = torch.cat([reach * (1 - answer), reach * answer], dim=2)
        return reach

    def forward(self, x: Tensor) -> Tensor:
        return (self.leaves(x) * self.response).sum(2)


class Node(nn.Module):
    """Popov et al. (doi:10.48550/arXiv.1909.06312): each layer of trees also reads the earlier
    layers' outputs, and the log odds are the mean of all trees.

    Ours: inputs are standardised and not quantile-transformed, so thresholds start from a normal
    draw and not from the first batch.
    """

    def __init__(self, *, inputs: int, layers: int, trees: int, depth: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            ObliviousTrees(inputs=inputs + trees * layer, trees=trees, depth=depth)
            for layer in range(layers)
        )

    def forward(self, x: Tensor) -> Tensor:
        seen = x
        for layer in self.layers:
            seen = torch.cat([seen, layer(seen)], dim=1)
        return seen[:, x.shape[1] :].mean(1)
