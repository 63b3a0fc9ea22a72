"""`hdp train --data`: the user's table as a task, which appears only once it is trained."""

import dataclasses
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hdp import home
from hdp.cohort.commands import open_cohort
from hdp.console import say
from hdp.errors import InputError
from hdp.own.intake import Request, known_task, new_task
from hdp.tasks import BUILT_IN, Task, stored

_RESERVED = {*BUILT_IN, "af", "studies"}


@contextmanager
def own_task(
    data: Path,
    task: str | None,
    out: Path | None,
    *,
    replace: bool,
    name: str | None,
    target: str | None,
    positive: str | None,
    group: str | None,
    drop: Sequence[str],
    keep: Sequence[str],
    drop_repeats: bool,
    **reading: Any,
) -> Iterator[tuple[Task, Path]]:
    """Yields the task as it will be read back, and the staging folder that holds its files."""
    if not name or not stored.NAME.fullmatch(name) or name in _RESERVED:
        raise InputError(
            "Give the task a name of its own with --name: lower-case letters, digits, - and _, "
            "such as city_clinic."
        )
    folder = home.settled((out or stored.tasks_dir()) / name)
    if folder.exists() and not replace:
        raise InputError(f"A task named {name!r} exists. Choose another name, or add --replace.")

    request = Request(data=data, group=group, drop=drop, keep=keep, drop_repeats=drop_repeats)
    sheet = reading.pop("sheet")
    if task and not (target or positive):
        intake = known_task(request, open_cohort(data, task, sheet=sheet, **reading))
    elif target and not (task or any(reading.values())):
        intake = new_task(request, target, positive, sheet)
    else:
        raise InputError(
            "Give either --task, for a cohort with a built-in task's fields (and its --coding, "
            "--column, --value or --unit), or --target COLUMN, for any other table."
        )

    staging = home.private_dir(home.private_dir(stored.tasks_dir()) / ".incoming") / name
    description = {"title": name, "population": "in your table"} | intake.description
    try:
        stored.write_task(home.private_dir(staging), name, description, intake.table)
        made = dataclasses.replace(stored.read_task(staging, BUILT_IN), folder=folder)
        say(
            f"{name}: {len(made.codes):,} rows and {len(made.fields)} fields. A copy of those "
            f"columns is kept in {folder}, readable by you only. Edit {stored.DESCRIPTION} there "
            "to change labels, units and ranges."
        )
        yield made, staging
    finally:
        shutil.rmtree(staging, ignore_errors=True)
