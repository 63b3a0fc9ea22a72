"""What is predicted: fields, units, ranges, aliases, data and credit."""

from hdp import home
from hdp.errors import InputError
from hdp.tasks import stored
from hdp.tasks.diabetes import DIABETES
from hdp.tasks.fields import Field, Level, Unit
from hdp.tasks.heart import CLEVELAND, HEART
from hdp.tasks.heart_attack import HEART_ATTACK
from hdp.tasks.parkinsons import PARKINSONS
from hdp.tasks.task import Task

__all__ = ["BUILT_IN", "Field", "Level", "Task", "Unit", "get_task", "task_names"]

BUILT_IN = {task.name: task for task in (HEART, CLEVELAND, HEART_ATTACK, DIABETES, PARKINSONS)}


def task_names() -> list[str]:
    return list(dict.fromkeys([*BUILT_IN, *stored.stored_names()]))


def get_task(name: str | Task) -> Task:
    if isinstance(name, Task):
        return name
    if name in BUILT_IN:
        return BUILT_IN[name]
    if name in stored.stored_names():
        return stored.read_task(home.settled(stored.tasks_dir() / name), BUILT_IN)
    raise InputError(f"There is no task {name!r}. Choose from: {', '.join(task_names())}.")
