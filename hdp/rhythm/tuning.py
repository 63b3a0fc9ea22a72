"""The choices made on the development records: AMCCNet's settings, the rules and the decoder."""

from collections import Counter
from collections.abc import Callable
from itertools import product

import numpy as np

from hdp.methods import eavsro
from hdp.methods.nets.trainer import ACTIVATIONS
from hdp.rhythm import windows
from hdp.rhythm.corpus import Record
from hdp.rhythm.decision import Decoder, Rule
from hdp.rhythm.detectors import Detector, Network, Settings
from hdp.rhythm.finder import beat_scores, window_scores
from hdp.rhythm.matching import count_matches, spans

_HIDDEN = (5, 255)
_LOG_RATE = (-3, -1)
_SPANS = (1, 3, 5, 7, 11, 15)
_THRESHOLDS = [step / 20 for step in range(4, 19)]
_DECODERS = [
    Decoder(*values) for values in product((0.25, 0.5), (-0.5, 0, 0.5, 1), (5, 10, 20, 40, 80))
]
_BURDEN_ALLOWANCE = 1.05
_PIECE = 2048  # intervals: about half an hour


def search(
    rmse: Callable[[Settings], float], *, population: int, iterations: int, seed: int
) -> Settings:
    """Equation 16: the hidden size, learning rate and activation with the least RMSE.

    Ours: the learning rate runs from 0.001 to 0.1 on a log scale, since the paper's 0.01 to 0.99
    is mostly too large for Adam; and the default settings are one of the first members.
    """
    default = Settings()
    start = [
        np.interp(default.hidden, _HIDDEN, (0, 1)),
        np.interp(np.log10(default.learning_rate), _LOG_RATE, (0, 1)),
        (list(ACTIVATIONS).index(default.activation) + 0.5) / len(ACTIVATIONS),
    ]
    best = eavsro.minimise(
        lambda position: rmse(settings_at(position)),
        np.zeros(3),
        np.ones(3),
        population=population,
        iterations=iterations,
        seed=seed,
        start=start,
    )
    return settings_at(best.position)


def settings_at(position: np.ndarray) -> Settings:
    """The settings at a point of the unit cube, which the optimisers search."""
    hidden, rate, activation = position
    return Settings(
        hidden=round(float(np.interp(hidden, (0, 1), _HIDDEN))),
        learning_rate=round(float(10 ** np.interp(rate, (0, 1), _LOG_RATE)), 5),
        activation=list(ACTIVATIONS)[min(int(activation * len(ACTIVATIONS)), len(ACTIVATIONS) - 1)],
    )


def probabilities(detector: Detector, records: list[Record]) -> list[np.ndarray]:
    return [detector(windows.cut(record.series)) for record in records]


def calls(detector: Detector, rule: Rule, records: list[Record]) -> list[np.ndarray]:
    """For each record, which of its usable intervals are called AF."""
    return [
        rule.apply(estimate, record.series)
        for record, estimate in zip(records, probabilities(detector, records), strict=True)
    ]


def window_rmse(estimates: list[np.ndarray], records: list[Record]) -> float:
    """Equation 17. Ours: the score compared is the share of AF in each window's middle."""
    shares = [windows.cut(r.labels)[:, windows.MIDDLE].mean(axis=1) for r in records]
    return float(np.sqrt(np.mean((np.concatenate(estimates) - np.concatenate(shares)) ** 2)))


def choose_rule(estimates: list[np.ndarray], records: list[Record]) -> Rule:
    """The smoothing and the threshold with the least error in burden."""
    kept = [(record.series, record.labels) for record in records]

    def error(rule: Rule) -> float:
        return sum(
            _misjudged_seconds(rule.apply(estimate, intervals), af, intervals)
            for estimate, (intervals, af) in zip(estimates, kept, strict=True)
        )

    return min((Rule(*pair) for pair in product(_SPANS, _THRESHOLDS)), key=error)


def choose_decoder(amccnet: Network, beats: Network, records: list[Record]) -> Decoder:
    """Of the decoders within 5% of the least error in burden, the one with the best episode F1."""
    series = [record.series for record in records]
    labels = [record.labels for record in records]
    scores = window_scores(amccnet, series), beat_scores(beats, series)
    error, f1 = {}, {}
    for decoder in _DECODERS:
        seconds, counts = 0.0, Counter[str]()
        for of_windows, of_beats, intervals, af in zip(*scores, series, labels, strict=True):
            found = decoder.apply(of_windows, of_beats, intervals)
            seconds += _misjudged_seconds(found, af, intervals)
            counts.update(count_matches(spans(af, intervals), spans(found, intervals)))
        error[decoder] = seconds
        f1[decoder] = 2 * counts["matched"] / max(counts["annotated"] + counts["found"], 1)
    limit = _BURDEN_ALLOWANCE * min(error.values())
    return max((decoder for decoder in _DECODERS if error[decoder] <= limit), key=f1.__getitem__)


def _misjudged_seconds(found: np.ndarray, af: np.ndarray, intervals: np.ndarray) -> float:
    """Ours: summed over half-hour pieces, since over a day false and missed AF would cancel."""
    excess = intervals * found - intervals * af
    return float(np.abs(np.add.reduceat(excess, np.arange(0, len(excess), _PIECE))).sum())
