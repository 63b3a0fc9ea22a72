"""How many patients a new model needs, by Riley et al.'s three criteria (doi:10.1136/bmj.m441)."""

from dataclasses import dataclass
from math import ceil, exp, log

import numpy as np

from hdp.tasks import Dataset

# Where nothing is known of how well the fields predict, Riley et al. advise this share of the
# largest possible Cox-Snell R squared.
_EXPLAINED = 0.15
_SHRINKAGE, _OPTIMISM, _MARGIN = 0.9, 0.05, 0.05


@dataclass(frozen=True)
class SampleSize:
    parameters: int
    prevalence: float
    for_shrinkage: int  # so that the fields' effects need shrinking by at most 10%
    for_optimism: int  # so that the apparent R squared is at most 0.05 too high
    for_prevalence: int  # so that the overall risk is known to within 5 points

    @property
    def needed(self) -> int:
        return max(self.for_shrinkage, self.for_optimism, self.for_prevalence)


def sample_size(parameters: int, prevalence: float, r_squared: float | None = None) -> SampleSize:
    """`r_squared` is the Cox-Snell one that the model is expected to reach."""
    most = 1 - exp(2 * (prevalence * log(prevalence) + (1 - prevalence) * log(1 - prevalence)))
    expected = r_squared or _EXPLAINED * most

    def for_shrinkage(factor: float) -> int:
        return ceil(parameters / ((factor - 1) * log(1 - expected / factor)))

    return SampleSize(
        parameters,
        prevalence,
        for_shrinkage(_SHRINKAGE),
        for_shrinkage(expected / (expected + _OPTIMISM * most)),
        ceil((1.96 / _MARGIN) ** 2 * prevalence * (1 - prevalence)),
    )


def sample_size_of(dataset: Dataset) -> SampleSize:
    """A number is one parameter, and a category one for each level but the first."""
    parameters = sum(max(1, len(field.levels) - 1) for field in dataset.task.fields)
    return sample_size(parameters, dataset.seen.prevalence)


def people_in(dataset: Dataset) -> int:
    return len(dataset.codes if dataset.groups is None else np.unique(dataset.groups))


def sample_size_note(dataset: Dataset) -> str:
    size, people = sample_size_of(dataset), people_in(dataset)
    verdict = (
        "which is enough."
        if people >= size.needed
        else "which is too few unless the fields predict strongly. Expect an unstable model: leave "
        "out fields, or add patients."
    )
    return (
        f"For {size.parameters} parameters at a prevalence of {size.prevalence:.0%}, Riley et "
        f"al.'s criteria ask for {size.needed:,} patients ({ceil(size.needed * size.prevalence):,} "
        f"with the outcome). The table has {people:,}, {verdict}"
    )
