"""Files to start from: an empty template, and a sample cohort."""

import pandas as pd

from hdp.cohort.export import to_csv
from hdp.cohort.headers import all_fields, outcome_field
from hdp.risk.wording import counted
from hdp.tasks import Field, Task

_SAMPLE_ROWS = 400


def _header(field: Field) -> str:
    """With its unit, where laboratories differ."""
    return f"{field.name} ({field.unit})" if field.other_units else field.name


def template(task: Task) -> bytes:
    return to_csv(pd.DataFrame(columns=["id", *map(_header, all_fields(task).values())]))


def guide(task: Task) -> pd.DataFrame:
    """What each column of the template takes."""
    rows = [
        (field.name, field.label, field.allowed, "required" if field.required else "")
        for field in task.fields
    ]
    absent, present = outcome_field(task).level_names
    rows.append(
        (
            task.outcome,
            task.outcome_label,
            f"{present} if present, {absent} if absent",
            "to validate",
        )
    )
    return pd.DataFrame(rows, columns=["Column", "Meaning", "Values", "Needed"])


def sample(task: Task) -> bytes:
    """Training patients with their outcomes or, where those are not ours to hand out, examples."""
    if task.files.shareable:
        rows = task.table.sample(min(_SAMPLE_ROWS, len(task.table)), random_state=0).sort_index()
        rows = rows[[*task.names, task.outcome, *filter(None, (task.group, task.site))]]
    else:
        rows = pd.DataFrame(list(task.examples.values()), columns=task.names)
    numbers = rows.select_dtypes("number").map(lambda x: f"{x:.15g}", na_action="ignore")
    headers = {field.name: _header(field) for field in task.fields}
    return to_csv(rows.assign(**numbers).rename(columns=headers))


def about_sample(task: Task) -> str:
    if task.files.shareable:
        return f"{min(_SAMPLE_ROWS, len(task.table))} of the real training patients"
    return counted(len(task.examples), "made-up patient")
