"""What training found: a manifest and CSV tables per task. Reading them imports no model."""

import hashlib
import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from hdp import home
from hdp.errors import InputError
from hdp.methods.budget import BUDGETS
from hdp.methods.registry import METHODS
from hdp.tasks import Dataset, Task
from hdp.training.migration import current_params

FORMAT = 2
MANIFEST = home.MANIFEST
TABLES = ("predictions", "not_done", "sites", "costs")
RETRAIN = "Train again with --replace."
MODELS = "models"  # the folder of the served models' files
SERVED = "all"  # the name of the split that trains on every row


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]


@dataclass(frozen=True, eq=False)
class Artifacts:
    """The tables have one column of calibrated risk per model, after these:

    predictions: row, fold, outcome
    not_done:    row, hidden ("field", or "after" a stage), name
    sites:       row, site (each from models that never saw that site; only for a task with sites)

    `costs` has a row per model.
    """

    folder: Path
    manifest: dict[str, Any]
    _tables: dict[str, pd.DataFrame] = field(default_factory=dict, repr=False)

    @property
    def models(self) -> list[str]:
        return list(self.manifest["models"])

    @property
    def default_model(self) -> str:
        return "ensemble" if "ensemble" in self.models else self.models[0]

    def entry(self, model: str) -> dict[str, Any]:
        if model not in self.models:
            text = f"There is no model {model!r}. Choose from: {', '.join(self.models)}."
            if model in METHODS and "held_out" not in self.manifest:  # which an import has
                text += f" To add it, run: hdp train --task {self.folder.name} --models all,{model}"
            raise InputError(text)
        return self.manifest["models"][model]

    def params(self, model: str, split: str = SERVED) -> dict[str, Any]:
        """The settings with which today's code fits that model."""
        stored = self.entry(model)["folds"][split]["params"]
        return current_params(model, stored, self.manifest["format"])

    def version(self, model: str) -> str:
        return digest(self.entry(model), self.manifest["data_hash"], self.manifest["seed"])

    def check_patients(self, dataset: Dataset) -> None:
        if not dataset.summary and self.manifest["data_hash"] != dataset.data_hash:
            raise InputError(
                f"The patients of {dataset.name} have changed since it was trained. "
                f"Run: hdp train --task {dataset.name}"
            )

    def model_path(self, model: str) -> Path:
        return self.folder / MODELS / f"{model}.safetensors"

    def table(self, name: str) -> pd.DataFrame:
        if name not in self._tables:
            self._tables[name] = self._read_table(name)
        return self._tables[name].copy(deep=False)

    def _read_table(self, name: str) -> pd.DataFrame:
        path = self.folder / f"{name}.csv"
        try:
            table = pd.read_csv(path, keep_default_na=False)
            risks = table[[] if name == "costs" else ["row", *self.models]].to_numpy(float)
            if name == "predictions" and not len(risks):
                raise ValueError
        except (OSError, ValueError, KeyError):
            raise InputError(f"{path} is missing or damaged. {RETRAIN}") from None
        return table


def output_folder(task: Task) -> Path:
    return task.folder or home.trained_dir(task.name)


def served_folder(task: Task) -> Path:
    return home.recovered(task.folder) if task.folder else home.served_dir(task.name)


def open_artifacts(task: Task, folder: Path | None = None) -> Artifacts:
    path = (folder or served_folder(task)) / MANIFEST
    if not path.exists():
        raise InputError(f"{task.name} is not trained yet. Run: hdp train --task {task.name}")
    return _read(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=32)
def _read(path: Path, _changed: int) -> Artifacts:
    manifest = home.read_json(path, FORMAT, RETRAIN)
    check_manifest(manifest, f"{path} is damaged. {RETRAIN}")
    return Artifacts(path.parent, manifest)


def check_manifest(manifest: dict[str, Any], damaged: str) -> None:
    try:
        entries = manifest["models"].values()
        folds = [fold for entry in entries for fold in entry["folds"].values()]
        whole = (
            manifest.keys() >= {"data_hash", "seed", "budget", "probes"}
            and all(entry["probes"] and SERVED in entry["folds"] for entry in entries)
            and all(fold.keys() >= {"params", "calibration", "threshold"} for fold in folds)
        )
    except (KeyError, TypeError, AttributeError):
        whole = False
    if not (whole and folds):
        raise InputError(damaged)


def protect_fuller_run(
    folder: Path, newest_format: int, budget: str, models: Collection[str] = METHODS
) -> None:
    """Refuse a run of a task, the studies or the AF model that would replace a fuller one."""
    if not (folder / MANIFEST).exists():
        return
    earlier = home.read_json(folder / MANIFEST, newest_format, RETRAIN)
    lost = [name for name in earlier.get("models", ()) if name in METHODS and name not in models]
    if lost:
        fuller = f"also has {', '.join(lost[:3])}{' and more' if len(lost) > 3 else ''}"
    elif earlier.get("budget") in BUDGETS and list(BUDGETS).index(earlier["budget"]) > list(
        BUDGETS
    ).index(budget):
        fuller = f"had the {earlier['budget']} budget"
    else:
        return
    raise InputError(
        f"The run in {folder} {fuller}, so it is left as it is. "
        "Write elsewhere with --out DIR, or replace it with --replace."
    )


@contextmanager
def saving(
    folder: Path, manifest: dict[str, Any], tables: dict[str, pd.DataFrame]
) -> Iterator[Path]:
    """Replace a task's artifacts all at once. Yields the draft, for any further files."""
    with home.atomic_folder(folder) as draft:
        (draft / MODELS).mkdir(exist_ok=True)
        for name in METHODS:
            Artifacts(draft, {}).model_path(name).unlink(missing_ok=True)
        (draft / MANIFEST).write_text(_compact_json(manifest) + "\n", encoding="utf-8")
        for name, table in tables.items():
            table.to_csv(draft / f"{name}.csv", index=False, lineterminator="\n")
        yield draft


def _compact_json(value: Any, depth: int = 0) -> str:
    """One fold of one model to a line, so that a retraining gives a readable diff."""
    if not isinstance(value, dict) or not value or depth == 4:
        return json.dumps(value, ensure_ascii=False)
    pad = " " * (depth + 1)
    lines = [f"{pad}{json.dumps(key)}: {_compact_json(v, depth + 1)}" for key, v in value.items()]
    return "{\n" + ",\n".join(lines) + "\n" + " " * depth + "}"
