"""Guideline pre-test probabilities of coronary disease, from age, sex and chest pain.

The figures are those of public implementations that agree with one another, among them the R
package pretestcad. Each function gives NaN for a patient whom it does not cover.
"""

import numpy as np
import pandas as pd
from scipy.special import expit

from hdp.risk.wording import percent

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


def esc_2019(patients: pd.DataFrame) -> np.ndarray:
    """The table of the 2019 ESC guideline, which the 2024 one replaced by a model that needs risk
    factors these data lack."""
    age = patients["age"].to_numpy(dtype=float)
    band = np.digitize(age, [40, 50, 60, 70])
    probability = np.full(len(patients), np.nan)
    for (sex, pain), percentages in _ESC_2019.items():
        rows = ((patients["sex"] == sex) & (patients["chest_pain"] == pain)).to_numpy() & (
            age >= 30
        )
        probability[rows] = np.array(percentages)[band[rows]] / 100
    return probability


def cad_consortium(patients: pd.DataFrame) -> np.ndarray:
    """The basic model for a low-prevalence setting (Genders et al., doi:10.1136/bmj.e3485)."""
    pain = patients["chest_pain"].map({"non-anginal": 0, "atypical": 0.658, "typical": 1.975})
    sex = patients["sex"].map({"female": 0, "male": 1.358})
    terms = 0.063 * patients["age"].astype(float) + sex.astype(float) + pain.astype(float)
    return expit(terms.to_numpy() - 6.917)


def guideline_line(patient: pd.DataFrame) -> str:
    """Both probabilities for one patient, or why they do not apply."""
    esc, consortium = esc_2019(patient)[0], cad_consortium(patient)[0]
    if np.isnan(consortium):
        return "ESC 2019 and CAD Consortium do not apply without anginal features."
    first = "does not apply under age 30" if np.isnan(esc) else percent(esc)
    return f"ESC 2019 {first}, CAD Consortium {percent(consortium)}."
