"""Served models: refitted from the manifest when first needed, then read from the cache."""

import threading
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from threadpoolctl import threadpool_limits

from hdp.methods.registry import METHODS
from hdp.tasks import Task
from hdp.training import cache

if TYPE_CHECKING:
    from hdp.methods.base import Classifier

OnFit = Callable[[str], None]

_LOCKS: defaultdict[Path, threading.Lock] = defaultdict(threading.Lock)


@lru_cache(maxsize=128)
def _slot(_path: Path) -> list["Classifier"]:
    """Where a model stays in memory. Fitted models hold no state of any caller's."""
    return []


def fitted(
    task: Task, name: str, params: dict[str, Any], seed: int, on_fit: OnFit | None = None
) -> "Classifier":
    """`on_fit` is told the name of each model that has to be fitted."""
    model: Any = METHODS[name].kind(task, params, seed)
    if METHODS[name].members:
        return model.assemble(lambda member, own: fitted(task, member, own, seed, on_fit))

    def fit() -> "Classifier":
        if on_fit:
            on_fit(name)
        with threadpool_limits(1):  # as in training, so that the result is the same
            return model.fit(task.codes, task.outcomes, task.groups)

    path = cache.model_path(task, name, params, seed)
    with _LOCKS[path]:
        if not (slot := _slot(path)):
            slot.append(cache.remembered(path, fit))
        return slot[0]
