"""A study of one's own: background training, other scores, subgroups and the report."""

import html
import json
import re
import shutil
import time

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import hdp
from hdp import background, home
from hdp.results import specification
from hdp.tasks import task_names
from hdp.ui.report.development import development_report

MARKUP = "<i>ward</i>"
OLD_SCORES = ["Old risk", "Old %", "Old points"]


def patients(count, seed, women_shift=0.0):
    """Simulated, with a true model and a weaker score on three scales."""
    random = np.random.default_rng(seed)
    age, marker = random.integers(35, 85, count), random.lognormal(0, 1.3, count).round(3)
    sex = random.choice(["F", "M"], count)
    old = expit((age - 60) / 15)
    true = expit((age - 60) / 15 + np.log(marker + 0.001) + women_shift * (sex == "F"))
    return pd.DataFrame(
        {
            "Age": age,
            "Sex": sex,
            "Marker": marker,
            MARKUP: random.choice(["<b>east</b>", "=west", "north"], count),
            "Old risk": old.round(4),
            "Old %": (100 * old).round(2),
            "Old points": 85 - age,
            "Event": (random.random(count) < true).astype(int),
        }
    )


def as_file(table):
    return table.to_csv(index=False).encode()


TABLE = patients(400, 1).drop(columns=OLD_SCORES)
LATER = patients(600, 2)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HDP_HOME", str(folder := tmp_path_factory.mktemp("study")))
        options = {"models": ["logistic", "additive"], "budget": "quick", "jobs": 1}
        hdp.train(as_file(TABLE), target="Event", name="study", **options)
    return folder


@pytest.fixture
def model(trained, tmp_path, monkeypatch):
    monkeypatch.setenv("HDP_HOME", str(shutil.copytree(trained, tmp_path / "home")))
    return hdp.load("study", "logistic")


def validated(model, table=LATER, **options):
    return hdp.validate(model, hdp.read_cohort(as_file(table), "study"), **options)


def test_a_score_is_compared_on_any_scale(model):
    found = validated(model, compare=OLD_SCORES)
    table = found.comparison.set_index(["score", "metric"])
    old, new = (roc_auc_score(LATER["Event"], risk) for risk in (LATER["Old risk"], found.risk))
    for name, scale in zip(OLD_SCORES, ["probability", "percent", "points"], strict=True):
        gap = table.loc[name, "auc_difference"]
        assert (gap["scale"], gap["turned"]) == (scale, scale == "points")
        assert gap["estimate"] == pytest.approx(new - old, abs=1e-6)
        assert 0 < gap["low"] < new - old < gap["high"]
    brier = np.mean((LATER["Old risk"] - LATER["Event"]) ** 2)
    assert table.loc[("Old %", "brier"), "estimate"] == pytest.approx(brier, abs=1e-6)
    assert ("Old points", "brier") not in table.index
    assert list(found.shared) == ["logistic", "Old risk", "Old %"]


def test_a_score_with_gaps_is_paired_on_those_who_have_it(model):
    table = LATER.assign(**{"Old risk": LATER["Old risk"].where(LATER.index % 3 > 0)})
    found, has = validated(model, table, compare=["Old risk"]), table["Old risk"].notna()
    gap = found.comparison.set_index("metric").loc["auc_difference"]
    new, old = (roc_auc_score(table["Event"][has], r[has]) for r in (found.risk, table["Old risk"]))
    assert (gap["patients"], gap["estimate"]) == (400, pytest.approx(new - old))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"compare": ["Sex"]}, "line 2 holds no number"),
        ({"compare": ["Old points=probability"]}, "outside 0 to 1"),
        ({"compare": ["Nothing"]}, "Nothing"),
        ({"by": ["Nothing"]}, "Nothing"),
        ({"thresholds": [15]}, "between 0 and 1"),
    ],
)
def test_a_bad_option_names_its_cause(model, options, words):
    with pytest.raises(hdp.InputError, match=words):
        validated(model, **options)


def test_a_miscalibrated_subgroup_is_named_and_a_sound_one_is_not(model):
    shifted = validated(model, patients(600, 2, women_shift=1.6))
    assert {"F", "M"} <= set(shifted.odd_subgroups["level"])
    assert validated(model).odd_subgroups.empty


