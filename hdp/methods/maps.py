"""A network's map of one patient, as shares of the fields, beside the average patient's."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from hdp.methods.exhibit import Exhibit

FLAT = 0.04  # in total variation: moving this share of a map would make it even
_LOOKED = "It shows where the network looked, not why the risk is what it is."


def shares(weights: np.ndarray) -> np.ndarray:
    """Scaled to sum to one along the last axis. Zeros stay zeros."""
    return weights / np.maximum(weights.sum(axis=-1, keepdims=True), 1e-12)


def total_variation(first: np.ndarray, second: np.ndarray | float) -> float:
    """The share of a map that must move to make it the other, as a mean over the maps."""
    return float(np.abs(first - second).sum(axis=-1).mean() / 2)


def is_flat(by_feature: np.ndarray) -> bool:
    """Whether these maps treat all of a network's inputs nearly alike."""
    return total_variation(shares(by_feature), 1 / by_feature.shape[-1]) < FLAT


@dataclass(frozen=True)
class UsualMap:
    """What a map is like over the training patients."""

    mean: np.ndarray
    flat: bool

    def beside(self, own: np.ndarray, names: list[str], title: str, note: str) -> Exhibit:
        pairs = own.ndim == 2
        table, usual = (
            pd.DataFrame(one, names, names if pairs else ["weight"]) for one in (own, self.mean)
        )
        if self.flat:
            note = (
                "This network looks at all of its inputs nearly alike, so there is no map to show."
            )
        elif not own.any():
            note = "No field stands out for this patient, so there is no map to show."
        else:
            return Exhibit("pairs" if pairs else "fields", title, f"{note} {_LOOKED}", table, usual)
        return Exhibit("pairs" if pairs else "fields", title, note, table, usual, flat=True)
