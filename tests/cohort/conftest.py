"""Made-up heart patients, and the layouts that public copies put patients in."""

import numpy as np
import pandas as pd
import pytest

import hdp
from hdp.tasks.heart import HEART

PAIN = ["none", "non-anginal", "atypical", "typical"]
ECG, SLOPE, SCAN = (
    ["normal", "st-t", "lvh"],
    ["up", "flat", "down"],
    ["normal", "fixed", "reversible"],
)
UCI = "age sex cp trestbps chol fbs restecg thalach exang oldpeak slope ca thal target"


def _made_up(count, seed=0, gaps=0.15):
    """Every cholesterol ends in .5, so that none matches a training patient."""
    rng = np.random.default_rng(seed)
    patients = pd.DataFrame(
        {
            "age": rng.integers(30, 76, count),
            "sex": rng.choice(["female", "male"], count),
            "chest_pain": np.resize(PAIN, count),
            "resting_bp": rng.integers(100, 190, count),
            "cholesterol": rng.integers(150, 350, count) + 0.5,
            "high_glucose": rng.choice(["no", "yes"], count),
            "resting_ecg": np.resize(ECG, count),
            "max_heart_rate": rng.integers(80, 190, count),
            "exercise_angina": rng.choice(["no", "yes"], count),
            "st_depression": rng.integers(-10, 45, count) / 10,
            "st_slope": rng.choice(SLOPE, count),
            "calcified_vessels": rng.integers(0, 4, count),
            "thallium": rng.choice(SCAN, count),
        }
    )
    blank = (rng.random(patients.shape) < gaps) & HEART.optional
    blank[:, HEART.names.index("cholesterol")] = False
    return patients.mask(blank).assign(disease=rng.integers(0, 2, count))


# What each layout writes for pain, ECG, slope, scan and outcome, in the order of the lists above.
LAYOUTS = {
    "uci": ([1, 2, 3, 4], [0, 1, 2], [1, 2, 3], [3, 6, 7], [0, 1]),
    "codebook": ([4, 3, 2, 1], [0, 1, 2], [1, 2, 3], [3, 6, 7], [0, 1]),
    "kaggle": ([3, 1, 2, 0], [1, 2, 0], [2, 1, 0], [2, 1, 3], [1, 0]),
    "zero-based": ([0, 1, 2, 3], [0, 1, 2], [0, 1, 2], [0, 1, 2], [0, 1]),
    "letters": (["TA", "ATA", "NAP", "ASY"], ["Normal", "ST", "LVH"], SLOPE, SCAN, [0, 1]),
    "code book words": (
        ["typical angina", "atypical angina", "non-anginal", "asymptomatic"],
        ["normal", "st-t abnormality", "lv hypertrophy"],
        ["upsloping", "flat", "downsloping"],
        ["normal", "fixed defect", "reversable defect"],
        ["No", "Yes"],
    ),
    "words on the wrong codes": (
        ["asymptomatic", "atypical angina", "non-anginal pain", "typical angina"],
        ["ST-T wave abnormality", "Left ventricular hypertrophy", "Normal"],
        ["Downsloping", "Flat", "Upsloping"],
        ["Fixed Defect", "Normal", "Reversable Defect"],
        [1, 0],
    ),
    "never seen before": (list("dcab"), ["x", "y", "z"], [30, 10, 20], [9, 8, 5], [1, 2]),
}


def _in_layout(patients, layout):
    names = ["chest_pain", "resting_ecg", "st_slope", "thallium", "disease"]
    words = dict(
        zip(names, zip([PAIN, ECG, SLOPE, SCAN, [0, 1]], LAYOUTS[layout], strict=True), strict=True)
    )
    words["sex"] = ["female", "male"], [0, 1]
    words["high_glucose"] = words["exercise_angina"] = ["no", "yes"], [0, 1]
    coded = {
        name: patients[name].map(dict(zip(ours, map(str, theirs), strict=True)))
        for name, (ours, theirs) in words.items()
    }
    return patients[[*HEART.names, "disease"]].assign(**coded).set_axis(UCI.split(), axis=1)


def _assert_same(cohort, patients):
    task = cohort.task
    np.testing.assert_allclose(task.encode(cohort.patients), task.encode(patients), rtol=1e-9)
    if task.outcome in patients:
        assert cohort.outcomes.tolist() == patients[task.outcome].tolist()


@pytest.fixture(scope="session")
def made_up():
    return _made_up


@pytest.fixture(scope="session")
def in_layout():
    return _in_layout


@pytest.fixture(scope="session")
def assert_same():
    return _assert_same


@pytest.fixture(scope="session")
def read():
    """Read a DataFrame or a text as the file that it would be."""

    def read_it(content, task="heart", **options):
        text = content if isinstance(content, str) else content.to_csv(index=False)
        return hdp.read_cohort(text.encode(), task, **options)

    return read_it


@pytest.fixture(scope="session")
def model(hdp_home):
    return hdp.load("heart", "logistic", "training")


@pytest.fixture(scope="session")
def clinic(hdp_home):
    """Patients whose true log odds are 0.6 times the model's, less 1.5."""
    patients = _made_up(1500, seed=1)
    risk = hdp.load("heart", "logistic", "training").risk(patients)
    true = 1 / (1 + np.exp(1.5 - 0.6 * np.log(risk / (1 - risk))))
    return patients.assign(disease=(np.random.default_rng(2).random(len(true)) < true).astype(int))
