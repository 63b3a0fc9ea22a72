"""A cohort's rows with their risks beside them."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from hdp.cohort.reader import Cohort
from hdp.risk.setting import TRAINING

if TYPE_CHECKING:
    from hdp.risk.model import RiskModel
    from hdp.risk.shapley import Explanation, OnShare

EXPLAINED_ROWS = 1000
RISKS = ["risk", "risk_low", "risk_high"]
_STEP = 2**14
_DECIMALS = 6


def model_for(cohort: Cohort, model: "RiskModel") -> "RiskModel":
    """A copy of the training patients is no clinic of today, unless the user chose to say so."""
    if cohort.public_copy and model.clinic and not model.setting_chosen:
        return replace(model.in_setting(TRAINING), setting_chosen=False)
    return model


def estimate(cohort: Cohort, model: "RiskModel", progress: "OnShare | None" = None) -> pd.DataFrame:
    """`model.estimate` of the patients, in steps so that progress can be shown."""
    patients, parts = cohort.patients, []
    for start in range(0, len(patients), _STEP):
        parts.append(model.estimate(patients.iloc[start : start + _STEP]))
        if progress:
            progress(min(1.0, (start + _STEP) / len(patients)))
    return pd.concat(parts)


def explain_sample(
    cohort: Cohort, model: "RiskModel", progress: "OnShare | None" = None
) -> "Explanation":
    """Shapley values of a seeded sample, which is enough to rank the fields."""
    patients = cohort.patients
    sample = patients.sample(min(len(patients), EXPLAINED_ROWS), random_state=0).sort_index()
    return model.explain(sample, progress=progress)


def scored_table(
    cohort: Cohort,
    model: "RiskModel",
    estimates: pd.DataFrame,
    explanation: "Explanation | None" = None,
) -> pd.DataFrame:
    """Every row in its order and as typed, then ours. A rejected row has no risk."""
    cells = cohort.cells
    added = [estimates[RISKS].round(_DECIMALS).reindex(cells.index), cohort.checks]
    if explanation is not None:
        parts = explanation.values.add_prefix("shap_")
        parts.insert(0, "base_risk", explanation.base)
        added.append((parts.round(_DECIMALS) + 0.0).reindex(cells.index))  # no "-0.0"
    source = {"setting": model.setting.key, "model": f"{model.name} {model.version}"}
    added.append(pd.DataFrame(source, cells.index))
    shap = (f"shap_{name}" for name in cohort.task.extended.names)
    ours = {*RISKS, *cohort.checks, "base_risk", *shap, *source}
    headers = [_free(text, {*ours, *cells}) if text in ours else text for text in cells]
    return pd.concat([cells.set_axis(headers, axis=1), *added], axis=1)


def _free(header: str, taken: set[str]) -> str:
    while header in taken:
        header = f"input_{header}"
    return header


def risk_bands(risk: pd.Series, bands: int = 20) -> pd.DataFrame:
    """The `patients` in each band of risk, by its middle `risk`."""
    counts, edges = np.histogram(risk, bands, (0, 1))
    return pd.DataFrame({"risk": edges[:-1] + 0.5 / bands, "patients": counts})
