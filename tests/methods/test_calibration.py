import numpy as np
import statsmodels.api as sm
from scipy.special import expit

from hdp.methods.calibration import fit_platt, subject_weights


def sample(rows, slope, intercept):
    rng = np.random.default_rng(1)
    scores = rng.normal(0, 2, rows)
    return scores, (rng.random(rows) < expit(slope * scores + intercept)).astype(int)


def test_with_many_patients_it_is_logistic_regression():
    scores, outcomes = sample(20_000, 0.4, -0.7)
    intercept, slope = sm.Logit(outcomes, sm.add_constant(scores)).fit(disp=0).params
    found = fit_platt(scores, outcomes, np.ones(len(scores)))
    np.testing.assert_allclose(found, [slope, intercept], atol=2e-3)


def test_few_people_barely_move_it_however_many_rows_they_give():
    scores, outcomes = sample(600, 0.3, 1.5)
    by_row = fit_platt(scores, outcomes, np.ones(600))
    by_person = fit_platt(scores, outcomes, subject_weights(np.arange(600) % 3, 600))
    assert abs(by_person.intercept) < by_row.intercept / 4


def test_the_slope_stays_positive_when_scores_point_the_wrong_way():
    scores, outcomes = sample(2000, -1, 1)
    found = fit_platt(scores, outcomes, np.ones(2000))
    assert found.slope > 0
    assert abs(expit(found(scores)).mean() - outcomes.mean()) < 0.01
