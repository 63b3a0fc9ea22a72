"""The four training augmentations of Rathod et al. (doi:10.1371/journal.pone.0348670)."""

from typing import Literal

import numpy as np
import torch
from torch import Tensor

Augmentation = Literal["smoteenn", "noise", "mixup", "feature_dropout"]

# Ours: the paper gives no strengths. Inputs are standardised, so zero is a feature's mean.
NOISE = 0.1
_MIXUP_ALPHA = 0.2
_DROPPED_SHARE = 0.1


def resample(
    x: np.ndarray, y: np.ndarray, kind: Augmentation | None, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The augmentation that acts on a whole epoch."""
    if kind != "smoteenn":
        return x, y
    from imblearn.combine import SMOTEENN

    return SMOTEENN(random_state=int(rng.integers(2**31))).fit_resample(x, y)


def augment_batch(x: Tensor, y: Tensor, kind: Augmentation | None) -> tuple[Tensor, Tensor]:
    if kind == "noise":
        return x + NOISE * torch.randn_like(x), y
    if kind == "feature_dropout":
        return x * (torch.rand_like(x) > _DROPPED_SHARE), y
    if kind == "mixup":
        share = torch.distributions.Beta(_MIXUP_ALPHA, _MIXUP_ALPHA).sample()
        other = torch.randperm(len(x))
        return torch.lerp(x, x[other], share), torch.lerp(y, y[other], share)
    return x, y
