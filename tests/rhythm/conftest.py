import json
import shutil

import pandas as pd
import pytest

from hdp import home


@pytest.fixture
def window_model(tmp_path, monkeypatch):
    """A user's model as hdp first stored them: AMCCNet and its rule, with no episode figures."""
    monkeypatch.setenv("HDP_HOME", str(tmp_path))
    shipped, folder = home.ARTIFACTS / "af", tmp_path / "artifacts" / "af"
    folder.mkdir(parents=True)
    shutil.copy(shipped / "amccnet.safetensors", folder)
    models = {"amccnet": json.loads((shipped / "manifest.json").read_text())["models"]["amccnet"]}
    (folder / "manifest.json").write_text(
        json.dumps({"format": 1, "budget": "quick", "models": models})
    )
    results = pd.read_csv(shipped / "results.csv").query("model == 'amccnet'")
    results.drop(columns="mpe").to_csv(folder / "results.csv", index=False)
