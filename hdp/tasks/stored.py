"""A task of the user's own: task.toml, which they may edit, beside a copy of their table."""

import dataclasses
import io
import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, get_args

import numpy as np
import pandas as pd
import tomli_w

from hdp import home
from hdp.errors import InputError
from hdp.tasks.dataset import Dataset, read_tidy_csv
from hdp.tasks.fields import Field, FileForms, Level, View
from hdp.tasks.imported import IMPORTED, imported_dataset
from hdp.tasks.task import Card, Task

FORMAT = 2
DESCRIPTION, TABLE = "task.toml", "table.csv"
NAME = re.compile(r"[a-z][a-z0-9_-]{0,39}")

_FIELD_TYPES: dict[str, Any] = {
    **dict.fromkeys(("name", "label", "unit", "help", "stage", "view"), str),
    **dict.fromkeys(("required", "count", "skewed", "ordered"), bool),
    **dict.fromkeys(("low", "high"), int | float),
    **dict.fromkeys(("decimals", "trend", "paired"), int),
    **dict.fromkeys(("aliases", "levels"), list),
}
_PREAMBLE = """\
# Edits to the wording, label, unit, help, aliases, low and high take effect at once.
# After a change to view, stage, required, trend, skewed or ordered, run: hdp train --task {name}
# Leave every `name` as it is, and the order of the levels.

"""


def tasks_dir() -> Path:
    return home.data_dir() / "tasks"


def stored_names() -> list[str]:
    found = {path.parent.name for path in tasks_dir().glob(f"*/{DESCRIPTION}")}
    return sorted({name for name in map(home.swapped_name, found) if NAME.fullmatch(name)})


def describe_field(field: Field) -> dict[str, Any]:
    shown = ["name", "label", "help", "aliases", "stage", "view", "required", "trend"]
    shown += ["ordered"] if field.levels else ["unit", "low", "high", "decimals", "count", "skewed"]
    described = {key: getattr(field, key) for key in shown + ["paired"] * bool(field.paired)}
    levels = [
        {key: value for key, value in dataclasses.asdict(level).items() if value}
        for level in field.levels
    ]
    return described | ({"levels": levels} if levels else {})


def write_task(
    folder: Path, name: str, description: Mapping[str, Any], table: pd.DataFrame | None
) -> None:
    """Only its owner can open the folder. An imported task has no table."""
    folder.chmod(0o700)
    files = {
        DESCRIPTION: _PREAMBLE.format(name=name) + tomli_w.dumps({"format": FORMAT, **description})
    }
    if table is not None:
        files[TABLE] = table.to_csv(index=False)
    for file, content in files.items():
        (folder / file).touch(mode=0o600)
        home.write_text(folder / file, content)
    if table is None:  # of a task that this one replaces
        (folder / TABLE).unlink(missing_ok=True)


def read_description(folder: Path) -> dict[str, Any]:
    description = tomllib.loads((folder / DESCRIPTION).read_text(encoding="utf-8-sig"))
    home.check_format(description, FORMAT, folder / DESCRIPTION)
    return description


def read_dataset(folder: Path, built_in: Mapping[str, Dataset]) -> Dataset:
    files = (folder / name for name in (DESCRIPTION, TABLE))
    return _read(
        folder, tuple(built_in.values()), *(f.stat().st_mtime_ns for f in files if f.exists())
    )


@lru_cache(maxsize=16)
def _read(folder: Path, built_in: tuple[Dataset, ...], *_changed: int) -> Dataset:
    path = folder / DESCRIPTION
    try:
        description = read_description(folder)
        if IMPORTED not in description and not (folder / TABLE).exists():
            raise InputError(f"its {TABLE} is missing. Train again with --data and --replace.")
        return described(folder, description, folder / TABLE, built_in)
    except KeyError as error:
        raise InputError(f"{path} does not match its table, or lacks an entry: {error}.") from None
    except (ValueError, TypeError) as error:
        raise InputError(str(error) if str(path) in str(error) else f"{path}: {error}") from None


def described(
    folder: Path,
    description: dict[str, Any],
    table: Path | io.StringIO | None,
    built_in: Iterable[Dataset],
) -> Dataset:
    """The task of this description as it is, or will be, stored in `folder`."""
    task = _task(folder, description, [one.task for one in built_in])
    if IMPORTED in description or table is None:
        return imported_dataset(task, description[IMPORTED])
    dataset = Dataset(task, read_tidy_csv(table, task.fields).copy)
    card, examples = _card(dataset), task.examples or _typical(dataset)
    return Dataset(dataclasses.replace(task, card=card, examples=examples), dataset.read)


def _task(folder: Path, description: dict[str, Any], built_in: Sequence[Task]) -> Task:
    shared: dict[str, Any] = {
        "name": folder.name,
        "title": str(description["title"]),
        "population": str(description["population"]),
        "group": description.get("group"),
        "folder": folder,
    }
    if "layout" in description:
        base = {task.name: task for task in built_in}[description["layout"]]
        files = dataclasses.replace(base.files, shareable=False)
        if not description.get("clinic"):  # it has a population of its own
            shared |= {"clinic_fields": (), "clinic_examples": {}}
        return dataclasses.replace(base, **shared, site=None, files=files, more_methods=())
    fields = tuple(map(_field, description["fields"]))
    words = (str(description["negative"]),), (str(description["positive"]),)
    return Task(
        **shared,
        fields=fields,
        outcome=description["outcome"],
        outcome_label=str(description["outcome_label"]),
        event=str(description["event"]),
        files=FileForms(outcome_words=words, shareable=False),
        min_features=min(3, len(fields)),
        card=built_in[0].card,  # until `_card` can count the patients
    )


def _field(entry: dict[str, Any]) -> Field:
    for key, value in entry.items():
        if not isinstance(value, _FIELD_TYPES.get(key, ())):
            problem = "has the wrong kind of value" if key in _FIELD_TYPES else "is not a setting"
            raise InputError(f"in field {entry.get('name')!r}, {key} {problem}.")
    if entry.get("view", "clinical") not in get_args(View) or abs(entry.get("trend", 0)) > 1:
        raise InputError(
            f"in field {entry.get('name')!r}, view must be one of {', '.join(get_args(View))}, "
            "and trend -1, 0 or 1."
        )
    levels = tuple(
        Level(level["name"], str(level["label"]), tuple(level.get("aliases", ())))
        for level in entry.get("levels", ())
    )
    entry = entry | {"levels": levels, "aliases": tuple(entry.get("aliases", ()))}
    return Field(**entry)


def _card(dataset: Dataset) -> Card:
    return Card(
        source="Your own table. A copy is kept on this computer.",
        credit="Your own data",
        licence="Yours; hdp sends it nowhere.",
        population=f"{len(dataset.codes):,} rows, {dataset.outcomes.sum():,} of them with the "
        "outcome.",
        limits="Checked by cross-validation on this table only, and not on any other patients.",
        intended_use="Research and teaching on patients like those in the table.",
    )


def _typical(dataset: Dataset) -> dict[str, Any]:
    middle = np.nanpercentile(dataset.codes, [50], axis=0, method="nearest")
    return {"Every field at its median": dataset.task.decode(middle).iloc[0].to_dict()}
