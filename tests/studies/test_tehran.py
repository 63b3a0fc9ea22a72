"""The external validation: how its file is read, and what is stored of it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import hdp
from hdp.results.external import external_validation
from hdp.risk.guideline import esc_2019
from hdp.studies import tehran
from hdp.tasks.heart import CLEVELAND, HEART
from hdp.training.store import open_artifacts

HEADER = (
    "Age,Sex,DM,HTN,Current Smoker,EX-Smoker,FH,DLP,BP,Typical Chest Pain,Dyspnea,Atypical,"
    "Nonanginal,St Elevation,St Depression,Tinversion,LVH,FBS,TG,LDL,HDL,Cath"
)
MADE_UP = f"""{HEADER}
61,Male,1,0,0,1,0,Y,140,1,N,N,N,0,0,1,Y,130,150,120,40,Cad
47,Fmale,0,1,0,0,1,N,120,0,Y,Y,N,0,0,0,Y,120,25,20,20,Normal
55,Fmale,0,0,0,0,0,N,110,0,N,N,N,0,0,0,N,90,100,100,50,Cad
70,Male,0,0,1,0,0,N,150,0,N,N,Y,0,0,0,N,90,100,100,50,Normal
""".encode()


def test_the_publishers_columns_become_our_fields():
    found = tehran.read_patients(MADE_UP)
    assert found["chest_pain"].tolist() == ["typical", "atypical", "none", "non-anginal"]
    assert found["resting_ecg"].tolist() == ["st-t", "lvh", "normal", "normal"]
    assert found["smoking"].tolist() == ["yes", "no", "no", "yes"]
    assert found["high_glucose"].tolist() == ["yes", "no", "no", "no"]
    np.testing.assert_array_equal(found["cholesterol"], [190, np.nan, 170, 170])
    with pytest.raises(hdp.InputError, match="no column 'Cath'"):
        tehran.read_patients(MADE_UP.replace(b"Cath", b"Other"))


def test_a_score_is_judged_on_the_patients_whom_it_covers():
    patients = pd.concat([tehran.read_patients(MADE_UP)] * 5, ignore_index=True)
    covered = patients.query("chest_pain != 'none'")
    (auc,) = tehran.judge(esc_2019, patients).query("metric == 'auc'").itertuples()
    assert auc.patients == 15
    assert auc.estimate == pytest.approx(roc_auc_score(covered["disease"], esc_2019(covered)))


def test_the_stored_results_are_of_every_served_model():
    auc = external_validation(HEART).query("metric == 'auc'").set_index(["setting", "model"])
    assert list(auc.loc["clinic"].index) == open_artifacts(HEART).models
    assert auc.loc[("clinic", "ensemble"), "estimate"] >= 0.89
    assert auc.loc[("published", "esc_2024"), "estimate"] == pytest.approx(0.865, abs=0.001)
    assert external_validation(CLEVELAND) is None
