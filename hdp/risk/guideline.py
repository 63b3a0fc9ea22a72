"""Guideline pre-test probabilities of coronary disease, from age, sex and chest pain.

The figures are those of public implementations that agree with one another, among them the R
package pretestcad.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import logit

from hdp.risk import likelihood
from hdp.risk.source import risk_of
from hdp.tasks import Task
from hdp.tasks.heart import HEART
from hdp.wording import percent

# Percentages for ages 30-39, 40-49, 50-59, 60-69 and 70 or more.
_ESC_2019 = {
    ("male", "typical"): (3, 22, 32, 44, 52),
    ("female", "typical"): (5, 10, 13, 16, 27),
    ("male", "atypical"): (4, 10, 17, 26, 34),
    ("female", "atypical"): (3, 6, 6, 11, 19),
    ("male", "non-anginal"): (1, 3, 11, 22, 24),
    ("female", "non-anginal"): (1, 2, 3, 6, 10),
}
WHY_THEY_DIFFER = (
    "Both use only age, sex and pain, and were made for clinics where disease is far rarer than "
    "among the training patients."
)


@dataclass(frozen=True)
class PublishedScore:
    """A `RiskSource`. Call it with patients for their risks, NaN where it does not apply."""

    name: str
    label: str
    log_odds: Callable[[pd.DataFrame], np.ndarray]
    youngest: float = 0
    fields: tuple[str, ...] = ("age", "sex", "chest_pain")

    def covers(self, patients: pd.DataFrame) -> np.ndarray:
        known = patients[list(self.fields)].notna().all(axis=1)
        applies = (patients["chest_pain"] != "none") & (patients["age"] >= self.youngest)
        return (known & applies).to_numpy()

    def __call__(self, patients: pd.DataFrame) -> np.ndarray:
        return risk_of(self, patients)


def _esc_2019(patients: pd.DataFrame) -> np.ndarray:
    """The table of the 2019 ESC guideline, which the 2024 one replaced."""
    band = np.digitize(patients["age"].to_numpy(dtype=float), [40, 50, 60, 70])
    rows = pd.MultiIndex.from_tuples(_ESC_2019).get_indexer(
        pd.MultiIndex.from_frame(patients[["sex", "chest_pain"]])
    )
    return logit(np.array(list(_ESC_2019.values()))[rows, band] / 100)


def _cad_consortium(patients: pd.DataFrame) -> np.ndarray:
    """The basic model for a low-prevalence setting (Genders et al., doi:10.1136/bmj.e3485)."""
    pain = patients["chest_pain"].map({"non-anginal": 0, "atypical": 0.658, "typical": 1.975})
    sex = patients["sex"].map({"female": 0, "male": 1.358})
    terms = 0.063 * patients["age"].astype(float) + sex.astype(float) + pain.astype(float)
    return terms.to_numpy() - 6.917


esc_2019 = PublishedScore("esc_2019", "ESC 2019", _esc_2019, youngest=30)
cad_consortium = PublishedScore("cad_consortium", "CAD Consortium", _cad_consortium)


class Esc2024:
    """The likelihood of the 2024 guideline, as a `RiskSource`. It uses any risk factors and calcium
    score that the patients have."""

    name, label, fields = "esc_2024", "ESC 2024", ("age", "sex", "chest_pain")

    def covers(self, patients: pd.DataFrame) -> np.ndarray:
        return patients[list(self.fields)].notna().all(axis=1).to_numpy()

    def log_odds(self, patients: pd.DataFrame) -> np.ndarray:
        task = HEART.extended
        codes = task.encode(patients.filter(likelihood.FIELDS))
        return logit(likelihood.likelihood(dict(zip(task.names, codes.T, strict=True))))

    def __call__(self, patients: pd.DataFrame) -> np.ndarray:
        return risk_of(self, patients)


esc_2024 = Esc2024()
SCORES = {score.name: score for score in (esc_2019, cad_consortium)}


def published_scores(task: Task) -> list[PublishedScore]:
    return [SCORES[name] for name in task.scores]


def guideline_line(scores: Sequence[PublishedScore], patient: pd.DataFrame) -> str:
    """Each score's probability for one patient, or why it does not apply."""
    if not any(score.covers(patient)[0] for score in scores):
        return f"{' and '.join(one.label for one in scores)} do not apply without anginal features."
    figures = (
        f"{score.label} {percent(score(patient)[0])}"
        if score.covers(patient)[0]
        else f"{score.label} does not apply under age {score.youngest:g}"
        for score in scores
    )
    return f"{', '.join(figures)}."
