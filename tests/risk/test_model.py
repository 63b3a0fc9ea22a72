import io
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit

import hdp
from hdp.methods.registry import METHODS
from hdp.methods.uncertainty import find_uncertainty
from hdp.risk.next_test import prospects
from hdp.tasks.heart import CLEVELAND_DATA, HEART, HEART_DATA
from hdp.training.store import open_artifacts

PATIENTS = HEART_DATA.table[HEART.names]
EXAMPLES = pd.DataFrame(HEART.examples.values(), columns=HEART.names)


@pytest.fixture(scope="module")
def model():
    return hdp.load("heart", "ensemble", setting="training")


def test_a_risk_does_not_depend_on_the_batch_or_on_the_columns_order(model):
    many = pd.concat([PATIENTS] * 11)
    risks = model.risk(many)
    np.testing.assert_allclose(risks[-918:], risks[:918], atol=1e-5)
    for row in (0, 400, 917):
        alone = PATIENTS.iloc[[row], ::-1].dropna(axis=1).assign(ward="B")
        assert model.risk(alone)[0] == pytest.approx(risks[row], abs=1e-5)
    assert model.estimate(PATIENTS.head(0)).empty


def test_a_setting_moves_the_threshold_with_the_risks(model):
    trained = open_artifacts(model.task).entry("ensemble")["folds"]["all"]["threshold"]
    called, rare = model.risk(PATIENTS) >= trained, model.at_prevalence(0.05)
    assert rare.threshold < 0.1
    np.testing.assert_array_equal(rare.risk(PATIENTS) >= rare.threshold, called)


def test_the_command_gives_the_apis_risk_and_explanation(model, command, tmp_path):
    EXAMPLES.to_csv(tmp_path / "in.csv", index=False)
    for words, served in (
        (("--setting", "training"), model),
        (("--prevalence", 0.088), model.at_prevalence(0.088)),
    ):
        result = command("score", tmp_path / "in.csv", "--explain", *words)
        scored, expected = pd.read_csv(io.StringIO(result.stdout)), served.estimate(EXAMPLES)
        np.testing.assert_allclose(scored[expected.columns], expected, atol=1e-5)
        values = scored[[f"shap_{name}" for name in HEART.names]]
        np.testing.assert_allclose(values, served.explain(EXAMPLES).values, atol=1e-5)


@pytest.mark.parametrize(
    ("field", "rising"),
    [
        ("chest_pain", ["non-anginal", "atypical", "typical"]),
        ("st_depression", [0, 1, 2, 3]),
        ("calcified_vessels", [0, 1, 2]),
        ("exercise_angina", ["no", "yes"]),
        ("thallium", ["normal", "reversible"]),
    ],
)
def test_risk_rises_with_what_a_clinician_knows_raises_it(model, field, rising):
    for patients in (PATIENTS, EXAMPLES):
        rises = np.diff([model.risk(patients.assign(**{field: v})) for v in rising], axis=0)
        assert (rises.mean(axis=1) > 0.01).all()
        assert (rises > 0).mean() > (0.99 if field == "chest_pain" else 0.95)


def test_another_prevalence_multiplies_the_odds_and_carries_the_interval(model):
    before, after = model.estimate(EXAMPLES), model.at_prevalence(0.088).estimate(EXAMPLES)
    ratio = (0.088 / 0.912) / (508 / 410)
    np.testing.assert_allclose(after / (1 - after), ratio * before / (1 - before))
    np.testing.assert_allclose(
        logit(after).diff(axis=1)["risk_low"], -(logit(after["risk_high"]) - logit(after["risk"]))
    )
    with pytest.raises(hdp.InputError, match=r"0\.088 for 8\.8%"):
        model.at_prevalence(8.8)


def test_the_range_is_that_of_a_logistic_regression_on_the_fields():
    rng, imputer = np.random.default_rng(0), hdp.load("cleveland").uncertainty.imputer
    codes = rng.permuted(np.tile(CLEVELAND_DATA.codes, (40, 1)), axis=0)
    log_odds = rng.normal(0, 1.5, len(codes))
    outcomes = rng.random(len(codes)) < expit(log_odds)
    found = find_uncertainty(imputer, codes, expit(log_odds), None)
    terms = found.terms(codes, log_odds)
    fit = sm.GLM(outcomes.astype(int), terms, sm.families.Binomial()).fit()
    band = logit(fit.get_prediction(terms[:50]).conf_int())
    np.testing.assert_allclose(2 * found.half_width(terms[:50]), np.diff(band)[:, 0], rtol=0.06)

    people = np.repeat(np.arange(len(codes)), 6)  # repeated recordings do not narrow it
    six_times = find_uncertainty(imputer, codes[people], expit(log_odds)[people], people)
    np.testing.assert_allclose(six_times.covariance, found.covariance, atol=1e-9)