def test_the_command_gives_subgroups_and_thresholds_as_json(model, command, tmp_path):
    (file := tmp_path / "later.csv").write_bytes(as_file(LATER))
    options = "--task", "study", "--model", "logistic", "--by", MARKUP, "--threshold", 0.3
    found = json.loads(command("validate", file, *options, "--compare", "Old %", "--json").stdout)
    called, event = validated(model).risk >= 0.3, LATER["Event"] == 1
    measures = {row["measure"]: row["estimate"] for row in found["at_thresholds"]}
    assert measures["sensitivity"] == pytest.approx(called[event].mean())
    assert measures["ppv"] == pytest.approx(event[called].mean())
    groups = pd.DataFrame(found["subgroups"]).query("metric == 'auc'").set_index("factor")
    assert set(groups.index) == {"Age", "Sex", MARKUP}
    wards = groups.loc[MARKUP].set_index("level")["patients"]
    assert wards.to_dict() == LATER[MARKUP].value_counts().to_dict()

    report = tmp_path / "validation.html"
    assert command("validate", file, *options, "--compare", "Old %", "-o", report).exit_code == 0
    assert "Old %" in (page := report.read_text("utf-8"))
    assert "<b>east" not in page and MARKUP not in page


def printed_table(page, header):
    found = next(one for one in re.findall("<table.*?</table>", page, re.S) if header in one)
    rows = re.findall("<tr.*?</tr>", found, re.S)
    cells = [re.findall("<t[dh][^>]*>(.*?)</t[dh]>", row, re.S) for row in rows]
    return [[html.unescape(cell).strip() for cell in row] for row in cells if row][1:]


def test_the_printed_equation_gives_the_models_own_risks(model):
    page, total = development_report("study").decode(), 0
    for term, coefficient, _ in printed_table(page, "Coefficient"):
        if term == "Intercept":
            value = 1
        elif level := re.fullmatch("1 if (.*) is (.*)", term):
            value = LATER[level[1]] == level[2]
        elif logged := re.fullmatch("ln of (.*), or of (.*) if that is more", term):
            value = np.log(LATER[logged[1]].clip(lower=float(logged[2])))
        else:
            value = LATER[term]
        total += float(coefficient) * value
    assert expit(total).to_numpy() == pytest.approx(validated(model).risk, abs=1e-4)
    assert "<b>east" not in page and MARKUP not in page
    assert not re.search(r'<(script|link|img)[^>]*(src|href)="http', page)


def test_the_points_add_up_to_about_the_additive_models_risk(model):
    additive = hdp.load("study", "additive")
    points, totals = specification.points_table(additive)
    rows = points.groupby("field", sort=False).sample(20, replace=True, random_state=0)
    codes, earned = (rows[name].to_numpy().reshape(-1, 20).T for name in ("code", "points"))
    read_off = np.interp(earned.sum(axis=1), totals["total"], totals["risk"])
    assert read_off == pytest.approx(expit(additive.training_log_odds(codes)), abs=0.03)


def test_a_stopped_training_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("HDP_HOME", str(tmp_path))
    proposal = hdp.propose(as_file(TABLE), target="Event")
    background.start(proposal, "halted", "paper")
    with pytest.raises(hdp.InputError, match="being trained"):
        background.start(proposal, "halted", "quick")
    while (run := background.runs()[0]).state == "running" and not run.share:
        time.sleep(0.1)
    background.stop("halted")
    assert [(run.state, run.adding) for run in background.runs()] == [("stopped", False)]
    background.dismiss("halted")
    assert "halted" not in task_names()
    assert [path for path in tmp_path.rglob("*") if path.is_file() and path.stat().st_size] == []


@pytest.mark.sweep
def test_adding_the_other_methods_leaves_the_ensemble_as_it_was(move_to, train_mine, biopsies):
    move_to("adding")
    train_mine(biopsies.iloc[::2, -3:], models=(), seed=3)
    before = hdp.load("mine").version
    background.add_methods("mine")
    while (run := background.runs()[0]).state == "running":
        time.sleep(0.5)
    assert (run.state, run.adding) == ("done", True)
    assert hdp.load("mine", "ft_ae").name == "ft_ae"
    assert hdp.load("mine").version == before


def test_a_failed_training_says_so_and_leaves_no_task(tmp_path, monkeypatch):
    monkeypatch.setenv("HDP_HOME", str(tmp_path))
    proposal = hdp.propose(as_file(TABLE), target="Event")
    background.start(proposal, "broken", "no such budget")
    while (run := background.runs()[0]).state == "running":
        time.sleep(0.1)
    assert run.state == "failed" and "budget" in run.problem
    assert not list((home.data_dir() / "tasks").glob("*broken*/*"))
