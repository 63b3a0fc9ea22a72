"""The models compared. Each gives, for windows of intervals, the probability of AF."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from scipy.special import expit
from torch import nn

from hdp.methods.nets import trainer
from hdp.rhythm import windows
from hdp.rhythm.corpus import Record
from hdp.rhythm.features import irregularity
from hdp.rhythm.networks import BeatNetwork, CapsuleNetwork, GraphNetwork, RecurrentNetwork
from hdp.rhythm.sampling import Sampler

_MOST_BOOSTING_WINDOWS = 200_000  # five features need no more
_CLASSIC_WINDOW = slice(windows.WINDOW // 2 - 32, windows.WINDOW // 2 + 32)


class Detector(Protocol):
    def __call__(self, cut: np.ndarray) -> np.ndarray: ...


@dataclass(frozen=True)
class Settings:
    """What EAVSRO tunes. The defaults are its starting point, and serve the other networks."""

    hidden: int = 48
    learning_rate: float = 0.005
    activation: str = "relu"


@dataclass(frozen=True)
class Network:
    module: nn.Module

    def __call__(self, cut: np.ndarray) -> np.ndarray:
        return expit(self.log_odds(cut))

    def log_odds(self, cut: np.ndarray) -> np.ndarray:
        return trainer.predict(self.module, cut, batch=256)


@dataclass(frozen=True)
class Boosting:
    classifier: Any
    part: slice  # of each window

    def __call__(self, cut: np.ndarray) -> np.ndarray:
        return self.classifier.predict_proba(irregularity(cut[:, self.part]))[:, 1]


def settings_for(name: str, tuned: Settings) -> Settings:
    """Only the capsule networks take what EAVSRO found."""
    own = {"amccnet": tuned, "capsnet": tuned, "gcn": Settings(hidden=32)}
    return own.get(name, Settings())


def build(name: str, settings: Settings) -> nn.Module:
    if name == "beats":
        return BeatNetwork(hidden=settings.hidden)
    if name == "gcn":
        return GraphNetwork(hidden=settings.hidden)
    if name in ("rnn", "gru"):
        return RecurrentNetwork(cell=name, hidden=settings.hidden)
    kernels = {"amccnet": (3, 5, 7), "capsnet": (5,)}[name]  # the same number of weights
    return CapsuleNetwork(kernels=kernels, hidden=settings.hidden, activation=settings.activation)


def fit_network(
    name: str, settings: Settings, sampler: Sampler, *, epochs: int, per_epoch: int, seed: int
) -> Network:
    recipe = trainer.Recipe(
        epochs=epochs, batch_size=128, learning_rate=settings.learning_rate, weight_decay=1e-5
    )
    draw = sampler.draw_beats if name == "beats" else sampler.draw
    with trainer.seeded(seed):
        module = build(name, settings)
        trainer.train(module, lambda rng: draw(per_epoch, rng), recipe)
    return Network(module)


def fit_boosting(sampler: Sampler, *, count: int, seed: int) -> Boosting:
    """Gradient boosting with every help that the networks get."""
    cut, af = sampler.draw(min(count, _MOST_BOOSTING_WINDOWS), np.random.default_rng(seed))
    return _boost(cut, af, slice(None), seed)


def fit_plain_boosting(records: list[Record], *, seed: int) -> Boosting:
    """The usual baseline: consecutive windows of 64 intervals, just as they were recorded."""
    cut = np.concatenate([windows.cut(record.series)[::2] for record in records])
    af = np.concatenate([windows.cut(record.labels)[::2] for record in records])
    return _boost(cut, af[:, _CLASSIC_WINDOW].mean(axis=1), _CLASSIC_WINDOW, seed)


def _boost(cut: np.ndarray, af: np.ndarray, part: slice, seed: int) -> Boosting:
    from sklearn.ensemble import HistGradientBoostingClassifier

    classifier = HistGradientBoostingClassifier(early_stopping=False, random_state=seed)
    return Boosting(classifier.fit(irregularity(cut[:, part]), af > 0.5), part)
