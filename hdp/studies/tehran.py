"""An external validation, on 303 patients who had angiography in Tehran in 2011 and 2012.

The data are by Alizadehsani, Roshanzamir and Sani (doi:10.24432/C5Q31T, CC BY 4.0), and are not
shipped. Run: python -m hdp.studies.tehran FILE
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from hdp import home
from hdp.errors import InputError
from hdp.evaluation.metrics import metrics
from hdp.results import external
from hdp.results.files import write_table
from hdp.risk.guideline import esc_2024, published_scores
from hdp.risk.loading import load
from hdp.risk.setting import CLINIC, TRAINING
from hdp.risk.source import RiskSource, risk_of
from hdp.tables.cells import parse_numbers
from hdp.tables.sheet import Source, read_sheet
from hdp.tables.table import find_table
from hdp.tasks.heart import HEART
from hdp.training.store import open_artifacts

_METRICS = ["auc", "brier", "slope", "intercept"]


def read_patients(source: Source) -> pd.DataFrame:
    """The publisher's table in the heart task's fields, with `disease`."""
    cells = find_table(read_sheet(source)).cells

    def column(name: str) -> pd.Series:
        if name not in cells:
            raise InputError(f"The file has no column {name!r}. Is it the Z-Alizadeh Sani table?")
        return cells[name].str.strip()

    def any_of(*names: str) -> np.ndarray:
        return np.any([column(name).isin(["1", "Y"]) for name in names], axis=0)

    def answer(*names: str) -> np.ndarray:
        return np.where(any_of(*names), "yes", "no")

    age, pressure, glucose, ldl, hdl, triglycerides = (
        parse_numbers(column(name)) for name in ("Age", "BP", "FBS", "LDL", "HDL", "TG")
    )
    cholesterol = ldl + hdl + triglycerides / 5  # Friedewald's formula, turned round
    pains = [any_of(name) for name in ("Typical Chest Pain", "Atypical", "Nonanginal")]
    ecgs = [any_of("St Depression", "St Elevation", "Tinversion"), any_of("LVH")]
    return pd.DataFrame(
        {
            "age": age,
            "sex": np.where(column("Sex") == "Male", "male", "female"),
            "chest_pain": np.select(pains, ["typical", "atypical", "non-anginal"], "none"),
            "resting_bp": pressure,
            "cholesterol": np.where(
                HEART.field("cholesterol").impossible(cholesterol), np.nan, cholesterol
            ),
            "high_glucose": np.where(glucose > 120, "yes", "no"),
            "resting_ecg": np.select(ecgs, ["st-t", "lvh"], "normal"),
            "breathless": answer("Dyspnea"),
            "family_history": answer("FH"),
            "smoking": answer("Current Smoker", "EX-Smoker"),
            "dyslipidaemia": answer("DLP"),
            "hypertension": answer("HTN"),
            "diabetes": answer("DM"),
            "disease": (column("Cath").str.lower() == "cad").to_numpy(int),
        }
    )


def judge(source: RiskSource, patients: pd.DataFrame) -> pd.DataFrame:
    """On the patients whom it covers."""
    risk = risk_of(source, patients.drop(columns="disease"))
    outcomes, risk = patients["disease"][~np.isnan(risk)], risk[~np.isnan(risk)]
    found = metrics(outcomes, {source.name: risk}).query("metric in @_METRICS")
    return found.assign(
        label=source.label, patients=len(risk), events=outcomes.sum(), predicted=risk.mean()
    )


def run(source: Source, out: Path | None = None) -> Path:
    """Judge every heart model in both settings, and the published scores. No row is stored."""
    patients, artifacts = read_patients(source), open_artifacts(HEART)
    tables = [
        judge(load(HEART, name, setting), patients).assign(
            setting=setting, version=artifacts.version(name)
        )
        for setting in (CLINIC, TRAINING)
        for name in artifacts.models
    ]
    scores: list[RiskSource] = [esc_2024, *published_scores(HEART)]
    tables += [judge(score, patients).assign(setting=external.PUBLISHED) for score in scores]
    folder = out or home.trained_dir(external.FOLDER)
    folder.mkdir(parents=True, exist_ok=True)
    write_table(folder, HEART.name, pd.concat(tables))
    return folder


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="the Z-Alizadeh Sani table, as a workbook or CSV")
    try:
        run(parser.parse_args().file)
    except InputError as error:
        parser.error(str(error))
