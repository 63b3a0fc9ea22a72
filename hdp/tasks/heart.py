"""Coronary disease at angiography: the four UCI hospitals, and Cleveland alone."""

from dataclasses import replace

import numpy as np
import pandas as pd

from hdp.tasks.dataset import DATA, Dataset, read_tidy_csv
from hdp.tasks.fields import (
    AGE_ALIASES,
    GRAMS_A_LITRE,
    KILOPASCALS,
    PRESSURE_NAMES,
    SEX_ALIASES,
    SEXES,
    SYSTOLIC_ALIASES,
    YES_NO,
    Coding,
    Field,
    FileForms,
    Level,
    Unit,
)
from hdp.tasks.heart_clinic import CLINIC_EXAMPLES, CLINIC_FIELDS
from hdp.tasks.task import Card, Derived, Task, Values

HISTORY, RESTING, EXERCISE, IMAGING = "History", "Resting work-up", "Exercise ECG", "Imaging"

# fmt: off
FIELDS = (
    Field(
        name="age", label="Age", unit="years", low=18, high=110, trend=1, aliases=AGE_ALIASES,
        stage=HISTORY, view="demographic", required=True,
    ),
    Field(
        name="sex", label="Sex", levels=SEXES, trend=1, aliases=SEX_ALIASES,
        stage=HISTORY, view="demographic", required=True,
    ),
    Field(
        # Each feature of angina raises risk. Those with none were referred for other reasons.
        name="chest_pain", label="Chest pain", trend=1, indicator_levels=("none",),
        aliases=("cp", "chest pain type", "cp type", "pain type", "angina type"), vague=("chest",),
        levels=(
            Level("none", "No anginal features: referred on other grounds",
                  ("asymptomatic", "asympt", "no pain", "no chest pain", "no symptoms")),
            Level("non-anginal", "Non-anginal: one of substernal, on exertion, eased by rest",
                  ("non-anginal pain", "non-anginal chest pain", "non-angina", "notang")),
            Level("atypical", "Atypical angina: two of substernal, on exertion, eased by rest",
                  ("atypical chest pain", "nontypical", "atyp angina", "abnang")),
            Level("typical", "Typical angina: substernal, on exertion and eased by rest",
                  ("typical chest pain", "typ angina")),
        ),
        stage=HISTORY, required=True,
    ),
    Field(
        name="resting_bp", label="Systolic pressure", unit="mmHg", low=50, high=300, trend=1,
        zero_is_gap=True, stage=RESTING,
        aliases=("trestbps", "trtbps", "rest bp", "resting bp s", "resting blood pressure",
                 "rest sbp", "resting systolic bp", *SYSTOLIC_ALIASES),
        vague=PRESSURE_NAMES, paired=1, stated_units=(KILOPASCALS,),
        unlike=("diastolic", "dia", "dbp", "mean", "peak", "max", "exercise"),
    ),
    Field(
        name="cholesterol", label="Cholesterol", unit="mg/dL", low=50, high=1000, trend=1,
        zero_is_gap=True, other_units=(Unit("mmol/L", 38.67),), stage=RESTING,
        aliases=("chol", "total cholesterol", "serum cholesterol", "total chol", "cholestoral",
                 "serum cholestoral", "tot chol", "tchol", "plasma cholesterol"),
        unlike=("ldl", "hdl", "vldl", "ratio"), stated_units=(GRAMS_A_LITRE,),
    ),
    Field(
        name="high_glucose", label="High fasting glucose", levels=YES_NO, trend=1,
        help="Above 120 mg/dL (6.7 mmol/L).", stage=RESTING,
        aliases=("fbs", "fasting bs", "fasting blood sugar", "fbs over 120", "fbs > 120",
                 "fasting blood sugar > 120", "fasting blood sugar > 120 mg/dL", "high fbs",
                 "fasting glucose > 120", "fasting glucose > 120 mg/dL"),
    ),
    Field(
        name="resting_ecg", label="Resting ECG", ordered=False, normal="normal",
        aliases=("restecg", "ecg", "ekg", "resting ekg", "ekg results", "ecg results",
                 "resting ecg results", "resting electrocardiographic results",
                 "resting electrocardiogram"),
        unlike=("exercise", "stress"),
        levels=(
            Level("normal", "Normal", ("norm",)),
            Level("st-t", "ST-T abnormality",
                  ("st", "st-t wave abnormality", "st-t abnormal", "st-t changes")),
            Level("lvh", "LV hypertrophy",
                  ("left ventricular hypertrophy", "left vent hyper", "hypertrophy")),
        ),
        stage=RESTING, view="diagnostic",
    ),
    Field(
        name="max_heart_rate", label="Peak heart rate", unit="/min", low=40, high=240, trend=-1,
        aliases=("thalach", "thalch", "thalachh", "max hr", "hr max", "peak hr", "maximum hr",
                 "maximum heart rate", "max heart rate achieved", "maximum heart rate achieved",
                 "peak exercise heart rate"),
        unlike=("predicted", "target", "resting"),
        stage=EXERCISE,
    ),
    Field(
        name="exercise_angina", label="Angina on exercise", levels=YES_NO, trend=1,
        aliases=("exang", "exng", "exercise induced angina", "ex angina", "ex ang"), stage=EXERCISE,
    ),
    Field(
        name="st_depression", label="ST depression", unit="mm", low=-5, high=10, decimals=1,
        trend=1, normal=0, help="On exercise, relative to rest. Negative for elevation.",
        aliases=("oldpeak", "old peak", "st dep", "st segment depression", "exercise st depression",
                 "st depression induced by exercise",
                 "st depression induced by exercise relative to rest"),
        stated_units=(Unit("mV", 10),), stage=EXERCISE, view="diagnostic",
    ),
    Field(
        name="st_slope", label="ST slope at peak", trend=1,
        aliases=("slope", "slp", "slope of st", "st segment slope", "slope of peak exercise st",
                 "slope of peak exercise st segment", "peak st slope", "slope of peak"),
        levels=(
            Level("up", "Upsloping", ("upslope", "upward", "ascending")),
            Level("flat", "Flat", ("horizontal",)),
            Level("down", "Downsloping", ("downslope", "downward", "descending")),
        ),
        stage=EXERCISE, view="diagnostic",
    ),
    Field(
        name="calcified_vessels", label="Calcified vessels", low=0, high=3, count=True, trend=1,
        help="Major vessels that show calcium on fluoroscopy, a test now rarely done. It is "
        "neither the angiogram nor a CT calcium score.",
        vague=("ca",), unlike=("calcium", "serum", "score", "cancer"),
        aliases=("caa", "number of vessels fluro", "major vessels", "num major vessels",
                 "number of major vessels", "no of major vessels", "major vessels colored",
                 "vessels colored by fluoroscopy", "vessels colored by flourosopy",
                 "vessels coloured by fluoroscopy"),
        stage=IMAGING, test="Fluoroscopy (historical)", view="diagnostic",
    ),
    Field(
        name="thallium", label="Thallium scan", trend=1,
        # Many public copies mistake `thal` for thalassaemia.
        aliases=("thal", "thall", "thalium", "thallium test", "thallium stress test",
                 "thalassemia", "thalassaemia"),
        levels=(
            Level("normal", "Normal", ("norm",)),
            Level("fixed", "Fixed defect", ("fix",)),
            Level("reversible", "Reversible defect", ("reversable", "reversable defect", "rev")),
        ),
        stage=IMAGING, test="Thallium scan", view="diagnostic",
    ),
)

