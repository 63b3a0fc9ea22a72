"""One patient's explanation as the steps of a waterfall, for the screen and the report alike."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from hdp.risk.shapley import Explanation
from hdp.tasks import Task, Unit


def steps(
    task: Task,
    explanation: Explanation,
    patient: int = 0,
    most: int = 13,
    units: Mapping[str, Unit] | None = None,
) -> pd.DataFrame:
    """`label`, `change` and `end` for each known field, largest first, from base to risk."""
    codes, values = explanation.codes[patient], explanation.values.iloc[patient].to_numpy()
    order = [i for i in np.argsort(-np.abs(values), kind="stable") if not np.isnan(codes[i])]
    shown, rest = (order, []) if len(order) <= most else (order[: most - 1], order[most - 1 :])
    rows = [
        (f"{field.label}: {field.brief(codes[i], (units or {}).get(field.name))}", values[i])
        for i in shown
        for field in [task.fields[i]]
    ]
    if rest:
        rows.append((f"{len(rest)} other fields", values[rest].sum()))
    path, risk = [], explanation.base
    while rows:  # a bar waits its turn if it would carry the path below 0% or above 100%
        label, change = next((row for row in rows if 0 <= risk + row[1] <= 1), rows[0])
        rows.remove((label, change))
        path.append((label, change, risk := risk + change))
    return pd.DataFrame(path, columns=["label", "change", "end"])
