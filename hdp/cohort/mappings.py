"""What the user said of one file, saved under a name for the next file of its kind.

A mapping holds headers, units and the meaning of codes, and nothing about any one patient.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from hdp import home
from hdp.errors import InputError
from hdp.tables.questions import Choices, option
from hdp.tables.table import Table
from hdp.tasks import Task
from hdp.wording import quoted

FORMAT = 1
_REMEDY = "Map the file and save the mapping again."


def save(
    name: str,
    task: Task,
    table: Table,
    choices: Choices,
    places: Mapping[str, int],
    *,
    replace: bool = False,
) -> Path:
    """`places` has each field's column in `table`."""
    path = _path(task, name)
    if path.exists() and not replace:
        raise InputError(
            f"A mapping named {name!r} is already saved. Choose another name, or replace it."
        )
    stored: dict[str, Any] = {
        "format": FORMAT,
        "name": name.strip(),
        # It suits only a file that has these, so that no answer is applied to another column.
        "needs": sorted({table.address(place) for place in places.values()}),
        "columns": {table.address(table.position(k)): to for k, to in choices.columns.items()},
        "units": dict(choices.units),
        "values": {field: dict(told) for field, told in choices.values.items()},
        "keep": [
            one if one in places else table.address(table.position(one)) for one in choices.keep
        ],
        "coding": choices.coding,
        "decimal": choices.decimal,
    }
    if any(header not in table.headers for header in stored["columns"]):
        stored["headers"] = table.headers  # a place means the same only among the same columns
    home.private_dir(path.parent)
    home.write_text(path, json.dumps(stored, indent=1, ensure_ascii=False) + "\n")
    return path


def load(name: str, task: Task, table: Table) -> Choices:
    path = _path(task, name)
    if not path.exists():
        saved = ", ".join(other.stem for other in _saved(task)) or "none"
        raise InputError(f"No mapping named {name!r} is saved for {task.name}. Saved: {saved}.")
    return _read(path, table)[1]


def suitable(task: Task, table: Table) -> dict[str, Choices]:
    """By name, the saved mappings whose columns this table has."""
    found = []
    for path in _saved(task):
        with suppress(InputError):
            found.append(_read(path, table))
    return dict(found)


def offer(task: Task, table: Table) -> str:
    options = [option("--mapping", name) for name in suitable(task, table)]
    return f"A saved mapping suits this file: {' or '.join(options)}" if options else ""


def _folder(task: Task) -> Path:
    return home.data_dir() / "mappings" / task.name


def _saved(task: Task) -> list[Path]:
    return sorted(_folder(task).glob("[!.]*.json"))


def _path(task: Task, name: str) -> Path:
    return _folder(task) / home.saved_file(name, "mapping", "Monthly export")


def _read(path: Path, table: Table) -> tuple[str, Choices]:
    stored = home.read_json(path, FORMAT, _REMEDY)
    present = {table.address(place) for place in range(len(table.headers))}
    try:
        name, lacking = str(stored["name"]), sorted(set(stored["needs"]) - present)
        choices = Choices(
            columns={k: to for k, to in stored["columns"].items() if k in present},
            units=dict(stored["units"]),
            values={field: dict(told) for field, told in stored["values"].items()},
            keep=tuple(stored["keep"]),
            coding=stored["coding"],
            decimal=stored["decimal"],
        )
    except (KeyError, TypeError, ValueError, AttributeError):
        raise InputError(f"{path} is damaged. {_REMEDY}") from None
    if lacking or stored.get("headers", table.headers) != table.headers:
        why = f"lacks {quoted(lacking)}" if lacking else "has other columns"
        raise InputError(f"The mapping {name!r} does not suit this file, which {why}.")
    return name, choices
