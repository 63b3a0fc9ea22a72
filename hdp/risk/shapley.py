"""Shapley values of the displayed risk. A field outside a coalition is simply not done."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import comb

from hdp.errors import InputError
from hdp.tasks import Field

RiskFunction = Callable[[np.ndarray], np.ndarray]
OnShare = Callable[[float], None]  # told the share of the work that is done
# Coalitions (rows of booleans), and the matrix that turns their values into contributions.
Design = tuple[np.ndarray, np.ndarray]

MAX_EXACT_FIELDS = 22
_ONE_PATIENT = 2**13  # coalitions that one patient may always have
_ALL_PATIENTS = 2**17  # shared by a small cohort
FEW_PATIENTS = _ALL_PATIENTS // _ONE_PATIENT
_PER_FIELD = 18  # in a large cohort
_BATCH = 2**15


@dataclass(frozen=True)
class Explanation:
    """`base` plus a row of `values` is that patient's `risk`."""

    base: float  # the risk of a patient about whom nothing is known
    values: pd.DataFrame  # patients by fields
    risk: np.ndarray
    codes: np.ndarray
    exact: np.ndarray  # per patient; the others are estimates
    fields: tuple[Field, ...]

    def to_shap(self) -> Any:
        """Its plots label each finding in words, and colour it by its code."""
        import shap  # takes seconds

        words = [list(map(Field.brief, self.fields, patient)) for patient in self.codes]
        return shap.Explanation(
            self.values.to_numpy(),
            base_values=np.full(len(self.values), self.base),
            data=self.codes,
            display_data=np.array(words, dtype=object).reshape(self.codes.shape),
            feature_names=list(self.values.columns),
        )


def shapley_values(
    risk: RiskFunction, codes: np.ndarray, *, exact: bool = False, progress: OnShare | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Each patient's contributions, and whether they are exact.

    Patients with equally many known fields share one design, and are scored in large batches.
    """
    known = ~np.isnan(codes)
    counts = known.sum(axis=1)
    if exact and counts.max(initial=0) > MAX_EXACT_FIELDS:
        raise InputError(f"Exact values are limited to {MAX_EXACT_FIELDS} known fields.")
    share = 2 ** int(np.log2(max(1, _ALL_PATIENTS // max(1, len(codes)))))
    values, enumerated = np.zeros(codes.shape), np.ones(len(codes), dtype=bool)
    done = 0.0
    for count in np.unique(counts[counts > 0]).tolist():
        rows = np.flatnonzero(counts == count)
        budget = max(min(share, _ONE_PATIENT), _PER_FIELD * count, 256)
        enumerated[rows] = whole = exact or 2**count <= budget
        for coalitions, matrix in _every(count) if whole else [_sampled(count, budget)]:
            for part in np.array_split(rows, -(-len(rows) // max(1, _BATCH // len(coalitions)))):
                fields = np.nonzero(known[part])[1].reshape(len(part), count)
                worth = _worth(risk, codes[part], fields, coalitions)
                values[part[:, None], fields] += worth @ matrix
                done += len(part) * (len(coalitions) / 2**count if whole else 1)
                if progress:
                    progress(min(1.0, done / len(codes)))
    return values, enumerated


def shapley_of_sum(
    parts: Sequence[tuple[np.ndarray, RiskFunction]], link: RiskFunction, patient: np.ndarray
) -> np.ndarray:
    """One patient's exact values, where the risk is `link` of a sum of parts that each read their
    own fields. A part is then asked about its own coalitions only, however many the others have."""
    own = [np.flatnonzero(fields & ~np.isnan(patient)) for fields, _ in parts]
    coalitions = [_coalitions(np.arange(2 ** len(fields)), len(fields)) for fields in own]
    terms = [
        _worth(part, patient[None], fields[None], within)[0]
        for (_, part), fields, within in zip(parts, own, coalitions, strict=True)
    ]
    worth = link(reduce(np.add.outer, terms))  # an axis for each part
    sizes = reduce(np.add.outer, [within.sum(axis=1, dtype=np.int8) for within in coalitions])
    weight = _weights(sum(map(len, own)))
    joining, leaving = worth * weight[sizes - 1], worth * weight[sizes]
    values = np.zeros(len(patient))
    for axis, (fields, within) in enumerate(zip(own, coalitions, strict=True)):
        others = tuple(other for other in range(len(parts)) if other != axis)
        values[fields] = joining.sum(others) @ within - leaving.sum(others) @ ~within
    return values


def _weights(count: int) -> np.ndarray:
    """Shapley's weight of a coalition by its size, for a field that is not in it."""
    return np.append(1 / (count * comb(count - 1, np.arange(count))), 0)


def _coalitions(numbers: np.ndarray, count: int) -> np.ndarray:
    return (numbers[:, None] >> np.arange(count) & 1).astype(bool)


def _worth(
    risk: RiskFunction, codes: np.ndarray, fields: np.ndarray, coalitions: np.ndarray
) -> np.ndarray:
    """The risk of each patient under each coalition of their known fields."""
    patients, width = codes.shape
    present = np.zeros((patients, width, len(coalitions)), dtype=bool)
    present[np.arange(patients)[:, None], fields] = coalitions.T
    masked = np.where(present.transpose(0, 2, 1), codes[:, None, :], np.nan)
    return risk(masked.reshape(-1, width)).reshape(patients, -1)


def _every(count: int) -> Iterator[Design]:
    """Shapley's formula over all coalitions, a block at a time."""
    weight = _weights(count)
    for start in range(0, 2**count, _BATCH):
        coalitions = _coalitions(np.arange(start, min(start + _BATCH, 2**count)), count)
        sizes = coalitions.sum(axis=1, keepdims=True)
        yield coalitions, np.where(coalitions, weight[sizes - 1], -weight[sizes])


@lru_cache(maxsize=64)
def _sampled(count: int, budget: int) -> Design:
    """Seeded coalitions, each with its complement, combined by least squares.

    Under the Shapley kernel the regression uses every coalition for every field, so it errs less
    than antithetic permutations do at a higher cost. It is constrained to sum to the risk.
    """
    rng = np.random.default_rng(0)
    halves = np.arange(1, count // 2 + 1)
    chances = 1 / (halves * (count - halves))
    found: dict[bytes, np.ndarray] = {}
    singles = list(np.eye(count, dtype=bool))
    while len(found) < budget:
        size = rng.choice(halves, p=chances / chances.sum())
        drawn = singles.pop() if singles else rng.permutation(count) < size
        found |= {coalition.tobytes(): coalition for coalition in (drawn, ~drawn)}
    inner = np.array(list(found.values()))
    sizes = inner.sum(axis=1)
    weighted = inner.T / (sizes * (count - sizes) * np.bincount(sizes)[sizes])

    # Minimise the weighted squared error of inner @ phi against v - v(none), with sum(phi) fixed.
    ones = np.ones((count, 1))
    system = np.block([[weighted @ inner, ones], [ones.T, np.zeros((1, 1))]])
    solved = np.linalg.inv(system)[:count]
    by_inner, by_all = solved[:, :count] @ weighted, solved[:, count]
    by_none = -by_inner.sum(axis=1) - by_all
    coalitions = np.vstack([inner, np.ones(count, dtype=bool), np.zeros(count, dtype=bool)])
    return coalitions, np.vstack([by_inner.T, by_all, by_none])
