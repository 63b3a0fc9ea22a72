"""A training run from start to finish: say what it costs, guard what is there, run, store."""

import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from hdp import home
from hdp.errors import InputError
from hdp.methods.registry import BUDGETS, METHODS, Budget, with_members
from hdp.tasks import Task
from hdp.training import nested, protocol, store

# Seconds of one core for one method on one split of a small table, as a rough mean.
_SECONDS = {"quick": 1.0, "standard": 4.5, "paper": 60.0}


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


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
    """Refuse a run that would take the place of a fuller one."""
    folder = home.settled(out / task.name) if out else store.served_folder(task)
    if not (folder / store.MANIFEST).exists():
        return
    earlier = store.read_manifest(folder / store.MANIFEST)
    lost = [name for name in earlier["models"] if name in METHODS and name not in models]
    if lost:
        fuller = f"also has {', '.join(lost[:3])}{' and more' if len(lost) > 3 else ''}"
    elif list(BUDGETS).index(earlier["budget"]) > list(BUDGETS).index(budget.name):
        fuller = f"had the {earlier['budget']} budget"
    else:
        return
    raise InputError(
        f"The run of {task.name} in {folder} {fuller}, so it is left as it is. "
        "Write elsewhere with --out DIR, or replace it with --replace."
    )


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
