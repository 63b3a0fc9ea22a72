"""The recurrent classifiers. Ours: their search ranges, and training as for the other networks."""

from typing import Any, ClassVar

from torch import nn

from hdp.methods.nets.recurrent import FieldLstm
from hdp.methods.network import Network
from hdp.methods.space import Between, Params, Space


class Lstm(Network):
    """The 32-unit LSTM of EHAD (doi:10.1038/s41598-025-18129-0).

    Ours: the forget gate's bias starts at 3, where the paper's Keras starts it at 1, so that the
    first fields reach the end of the sequence.
    """

    space: ClassVar[Space] = {
        "learning_rate": Between(0.004, 0.002, 0.03),
        "weight_decay": Between(0.003, 1e-5, 0.01),
        "dropout": Between(0.2, 0, 0.4),
    }
    fixed: ClassVar[Params] = {**Network.fixed, "forget_bias": 3}
    channels: ClassVar[int] = 0
    trials = 4

    def build(self, inputs: int, settings: dict[str, Any]) -> nn.Module:
        shape = {name: settings[name] for name in ("dropout", "forget_bias")}
        return FieldLstm(inputs=inputs, units=32, channels=self.channels, **shape)


class CnnLstm(Lstm):
    """A comparison classifier of Netra et al. (doi:10.1038/s41598-025-15938-1)."""

    channels = 16
