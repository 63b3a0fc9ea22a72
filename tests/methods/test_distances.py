import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from hdp.methods.distances import NearestNeighbours, rbf_margin

rng = np.random.default_rng(0)
X, ASKED = rng.normal(size=(300, 5)), rng.normal(size=(131, 5))
Y = (X[:, 0] + rng.normal(size=300) > 0).astype(int)


@pytest.mark.parametrize("count", [1, 25, 300, 999])
def test_neighbours_vote_as_scikit_learns_do(count):
    ours = NearestNeighbours(count).fit(X, Y)
    theirs = KNeighborsClassifier(min(count, 300)).fit(ours.points_, Y)
    np.testing.assert_allclose(ours.predict_proba(ASKED), theirs.predict_proba(ASKED))
    np.testing.assert_allclose(ours.points_, X, atol=1e-3)


def test_tied_neighbours_give_one_answer_whatever_the_batch():
    model, asked = NearestNeighbours(9).fit(X.round(), Y), ASKED.round()
    alone = [model.predict_proba(row[None])[0] for row in asked]
    np.testing.assert_array_equal(model.predict_proba(asked), alone)


def test_the_margin_is_scikit_learns():
    model = SVC(gamma=0.3).fit(X, Y)
    np.testing.assert_allclose(rbf_margin(model, ASKED), model.decision_function(ASKED), atol=1e-10)
