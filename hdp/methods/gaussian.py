"""A Gaussian fitted to rows with gaps, and the values that it expects in those gaps."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy

_PRIOR_ROWS = 10  # shrinks the covariance toward independence, as this many rows would
_EM_ROUNDS = 25
_SWEEPS = 50


class Gaussian(NamedTuple):
    mean: np.ndarray
    precision: np.ndarray

    def fill(self, rows: np.ndarray) -> np.ndarray:
        """Each gap gets its conditional mean. That takes an equation for each gap by way of the
        precision, or one for each known value by way of the covariance: whichever are fewer."""
        missing = np.isnan(rows)
        deviation = np.where(missing, 0, rows - self.mean)
        bare = 2 * missing.sum(axis=1) > len(self.mean)
        expected = -_solved(self.precision, deviation @ self.precision, missing & ~bare[:, None])
        if bare.any():
            covariance = np.linalg.inv(self.precision)
            expected[bare] = _solved(covariance, deviation[bare], ~missing[bare]) @ covariance
        return np.where(missing, expected + self.mean, rows)


def fit_gaussian(rows: np.ndarray) -> Gaussian:
    """By expectation maximisation. The columns should be standardised."""
    count, width = rows.shape
    found = Gaussian(np.zeros(width), np.eye(width))
    patterns, repeats = np.unique(np.isnan(rows), axis=0, return_counts=True)
    for _ in range(_EM_ROUNDS if patterns.any() else 1):
        filled = found.fill(rows)
        mean = filled.mean(axis=0)
        scatter = (filled - mean).T @ (filled - mean)
        for which, gaps in _by_count(patterns):
            block = gaps[:, :, None], gaps[:, None, :]
            doubt = np.linalg.inv(found.precision[block]) * repeats[which, None, None]
            np.add.at(scatter, block, doubt)
        covariance = (scatter + _PRIOR_ROWS * np.eye(width)) / (count + _PRIOR_ROWS)
        found = Gaussian(mean, np.linalg.inv(covariance))
    return found


def keeping_directions(found: Gaussian, trends: np.ndarray) -> Gaussian:
    """The nearest Gaussian in which, given the columns without a trend, a worse value of one
    column never makes a better value of another more likely."""
    directed, free = np.flatnonzero(trends), np.flatnonzero(trends == 0)
    within, across = np.ix_(directed, directed), np.ix_(directed, free)
    signs, old = np.outer(trends[directed], trends[directed]), found.precision
    covariance = np.linalg.inv(old[within])
    slopes = covariance @ old[across]  # of the directed columns on the others, which stay
    new = old.copy()
    new[within] = signs * _totally_positive(signs * covariance)
    new[across] = new[within] @ slopes
    new[np.ix_(free, directed)] = new[across].T
    new[np.ix_(free, free)] += slopes.T @ (new[within] - old[within]) @ slopes
    return Gaussian(found.mean, new)


def marginal(found: Gaussian, columns: np.ndarray) -> Gaussian:
    covariance = np.linalg.inv(found.precision)[np.ix_(columns, columns)]
    return Gaussian(found.mean[columns], np.linalg.inv(covariance))


def _totally_positive(covariance: np.ndarray) -> np.ndarray:
    """The likeliest precision with no positive entry off its diagonal, found a column at a time
    (Slawski and Hein, doi:10.1016/j.laa.2014.04.020). No regression then has a negative slope."""
    fitted, width = covariance.copy(), len(covariance)
    for _ in range(_SWEEPS if width > 1 else 0):
        before = fitted.copy()
        for column in range(width):
            others = np.arange(width) != column
            rest = fitted[np.ix_(others, others)]
            root = np.linalg.cholesky(rest)
            target = scipy.linalg.solve_triangular(root, covariance[others, column], lower=True)
            slopes = scipy.optimize.nnls(root.T, target)[0]
            fitted[others, column] = fitted[column, others] = rest @ slopes
        if np.abs(fitted - before).max() < 1e-7:
            break
    precision = np.linalg.inv(fitted)
    return np.where(np.eye(width, dtype=bool), precision, np.minimum(precision, 0))


def _solved(matrix: np.ndarray, targets: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """For each row, the solution of `matrix @ x = target` within its chosen columns, and else 0."""
    found = np.zeros(targets.shape)
    for rows, columns in _by_count(chosen):
        blocks, cells = matrix[columns[:, :, None], columns[:, None, :]], (rows[:, None], columns)
        found[cells] = np.linalg.solve(blocks, targets[cells][..., None])[..., 0]
    return found


def _by_count(chosen: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Rows with equally many chosen columns, and those columns: their systems solve in one call."""
    counts = chosen.sum(axis=1)
    for count in np.unique(counts[counts > 0]):
        rows = np.flatnonzero(counts == count)
        yield rows, np.nonzero(chosen[rows])[1].reshape(-1, count)
