"""Classic measures of irregularity, which the gradient boosting baselines read."""

import numpy as np

_TOLERANCE = 0.03  # seconds within which two intervals match
_BATCH = 256  # windows; each needs a square table of matches


def irregularity(windows: np.ndarray) -> np.ndarray:
    """Normalised RMSSD, pNN50, sample entropy, CoSEn and the share of turning points."""
    changes, mean = np.diff(windows), windows.mean(axis=1)
    entropy = np.concatenate(
        [_sample_entropy(windows[row : row + _BATCH]) for row in range(0, len(windows), _BATCH)]
    )
    return np.column_stack(
        [
            np.sqrt(np.mean(changes**2, axis=1)) / mean,
            np.mean(np.abs(changes) > 0.05, axis=1),
            entropy,
            entropy + np.log(2 * _TOLERANCE / mean),
            np.mean(changes[:, 1:] * changes[:, :-1] < 0, axis=1),
        ]
    )


def _sample_entropy(windows: np.ndarray) -> np.ndarray:
    """With templates of one interval. Counts are at least one, to keep it finite."""
    values = windows.astype(np.float32)
    close = np.abs(values[:, :, None] - values[:, None, :]) <= _TOLERANCE
    self_matches = windows.shape[1] - 1
    single = close[:, :-1, :-1].sum(axis=(1, 2)) - self_matches
    double = (close[:, :-1, :-1] & close[:, 1:, 1:]).sum(axis=(1, 2)) - self_matches
    return np.log(np.maximum(single, 1) / np.maximum(double, 1))
