"""The `clinic` setting: a present-day likelihood, moved by the weight of each test.

    log odds = the guideline's likelihood + the model's evidence + the ratios of modern tests

The training patients were far more often ill than a clinic's are today, so a model's own risk is
too high. What the old data do teach is how much a test's result should move it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy.special import logit

from hdp.risk import likelihood
from hdp.tasks import Task

Part = Callable[[np.ndarray], np.ndarray]  # from codes to a term of the log odds

# Likelihood ratios of a negative and a positive (Knuuti et al., doi:10.1093/eurheartj/ehy267).
RATIOS = {
    "ct_angiography": (0.04, 4.44),
    "stress_echo": (0.18, 4.67),
    "spect": (0.19, 2.88),
    "pet": (0.12, 5.87),
    "stress_cmr": (0.13, 4.54),
}
STRESS_IMAGES = ("stress_echo", "spect", "pet", "stress_cmr")
# An old test, and the modern ones that show the same thing and so take its place.
REPLACED_BY = {"calcified_vessels": ("calcium_score",), "thallium": STRESS_IMAGES}
# Ours: the model weighs tests for one fixed history. With the patient's own, being older could
# lower the risk.
_REFERENCE = {"age": 55, "sex": "male", "chest_pain": "atypical"}
_EXERCISE = ("max_heart_rate", "exercise_angina", "st_depression", "st_slope")
# Ours: the exercise ECG's published diagnostic odds ratio (Knuuti et al.), over that of 1 mm of ST
# shift in the training data, in logarithms. Unscaled, a normal test would reassure far too much.
EXERCISE_WEIGHT = np.log(1.53 / 0.68) / np.log(5.7)
# Any of these is abnormal from a code of 1, either way.
_TESTS = ("resting_ecg", *_EXERCISE[1:], *REPLACED_BY, "calcium_score", *RATIOS)


@dataclass(frozen=True, eq=False)
class Clinic:
    """Its methods take the codes of `task.extended`."""

    task: Task
    trained: Part  # the model's log odds in the training population, of its own fields

    def log_odds(self, codes: np.ndarray) -> np.ndarray:
        return self.published(codes) + self._evidence(self.used(codes))

    def published(self, codes: np.ndarray) -> np.ndarray:
        """The log odds without the model's evidence."""
        return _once_each(self._likelihood, self._history, codes) + self._ratios(codes)

    @property
    def parts(self) -> list[tuple[np.ndarray, Part]]:
        """The three terms, each with the fields that it reads. No field is in two."""
        return [
            (self._history, self._likelihood),
            (self.tests, self._evidence),
            (self._mask(*RATIOS), self._ratios),
        ]

    @property
    def tests(self) -> np.ndarray:
        """The fields that the model weighs."""
        return ~self._mask(*likelihood.FIELDS, *RATIOS)

    def used(self, codes: np.ndarray) -> np.ndarray:
        """Without the old tests that a modern one replaces."""
        used = codes.copy()
        for old, modern in REPLACED_BY.items():
            used[np.ix_(self.has_any(codes, *modern), self._mask(old))] = np.nan
        return used

    def has_any(self, codes: np.ndarray, *names: str) -> np.ndarray:
        return ~np.isnan(codes[:, self._mask(*names)]).all(axis=1)

    def abnormal(self, codes: np.ndarray) -> np.ndarray:
        return (np.abs(codes[:, self._mask(*_TESTS)]) >= 1).any(axis=1)

    def imaged(self, codes: np.ndarray) -> np.ndarray:
        return self.has_any(codes, "thallium", *RATIOS)

    def evidence_of(self, measure: Part, codes: np.ndarray) -> np.ndarray:
        """What the patient's tests add to any `measure` of the model's own fields."""
        own = codes[:, : len(self.task.fields)]
        reference = _reference(self.task)
        every = np.where(np.isnan(reference), own, reference)
        rest = np.where(np.isin(self.task.names, _EXERCISE), np.nan, every)
        found = _once_each(measure, np.isnan(reference[0]), np.vstack([reference, rest, every]))
        nothing, without_exercise, with_exercise = np.split(found, [1, 1 + len(codes)])
        total = without_exercise + EXERCISE_WEIGHT * (with_exercise - without_exercise) - nothing
        total[np.isnan(codes[:, self.tests]).all(axis=1)] = 0  # to the last digit
        return total

    def _likelihood(self, codes: np.ndarray) -> np.ndarray:
        return logit(likelihood.likelihood(dict(zip(self._names, codes.T, strict=True))))

    def _evidence(self, codes: np.ndarray) -> np.ndarray:
        return self.evidence_of(self.trained, codes)

    def _ratios(self, codes: np.ndarray) -> np.ndarray:
        """Several stress images count as their mean, since they show the same thing."""
        results = codes[:, [self._names.index(name) for name in RATIOS]]
        negative, positive = np.log(list(RATIOS.values())).T
        terms, stress = (
            negative + results * (positive - negative),
            np.isin(list(RATIOS), STRESS_IMAGES),
        )
        images = np.maximum((~np.isnan(results[:, stress])).sum(axis=1), 1)
        return np.nansum(terms[:, ~stress], axis=1) + np.nansum(terms[:, stress], axis=1) / images

    @property
    def _history(self) -> np.ndarray:
        return self._mask(*likelihood.FIELDS)

    @property
    def _names(self) -> list[str]:
        return self.task.extended.names

    def _mask(self, *names: str) -> np.ndarray:
        return np.array([name in names for name in self._names])


@lru_cache(maxsize=8)
def _reference(task: Task) -> np.ndarray:
    return task.encode(pd.DataFrame([_REFERENCE]))


def _once_each(part: Part, fields: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Explanations ask about the same few findings many times over, so each is worked out once."""
    own = np.ascontiguousarray(codes[:, fields])
    rows = own.view(f"V{own.itemsize * own.shape[1]}").ravel()
    _, first, each = np.unique(rows, return_index=True, return_inverse=True)
    return part(codes[first])[each]
