"""Files to start from: an empty template, and a sample cohort."""

import pandas as pd

from hdp.tables.export import to_csv
from hdp.tasks import Dataset, Field, Task
from hdp.tasks.vocabulary import all_fields, outcome_field
from hdp.wording import counted

_SAMPLE_ROWS = 400


def _header(field: Field) -> str:
    """With its unit, where laboratories differ."""
    return f"{field.name} ({field.unit})" if field.other_units else field.name


def template(task: Task) -> bytes:
    return to_csv(pd.DataFrame(columns=["id", *map(_header, all_fields(task.extended).values())]))


def guide(task: Task) -> pd.DataFrame:
    """What each column of the template takes."""
    rows = [
        (field.name, field.label, field.allowed, "required" if field.required else "")
        for field in task.extended.fields
    ]
    absent, present = outcome_field(task).level_names
    values = f"{present} if present, {absent} if absent"
    rows.append((task.outcome, task.outcome_label, values, "to validate"))
    return pd.DataFrame(rows, columns=["Column", "Meaning", "Values", "Needed"])


def sample(dataset: Dataset) -> bytes:
    """Training patients with their outcomes or, where those are not ours to hand out, examples."""
    task = dataset.task
    if task.files.shareable:
        rows = dataset.table.sample(min(_SAMPLE_ROWS, len(dataset.table)), random_state=0)
        rows = rows.sort_index()[
            [*task.names, task.outcome, *filter(None, (task.group, task.site))]
        ]
    else:
        rows = pd.DataFrame(list(task.examples.values()), columns=task.names)
    numbers = rows.select_dtypes("number").map(lambda x: f"{x:.15g}", na_action="ignore")
    headers = {field.name: _header(field) for field in task.fields}
    return to_csv(rows.assign(**numbers).rename(columns=headers))


def about_sample(dataset: Dataset) -> str:
    if dataset.task.files.shareable:
        return f"{min(_SAMPLE_ROWS, len(dataset.table))} of the real training patients"
    return counted(len(dataset.task.examples), "made-up patient")
