"""A file's further fields, and the setting that it is scored in."""

import io

import numpy as np
import pandas as pd
import pytest

import hdp
from hdp.cohort import summary
from hdp.cohort.remarks import remarks
from hdp.tasks.heart import CLEVELAND_DATA, HEART
from hdp.validation import wording


@pytest.fixture
def score(command, tmp_path):
    def scored(patients, *options):
        patients.to_csv(tmp_path / "in.csv", index=False)
        result = command("score", tmp_path / "in.csv", "--model", "logistic", *options)
        return pd.read_csv(io.StringIO(result.stdout)), result.stderr

    return scored


def test_the_clinics_fields_are_scored_by_default_and_named_where_they_are_not(score, made_up):
    model = hdp.load("heart", "logistic")
    meant = made_up(3).assign(smoking=["yes", "no", "yes"], calcium_score=[0, 420, np.nan])
    typed = made_up(3).assign(Smoker=["former", "never", "Y"], model="X")
    typed["CAC score (AU)"] = meant["calcium_score"]
    table, said = score(typed, "--explain")
    np.testing.assert_allclose(table["risk"], model.risk(meant), atol=1e-6)
    assert table.iloc[0, -2:].tolist() == ["clinic", f"logistic {model.version}"]
    assert (table["input_model"][0], table["shap_calcium_score"][1] > 0) == ("X", True)
    assert "a modern test takes its place" in said

    table, said = score(typed, "--setting", "training")
    np.testing.assert_allclose(table["risk"], model.in_setting("training").risk(meant), atol=1e-6)
    assert "'Smoker', 'CAC score (AU)': only the clinic setting" in said
    assert len(summary.field_table(hdp.read_cohort(typed))) == 15


def test_a_file_without_them_hears_nothing_of_them(made_up):
    cohort = hdp.read_cohort(made_up(5, gaps=0).assign(Weight=80))
    assert (list(cohort.patients), cohort.unrecognised) == (HEART.names, ())
    assert not any(remark.check for remark in remarks(cohort, hdp.load("heart", "logistic")))


def test_a_public_copy_gets_the_training_setting_unless_told_otherwise(score, in_layout):
    copy = in_layout(CLEVELAND_DATA.table, "kaggle").assign(diabetes="no")
    table, said = score(copy)
    assert (set(table["setting"]), "stated for that population" in said) == ({"training"}, True)
    assert set(score(copy, "--setting", "clinic")[0]["setting"]) == {"clinic"}

    cohort, model = hdp.read_cohort(copy), hdp.load("heart", "logistic")
    assert hdp.validate(model, cohort).held_out == 303
    told = hdp.validate(model.in_setting("clinic"), cohort)
    np.testing.assert_allclose(told.risk, model.risk(cohort.patients))
    assert "303 are training patients, whom the model has seen" in wording.summary(told)


def test_training_keeps_to_the_fields_that_the_task_learns(made_up):
    proposal = hdp.propose(made_up(100).assign(smoking="no"), task="heart")
    assert list(proposal.table) == [*HEART.names, "disease"]
    assert any("Left out 'smoking'" in note for note in proposal.notes)
