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

    def messages(self, tokens: Tensor) -> Tensor:
        """What each token would add to one that attended to it alone, as (rows, heads, tokens,
        width). The bias, which is the same for all, is left out."""
        values = self.key_value(self.norm(tokens)).chunk(2, dim=2)[1].unflatten(2, (self.heads, -1))
        return torch.einsum(
            "rthv,whv->rhtw", values, self.mix.weight.unflatten(1, (self.heads, -1))
        )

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

    @torch.no_grad()
    def start_unmixed(self) -> None:
        """Ours: a start from which each token stays about its own feature.

        From the usual one, the first block's noise swamps the tokens, so attention to any of them
        is as good as to any other. Here a token is mostly its feature's identity, attention begins
        even, and the blocks add nothing until training finds a use for it.
        """
        self.scale.mul_(0.2)
        self.offset.mul_(3)
        silent = [self.get_submodule("blocks.0.mix")]
        for block in self.blocks:
            silent += [block.get_submodule("query"), block.get_submodule("feed.3")]
        for weight in nn.ModuleList(silent).parameters():
            weight.zero_()

    def _run(self, x: Tensor) -> tuple[Tensor, list[Tensor], list[Tensor]]:
        """The log odds, then each block's attention and the tokens that it read."""
        features = x.unsqueeze(2) * self.scale + self.offset
        tokens = torch.cat([self.cls.expand(len(x), -1, -1), features], dim=1)
        maps, read = [], []
        for block in self.blocks:
            read.append(tokens)
            # Only the CLS token is read after the last block, so only it asks there.
            tokens, attention = block(tokens, 1 if block is self.blocks[-1] else None)
            maps.append(attention)
        return self.head(tokens[:, 0]).squeeze(-1), maps, read

    def forward(self, x: Tensor) -> Tensor:
        return self._run(x)[0]

    def cls_attention(self, x: Tensor) -> Tensor:
        """How the CLS token attends to each feature in the last block, (rows, inputs)."""
        return self._run(x)[1][-1].mean(1)[:, 0, 1:]

    def weighted_attention(self, x: Tensor) -> Tensor:
        """How much the CLS token takes from each feature, over all blocks, (rows, inputs).

        Ours: attention is weighted by the norm of what it carries (after Kobayashi et al.,
        arXiv:2004.10102), less what it would carry for the average patient, whose inputs are zero.
        """
        _, maps, read = self._run(torch.cat([torch.zeros_like(x[:1]), x]))
        taken = []
        for block, attention, tokens in zip(self.blocks, maps, read, strict=True):
            assert isinstance(block, Block)
            messages = block.messages(tokens)
            news = attention[1:, :, 0, :, None] * (messages[1:] - messages[:1])
            taken.append(news.sum(1).norm(dim=2)[:, 1:])
        return torch.stack(taken).sum(0)

    def feature_attention(self, x: Tensor) -> Tensor:
        """How features attend to one another in the blocks before, (rows, inputs, inputs)."""
        return torch.stack(self._run(x)[1][:-1]).mean((0, 2))[:, 1:, 1:]
