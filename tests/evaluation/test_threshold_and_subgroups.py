import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk
from statsmodels.stats.proportion import proportion_confint

from hdp.evaluation import not_done
from hdp.evaluation.subgroups import age_bands, subgroups
from hdp.evaluation.threshold import at_threshold, confusion


def test_a_threshold_agrees_with_scikit_learn_and_statsmodels(simulated):
    y, risks = simulated
    (tn, fp), (fn, tp) = sk.confusion_matrix(y, risks["good"] >= 0.3)
    assert confusion(y, risks["good"], 0.3).iloc[:, 1:].to_numpy().tolist() == [[tp, fp], [fn, tn]]
    right, wrong = np.array([[tp, tn, tp, tn], [fn, fp, fp, fn]])
    expected = right / (right + wrong), *proportion_confint(right, right + wrong, method="jeffreys")
    np.testing.assert_allclose(at_threshold(y, risks["good"], 0.3).iloc[:, 1:].T, expected)


def test_another_prevalence_is_like_having_more_healthy_patients(simulated):
    y, risks = simulated
    rows = np.repeat(np.arange(len(y)), np.where(y, 1, 9))
    shifted = at_threshold(y, risks["good"], 0.3, prevalence=y[rows].mean())
    expected = at_threshold(y[rows], risks["good"][rows], 0.3)["estimate"]
    np.testing.assert_allclose(shifted["estimate"], expected)
    assert shifted.eval("low < estimate < high").all()


@pytest.mark.filterwarnings("error")
def test_no_positive_call_has_no_predictive_value_and_perfection_has_an_interval():
    found = at_threshold([0, 0, 1], [0.1, 0.2, 0.3], 0.9).set_index("measure")
    assert found.loc["ppv"].isna().all()
    assert found.loc["specificity", "low"] < found.loc["specificity", "high"] == 1


def test_each_subgroup_is_scored_on_its_own_patients(simulated):
    y, risks = simulated
    ward = np.array(["a", "b", None, "b"] * 100)
    found = subgroups(y, risks, {"Ward": ward}).query("model == 'noisy' and metric == 'auc'")
    assert found["patients"].tolist() == [100, 200]
    for row in found.itertuples():
        own = ward == row.level
        assert row.estimate == pytest.approx(sk.roc_auc_score(y[own], risks["noisy"][own]))
        assert (row.events, row.predicted) == (y[own].sum(), risks["noisy"][own].mean())


def test_age_bands_have_the_edges_that_they_name():
    assert list(age_bands([49.9, 50, 59.9, 60])) == ["Under 50", *["50 to 59"] * 2, "60 or more"]
    young = age_bands(np.arange(20, 41)).value_counts().to_dict()
    assert young == {"Under 27": 7, "27 to 32": 6, "33 or more": 8}


def test_the_not_done_shift_is_the_worst_mean_change_among_those_asked():
    intact = pd.DataFrame({"row": [0, 1, 2, 3], "m": [0.2, 0.5, 0.8, 0.9]})
    asked = [(0, "field", "ecg", 0.4), (2, "field", "ecg", 0.7), (1, "after", "History", 0.3)]
    blanked = pd.DataFrame(asked, columns=["row", "hidden", "name", "m"])
    shifts = not_done.shifts(intact, blanked, ["m"])
    assert shifts["shift"].tolist() == pytest.approx([0.05, -0.2])
    assert shifts["patients"].tolist() == [2, 1]
    assert not_done.worst_shifts(shifts)["name"].tolist() == ["History"]
    assert not_done.at_stage(intact, blanked, "History")["m"].tolist() == [0.2, 0.3, 0.8]
