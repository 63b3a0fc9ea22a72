"""Export a model, import one as a task, and remove a task with all its traces."""

import dataclasses
import shutil
from pathlib import Path
from typing import Any

from hdp import home
from hdp.errors import InputError
from hdp.intake.staging import claimed
from hdp.results.benchmark import held_out_figures
from hdp.risk.handover import SUFFIX, read_handover
from hdp.risk.model import RiskModel
from hdp.tables.sheet import Source
from hdp.tasks import BUILT_IN, Task, get_dataset, stored
from hdp.tasks.imported import IMPORTED, summaries
from hdp.training import cache, store
from hdp.training.model_file import Fitted, ModelFile

_PER_TASK = ("recalibrations", "mappings")  # folders of the home that have a folder per task


def export_model(model: RiskModel, path: Path | str | None = None) -> bytes:
    """One file with the model in its present setting, and no row of any patient.

    It is written to `path`, if one is given.
    """
    task = model.trained_task
    dataset, artifacts = get_dataset(task), store.open_artifacts(task)
    file = ModelFile.of(
        Fitted(model.predictor, model.uncertainty, model.trained_seen), model.name, model.version
    )
    if file.needs_refit:
        raise InputError(
            f"{model.name} cannot be exported, as it needs its training rows. The ensemble, "
            "additive, xgboost, logistic and the PyTorch networks can be."
        )
    if model.version != artifacts.version(model.name):
        raise InputError(
            f"{model.name} is no longer as it was trained. Run: hdp train --task {task.name}"
        )
    setting = {
        key: value for key, value in dataclasses.asdict(model.setting).items() if value is not None
    }
    about = {
        "models": {model.name: artifacts.entry(model.name)},
        "held_out": {model.name: held_out_figures(dataset, model.name)},
        "failed": {},
    }
    data = file.with_header(
        name=task.name,
        description=_description(task) | {IMPORTED: summaries(dataset) | {"setting": setting}},
        manifest=artifacts.manifest | about,
    ).to_bytes()
    if path is not None:
        if Path(path).suffix.lower() != SUFFIX:
            raise InputError(f"Give the file a name that ends in {SUFFIX}.")
        with home.atomic(Path(path)) as draft:
            draft.write_bytes(data)
    return data


def _description(task: Task) -> dict[str, Any]:
    if task.folder:
        return stored.read_description(task.folder) | {"format": stored.FORMAT}
    own = {"title": task.title, "population": task.population, "clinic": bool(task.clinic_fields)}
    return {"layout": task.layout, **own}


def import_model(source: Source, name: str | None = None, *, replace: bool = False) -> str:
    """Store an exported model as a task, by default under its own name. Gives that name."""
    file = read_handover(source).file
    header, name = file.header, name or file.header["name"]
    with (
        claimed(name, None, replace=replace) as folder,
        store.saving(folder, header["manifest"] | {"task": name}, {}) as draft,
    ):
        for old in (*draft.glob("*.csv"), draft / "explained.json"):  # of a task that it replaces
            if old.stem in (*store.TABLES, "shap", "interactions", "explained"):
                old.unlink(missing_ok=True)
        stored.write_task(draft, name, header["description"], None)
        store.Artifacts(draft, {}).model_path(header["model"]).write_bytes(file.to_bytes())
    cache.forget(name)
    return name


def remove_task(name: str) -> None:
    """Delete a task of your own: its table, models, recalibrations, mappings and cache.

    It also clears what a stopped training left under that name.
    """
    if name in BUILT_IN:
        raise InputError(f"{name} is built in, and cannot be removed.")
    traces = [home.cache_dir() / name, *(home.data_dir() / kind / name for kind in _PER_TASK)]
    if not stored.NAME.fullmatch(name) or not (
        name in stored.stored_names() or any(path.exists() for path in traces)
    ):
        raise InputError(f"There is no task {name!r} of your own.")
    with claimed(name, None, replace=True) as folder:
        home.remove_folder(folder)
        for path in traces:
            shutil.rmtree(path, ignore_errors=True)
