"""Coronary disease at angiography: the four UCI hospitals, and Cleveland alone."""

from dataclasses import replace

import numpy as np
import pandas as pd

from hdp.tasks.fields import SEXES, YES_NO, Field, Level, Unit
from hdp.tasks.task import DATA, Card, Derived, Task, Values, read_table

HISTORY, RESTING, EXERCISE, IMAGING = "History", "Resting work-up", "Exercise ECG", "Imaging"

# fmt: off
FIELDS = (
    Field(
        name="age", label="Age", unit="years", low=18, high=110, trend=1,
        stage=HISTORY, view="demographic", required=True,
    ),
    Field(
        name="sex", label="Sex", levels=SEXES, trend=1, aliases=("gender",),
        stage=HISTORY, view="demographic", required=True,
    ),
    Field(
        name="chest_pain", label="Chest pain", ordered=False, aliases=("cp",),
        levels=(
            Level("none", "No anginal features: referred on other grounds"),
            Level("non-anginal", "Non-anginal: one of substernal, on exertion, eased by rest"),
            Level("atypical", "Atypical angina: two of substernal, on exertion, eased by rest"),
            Level("typical", "Typical angina: substernal, on exertion and eased by rest"),
        ),
        stage=HISTORY, required=True,
    ),
    Field(
        name="resting_bp", label="Systolic pressure", unit="mmHg", low=50, high=300, trend=1,
        zero_is_gap=True, aliases=("trestbps",), stage=RESTING,
    ),
    Field(
        name="cholesterol", label="Cholesterol", unit="mg/dL", low=50, high=1000, trend=1,
        zero_is_gap=True, other_units=(Unit("mmol/L", 38.67),), aliases=("chol",), stage=RESTING,
    ),
    Field(
        name="high_glucose", label="High fasting glucose", levels=YES_NO, trend=1,
        help="Above 120 mg/dL (6.7 mmol/L).", aliases=("fbs",), stage=RESTING,
    ),
    Field(
        name="resting_ecg", label="Resting ECG", ordered=False, aliases=("restecg",),
        levels=(
            Level("normal", "Normal"),
            Level("st-t", "ST-T abnormality"),
            Level("lvh", "LV hypertrophy"),
        ),
        stage=RESTING, view="diagnostic",
    ),
    Field(
        name="max_heart_rate", label="Peak heart rate", unit="/min", low=40, high=240, trend=-1,
        aliases=("thalach",), stage=EXERCISE,
    ),
    Field(
        name="exercise_angina", label="Angina on exercise", levels=YES_NO, trend=1,
        aliases=("exang",), stage=EXERCISE,
    ),
    Field(
        name="st_depression", label="ST depression", unit="mm", low=-5, high=10, decimals=1,
        trend=1, help="On exercise, relative to rest. Negative for elevation.",
        aliases=("oldpeak",), stage=EXERCISE, view="diagnostic",
    ),
    Field(
        name="st_slope", label="ST slope at peak", aliases=("slope",), trend=1,
        levels=(Level("up", "Upsloping"), Level("flat", "Flat"), Level("down", "Downsloping")),
        stage=EXERCISE, view="diagnostic",
    ),
    Field(
        name="calcified_vessels", label="Calcified vessels", low=0, high=3, count=True, trend=1,
        help="Major vessels that show calcium on fluoroscopy, a test now rarely done. It is "
        "neither the angiogram nor a CT calcium score.",
        aliases=("ca",), stage=IMAGING, test="Fluoroscopy (historical)", view="diagnostic",
    ),
    Field(
        name="thallium", label="Thallium scan", aliases=("thal",), trend=1,
        levels=(
            Level("normal", "Normal"),
            Level("fixed", "Fixed defect"),
            Level("reversible", "Reversible defect"),
        ),
        stage=IMAGING, test="Thallium scan", view="diagnostic",
    ),
)

