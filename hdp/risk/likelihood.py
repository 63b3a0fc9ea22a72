"""The clinical likelihood of the 2024 ESC guideline, from history, risk factors and calcium score.

The equations are those of Winther et al. (doi:10.1016/j.jacc.2020.09.585). Each input is an array
of a field's codes, with NaN where it is unknown.
"""

from itertools import product

import numpy as np
from scipy.special import comb, expit

from hdp.tasks import Field
from hdp.tasks.task import Values

RISK_FACTORS = ("family_history", "smoking", "dyslipidaemia", "hypertension", "diabetes")
FIELDS = ("age", "sex", "chest_pain", "breathless", *RISK_FACTORS, "calcium_score")
YOUNGEST, OLDEST = 30, 80  # of the guideline's table; another age is held at the nearer one
CALCIUM_BANDS = np.array([0, 1, 10, 100, 400, 1000])  # the Agatston score at which each starts

_ATYPICAL, _TYPICAL = 2, 3  # codes of chest pain
_CALCIUM_LEVEL = 0.0013 + np.array([0, 0.0082, 0.0238, 0.1131, 0.2306, 0.4040])
_CALCIUM_SLOPE = 0.2021 + np.array([0, 0.1311, 0.2909, 0.4077, 0.4658, 0.4489])
# Ours: the chance of a risk factor that was not asked about. With it, five unknown factors give
# the equation without risk factors to within a point.
_FACTOR_CHANCE = 0.35
# Ours: an explanation also hides age, sex and pain, which then range over the guideline's table.
_TABLE = {"age": (35, 45, 55, 65, 75), "sex": (0, 1), "chest_pain": (1, _ATYPICAL, _TYPICAL)}


def likelihood(values: Values) -> np.ndarray:
    factors = np.array([values[name] for name in RISK_FACTORS])
    present, unknown = np.nansum(factors, axis=0), np.isnan(factors).sum(axis=0)
    history = [values[name] for name in _TABLE]
    cells = product(*(
        [np.where(np.isnan(own), usual, own) for usual in options] if np.isnan(own).any() else [own]
        for own, options in zip(history, _TABLE.values(), strict=True)
    ))  # fmt: skip
    chances = _group_chances(present, unknown)
    asked, breathless = unknown < len(RISK_FACTORS), values["breathless"] == 1
    risk = _before_calcium(np.stack(list(cells), axis=1), breathless, chances, asked).mean(axis=0)

    calcium = values["calcium_score"]
    band = np.digitize(calcium, CALCIUM_BANDS[1:])
    return np.where(np.isnan(calcium), risk, _CALCIUM_LEVEL[band] + _CALCIUM_SLOPE[band] * risk)


def _group_chances(present: np.ndarray, unknown: np.ndarray) -> np.ndarray:
    """Of having 0 or 1, 2 or 3, and 4 or 5 risk factors."""
    more = np.arange(len(RISK_FACTORS) + 1)[:, None]
    chances = comb(unknown, more) * _FACTOR_CHANCE**more * (1 - _FACTOR_CHANCE) ** (unknown - more)
    return np.array(
        [(chances * ((present + more) // 2 == group)).sum(axis=0) for group in range(3)]
    )


def _before_calcium(
    history: np.ndarray,  # age, sex and pain, each as cells by patients
    breathless: np.ndarray,
    group_chances: np.ndarray,
    asked: np.ndarray,
) -> np.ndarray:
    age, male, pain = history
    age, typical = np.clip(age, YOUNGEST, OLDEST), pain == _TYPICAL
    slight, group = (pain < _ATYPICAL) & ~breathless, np.arange(1, 4)[:, None, None]
    basic = -7.0753 + 1.2308 * male + 0.0642 * age - 0.5095 * slight
    basic += typical * (2.2501 - 0.0191 * age)
    weighted = -9.5260 + 1.6128 * male + 0.0844 * age - 0.4675 * slight
    weighted += typical * (2.7112 - 0.0187 * age)
    weighted = weighted + group * (1.4940 - 0.0131 * age - 0.2799 * typical - 0.2091 * male)
    return np.where(asked, (group_chances[:, None] * expit(weighted)).sum(axis=0), expit(basic))


def is_question(field: Field) -> bool:
    """A symptom or a risk factor, which is asked about and not tested for."""
    return not field.learned and bool(field.levels) and field.name in FIELDS
