import datetime
import io

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader
from sklearn.metrics import precision_score, recall_score

import hdp
from hdp import wording
from hdp.risk import what_if
from hdp.risk.consultation import Consultation
from hdp.risk.decision import DecisionPoints, held_out_performance
from hdp.risk.guideline import cad_consortium, esc_2019, guideline_line
from hdp.risk.next_test import prospects
from hdp.tasks import BUILT_IN, get_task
from hdp.tasks.heart import HEART, HEART_DATA
from hdp.training.store import open_artifacts
from hdp.ui.report import pdf_report

SCORES = esc_2019, cad_consortium


def patient(age=56, sex="male", chest_pain="atypical", **more):
    return pd.DataFrame([{"age": age, "sex": sex, "chest_pain": chest_pain, **more}])


@pytest.fixture(scope="module")
def model():
    return hdp.load("heart", setting="training")


@pytest.mark.parametrize(
    ("ages", "men_and_women"),
    [
        ((30, 39.9), (3, 5, 4, 3, 1, 1)),
        ((40, 49), (22, 10, 10, 6, 3, 2)),
        ((50, 59), (32, 13, 17, 6, 11, 3)),
        ((60, 69), (44, 16, 26, 11, 22, 6)),
        ((70, 95), (52, 27, 34, 19, 24, 10)),
    ],
)
def test_the_esc_table(ages, men_and_women):
    for age in ages:
        pains = ("typical", "atypical", "non-anginal")
        row = pd.concat(patient(age, sex, pain) for pain in pains for sex in ("male", "female"))
        np.testing.assert_allclose(100 * esc_2019(row), men_and_women)


def test_the_cad_consortium_model_and_where_the_guidelines_do_not_apply():
    typical = pd.concat([patient(30, "male", "typical"), patient(79, "female", "typical")])
    np.testing.assert_allclose(cad_consortium(typical), [0.15525053, 0.50874911])
    assert "do not apply" in guideline_line(SCORES, patient(chest_pain="none"))
    assert guideline_line(SCORES, patient(29)).startswith(
        "ESC 2019 does not apply under age 30, CAD"
    )


@pytest.mark.parametrize(
    ("risk", "shown"), [(0, "<1%"), (0.004, "<1%"), (0.616, "62%"), (0.996, ">99%"), (1, ">99%")]
)
def test_a_risk_is_never_certain(risk, shown):
    assert wording.percent(risk) == shown


def test_the_decision_zone_agrees_with_the_figure_shown():
    assert DecisionPoints().zone(np.array([0.144, 0.146, 0.854, 0.856])).tolist() == [0, 1, 1, 2]


def test_performance_at_the_decision_points(model):
    called = open_artifacts(model.task).table("predictions")["ensemble"] >= 0.85
    found = held_out_performance(model, DecisionPoints()).set_index(["point", "measure"])[
        "estimate"
    ]
    assert found[0.85, "sensitivity"] == pytest.approx(recall_score(HEART_DATA.outcomes, called))
    assert found[0.85, "ppv"] == pytest.approx(precision_score(HEART_DATA.outcomes, called))

    modern = held_out_performance(model.at_prevalence(0.088), DecisionPoints())
    sensitivity, specificity, ppv, _ = modern["estimate"][:4]
    assert sensitivity < found[0.15, "sensitivity"]
    assert ppv == pytest.approx(
        0.088 * sensitivity / (0.088 * sensitivity + 0.912 * (1 - specificity))
    )


def test_what_if_is_the_models_risk_for_that_other_patient(model):
    man = patient(max_heart_rate=225)
    curve = what_if.across(model, man, "max_heart_rate")
    assert curve.loc[curve["own"], ["value", "risk"]].to_numpy()[0] == pytest.approx(
        [225, model.risk(man)[0]]
    )
    assert curve["risk"].iloc[0] == pytest.approx(model.risk(patient(max_heart_rate=60))[0])
    assert list(what_if.across(model, man, "thallium")["value"]) == [
        "normal",
        "fixed",
        "reversible",
    ]

    both = what_if.changed(model, man, {"age": 70, "max_heart_rate": None})
    np.testing.assert_allclose(
        both["risk"], [model.risk(man)[0], model.risk(patient(70))[0]], atol=1e-5
    )
    with pytest.raises(hdp.InputError, match="not a field"):
        what_if.changed(model, man, {"weight": 70})


def test_next_test_offers_what_is_not_yet_done_and_averages_to_the_present_risk(model):
    for served in (model, model.at_prevalence(0.088)):
        found = prospects(served, patient())
        assert [one.test for one in found] == [
            "Resting work-up",
            "Exercise ECG",
            "Fluoroscopy (historical)",
            "Thallium scan",
        ]
        for one in found:
            assert one.weights @ one.risks == pytest.approx(served.risk(patient())[0], abs=0.08)
        assert np.ptp(found[1].quantiles(0.05, 0.95)) > np.ptp(found[0].quantiles(0.05, 0.95))
    assert not prospects(model, HEART_DATA.table.iloc[[0]])


def pdf_text(visit, reference=""):
    pages = PdfReader(io.BytesIO(pdf_report(visit, reference, datetime.date(2027, 3, 4)))).pages
    assert len(pages) == 1
    return " ".join(pages[0].extract_text().split())


def test_the_report_and_the_letter_say_what_the_page_says(model):
    mmol = HEART.field("cholesterol").other_units[0]
    man = patient(cholesterol=5.8 * mmol.factor, max_heart_rate=225)
    visit = Consultation(model.at_prevalence(0.088), man, units={"cholesterol": mmol})
    reference = "Łukasz Nguyễn, Σοφία, Ирина <b>**7**"
    text = pdf_text(visit, reference)
    assert reference in text
    assert "2027-03-04" in text
    assert "Intended use" in text
    for written in (text, visit.letter()):
        for part in (
            f"{100 * visit.model.risk(man)[0]:.0f}%",
            visit.interval,
            "prevalence of 8.8%",
            "5.8 mmol/L",
            "Not done: systolic pressure",
            "ESC 2019 17%",
            "Outside the training range",
            model.version,
        ):
            assert part in written


@pytest.mark.parametrize("task", list(map(get_task, BUILT_IN)), ids=BUILT_IN)
def test_every_example_fits_one_page(task):
    for example in list(task.examples.values())[:3]:
        visit = Consultation(hdp.load(task, "logistic"), pd.DataFrame([example]))
        text = pdf_text(visit)
        assert all(value in text for _, value in visit.findings)


def test_a_reference_that_would_lose_letters_is_refused(model):
    with pytest.raises(hdp.InputError, match="Latin, Greek or Cyrillic"):
        pdf_report(Consultation(model, patient()), "山田")


def test_a_diastolic_above_the_systolic_is_flagged_and_a_caution_keeps_the_typed_unit():
    model = hdp.load("heart_attack", "logistic")
    patient = {"age": 60, "sex": "male", "troponin": 50, "ck_mb": 2, "systolic_bp": 90}
    for diastolic, flagged in ((120, True), (60, False), (None, False)):
        cautions = model.consult(patient | {"diastolic_bp": diastolic}).cautions
        assert ("Diastolic pressure is above systolic" in cautions[0]) == flagged
    units = {"troponin": model.task.field("troponin").other_units[0]}
    assert "50000 ng/L (seen: 1 to 10300)" in model.consult(patient, units=units).cautions[0]
