"""A task that came as a model file. Its description holds a few summaries in place of its rows."""

import dataclasses
from typing import Any

import numpy as np
import pandas as pd

from hdp.tasks.dataset import SPREAD, Dataset, Seen
from hdp.tasks.task import Card, Task

IMPORTED = "imported"  # the part of task.toml that holds them


def summaries(dataset: Dataset) -> dict[str, Any]:
    task, seen = dataset.task, dataset.seen
    card = dataclasses.asdict(task.card)
    if task.folder and not dataset.summary:  # its card speaks to the table's owner
        card |= {"source": "The table of whoever exported this model.", "credit": "", "licence": ""}
    return {
        "card": card,
        "benchmark": task.benchmark,
        "examples": {
            name: pd.Series(one).dropna().to_dict() for name, one in task.examples.items()
        },
        "prevalence": float(seen.prevalence),
        **{one: getattr(seen, one).tolist() for one in SPREAD},
    }


def imported_dataset(task: Task, found: dict[str, Any]) -> Dataset:
    """From what `summaries` gave, and any `setting`."""
    task = dataclasses.replace(
        task,
        card=Card(**{part: str(text) for part, text in found["card"].items()}),
        benchmark=bool(found["benchmark"]),
        examples=found["examples"],
        setting=found.get("setting"),
    )
    task.encode(pd.DataFrame(list(task.examples.values()), columns=task.names))
    spread = (np.array(found[one], dtype=float).reshape(len(task.fields)) for one in SPREAD)
    columns = [*task.names, task.outcome, *filter(None, [task.group])]
    empty = pd.DataFrame(columns=columns, dtype=float)
    return Dataset(task, empty.copy, Seen(float(found["prevalence"]), *spread))
