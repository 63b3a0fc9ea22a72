"""What a chest-pain clinic records today, and no training patient had."""

from typing import Any

from hdp.tasks.fields import YES_NO, Field, Level

RISK_FACTORS, MODERN_TESTS = "Risk factors", "Modern tests"
_RESULTS = (
    Level("negative", "Negative", ("neg", "normal", "no", "n", "false", "0")),
    Level("positive", "Positive", ("pos", "abnormal", "yes", "y", "true", "1")),
)
_ISCHAEMIA = "Positive if it showed inducible ischaemia."


def _field(name: str, label: str, stage: str, help: str, *aliases: str, **more: Any) -> Field:
    more = more or {"levels": _RESULTS if stage == MODERN_TESTS else YES_NO}
    more |= {"trend": 1, "learned": False}
    return Field(name=name, label=label, stage=stage, help=help, aliases=aliases, **more)


# fmt: off
CLINIC_FIELDS = (
    _field("breathless", "Breathless", "History",
           "On exertion. It counts as atypical angina does, unless the pain counts for more.",
           "breathlessness", "dyspnoea", "dyspnea", "exertional dyspnoea", "exertional dyspnea",
           "shortness of breath", "breathless on exertion"),
    _field("family_history", "Family history", RISK_FACTORS, "Of early coronary disease.",
           "fh", "fhx", "family history of cad", "family hx"),
    _field("smoking", "Smoking", RISK_FACTORS, "Now or before.",
           "smoker", "ever smoker", "ever smoked", "smoking status",
           levels=(Level("no", "No", (*YES_NO[0].aliases, "never", "never smoked", "non-smoker")),
                   Level("yes", "Yes", (*YES_NO[1].aliases, "current", "former", "ex", "past",
                                        "smoker", "ex-smoker", "current smoker",
                                        "former smoker")))),
    _field("dyslipidaemia", "Dyslipidaemia", RISK_FACTORS, "",
           "dyslipidemia", "hyperlipidaemia", "hyperlipidemia", "dlp"),
    _field("hypertension", "Hypertension", RISK_FACTORS, "", "htn"),
    _field("diabetes", "Diabetes", RISK_FACTORS, "", "dm", "diabetes mellitus", "diabetic"),
    _field("calcium_score", "Calcium score", MODERN_TESTS, "The Agatston score, from CT.",
           "cacs", "cac", "cac score", "agatston", "agatston score", "coronary calcium score",
           "ca score",
           unit="Agatston", low=0, high=20_000),
    _field("ct_angiography", "CT angiography", MODERN_TESTS,
           "Positive if it showed a narrowing of 50% or more.",
           "cta", "ccta", "ctca", "coronary cta", "ct coronary angiography", "ct angiogram"),
    _field("stress_echo", "Stress echo", MODERN_TESTS, _ISCHAEMIA, "stress echocardiography"),
    _field("spect", "SPECT", MODERN_TESTS, _ISCHAEMIA, "spect mpi"),
    _field("pet", "PET", MODERN_TESTS, _ISCHAEMIA, "pet mpi", "cardiac pet"),
    _field("stress_cmr", "Stress CMR", MODERN_TESTS, _ISCHAEMIA, "stress mri", "perfusion cmr"),
)

CLINIC_EXAMPLES: dict[str, dict[str, float | str]] = {
    "Woman, 58, calcium score": {
        "age": 58, "sex": "female", "chest_pain": "atypical", "breathless": "yes",
        "family_history": "yes", "smoking": "yes", "dyslipidaemia": "no", "hypertension": "yes",
        "diabetes": "no", "resting_ecg": "normal", "calcium_score": 240,
    },
    "Man, 52, negative CT": {
        "age": 52, "sex": "male", "chest_pain": "typical", "family_history": "no", "smoking": "yes",
        "dyslipidaemia": "yes", "hypertension": "no", "diabetes": "no",
        "ct_angiography": "negative",
    },
}
# fmt: on
