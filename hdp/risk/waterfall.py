"""One patient's explanation as the steps of a waterfall, for the screen and the report alike."""

import numpy as np
import pandas as pd

from hdp.risk.shapley import Explanation
from hdp.tasks import Task


def steps(task: Task, explanation: Explanation, patient: int = 0, most: int = 13) -> pd.DataFrame:
    """`label`, `change` and `end` for each known field, largest first, from the base to the risk."""
    codes, values = explanation.codes[patient], explanation.values.iloc[patient].to_numpy()
    order = [i for i in np.argsort(-np.abs(values), kind="stable") if not np.isnan(codes[i])]
    shown, rest = (order, []) if len(order) <= most else (order[: most - 1], order[most - 1 :])
    rows = [(f"{task.fields[i].label}: {task.fields[i].brief(codes[i])}", values[i]) for i in shown]
    if rest:
        rows.append((f"{len(rest)} other fields", values[rest].sum()))
    table = pd.DataFrame(rows, columns=["label", "change"])
    return table.assign(end=explanation.base + table["change"].cumsum())
