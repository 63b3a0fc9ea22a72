import html
import json
import re

import pandas as pd
import pytest
from scipy.special import expit, logit

import hdp
from hdp.methods.registry import METHODS
from hdp.tasks import BUILT_IN, get_task
from hdp.training.store import Artifacts, open_artifacts
from hdp.ui.patient.tabs import TABS
from hdp.validation.recalibration import save_setting
from hdp.wording import percent

HISTORY = {"age": "58", "sex": "male", "chest_pain": "typical"}


def box(app, name):
    boxes = (*app.text_input, *app.radio, *app.selectbox)
    return next(box for box in boxes if name in (box.label, box.key.split(" ", 2)[-1]))


def enter(app, **entries):
    for name, value in entries.items():
        box(app, name).set_value(value)
    assert not app.run().exception
    return app


def answer(app):
    return "".join(one.proto.body for one in app.get("html") if 'class="answer"' in one.proto.body)


def waterfall_end(app):
    """Where the first waterfall's last bar ends, which is where its last mark must stand."""
    drawn = next(one.proto.body for one in app.get("html") if '"waterfall"' in one.proto.body)
    *_, last_bar, mark = map(float, re.findall(r"--to:([\d.]+)", drawn))
    assert last_bar == pytest.approx(mark, abs=1e-3)
    return mark / 100


def test_the_form_gives_the_apis_risk_and_a_blank_is_not_done(open_app):
    entries = {"st_depression": "2,7", "cholesterol": "5.8", "cholesterol unit": "mmol/L"}
    app = enter(open_app(), **HISTORY, **entries, smoking="yes")
    patient = pd.DataFrame(
        [HISTORY | {"age": 58, "st_depression": 2.7, "cholesterol": 5.8 * 38.67, "smoking": "yes"}]
    )
    risk = hdp.load("heart", "ensemble").risk(patient)[0]
    assert f'"risk">{percent(risk)}<' in answer(app)
    assert "ESC 2024 suggests" in answer(app)
    assert "95% range of the model’s part" in answer(app)
    assert answer(app).count('class="ill"') == round(100 * risk)
    assert waterfall_end(app) == pytest.approx(risk, abs=1e-5)

    box(app, "Setting").select("training").run()
    assert "in the 1980s" in answer(app)
    modern = hdp.load("heart", setting="training").risk(patient)[0]
    assert waterfall_end(app) == pytest.approx(modern, abs=1e-5)


def test_an_impossible_value_is_refused_and_the_earlier_risk_goes(open_app):
    app = enter(open_app(model="logistic"), **HISTORY, max_heart_rate="215")
    assert "Peak heart rate 215" in app.warning[0].value
    assert answer(app)
    enter(app, max_heart_rate="250")
    assert not answer(app)
    assert any("from 40 to 240" in text.value for text in app.markdown)


def test_the_required_fields_are_asked_for(open_app):
    app = enter(open_app(model="logistic"), age="58")
    assert not answer(app)
    assert app.info[0].value == "**Still needed:** sex, chest pain."


def test_the_patient_and_the_model_survive_a_change_of_page(open_app):
    app = open_app()
    box(app, "Model").select("tree").run()
    shown = answer(enter(app, **HISTORY))
    app.switch_page("pages/Data.py").run().switch_page("app.py").run()
    assert answer(app) == shown != ""
    assert (box(app, "Model").value, box(app, "age").value) == ("tree", "58")


def with_example(task, **state):
    return {"task": task, "patient": next(iter(get_task(task).examples.values()))} | state


@pytest.mark.parametrize("task", BUILT_IN)
def test_every_tab_on_every_task(open_app, task):
    for tab in TABS:
        app = open_app(**with_example(task, model="logistic", tab=tab))
        assert get_task(task).outcome_label in answer(app)
        assert not app.error
    assert len(app.code) == (0 if get_task(task).benchmark else 1)
    assert any("does not rule out" in one.value for one in app.warning) == (task == "heart_attack")


SHOWS = {
    "ensemble": ["Members of the ensemble"],
    "ft_ae": ["CLS attention", "Field-by-field attention"],
    "cnn": ["Grad-CAM"],
    "multiview": ["Gate", "Members’ confidence"],
    "ad_svm": ["Feature weights"],
    "ehad": ["Votes"],
    "rfe_hybrid": ["Votes"],
}


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[] if name in SHOWS else pytest.mark.sweep) for name in METHODS],
)
def test_inside_the_model(open_app, name):
    app = open_app(**with_example("cleveland", model=name, tab="Inside the model"))
    assert {f"**{title}**" for title in SHOWS.get(name, [])} <= {one.value for one in app.markdown}
    assert answer(app)


