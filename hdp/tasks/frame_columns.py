"""The columns of a DataFrame that is given to a model, known by the names that files use."""

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from hdp.errors import InputError
from hdp.tables.purpose import may_name_findings
from hdp.tasks.headers import Header, recognise
from hdp.tasks.vocabulary import resembles
from hdp.wording import quoted

if TYPE_CHECKING:
    from hdp.tasks.task import Task

_SLIP = 0.86  # how alike a misspelt header is to its field's name


class FrameColumns(NamedTuple):
    found: dict[str, tuple[int, float]]  # per field, its place and the factor to its own unit
    unrecognised: list[str]  # headers that may hold a test for which no column was found


@lru_cache(maxsize=64)
def frame_columns(task: "Task", headers: tuple[str, ...]) -> FrameColumns:
    """A column whose meaning it would take the values to settle is refused."""
    exact = {name: (headers.index(name), 1.0) for name in task.names if name in headers}
    found, unknown = dict(exact), []
    for place, text in enumerate(headers):
        if text in (*exact, task.outcome, task.group, *task.extended.names[len(task.fields) :]):
            continue
        header = recognise(task, text)
        field = header.field if header else resembles(task, text, _SLIP) if task.layout else None
        if field is None and may_name_findings(text):
            unknown.append(text)
        if field is None or field.name in (*exact, task.outcome):
            continue
        if header is None or field.name in found or not _is_plain(header):
            raise InputError(
                f"Column {text!r} looks like {field.name!r}. Rename it, or read the table with "
                "hdp.read_cohort, which also settles its unit and its codes."
            )
        found[field.name] = place, header.unit.factor if header.unit else 1.0
    if headers and not found:
        raise InputError(
            f"No column is a field of {task.name}: {quoted(headers)}. Its fields are "
            f"{', '.join(task.names)}."
        )
    complete = all(field.name in found for field in task.fields if field.learned)
    return FrameColumns(found, [] if complete else unknown)


def _is_plain(header: Header) -> bool:
    unit_unknown = header.field.other_units and not header.unit
    coded = header.legend or header.flags is not None
    return not (header.vague or header.foreign_unit or unit_unknown or coded)
