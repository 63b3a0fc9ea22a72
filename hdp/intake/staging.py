"""A proposed task on its way into the store, where it appears only once it is trained."""

import io
import shutil
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import tomli_w

from hdp import home, progress
from hdp.errors import InputError
from hdp.evaluation.sample_size import sample_size_note
from hdp.intake.proposal import Proposal
from hdp.tasks import BUILT_IN, Dataset, stored

_RESERVED = {*BUILT_IN, "af", "studies", "external"}


@contextmanager
def claimed(name: str | None, out: Path | None, *, replace: bool) -> Iterator[Path]:
    """The folder for a task of this name, which nothing else may write until the block ends."""
    if not name or not stored.NAME.fullmatch(name) or name in _RESERVED:
        raise InputError(
            "Give the task a name of its own (--name) that starts with a letter: lower-case "
            "letters, digits, - and _, such as city_clinic."
        )
    # Version 0.1.0 kept a table here while it trained, and left it if it was killed.
    shutil.rmtree(home.private_dir(stored.tasks_dir()) / ".incoming", ignore_errors=True)
    home.sweep(stored.tasks_dir())
    folder = (out or stored.tasks_dir()) / name
    with home.locked(folder):
        if home.check_ours(folder).exists() and not replace:
            raise InputError(
                f"A task named {name!r} exists. Choose another name, remove it, or use --replace."
            )
        yield folder


def proposed_dataset(proposal: Proposal, folder: Path) -> Dataset:
    """As it will be read back from `folder`. Until `store_proposal`, it is in memory only."""
    table = io.StringIO(proposal.table.to_csv(index=False))
    dataset = stored.described(
        folder, _description(proposal, folder.name), table, BUILT_IN.values()
    )
    progress.say(sample_size_note(dataset))
    progress.say(
        f"{dataset.name}: {len(dataset.codes):,} rows and {len(dataset.task.fields)} fields. A "
        f"copy of those columns is kept in {folder}, readable by you only. Edit "
        f"{stored.DESCRIPTION} there to change labels, units and ranges."
    )
    return dataset


def store_proposal(proposal: Proposal, name: str, draft: Path) -> None:
    stored.write_task(draft, name, _description(proposal, name), proposal.table)


def _description(proposal: Proposal, name: str) -> dict:
    description = {"title": name, "population": "in the training table"} | proposal.description
    return tomllib.loads(tomli_w.dumps(description))
