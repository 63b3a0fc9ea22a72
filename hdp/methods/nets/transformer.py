"""The FT-Transformer of Rathod et al., equations 4 and 8."""

import torch
from torch import Tensor, nn


class Block(nn.Module):
    """Pre-norm self-attention and a feed-forward layer. It returns its attention: no hooks."""

    def __init__(self, *, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.norm = nn.LayerNorm(width)
        self.query, self.key_value = nn.Linear(width, width), nn.Linear(width, 2 * width)
        self.mix = nn.Linear(width, width)
        self.feed = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width)
        )
        self.dropout = nn.Dropout(dropout)

    def forward(self, tokens: Tensor, asking: int | None = None) -> tuple[Tensor, Tensor]:
        """Update the first `asking` tokens, or all of them."""
        normed = self.norm(tokens)
        query, key, value = (
            part.unflatten(2, (self.heads, -1)).transpose(1, 2)
            for part in (self.query(normed[:, :asking]), *self.key_value(normed).chunk(2, dim=2))
        )
        attention = ((query * query.shape[-1] ** -0.5) @ key.mT).softmax(-1)
        tokens = tokens[:, :asking] + self.mix((attention @ value).transpose(1, 2).flatten(2))
        return tokens + self.dropout(self.feed(tokens)), attention


class FtTransformer(nn.Module):
    def __init__(self, *, inputs: int, width: int, blocks: int, heads: int, dropout: float) -> None:
        super().__init__()
        bound = width**-0.5
        self.scale = nn.Parameter(torch.empty(inputs, width).uniform_(-bound, bound))
        self.offset = nn.Parameter(torch.empty(inputs, width).uniform_(-bound, bound))
        self.cls = nn.Parameter(torch.empty(1, 1, width).uniform_(-bound, bound))
        self.blocks = nn.ModuleList(
            Block(width=width, heads=heads, dropout=dropout) for _ in range(blocks)
        )
        self.head = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 1))

    def _run(self, x: Tensor) -> tuple[Tensor, list[Tensor]]:
        features = x.unsqueeze(2) * self.scale + self.offset
        tokens = torch.cat([self.cls.expand(len(x), -1, -1), features], dim=1)
        maps = []
        for block in self.blocks:
            # Only the CLS token is read after the last block, so only it asks there.
            tokens, attention = block(tokens, 1 if block is self.blocks[-1] else None)
            maps.append(attention)
        return self.head(tokens[:, 0]).squeeze(-1), maps

    def forward(self, x: Tensor) -> Tensor:
        return self._run(x)[0]

    def cls_attention(self, x: Tensor) -> Tensor:
        """How the CLS token attends to each feature in the last block, (rows, inputs)."""
        return self._run(x)[1][-1].mean(1)[:, 0, 1:]

    def feature_attention(self, x: Tensor) -> Tensor:
        """How features attend to one another in the blocks before, (rows, inputs, inputs)."""
        return torch.stack(self._run(x)[1][:-1]).mean((0, 2))[:, 1:, 1:]
