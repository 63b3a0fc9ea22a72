"""A recorded heart attack, from vital signs and two blood markers."""

from functools import partial

import numpy as np

from hdp.tasks.dataset import DATA, Dataset, read_tidy_csv
from hdp.tasks.fields import (
    AGE_ALIASES,
    DIASTOLIC_ALIASES,
    GLUCOSE_MMOL,
    GRAMS_A_LITRE,
    KILOPASCALS,
    PRESSURE_NAMES,
    SEX_ALIASES,
    SEXES,
    SYSTOLIC_ALIASES,
    Field,
    FileForms,
    Unit,
)
from hdp.tasks.task import Card, Rule, Task, Values

PATIENT, MARKERS, BEDSIDE = "Patient", "Cardiac markers", "Bedside"

# fmt: off
FIELDS = (
    Field(
        name="age", label="Age", unit="years", low=10, high=110, aliases=AGE_ALIASES,
        stage=PATIENT, view="demographic", required=True,
    ),
    Field(
        name="sex", label="Sex", levels=SEXES, aliases=SEX_ALIASES,
        stage=PATIENT, view="demographic", required=True,
    ),
    Field(
        name="troponin", label="Troponin", unit="ng/mL", low=0, high=100, decimals=3, trend=1,
        skewed=True, other_units=(Unit("ng/L", 0.001),), unlike=("i", "tni", "ctni", "delta"),
        aliases=("trop", "troponin t", "trop t", "tnt", "ctnt", "hs tnt", "hs ctnt",
                 "hs troponin t", "high sensitivity troponin t", "cardiac troponin t"),
        help="Laboratories often report ng/L, a number 1,000 times larger.", unit_required=True,
        stage=MARKERS, view="diagnostic", required=True,
    ),
    Field(
        name="ck_mb", label="CK-MB", unit="ng/mL", low=0, high=1000, decimals=2, trend=1,
        skewed=True, stage=MARKERS, view="diagnostic", required=True,
        aliases=("kcm", "ck mb mass", "creatine kinase mb"), unlike=("activity", "index"),
    ),
    Field(
        name="heart_rate", label="Heart rate", unit="/min", low=20, high=300,
        aliases=("hr", "pulse", "impluse"), stage=BEDSIDE,
    ),
    Field(
        name="systolic_bp", label="Systolic pressure", unit="mmHg", low=40, high=300,
        zero_is_gap=True, aliases=("pressurehight", *SYSTOLIC_ALIASES), stage=BEDSIDE,
        vague=PRESSURE_NAMES, unlike=("diastolic", "dia", "dbp", "mean"),
        paired=1, stated_units=(KILOPASCALS,),
    ),
    Field(
        name="diastolic_bp", label="Diastolic pressure", unit="mmHg", low=20, high=200,
        zero_is_gap=True, aliases=("pressurelow", *DIASTOLIC_ALIASES), stage=BEDSIDE,
        paired=2, stated_units=(KILOPASCALS,),
        at_most="systolic_bp",
    ),
    Field(
        name="glucose", label="Blood glucose", unit="mg/dL", low=20, high=1500, skewed=True,
        zero_is_gap=True, other_units=(GLUCOSE_MMOL,), aliases=("blood sugar",), stage=BEDSIDE,
        stated_units=(GRAMS_A_LITRE,), unlike=("urine",),
    ),
)

EXAMPLES: dict[str, dict[str, float | str]] = {
    "Man, 66, raised troponin": {
        "age": 66, "sex": "male", "troponin": 0.21, "ck_mb": 4.1, "heart_rate": 88,
        "systolic_bp": 146, "diastolic_bp": 84, "glucose": 158,
    },
    "Woman, 47, markers not raised": {"age": 47, "sex": "female", "troponin": 0.005, "ck_mb": 1.7},
}
# fmt: on


def _marker_raised(values: Values) -> np.ndarray:
    ck_mb_limit = np.where(values["sex"] == 1, 6.22, 4.88)
    return (values["troponin"] > 0.014) | (values["ck_mb"] > ck_mb_limit)


HEART_ATTACK = Task(
    name="heart_attack",
    title="Heart attack",
    layout="heart_attack",
    fields=FIELDS,
    outcome="heart_attack",
    outcome_label="Label “heart attack”",
    outcome_aliases=("mi", "myocardial infarction", "result", "class"),
    files=FileForms(
        match_on=("age", "sex", "troponin", "ck_mb", "systolic_bp", "diastolic_bp", "glucose")
    ),
    population="in the Erbil data set",
    event="were given that label",
    benchmark=True,
    caution="This is a data set’s label, which is nearly a laboratory rule, and not the "
    "probability of a heart attack. A low figure does not rule out a heart attack: the model has "
    "no ECG, no timing and no repeat sample.",
    examples=EXAMPLES,
    min_features=3,
    rule=Rule(
        "troponin above 0.014 ng/mL, or CK-MB above 6.22 (men) or 4.88 (women)", _marker_raised
    ),
    card=Card(
        source="Heart attack records, doi:10.17632/wmhctcrt5v.1. Three heart rates above 300 "
        "are entry errors and are left blank.",
        credit="Rashid and Hassan",
        licence="CC BY 4.0",
        population="1,319 hospital patients in Erbil. 810 were recorded as having a heart attack.",
        limits="The label is nearly a laboratory rule on troponin and CK-MB, so a high accuracy "
        "shows only that a model has found that rule. Its CK-MB limits describe these data and "
        "have no published source.",
        intended_use="Comparing methods. Never for ruling out a heart attack.",
    ),
)
HEART_ATTACK_DATA = Dataset(HEART_ATTACK, partial(read_tidy_csv, DATA / "heart_attack.csv", FIELDS))
