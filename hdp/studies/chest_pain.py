"""The evidence that the UCI chest-pain codes run the other way from the code book."""

import numpy as np
import pandas as pd

from hdp.evaluation.metrics import estimates
from hdp.risk.guideline import cad_consortium
from hdp.studies.datasets import DATA
from hdp.tasks.heart import HEART, HEART_DATA

_CODE_BOOK = HEART.files.copied_words["chest_pain"]  # what it says that our four levels mean


def features() -> pd.DataFrame:
    """Records by UCI code (rows) and number of anginal features. See `data/README.md`."""
    counts = pd.read_csv(DATA / "chest_pain_features.csv")
    return counts.pivot(index="code", columns="features", values="records")


def codes() -> pd.DataFrame:
    field = HEART.field("chest_pain")
    by_level = HEART_DATA.table.groupby("chest_pain")[HEART.outcome]
    book = {name: field.brief(code) for code, name in enumerate(field.level_names)}
    book["none"] = "Asymptomatic"
    return pd.DataFrame(
        {
            "Code": code + 1,
            "The code book says": book[_CODE_BOOK[name]],
            "The records show": field.brief(code),
            "Patients": by_level.size()[name],
            "With disease": f"{by_level.mean()[name]:.0%}",
        }
        for code, name in enumerate(field.level_names)
    )


def outside_check() -> pd.DataFrame:
    """The AUC of the CAD Consortium score, which owes nothing to these data, under each reading.
    It does not cover patients without pain, who count as non-anginal here."""
    patients = HEART_DATA.table
    readings = {
        "AUC by the code book": patients["chest_pain"].map(_CODE_BOOK),
        "AUC by the records": patients["chest_pain"],
    }
    risks = {
        name: cad_consortium(patients.assign(chest_pain=pain.replace("none", "non-anginal")))
        for name, pain in readings.items()
    }
    parts = patients.groupby(HEART.site, sort=False).indices | {"All": np.arange(len(patients))}
    return pd.DataFrame(
        {"Hospital": site}
        | {
            name: estimates(HEART_DATA.outcomes[rows], risk[rows])["auc"]
            for name, risk in risks.items()
        }
        for site, rows in parts.items()
    )
