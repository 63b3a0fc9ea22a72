"""The trained AF model and its results on disk: safetensors, JSON and CSV, and no pickle."""

import json
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from hdp import home
from hdp.errors import InputError
from hdp.rhythm.decision import Decoder, Rule

if TYPE_CHECKING:
    from hdp.rhythm.finder import BeatFinder, Finder

FORMAT = 1
MANIFEST, WEIGHTS, BEAT_WEIGHTS = home.MANIFEST, "amccnet.safetensors", "beats.safetensors"
_REMEDY = "If you trained it, delete its folder or train again; otherwise reinstall hdp."
_EXPERIMENTS = ("optimisers", "training_share")
SERVED = "amccnet_beats"
COMPARED = {
    "amccnet": "AMCCNet",
    "capsnet": "Single-scale capsules",
    "gru": "GRU",
    "rnn": "RNN",
    "gcn": "Graph network",
    "boosting": "Gradient boosting",
    "plain_boosting": "Gradient boosting, plain",
}
MODELS = {SERVED: "AMCCNet with beat scores", **COMPARED}


def served_folder() -> Path:
    return home.served_dir("af")


def manifest(folder: Path) -> dict[str, Any]:
    return home.read_json(folder / MANIFEST, FORMAT, _REMEDY)


def results() -> pd.DataFrame:
    """The served model and its rivals on each data set, as `scoring.summarise` gives them."""
    return pd.read_csv(served_folder() / "results.csv")


def further_results(name: str) -> pd.DataFrame | None:
    """`episodes`, `optimisers` or `training_share`, if the served model's training made it."""
    path = served_folder() / f"{name}.csv"
    return pd.read_csv(path) if path.exists() else None


def load() -> "Finder":
    folder = served_folder()
    return _load(folder, json.dumps(manifest(folder)))


@cache
def _load(folder: Path, manifest_text: str) -> "Finder":
    """Keyed by the manifest too, so that a running app notices a new training."""
    from safetensors import SafetensorError
    from safetensors.torch import load_file

    from hdp.methods.nets.trainer import seeded
    from hdp.rhythm.detectors import Network, Settings, build
    from hdp.rhythm.finder import BeatFinder, WindowFinder

    def network(name: str, entry: dict[str, Any], file: str) -> Network:
        with seeded(0):  # leaves the generator as another thread's training expects it
            module = build(name, Settings(**entry["settings"]))
        module.load_state_dict(load_file(folder / file))
        return Network(module.eval())

    try:
        models = json.loads(manifest_text)["models"]
        amccnet = network("amccnet", models["amccnet"], WEIGHTS)
        if SERVED not in models:
            return WindowFinder(amccnet, Rule(**models["amccnet"]["rule"]))
        beats = network("beats", models[SERVED], BEAT_WEIGHTS)
        return BeatFinder(amccnet, beats, Decoder(**models[SERVED]["decoder"]))
    except (OSError, KeyError, TypeError, RuntimeError, SafetensorError):
        raise InputError(f"The AF model in {folder} is damaged. {_REMEDY}") from None


def save(
    folder: Path, finder: "BeatFinder", details: dict[str, Any], tables: dict[str, pd.DataFrame]
) -> None:
    from safetensors.torch import save as serialise

    with home.atomic_folder(folder) as draft:
        for name in _EXPERIMENTS:  # an earlier run's would pass for this one's
            (draft / f"{name}.csv").unlink(missing_ok=True)
        for file, network in ((WEIGHTS, finder.amccnet), (BEAT_WEIGHTS, finder.beats)):
            (draft / file).write_bytes(serialise(network.module.state_dict()))
        for name, table in tables.items():
            table.to_csv(
                draft / f"{name}.csv", index=False, float_format="%.5g", lineterminator="\n"
            )
        home.write_text(
            draft / MANIFEST, json.dumps({"format": FORMAT, **details}, indent=2) + "\n"
        )
