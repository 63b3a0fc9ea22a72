"""A many-to-one LSTM that reads a patient's fields as a sequence."""

import torch
from torch import Tensor, nn


class FieldLstm(nn.Module):
    """With `channels`, a convolution runs over the fields first: the CNN-LSTM.

    Ours: each step's value is embedded by a vector of that step's own. Fields are not a time
    series, and an LSTM given bare numbers spends its few patients learning to count.
    """

    def __init__(
        self, *, inputs: int, units: int, dropout: float, forget_bias: float, channels: int = 0
    ) -> None:
        super().__init__()
        width = 8
        self.embedding = nn.Parameter(torch.randn(inputs, width) * 0.3)
        self.convolution: nn.Module = nn.Identity()
        if channels:
            self.convolution = nn.Sequential(
                nn.Conv1d(width, channels, 3, padding="same"),
                nn.GELU(),
                nn.AvgPool1d(2, 2, 0, True),
            )
        self.lstm = nn.LSTM(channels or width, units, batch_first=True)
        with torch.no_grad():
            self.lstm.get_parameter("bias_hh_l0")[units : 2 * units] = forget_bias
        self.head = nn.Sequential(nn.Dropout(dropout), nn.Linear(units, 1))

    def forward(self, x: Tensor) -> Tensor:
        steps = self.convolution((x.unsqueeze(2) * self.embedding).mT).mT
        return self.head(self.lstm(steps)[0][:, -1]).squeeze(-1)
