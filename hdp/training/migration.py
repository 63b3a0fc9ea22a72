"""Manifests of format 1, whose models are refitted as they were first fitted.

Such a manifest names only the settings that were searched. These are the others, as they were.
"""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from hdp.tasks import Dataset

Params = dict[str, Any]

_SHARED: Params = {"directed": False}
_BY_METHOD: dict[str, Params] = {
    "ensemble": {"pooling": "risks"},
    "xgboost": {"trees": 200, "weighted": False},
    "ft_transformer": {"optimiser": "adam", "unmixed": False, "derived": True},
}
# By a task's name or else its layout: the fields that have since been given a direction.
_FIELDS: dict[str, dict[str, Params]] = {
    "cleveland": {"chest_pain": {"ordered": False, "indicator_levels": (), "trend": 0}},
    "diabetes": {name: {"trend": 0} for name in ("age", "pregnancies", "skinfold", "insulin")},
}


def current_params(method: str, params: Params, stored_format: int) -> Params:
    if stored_format > 1:
        return params
    params = _SHARED | _BY_METHOD.get(method, {}) | params
    if method in ("ensemble", "ehad", "mlp_ae", "cnn_ae", "ft_ae"):
        params["members"] = {
            name: member | {"params": current_params(name, member["params"], stored_format)}
            for name, member in params["members"].items()
        }
    return params


@lru_cache(maxsize=16)  # so that a task's models share one imputer
def as_trained(dataset: Dataset, stored_format: int) -> Dataset:
    task = dataset.task
    changes = _FIELDS.get(task.name) or _FIELDS.get(task.layout)
    if stored_format > 1 or not changes:
        return dataset
    fields = tuple(replace(field, **changes.get(field.name, {})) for field in task.fields)
    return Dataset(replace(task, fields=fields), dataset.read)
