"""Nearest neighbours and the RBF kernel by matrix products.

They give scikit-learn's answers several times faster, and are most of the ensemble's work.
"""

from collections.abc import Iterator
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.svm import SVC

_BLOCK = 64  # rows, whose distances then stay in the processor's cache


def _squared_distances(x: np.ndarray, points: np.ndarray) -> Iterator[np.ndarray]:
    left = np.column_stack([x, np.ones(len(x)), (x**2).sum(axis=1)])
    right = np.vstack([-2 * points.T, (points**2).sum(axis=1), np.ones(len(points))])
    return (left[start : start + _BLOCK] @ right for start in range(0, len(x), _BLOCK))


def rbf_margin(model: SVC, x: np.ndarray) -> np.ndarray:
    scale = np.sqrt(model.gamma)
    blocks = _squared_distances(scale * x, scale * model.support_vectors_)
    kernels = (np.exp(np.negative(block, out=block), out=block) for block in blocks)
    return np.concatenate([kernel @ model.dual_coef_[0] for kernel in kernels]) + model.intercept_


class NearestNeighbours(ClassifierMixin, BaseEstimator):
    def __init__(self, n_neighbors: int = 5, random_state: int = 0) -> None:
        self.n_neighbors = n_neighbors
        self.random_state = random_state

    def fit(self, x: np.ndarray, y: np.ndarray) -> Self:
        # Equally distant neighbours would be ranked by rounding, which varies with the batch.
        self.points_ = x + np.random.default_rng(self.random_state).normal(0, 1e-4, x.shape)
        self.outcomes_ = y
        return self

    def predict_proba(self, x: np.ndarray) -> np.ndarray:
        count = min(self.n_neighbors, len(self.points_))
        blocks = _squared_distances(x, self.points_)
        nearest = (block.argpartition(count - 1)[:, :count] for block in blocks)
        share = np.concatenate([self.outcomes_[rows].mean(axis=1) for rows in nearest])
        return np.column_stack([1 - share, share])
