"""Served models: refitted from the manifest when first needed, then read from the cache."""

import threading
from collections import defaultdict
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hdp import progress
from hdp.methods.registry import METHODS
from hdp.tasks import Dataset
from hdp.threads import one_thread
from hdp.training import cache

if TYPE_CHECKING:
    from hdp.methods.base import Classifier

_LOCKS: defaultdict[Path, threading.Lock] = defaultdict(threading.Lock)


@lru_cache(maxsize=128)
def _slot(_path: Path) -> list["Classifier"]:
    """Where a model stays in memory. Fitted models hold no state of any caller's."""
    return []


def fitted(dataset: Dataset, name: str, params: dict[str, Any], seed: int) -> "Classifier":
    model: Any = METHODS[name].estimator_class(dataset.task, params, seed)
    if METHODS[name].members:
        return model.assemble(lambda member, own: fitted(dataset, member, own, seed))

    def fit() -> "Classifier":
        progress.say(f"Fitting {METHODS[name].label}. This happens once on this computer.")
        with one_thread():  # as in training, so that the result is the same
            return model.fit(dataset.codes, dataset.outcomes, dataset.groups)

    path = cache.model_path(dataset, name, params, seed)
    with _LOCKS[path]:
        if not (slot := _slot(path)):
            slot.append(cache.load_or_make(path, fit))
        return slot[0]