EXAMPLES: dict[str, dict[str, float | str]] = {
    "Man, 56, atypical angina": {"age": 56, "sex": "male", "chest_pain": "atypical"},
    "Woman, 61, after exercise ECG": {
        "age": 61, "sex": "female", "chest_pain": "typical", "resting_bp": 142,
        "cholesterol": 255, "high_glucose": "no", "resting_ecg": "normal", "max_heart_rate": 138,
        "exercise_angina": "no", "st_depression": 1.4, "st_slope": "flat",
    },
    "Man, 64, full work-up": {
        "age": 64, "sex": "male", "chest_pain": "typical", "resting_bp": 148, "cholesterol": 271,
        "high_glucose": "no", "resting_ecg": "lvh", "max_heart_rate": 131,
        "exercise_angina": "yes", "st_depression": 1.7, "st_slope": "flat",
        "calcified_vessels": 0, "thallium": "reversible",
    },
    "Woman, 43, non-anginal pain": {
        "age": 43, "sex": "female", "chest_pain": "non-anginal", "resting_bp": 118,
        "cholesterol": 192, "high_glucose": "no", "resting_ecg": "normal",
    },
}
# fmt: on


def derive(values: Values) -> list[Derived]:
    """The twelve features of Rathod et al. Ours: normal pressure for an age is 100 + age / 2."""
    age, rate, st = values["age"], values["max_heart_rate"], values["st_depression"]
    angina, cholesterol = values["exercise_angina"], values["cholesterol"]
    return [
        Derived("angina × ST", ("exercise_angina", "st_depression"), angina * st),
        Derived("pain × rate", ("chest_pain", "max_heart_rate"), values["chest_pain"] * rate),
        Derived("age × rate", ("age", "max_heart_rate"), age * rate),
        Derived("cholesterol × age", ("cholesterol", "age"), cholesterol * age),
        Derived("share of predicted rate", ("max_heart_rate", "age"), rate / (220 - age)),
        Derived("pressure for age", ("resting_bp", "age"), values["resting_bp"] / (100 + age / 2)),
        Derived("ST squared", ("st_depression",), st**2),
        Derived("rate squared", ("max_heart_rate",), rate**2),
        Derived(
            "risk flags",
            ("sex", "exercise_angina", "high_glucose"),
            values["sex"] + angina + values["high_glucose"],
        ),
        Derived("cholesterol band", ("cholesterol",), np.digitize(cholesterol, [199.9, 240.1])),
        Derived("age band", ("age",), np.digitize(age, [44.9, 60.1])),
        Derived("ST per beat", ("st_depression", "max_heart_rate"), st / rate),
    ]


def _four_hospitals() -> pd.DataFrame:
    return read_table(DATA / "heart.csv", FIELDS)


def _cleveland() -> pd.DataFrame:
    return _four_hospitals().query("hospital == 'Cleveland'").drop(columns="hospital")


HEART = Task(
    name="heart",
    title="Coronary disease",
    layout="heart",
    fields=FIELDS,
    outcome="disease",
    outcome_label="Coronary narrowing",
    population="referred for angiography in the 1980s",
    event="had a coronary narrowing of more than 50%",
    read=_four_hospitals,
    site="hospital",
    examples=EXAMPLES,
    settings={"Modern referral clinic": 0.088},  # Winther et al., Eur Heart J 2021;42:1401
    derive=derive,
    min_features=5,
    card=Card(
        source="UCI Heart Disease, doi:10.24432/C52P4X, less two repeated rows.",
        credit="Janosi, Steinbrunn, Pfisterer and Detrano",
        licence="CC BY 4.0",
        population="918 patients referred for coronary angiography in the 1980s in Cleveland, "
        "Hungary, Switzerland and Long Beach. 508 had a narrowing of more than 50%, and only "
        "50 of those were women.",
        limits="Disease was far more common than in a clinic today. Many tests were not done, "
        "and nearly all fluoroscopy comes from Cleveland. Chest pain is coded as the records "
        "show, not as the code book says.",
        intended_use="Research and teaching on the probability of a narrowing now, in patients "
        "referred for suspected coronary disease. It is not a ten-year risk, and not for "
        "screening people without symptoms.",
    ),
)

CLEVELAND = replace(
    HEART,
    name="cleveland",
    title="Coronary disease, Cleveland",
    population="referred for angiography in Cleveland in the 1980s",
    read=_cleveland,
    site=None,
    benchmark=True,
    card=replace(
        HEART.card,
        source="The Cleveland part of UCI Heart Disease, doi:10.24432/C52P4X.",
        population="303 patients referred for coronary angiography at the Cleveland Clinic in "
        "the 1980s. 139 had a narrowing of more than 50%.",
        limits="One hospital and few patients, so differences between models are mostly noise. "
        "Chest pain is coded as the records show, not as the code book says.",
        intended_use="Comparing methods on the benchmark that most papers use.",
    ),
)