# The records show that chest-pain code 4, which the code book calls asymptomatic, is typical
# angina, and so on backwards. Public copies took their words from the code book.
_UCI: dict[str, dict[str, str | None]] = {
    "chest_pain": {"1": "none", "2": "non-anginal", "3": "atypical", "4": "typical",
                   "TA": "none", "ATA": "non-anginal", "NAP": "atypical", "ASY": "typical"},
    "resting_ecg": {"0": "normal", "1": "st-t", "2": "lvh"},
    "st_slope": {"1": "up", "2": "flat", "3": "down", "0": None},
    "thallium": {"3": "normal", "6": "fixed", "7": "reversible"},
}
_BACKWARDS = {"none": "typical", "non-anginal": "atypical",
              "atypical": "non-anginal", "typical": "none"}
FILES = FileForms(
    codings=(
        Coding("uci", "As the UCI and Statlog files are really coded", _UCI),
        Coding("codebook", "As the UCI code book says", _UCI | {
            "chest_pain": {code: _BACKWARDS[str(to)] for code, to in _UCI["chest_pain"].items()},
        }),
        Coding("kaggle", "As Kaggle's files of 303 and 1,025 rows are really coded", {
            "chest_pain": {"0": "typical", "1": "non-anginal", "2": "atypical", "3": "none"},
            "resting_ecg": {"0": "lvh", "1": "normal", "2": "st-t"},
            "st_slope": {"0": "down", "1": "flat", "2": "up"},
            "calcified_vessels": {"4": None},
            "thallium": {"0": None, "1": "fixed", "2": "normal", "3": "reversible"},
        }, inverted=True),
        Coding("zero-based", "As the UCI files are really coded, but counted from 0", _UCI | {
            "chest_pain": {"0": "none", "1": "non-anginal", "2": "atypical", "3": "typical"},
            "st_slope": {"0": "up", "1": "flat", "2": "down"},
            "thallium": {"0": "normal", "1": "fixed", "2": "reversible"},
        }),
    ),
    copied_words={"chest_pain": _BACKWARDS},
    outcome_words=(
        ("healthy", "normal", "no disease", "no heart disease", "no cad", "<50"),
        ("sick", "disease", "diseased", "heart disease", "cad", ">50", ">50_1", "2", "3", "4"),
    ),
    outcome_hints=("angio", "cath", "stenos", "narrowing", "obstructive", "cad"),
    stricter_outcome="UCI's grade 2 or more",
    short_names=("cp", "trestbps", "restecg", "thalach", "exang", "oldpeak", "thal"),
    match_on=("age", "sex", "resting_bp", "cholesterol", "max_heart_rate", "st_depression"),
    bare_columns=tuple(field.name for field in FIELDS),
)

