"""A training run from start to finish: say what it costs, guard what is there, run, store."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from hdp import home, progress
from hdp.errors import InputError
from hdp.methods.budget import BUDGETS, Budget
from hdp.methods.registry import usual_methods, with_members
from hdp.tasks import Dataset
from hdp.training import nested, protocol, store
from hdp.training.store import protect_fuller_run

# Seconds of one core for one method on one split of a small table, as a rough mean.
_SECONDS = {"quick": 1.0, "standard": 4.5, "paper": 60.0}


def _chosen(dataset: Dataset, models: Sequence[str]) -> Sequence[str]:
    return models or usual_methods(dataset.task.more_methods)


def announce(
    datasets: Sequence[Dataset], models: Sequence[str], budget: Budget, cores: int
) -> None:
    work = sum(
        len(protocol.splits(dataset, 0))
        * max(1.0, len(dataset.outcomes) / 1000) ** 0.6
        * sum(not method.members for method in with_members(_chosen(dataset, models)))
        for dataset in datasets
    )
    minutes = max(1, round(work * _SECONDS[budget.name] / cores / 60))
    progress.say(
        f"Training {', '.join(one.name for one in datasets)} on the {budget.name} budget takes "
        f"roughly {minutes} min on {cores} cores. For less, use --budget quick, --task or "
        "--models. You can stop at any time: the same command resumes."
    )


def check_replacing(
    dataset: Dataset, models: Sequence[str], budget: Budget, out: Path | None
) -> None:
    folder = home.recovered(out / dataset.name) if out else store.served_folder(dataset.task)
    protect_fuller_run(folder, store.FORMAT, budget.name, _chosen(dataset, models))


def train_each(
    datasets: Sequence[Dataset],
    models: Sequence[str],
    budget: Budget,
    seed: int,
    *,
    cores: int,
    out: Path | None,
    replace: bool,
    own_files: Path | None = None,
) -> list[Path]:
    """Whatever would be refused is refused before any of the tasks is trained."""
    for dataset in [] if replace else datasets:
        check_replacing(dataset, models, budget, out)
    announce(datasets, models, budget, cores)
    return [
        train_task(dataset, models, budget, seed, out=out, replace=replace, own_files=own_files)
        for dataset in datasets
    ]


def train_task(
    dataset: Dataset,
    models: Sequence[str] = (),
    budget: Budget = BUDGETS["standard"],
    seed: int = 42,
    *,
    out: Path | None = None,
    replace: bool = False,
    own_files: Path | None = None,
) -> Path:
    """Train and store one task. A folder of `own_files` is stored with it, and kept private."""
    run = nested.cross_validate(dataset, _chosen(dataset, models), budget, seed)
    for name, reason in run.failures.items():
        progress.say(f"{dataset.name}: {name} failed and is left out. {reason}")
    if not run.results:
        raise InputError(f"No method could be trained on {dataset.name}.")
    if not replace:
        check_replacing(dataset, list(run.results), budget, out)
    folder = out / dataset.name if out else store.output_folder(dataset.task)
    with store.saving(folder, nested.manifest(run), nested.tables(run)) as draft:
        if own_files:
            shutil.copytree(own_files, draft, dirs_exist_ok=True)  # with their permissions
    progress.say(f"{dataset.name}: {len(run.results)} models written to {folder}")
    return folder
