"""What the model would say of a different patient. It is not the effect of treatment."""

import numpy as np
import pandas as pd

from hdp.errors import InputError
from hdp.risk.model import RiskModel
from hdp.tasks.task import Findings

_POINTS = 61


def across(model: RiskModel, patient: pd.DataFrame, name: str) -> pd.DataFrame:
    """The risk and its interval for each `value` of one field, over the range that training saw
    and at this patient's own value, which is marked `own`."""
    task = model.task
    index, field, codes = task.names.index(name), task.field(name), model.encode(patient)[:1]
    own, low, high = codes[0, index], model.seen.low[index], model.seen.high[index]
    if field.levels:
        grid = np.arange(len(field.levels), dtype=float)
    else:
        if not field.learned:  # the calcium score, whose top band starts at 1,000
            low, high = 0, 1200
        grid = np.linspace(np.fmin(low, own), np.fmax(high, own), _POINTS)
        if field.skewed and grid[0] > 0:
            grid = np.geomspace(grid[0], grid[-1], _POINTS)
        grid = np.clip(grid.round() if field.count else grid, field.low, field.high)
    grid = np.unique(grid if np.isnan(own) else np.append(grid, own))
    varied = np.repeat(codes, len(grid), axis=0)
    varied[:, index] = grid
    patients = task.decode(varied)
    return model.estimate(patients).assign(value=patients[name], own=grid == own)


def changed(model: RiskModel, patient: pd.DataFrame, changes: Findings) -> pd.DataFrame:
    """The risk and its interval `before` and `after` these changes. None makes a test not done."""
    before = patient.iloc[0].to_dict()
    if unknown := [name for name in changes if name not in model.task.extended.names]:
        raise InputError(f"{unknown[0]!r} is not a field of {model.task.name}.")
    return model.estimate(pd.DataFrame([before, {**before, **changes}], ["before", "after"]))
