"""What is predicted: fields, units, ranges, aliases, data and credit."""

from hdp.errors import InputError
from hdp.tasks.diabetes import DIABETES
from hdp.tasks.fields import Field, Level, Unit
from hdp.tasks.heart import CLEVELAND, HEART
from hdp.tasks.heart_attack import HEART_ATTACK
from hdp.tasks.parkinsons import PARKINSONS
from hdp.tasks.task import Task

__all__ = ["BUILT_IN", "Field", "Level", "Task", "Unit", "get_task", "task_names"]

BUILT_IN = {task.name: task for task in (HEART, CLEVELAND, HEART_ATTACK, DIABETES, PARKINSONS)}


def task_names() -> list[str]:
    return list(BUILT_IN)


def get_task(name: str | Task) -> Task:
    if isinstance(name, Task):
        return name
    if name in BUILT_IN:
        return BUILT_IN[name]
    raise InputError(f"There is no task {name!r}. Choose from: {', '.join(task_names())}.")
