"""A proposed task on its way into the store, where it appears only once it is trained."""

import dataclasses
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hdp import home, progress
from hdp.errors import InputError
from hdp.intake.proposal import Proposal
from hdp.tasks import BUILT_IN, Dataset, stored

_RESERVED = {*BUILT_IN, "af", "studies", "external"}


def folder_for(name: str | None, out: Path | None, *, replace: bool) -> Path:
    """Where a new task of this name will be stored, if it may be."""
    if not name or not stored.NAME.fullmatch(name) or name in _RESERVED:
        raise InputError(
            "Give the task a name of its own with --name: lower-case letters, digits, - and _, "
            "such as city_clinic."
        )
    folder = home.recovered((out or stored.tasks_dir()) / name)
    if folder.exists() and not replace:
        raise InputError(f"A task named {name!r} exists. Choose another name, or add --replace.")
    return folder


@contextmanager
def staged(proposal: Proposal, folder: Path) -> Iterator[tuple[Dataset, Path]]:
    """Yields the data set as it will be read back from `folder`, and where its files are now."""
    name = folder.name
    staging = home.private_dir(home.private_dir(stored.tasks_dir()) / ".incoming") / name
    description = {"title": name, "population": "in your table"} | proposal.description
    try:
        stored.write_task(home.private_dir(staging), name, description, proposal.table)
        made = stored.read_dataset(staging, BUILT_IN)
        progress.say(
            f"{name}: {len(made.codes):,} rows and {len(made.task.fields)} fields. A copy of those "
            f"columns is kept in {folder}, readable by you only. Edit {stored.DESCRIPTION} there "
            "to change labels, units and ranges."
        )
        yield Dataset(dataclasses.replace(made.task, folder=folder), made.read), staging
    finally:
        shutil.rmtree(staging, ignore_errors=True)
