"""A training run from start to finish: say what it costs, guard what is there, run, store."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from hdp import home
from hdp.console import say
from hdp.errors import InputError
from hdp.methods.registry import BUDGETS, METHODS, Budget, with_members
from hdp.tasks import Task
from hdp.training import nested, protocol, store
from hdp.training.store import protect_fuller_run

# Seconds of one core for one method on one split of a small table, as a rough mean.
_SECONDS = {"quick": 1.0, "standard": 4.5, "paper": 60.0}


def announce(tasks: Sequence[Task], models: Sequence[str], budget: Budget, cores: int) -> None:
    fits = sum(not method.members for method in with_members(models or METHODS))
    work = sum(
        len(protocol.splits(task, 0)) * max(1.0, len(task.outcomes) / 1000) ** 0.6 for task in tasks
    )
    minutes = max(1, round(work * fits * _SECONDS[budget.name] / cores / 60))
    say(
        f"Training {', '.join(task.name for task in tasks)} on the {budget.name} budget takes "
        f"roughly {minutes} min on {cores} cores. For less, use --budget quick, --task or "
        "--models. You can stop at any time: the same command resumes."
    )


def check_replacing(task: Task, models: Sequence[str], budget: Budget, out: Path | None) -> None:
    folder = home.settled(out / task.name) if out else store.served_folder(task)
    protect_fuller_run(folder, store.FORMAT, budget.name, models)


def train_tasks(
    tasks: Sequence[Task],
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
    for task in [] if replace else tasks:
        check_replacing(task, models, budget, out)
    announce(tasks, models, budget, cores)
    return [
        train_task(task, models, budget, seed, out=out, replace=replace, own_files=own_files)
        for task in tasks
    ]


def train_task(
    task: Task,
    models: Sequence[str] = (),
    budget: Budget = BUDGETS["standard"],
    seed: int = 42,
    *,
    out: Path | None = None,
    replace: bool = False,
    own_files: Path | None = None,
) -> Path:
    """Train and store one task. A folder of `own_files` is stored with it, and kept private."""
    run = nested.cross_validate(task, models or METHODS, budget, seed)
    for name, reason in run.failures.items():
        say(f"{task.name}: {name} failed and is left out. {reason}")
    if not run.results:
        raise InputError(f"No method could be trained on {task.name}.")
    if not replace:
        check_replacing(task, list(run.results), budget, out)
    folder = out / task.name if out else store.output_folder(task)
    with store.saving(folder, nested.manifest(run), nested.tables(run)) as draft:
        if own_files:
            shutil.copytree(own_files, draft, dirs_exist_ok=True)  # with their permissions
    say(f"{task.name}: {len(run.results)} models written to {folder}")
    return folder
