"""Training as one call. It draws on several folders, so it stands above them all."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from hdp import progress
from hdp.errors import InputError
from hdp.intake.proposal import Proposal, propose
from hdp.intake.staging import folder_for, staged
from hdp.methods.budget import get_budget
from hdp.methods.registry import with_members
from hdp.results.importance import store_importance
from hdp.tables.questions import Choices
from hdp.tables.sheet import Source
from hdp.tasks import BUILT_IN, get_dataset
from hdp.training.jobs import workers
from hdp.training.run import train_each


def train(
    data: Source | pd.DataFrame | Proposal | None = None,
    *,
    task: str | None = None,
    target: str | None = None,
    name: str | None = None,
    sheet: str | None = None,
    models: Sequence[str] = (),
    budget: str = "standard",
    seed: int = 42,
    out: Path | str | None = None,
    replace: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    on_progress: progress.OnProgress | None = None,
    **choices: Any,
) -> list[Path]:
    """Train, cross-validate and store. Gives the folders written. An interrupted run resumes.

    With `data`, a path, an upload or a proposal, it makes a new task called `name`; `choices` are
    the fields of `Choices`. Without, it retrains one `task`, or else all that are built in.
    """
    if data is None and (target or name or sheet or Choices(**choices) != Choices()):
        raise InputError("Those options are for a table of your own: give that too.")
    out = None if out is None else Path(out)
    run = partial(
        train_each,
        models=[method.name for method in with_members(models)],
        budget=get_budget(budget),
        seed=seed,
        out=out,
        replace=replace,
    )
    with progress.sent_to(on_progress), workers(jobs or -1, scheduler) as cores:
        if data is None:
            datasets = [get_dataset(one) for one in ([task] if task else BUILT_IN)]
            folders = run(datasets, cores=cores)
        else:
            folder = folder_for(name, out, replace=replace)
            if not isinstance(data, Proposal):
                data = propose(
                    data, target=target, task=task, choices=Choices(**choices), sheet=sheet
                )
            for note in data.notes:
                progress.say(note)
            if data.questions:
                raise data.questions[0]
            with staged(data, folder) as (dataset, files):
                datasets, folders = [dataset], run([dataset], cores=cores, own_files=files)
        for dataset, folder in zip(datasets, folders, strict=True):
            if dataset.task.folder:  # a built-in task's tables are made with the studies
                store_importance(dataset, folder)
    return folders