EXAMPLES: dict[str, dict[str, float | str]] = {
    "Man, 56, history only": {"age": 56, "sex": "male", "chest_pain": "atypical"},
    "Woman, 61, exercise ECG": {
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
    "Woman, 43, resting tests": {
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
    return read_tidy_csv(DATA / "heart.csv", FIELDS)


def _cleveland() -> pd.DataFrame:
    return _four_hospitals().query("hospital == 'Cleveland'").drop(columns="hospital")


HEART = Task(
    name="heart",
    title="Coronary disease",
    layout="heart",
    fields=FIELDS,
    outcome="disease",
    outcome_label="Coronary narrowing",
    outcome_aliases=("num", "goal", "condition", "ahd", "cad", "heart disease", "class", "output"),
    files=FILES,
    population="referred for angiography in the 1980s",
    event="had a coronary narrowing of more than 50%",
    site="hospital",
    examples=EXAMPLES,
    clinic_fields=CLINIC_FIELDS,
    clinic_examples=CLINIC_EXAMPLES,
    scores=("esc_2019", "cad_consortium"),
    next_pages={"Rhythm": "Next step: atrial fibrillation burden from a rhythm recording"},
    derive=derive,
    min_features=5,
    more_methods=("tabnet", "tab_transformer", "saint", "node", "catboost"),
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
    site=None,
    clinic_fields=(),
    clinic_examples={},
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
HEART_DATA = Dataset(HEART, _four_hospitals)
CLEVELAND_DATA = Dataset(CLEVELAND, _cleveland)
