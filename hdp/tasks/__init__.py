"""What is predicted: a schema of fields, units, aliases and wording, and apart from it the data."""

from hdp import home
from hdp.errors import InputError
from hdp.tasks import stored
from hdp.tasks.dataset import Dataset
from hdp.tasks.diabetes import DIABETES_DATA
from hdp.tasks.fields import Field, Level, Unit
from hdp.tasks.heart import CLEVELAND_DATA, HEART_DATA
from hdp.tasks.heart_attack import HEART_ATTACK_DATA
from hdp.tasks.parkinsons import PARKINSONS_DATA
from hdp.tasks.task import Task

__all__ = [
    "BUILT_IN",
    "Dataset",
    "Field",
    "Level",
    "Task",
    "Unit",
    "get_dataset",
    "get_task",
    "task_names",
]

BUILT_IN = {
    dataset.name: dataset
    for dataset in (HEART_DATA, CLEVELAND_DATA, HEART_ATTACK_DATA, DIABETES_DATA, PARKINSONS_DATA)
}


def task_names() -> list[str]:
    return list(dict.fromkeys([*BUILT_IN, *stored.stored_names()]))


def get_task(name: str) -> Task:
    return get_dataset(name).task


def get_dataset(task: str | Task | Dataset) -> Dataset:
    """A task's training patients."""
    if isinstance(task, Dataset):
        return task
    name = task if isinstance(task, str) else task.name
    if name in BUILT_IN:
        return BUILT_IN[name]
    if name in stored.stored_names():
        return stored.read_dataset(home.recovered(stored.tasks_dir() / name), BUILT_IN)
    raise InputError(f"There is no task {name!r}. Choose from: {', '.join(task_names())}.")