def test_the_maps_can_be_reached_from_any_model(open_app):
    for choice, title in (("Attention", "**CLS attention**"), ("Grad-CAM", "**Grad-CAM**")):
        app = open_app(
            **with_example("cleveland", model="tree", tab="Inside the model", inside=choice)
        )
        assert title in [one.value for one in app.markdown]


@pytest.mark.parametrize(
    "task", [pytest.param(t, marks=[] if t == "cleveland" else pytest.mark.sweep) for t in BUILT_IN]
)
def test_compare_shows_every_model_then_three(open_app, task):
    state = with_example(task, setting="training")  # in the clinic, a history gives one figure
    chart = json.loads(open_app("Compare", **state).get("plotly_chart")[0].proto.spec)
    others = [METHODS[name].label for name in open_artifacts(get_task(task)).models]
    others.remove("Ensemble")
    assert set(chart["layout"]["yaxis"]["ticktext"]) == {"<b>Ensemble (chosen)</b>", *others}

    app = open_app("Compare", **state, view="Side by side")
    patient = pd.DataFrame([next(iter(get_task(task).examples.values()))])
    (risk,) = hdp.load(task, setting="training").risk(patient)
    assert waterfall_end(app) == pytest.approx(risk, abs=1e-5)
    assert len(app.subheader) == 1 + 3


@pytest.fixture
def two_models(monkeypatch):
    """Fitting every model for Compare takes minutes."""
    monkeypatch.setattr(Artifacts, "models", ["logistic", "tree"])


def dots(app):
    texts = json.loads(app.get("plotly_chart")[0].proto.spec)["data"][1]["text"]
    return [html.unescape(text).strip() for text in texts]


def risks_in(setting, patient):
    answers = [hdp.load("heart", name, setting).consult(patient) for name in ("logistic", "tree")]
    return [percent(risk) for risk in sorted((one.risk for one in answers), reverse=True)]


@pytest.mark.usefixtures("two_models")
def test_compare_says_why_a_history_gives_one_figure_and_offers_the_training_population(open_app):
    patient = HISTORY | {"age": 58}
    assert "range" not in answer(open_app(patient=patient)).partition('"risk"')[2]
    app = open_app("Compare", patient=patient)
    assert app.subheader[0].value.startswith("All 2 models give")
    assert "Why they all agree" in app.info[0].value
    next(one for one in app.button if "training population" in one.label).click().run()
    assert dots(app) == risks_in("training", patient)
    assert box(app, "Setting").value == "training"


@pytest.mark.usefixtures("two_models")
def test_compare_gives_no_model_anothers_recalibration(open_app):
    model, patient = hdp.load("heart", "logistic", "training"), HISTORY | {"age": 58}
    save_setting(model, "Ward", slope=0.8, intercept=-2, patients=300, events=40, replace=True)
    app = open_app("Compare", patient=patient, model="logistic", setting="saved:Ward")
    own = expit(0.8 * logit(model.consult(patient).risk) - 2)
    assert f"gives {percent(own)} there" in app.info[0].value
    assert dots(app) == risks_in("training", patient)


def test_next_test_offers_the_modern_tests_and_predictive_values_only_with_data(open_app):
    state = with_example("heart", model="logistic", tab="Next test")
    app = open_app(**state)
    offered = "".join(
        json.loads(app.get("plotly_chart")[0].proto.spec)["layout"]["yaxis"]["ticktext"]
    )
    assert all(test in offered for test in ("Exercise ECG", "Calcium", "CT angiography", "SPECT"))
    assert not app.dataframe
    assert (
        "Positive predictive value"
        in open_app(**state, setting="training").dataframe[0].value.index
    )


def test_a_finding_that_the_task_does_not_have_is_named(open_app):
    app = open_app(model="logistic", patient=HISTORY | {"age": 58, "ct_angiography": "positive"})
    box(app, "Task").select("cleveland").run()
    assert app.warning[0].value == "Not used in this task: CT angiography."


def test_the_next_patient_has_no_recording(open_app):
    app = open_app("Rhythm", model="logistic")
    app.file_uploader[0].upload("bed_2.txt", b"812\n790\n805\n" * 100).run()
    assert app.radio[0].value == "Your file"
    app.switch_page("app.py").run()
    next(one for one in app.button if one.label == "Next patient").click().run()
    assert not app.switch_page("pages/Rhythm.py").run().exception
    assert "Your file" not in app.radio[0].options