def test_the_range_widens_for_an_unusual_patient(model):
    patients = pd.DataFrame({"age": [55, 95], "sex": ["male", "female"], "chest_pain": "atypical"})
    found = logit(model.estimate(patients))
    usual, unusual = found["risk_high"] - found["risk_low"]
    assert unusual > 3 * usual


def test_st_elevation_and_lv_hypertrophy_are_not_good_news(model):
    man = pd.DataFrame([{"age": 55, "sex": "male", "chest_pain": "atypical"}] * 2)
    assert np.diff(model.risk(man.assign(st_depression=[0, -2]))) > 0.2
    assert np.diff(model.risk(man.assign(age=65, resting_ecg=["normal", "lvh"]))) >= 0


def test_a_deleted_damaged_or_stale_cache_is_rebuilt_by_two_processes_at_once(
    tmp_path, monkeypatch
):
    expected = hdp.load("heart", "tree", "training").estimate(EXAMPLES).to_csv()
    monkeypatch.setenv("HDP_HOME", str(tmp_path))
    script = (
        "import hdp, pandas, sys; from hdp import progress; from hdp.training import cache\n"
        "cache.libraries()['numpy'] += sys.argv[1]\n"
        "fits = []\n"
        "with progress.sent_to(fits.append): model = hdp.load('heart', 'tree', 'training')\n"
        "print(model.estimate(pandas.DataFrame(model.task.examples.values())).to_csv(), end='')\n"
        "sys.exit(len(fits))"
    )

    def fits(processes, upgrade=""):
        words = [sys.executable, "-c", script, upgrade]
        running = [
            subprocess.Popen(words, stdout=subprocess.PIPE, text=True) for _ in range(processes)
        ]
        assert [one.communicate()[0] for one in running] == [expected] * processes
        return sum(one.returncode for one in running)

    assert fits(2) >= 1
    assert fits(1) == 0
    for path in tmp_path.rglob("*.joblib"):
        path.write_bytes(path.read_bytes()[:60])
    assert fits(2) >= 1
    assert fits(1, upgrade=".1") == 1


def test_models_lists_one_model_a_line_and_a_wrong_name_is_refused(command):
    lines = command("models").stdout.splitlines()
    assert [line.split()[0] for line in lines][:2] == ["ensemble", "additive"]
    assert len(lines) == len(METHODS)
    assert command("models", "--task", "liver").exit_code == 2
    with pytest.raises(hdp.InputError, match="Choose from: ensemble"):
        hdp.load("heart", "xgb")


def test_a_model_scores_and_explains_without_its_training_patients(model):
    bare = pickle.loads(pickle.dumps(replace(model, patients=None)))
    pd.testing.assert_frame_equal(bare.estimate(EXAMPLES), model.estimate(EXAMPLES))
    findings = HEART.examples["Woman, 61, exercise ECG"]
    visit = bare.at_prevalence(0.1).consult(findings)
    assert visit.letter() == model.at_prevalence(0.1).consult(EXAMPLES.iloc[[1]]).letter()
    assert visit.explanation.risk[0] == pytest.approx(visit.risk)
    assert bare.exhibits(findings)[-1].title == "Members of the ensemble"
    with pytest.raises(hdp.InputError, match="needs the training patients"):
        prospects(bare, EXAMPLES.head(1))


def test_a_model_is_shown_in_one_line(model):
    assert repr(model) == f"<Ensemble for heart, version {model.version}: {model.setting.name}>"


def test_the_default_model_is_loaded_and_explained_without_the_libraries_that_fitted_it():
    code = (
        "import sys, hdp;"
        "hdp.load().consult({'age': 60, 'sex': 'male', 'chest_pain': 'typical'}).explanation;"
        "print(*{'sklearn', 'scipy.optimize', 'xgboost', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []
