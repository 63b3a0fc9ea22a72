"""A small task of the user's own, and homes to keep it in."""

import shutil

import pytest
from sklearn.datasets import load_breast_cancer

import hdp

MODELS = ["ensemble", "logistic", "cnn", "knn", "gradient_boosting"]


@pytest.fixture(scope="session")
def biopsies():
    return load_breast_cancer(as_frame=True).frame.iloc[::2, [0, 1, 3, 4, 8, 27, -1]]


@pytest.fixture(scope="session")
def train_mine(biopsies):
    def train(table=biopsies, models=("logistic",), **options):
        quick = {"target": "target", "name": "mine", "budget": "quick", "jobs": 1}
        return hdp.train(table.to_csv(index=False).encode(), models=models, **quick | options)

    return train


@pytest.fixture(scope="session")
def trained_home(tmp_path_factory, train_mine):
    folder = tmp_path_factory.mktemp("hospital")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HDP_HOME", str(folder))
        train_mine(models=MODELS)
    return folder


@pytest.fixture
def move_to(tmp_path, monkeypatch):
    """Work in a home of this name: empty, or a copy of another."""

    def move(name, copy_of=None):
        if copy_of:
            shutil.copytree(copy_of, tmp_path / name)
        monkeypatch.setenv("HDP_HOME", str(tmp_path / name))
        return tmp_path / name

    return move


@pytest.fixture
def mine(move_to, trained_home):
    return move_to("first", trained_home) / "tasks/mine"
