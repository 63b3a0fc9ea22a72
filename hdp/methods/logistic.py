"""The one solver behind every calibration and recalibration."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit


def fit_logistic(
    design: np.ndarray,
    cases: np.ndarray,
    rows: np.ndarray | float = 1.0,
    *,
    offset: np.ndarray | float = 0.0,
    prior: Sequence[float] | float = 0.0,
    precision: float = 0.0,
    start: Sequence[float] | float = 0.0,
    tolerance: float = 1e-7,
    steps: int = 200,
) -> np.ndarray:
    """Logistic regression's coefficients by Newton's method.

    Each line of `design` stands for so many `rows`, of which `cases` had the outcome. With a
    leading axis on those two, that many problems are solved at once. `precision` pulls the
    coefficients toward `prior`.
    """
    width = design.shape[1]
    found = np.zeros((*cases.shape[:-1], width)) + start
    products = (design[:, :, None] * design[:, None, :]).reshape(len(design), -1)
    ridge = (precision + 1e-12) * np.eye(width)  # so that no system is singular
    for _ in range(steps):
        risk = expit(found @ design.T + offset)
        slope = (cases - rows * risk) @ design - precision * (found - prior)
        curvature = ((rows * risk * (1 - risk)) @ products).reshape(*found.shape, width) + ridge
        step = np.linalg.solve(curvature, slope[..., None])[..., 0]
        size = np.abs(step).max(axis=-1, keepdims=True)
        found = found + step / np.maximum(1, size)  # a long step would overshoot
        if not (size > tolerance).any():
            break
    return found
