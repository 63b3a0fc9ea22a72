"""Training as one call. It draws on several folders, so it stands above them all."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from hdp import home, progress
from hdp.errors import InputError
from hdp.intake.proposal import Proposal, propose
from hdp.intake.staging import claimed, proposed_dataset, store_proposal
from hdp.methods.budget import get_budget
from hdp.methods.registry import ALL, FIRST_METHODS, get_method
from hdp.results.importance import store_importance
from hdp.tables.questions import Choices
from hdp.tables.sheet import Source
from hdp.tasks import BUILT_IN, Dataset, get_dataset, get_task
from hdp.training.jobs import workers
from hdp.training.run import train_each
from hdp.training.store import output_folder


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
    By default a new task gets the ensemble and logistic regression, and a retrained one "all".
    """
    if data is None and (target or name or sheet or Choices(**choices) != Choices()):
        raise InputError("Those options are for a table of your own: give that too.")
    out = None if out is None else Path(out)
    default = (ALL,) if data is None else FIRST_METHODS
    run = partial(
        train_each,
        models=[name if name == ALL else get_method(name).name for name in models or default],
        budget=get_budget(budget),
        seed=seed,
        out=out,
        replace=replace,
    )
    with progress.sent_to(on_progress), ExitStack() as held:
        proposal = None
        if data is None:
            names = [task] if task else list(BUILT_IN)
            for one in map(get_task, names):
                held.enter_context(home.locked(out / one.name if out else output_folder(one)))
            datasets = list(map(get_dataset, names))  # only now can nothing replace them
        else:
            folder = held.enter_context(claimed(name, out, replace=replace))
            proposal = (
                data
                if isinstance(data, Proposal)
                else propose(
                    data, target=target, task=task, choices=Choices(**choices), sheet=sheet
                )
            )
            for note in proposal.notes:
                progress.say(note)
            if proposal.questions:
                raise proposal.questions[0]
            datasets = [proposed_dataset(proposal, folder)]
        cores = held.enter_context(workers(jobs or -1, scheduler))
        folders = run(datasets, cores=cores, finish=partial(_finish, proposal))
        if proposal and not (models or out):
            progress.say(f"To add the other methods, run: hdp train --task {name}")
        return folders


def _finish(proposal: Proposal | None, dataset: Dataset, draft: Path) -> None:
    if proposal:
        store_proposal(proposal, dataset.name, draft)
    if dataset.task.folder:  # a built-in task's tables are made with the studies
        store_importance(dataset, draft)
