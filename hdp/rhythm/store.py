"""The trained AMCCNet and its results on disk: safetensors, JSON and CSV, and no pickle."""

import json
import shutil
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from hdp import home
from hdp.errors import InputError
from hdp.rhythm.decision import Rule

if TYPE_CHECKING:
    from hdp.rhythm.detectors import Network

FORMAT = 1
MANIFEST, WEIGHTS = home.MANIFEST, "amccnet.safetensors"
_REMEDY = "If you trained it, delete its folder or train again; otherwise reinstall hdp."
MODELS = {
    "amccnet": "AMCCNet",
    "capsnet": "Single-scale capsules",
    "gru": "GRU",
    "rnn": "RNN",
    "boosting": "Gradient boosting",
    "plain_boosting": "Gradient boosting, plain",
}


def served_folder() -> Path:
    return home.served_dir("af")


def manifest(folder: Path) -> dict[str, Any]:
    return home.read_json(folder / MANIFEST, FORMAT, _REMEDY)


def results() -> pd.DataFrame:
    """The served model and its rivals on each data set, as `scoring.summarise` gives them."""
    return pd.read_csv(served_folder() / "results.csv")


def load() -> tuple["Network", Rule]:
    folder = served_folder()
    return _load(folder, json.dumps(manifest(folder)))


@cache
def _load(folder: Path, manifest_text: str) -> tuple["Network", Rule]:
    """Keyed by the manifest too, so that a running app notices a new training."""
    from safetensors import SafetensorError
    from safetensors.torch import load_file

    from hdp.methods.nets.trainer import seeded
    from hdp.rhythm.detectors import Network, Settings, build

    try:
        entry = json.loads(manifest_text)["models"]["amccnet"]
        with seeded(0):  # leaves the generator as another thread's training expects it
            module = build("amccnet", Settings(**entry["settings"]))
        module.load_state_dict(load_file(folder / WEIGHTS))
        return Network(module.eval()), Rule(**entry["rule"])
    except (OSError, KeyError, TypeError, RuntimeError, SafetensorError):
        raise InputError(f"The AF model in {folder} is damaged. {_REMEDY}") from None


def save(
    folder: Path, network: "Network", details: dict[str, Any], tables: dict[str, pd.DataFrame]
) -> None:
    from safetensors.torch import save as serialise

    with home.atomic_folder(folder) as draft:
        if folder.exists():  # whatever else is kept there stays
            shutil.copytree(folder, draft, dirs_exist_ok=True)
        (draft / WEIGHTS).write_bytes(serialise(network.module.state_dict()))
        for name, table in tables.items():
            table.to_csv(
                draft / f"{name}.csv", index=False, float_format="%.5g", lineterminator="\n"
            )
        home.write_text(
            draft / MANIFEST, json.dumps({"format": FORMAT, **details}, indent=2) + "\n"
        )
