"""Transformers with one token for each field: TabTransformer and SAINT."""

import torch
from torch import Tensor, nn

from hdp.methods.nets.transformer import Block


class FieldTokens(nn.Module):
    """A token for each field, from the columns that `owner` gives it.

    Ours: a category's embedding is linear in its columns. For indicators that is the usual lookup,
    and it also embeds a gap, which the imputer fills with a mixture of levels.
    """

    def __init__(self, *, owner: list[int], width: int) -> None:
        super().__init__()
        fields = torch.tensor(sorted(set(owner)))
        self.belongs = nn.Buffer((fields[:, None] == torch.tensor(owner)).float(), persistent=False)
        self.embedding = nn.Parameter(torch.randn(len(owner), width) * 0.1)
        self.identifier = nn.Parameter(torch.randn(len(fields), width) * 0.4)

    def forward(self, x: Tensor) -> Tensor:
        return self.belongs @ (x.unsqueeze(2) * self.embedding) + self.identifier


def _head(inputs: int, width: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(inputs, width), nn.ReLU(), nn.Dropout(dropout), nn.Linear(width, 1), nn.Flatten(0)
    )


class TabTransformer(nn.Module):
    """Huang et al. (doi:10.48550/arXiv.2012.06678): only categories pass through the transformer.
    Numbers join their contextual embeddings at the final network.

    Ours: blocks are pre-norm, and numbers arrive standardised in place of a layer norm.
    """

    def __init__(
        self, *, owner: list[int], categorical: list[bool], width: int, blocks: int, dropout: float
    ) -> None:
        super().__init__()
        self.categories = [column for column, field in enumerate(owner) if categorical[field]]
        self.numbers = [column for column, field in enumerate(owner) if not categorical[field]]
        self.tokens = FieldTokens(owner=[owner[column] for column in self.categories], width=width)
        self.blocks = nn.ModuleList(
            Block(width=width, heads=2, dropout=dropout) for _ in range(blocks)
        )
        self.head = _head(width * sum(categorical) + len(self.numbers), 32, dropout)

    def contextual(self, x: Tensor) -> Tensor:
        tokens = self.tokens(x[:, self.categories])
        for block in self.blocks if self.categories else ():
            tokens = block(tokens)[0]
        return tokens

    def forward(self, x: Tensor) -> Tensor:
        return self.head(torch.cat([self.contextual(x).flatten(1), x[:, self.numbers]], dim=1))


class Saint(nn.Module):
    """Somepalli et al. (doi:10.48550/arXiv.2106.01342): attention among a row's fields, then among
    the rows of the batch, each with all its tokens joined.

    Ours: one stage, with no contrastive pre-training, and numbers are embedded linearly. A risk
    must not depend on who else is scored, so after training a row attends only to itself and to
    fixed `companions`.
    """

    def __init__(self, *, owner: list[int], width: int, companions: int, dropout: float) -> None:
        super().__init__()
        self.tokens = FieldTokens(owner=owner, width=width)
        self.cls = nn.Parameter(torch.randn(1, 1, width) * 0.1)
        self.among_fields = Block(width=width, heads=2, dropout=dropout)
        joined = width * (1 + len(set(owner)))
        self.norm, self.project = nn.LayerNorm(joined), nn.Linear(joined, 3 * width)
        self.mix = nn.Linear(width, width)  # only the CLS token is read afterwards
        self.head = nn.Sequential(nn.LayerNorm(width), _head(width, 32, dropout))
        self.companions = nn.Buffer(torch.zeros(companions, len(owner)))

    def _rows(self, x: Tensor) -> tuple[Tensor, ...]:
        """Each row's CLS token, and its query, key and value among rows."""
        tokens = torch.cat([self.cls.expand(len(x), -1, -1), self.tokens(x)], dim=1)
        tokens = self.among_fields(tokens)[0]
        return tokens[:, 0], *self.project(self.norm(tokens.flatten(1))).chunk(3, dim=1)

    def forward(self, x: Tensor) -> Tensor:
        cls, query, key, value = self._rows(x)
        query = query * query.shape[1] ** -0.5
        if self.training:
            heard = (query @ key.T).softmax(1) @ value
        else:
            keys, values = self._rows(self.companions)[2:]
            attention = torch.cat([(query * key).sum(1, keepdim=True), query @ keys.T], 1).softmax(
                1
            )
            heard = attention[:, :1] * value + attention[:, 1:] @ values
        return self.head(cls + self.mix(heard))
