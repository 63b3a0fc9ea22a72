"""The per-user cache of refitted models and finished jobs. Losing it costs time, never an error."""

import importlib.metadata
import io
import shutil
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from hdp import home
from hdp.methods.registry import METHODS
from hdp.tasks import Dataset
from hdp.training.source import source_hash
from hdp.training.store import digest

T = TypeVar("T")


@cache
def libraries() -> dict[str, str]:
    versions = {}
    models = "scikit-learn", "torch", "xgboost", "xgboost-cpu", "catboost"
    for name in ("numpy", "scipy", *models, "optuna"):
        with suppress(importlib.metadata.PackageNotFoundError):
            versions[name] = importlib.metadata.version(name)
    return versions


def path_for(dataset: Dataset, kind: str, name: str, code: Iterable[str], *key: Any) -> Path:
    """Where to keep what these modules of `code` make of this data set and this key."""
    unique = digest(dataset.signature, name, key, source_hash(*code), libraries())
    return home.cache_dir() / dataset.name / kind / f"{name}-{unique}.joblib"


def model_path(dataset: Dataset, name: str, params: dict[str, Any], seed: int) -> Path:
    method = METHODS[name]
    return path_for(dataset, "models", name, [method.module], method.estimator, params, seed)


def forget(task: str) -> None:
    shutil.rmtree(home.cache_dir() / task, ignore_errors=True)


def forget_other_patients(dataset: Dataset) -> None:
    """Some cached models hold their rows, and a patient who was taken out must not stay there."""
    marker = home.cache_dir() / dataset.name / "patients.joblib"
    if dataset.task.folder and load(marker) != dataset.data_hash:
        forget(dataset.name)
        save(marker, dataset.data_hash)


def load(path: Path) -> Any:
    import joblib  # a stored model starts sooner without it

    try:
        # Given the file, joblib would read for ever past the end of a damaged one.
        return joblib.load(io.BytesIO(zlib.decompress(path.read_bytes())))
    except Exception:  # a missing or damaged pickle can raise nearly anything
        return None


def save(path: Path, value: Any) -> None:
    import joblib

    with suppress(OSError):  # a full or read-only disk only means doing the work again
        home.private_dir(home.cache_dir())  # some models hold their training rows
        path.parent.mkdir(parents=True, exist_ok=True)
        with home.atomic(path) as draft:
            joblib.dump(value, draft, compress=1)  # zlib's checksum also catches a changed byte


def load_or_make(path: Path, make: Callable[[], T]) -> T:
    value = load(path)
    if value is None:
        save(path, value := make())
    return value
