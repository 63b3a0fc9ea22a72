"""The per-user cache of fitted models and finished jobs. Losing it costs time, never an error."""

import hashlib
import importlib.metadata
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import joblib

import hdp.methods
from hdp import home
from hdp.methods.registry import METHODS
from hdp.tasks import Task
from hdp.training.store import digest

T = TypeVar("T")

# Blends are recomputed from their members each time, so their code dates nothing in the cache.
_NEVER_CACHED = {"blend.py", "ensemble.py", "registry.py"}


@cache
def libraries() -> dict[str, str]:
    versions = {}
    for name in ("numpy", "scipy", "scikit-learn", "torch", "xgboost", "xgboost-cpu", "optuna"):
        with suppress(importlib.metadata.PackageNotFoundError):
            versions[name] = importlib.metadata.version(name)
    return versions


@cache
def code_fingerprint() -> str:
    sources = sorted(Path(hdp.methods.__file__).parent.rglob("*.py"))
    sources.append(Path(__file__).with_name("protocol.py"))
    code = b"".join(path.read_bytes() for path in sources if path.name not in _NEVER_CACHED)
    return hashlib.sha256(code).hexdigest()


def path_for(task: Task, kind: str, name: str, *key: Any) -> Path:
    """Where to keep something that depends on this task, this key, the code and the libraries."""
    unique = digest(task.signature, name, key, code_fingerprint(), libraries())
    return home.cache_dir() / task.name / kind / f"{name}-{unique}.joblib"


def model_path(task: Task, name: str, params: dict[str, Any], seed: int) -> Path:
    return path_for(task, "models", name, METHODS[name].estimator, params, seed)


def recall(path: Path) -> Any:
    try:
        return joblib.load(path)
    except Exception:  # a missing or damaged pickle can raise nearly anything
        return None


def keep(path: Path, value: Any) -> None:
    with suppress(OSError):  # a full or read-only disk only means doing the work again
        home.private_dir(home.cache_dir())  # some models hold their training rows
        path.parent.mkdir(parents=True, exist_ok=True)
        with home.atomic(path) as draft:
            joblib.dump(value, draft, compress=1)  # zlib's checksum also catches a changed byte


def remembered(path: Path, make: Callable[[], T]) -> T:
    value = recall(path)
    if value is None:
        keep(path, value := make())
    return value
