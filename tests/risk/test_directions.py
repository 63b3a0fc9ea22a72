"""A worse finding never lowers the default risk, whichever other tests are known."""

import numpy as np
import pytest

import hdp
from hdp.tasks import BUILT_IN

PATIENTS = 1500


def random_codes(model, field, rng):
    """Within a little more than what training saw, and so far apart as no real patient's."""
    if field.levels:
        return rng.integers(len(field.levels), size=PATIENTS).astype(float)
    index = model.task.names.index(field.name)
    low, high = (model.seen.low[index], model.seen.high[index]) if field.learned else (0, 1500)
    reach = 0.2 * (high - low)
    values = rng.uniform(low - reach, high + reach, PATIENTS).clip(field.low, field.high)
    return values.round() if field.count else values


def better_and_worse(field, first, second):
    if not field.ordered:
        return np.full(PATIENTS, field.level_names.index(field.normal)), second
    if field.indicator_levels:  # no pain at all has no place in the order
        first, second = np.maximum(first, 1), np.maximum(second, 1)
    key = (
        (lambda x: np.abs(x - field.normal))
        if field.normal is not None
        else lambda x: field.trend * x
    )
    swap = key(first) > key(second)
    return np.where(swap, second, first), np.where(swap, first, second)


@pytest.mark.parametrize(
    ("task", "setting"),
    [("heart", "clinic"), *((name, "training") for name in BUILT_IN if name != "parkinsons")],
)
def test_no_worse_finding_lowers_the_ensembles_risk(task, setting):
    model, rng = hdp.load(task, setting=setting), np.random.default_rng(0)
    fields = model.task.fields
    patients = np.column_stack([random_codes(model, field, rng) for field in fields])
    patients[(rng.random(patients.shape) < rng.random((PATIENTS, 1))) & model.task.optional] = (
        np.nan
    )
    if setting == "clinic":  # above 75, the published equation itself turns risk factors round
        patients[:, 0] = np.minimum(patients[:, 0], 75)
    directed = [(i, field) for i, field in enumerate(fields) if field.trend or field.normal]
    for index, field in directed:
        pair = better_and_worse(field, *(random_codes(model, field, rng) for _ in range(2)))
        better, worse = (
            model.risk_of_codes(np.where(np.arange(len(fields)) == index, codes[:, None], patients))
            for codes in pair
        )
        assert (worse - better).min() > -1e-6, field.name
    assert len(directed) >= {"heart": 13, "cleveland": 13, "diabetes": 7, "heart_attack": 2}[task]
