"""A task that version 0.1.0 trained on an eighth of the heart data, and the risks that it gave."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hdp
from hdp.tasks.heart import HEART

STORED = Path(__file__).parent / "format_1_every_method"
RISKS = pd.read_csv(STORED / "risks.csv", keep_default_na=False, na_values=[""])


@pytest.fixture(scope="module")
def released_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("released")
    shutil.copytree(STORED, home / "tasks/clinic")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HDP_HOME", str(home))
        yield


@pytest.mark.parametrize("name", RISKS.columns.drop(HEART.names))
def test_a_model_keeps_its_risks_to_within_half_a_point(name, released_home):
    model = hdp.load("clinic", name)
    np.testing.assert_allclose(model.risk(RISKS[HEART.names]), RISKS[name], atol=0.005)
    assert "local refit" not in model.version
