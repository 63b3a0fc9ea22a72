"""The one-dimensional CNN with CBAM of Rathod et al., and its Grad-CAM."""

import torch
from torch import Tensor, nn


class Cbam(nn.Module):
    """A gate on the channels, then a gate on the positions."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        narrow = max(2, channels // 4)
        self.channel = nn.Sequential(
            nn.Linear(channels, narrow), nn.ReLU(), nn.Linear(narrow, channels)
        )
        self.spatial = nn.Conv1d(2, 1, 7, padding="same")

    def forward(self, x: Tensor) -> Tensor:
        x = x * (self.channel(x.mean(2)) + self.channel(x.amax(2))).sigmoid().unsqueeze(2)
        return x * self.spatial(torch.stack([x.mean(1), x.amax(1)], dim=1)).sigmoid()


class Cnn(nn.Module):
    """Equation 3: convolutions with a residual connection, CBAM, and a linear head.

    Ours: the head reads every position. Pooling over them would forget which field is which.
    """

    def __init__(
        self, *, inputs: int, channels: int, kernel: int, dropout: float, cbam: bool = True
    ) -> None:
        super().__init__()
        self.first = nn.Sequential(
            nn.Conv1d(1, channels, kernel, padding="same"), nn.BatchNorm1d(channels), nn.GELU()
        )
        self.second = nn.Sequential(nn.Conv1d(channels, channels, 3, padding="same"), nn.ReLU())
        self.attention = Cbam(channels) if cbam else nn.Identity()
        self.head = nn.Sequential(
            nn.Flatten(), nn.Dropout(dropout), nn.Linear(channels * inputs, 1)
        )

    def maps(self, x: Tensor) -> Tensor:
        x = self.first(x.unsqueeze(1))
        return self.attention(x + self.second(x))

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.maps(x)).squeeze(-1)

    def grad_cam(self, x: Tensor) -> Tensor:
        """Each position's support for the class that the network favours, (rows, inputs).

        Ours: gradients weigh each position, where Grad-CAM averages them over positions. The two
        agree under a pooling head, and only this one is faithful under ours.
        """
        with torch.enable_grad():
            maps = self.maps(x).detach().requires_grad_()
            (gradient,) = torch.autograd.grad(self.head(maps).abs().sum(), maps)
        return (gradient * maps.detach()).sum(1).relu()
