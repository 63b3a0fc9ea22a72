"""A model in one file to hand over: schema, numbers, setting, figures and card, and no patient."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit

from hdp.errors import InputError
from hdp.methods.registry import METHODS
from hdp.risk.model import RiskModel, assembled
from hdp.tables.sheet import Source, read_bytes
from hdp.tasks import BUILT_IN, stored
from hdp.training.model_file import ModelFile
from hdp.training.store import SERVED, Artifacts, check_manifest

SUFFIX = ".hdp"
MAX_MB = 20
_LARGEST_SETTING = 512  # of a whole number: a layer's width or a count of trees
_DEEPEST = {"depth": 10, "blocks": 8, "steps": 8, "test_noise": 32}
_DAMAGED = "This is not a whole model file from `hdp export`. Ask for it to be exported again."


@dataclass(frozen=True, eq=False)
class Handover:
    file: ModelFile  # its header also has the task's `name`, `description` and `manifest`
    model: RiskModel


def read_handover(source: Source) -> Handover:
    """Check a file as any other input: its size, its checksum, and that it scores as it says."""
    data = read_bytes(source)
    if len(data) > MAX_MB << 20:
        raise InputError(f"A model file is at most {MAX_MB} MB, so this is not one.")
    file = ModelFile.from_bytes(data, _DAMAGED)
    try:
        return Handover(file, _checked_model(file))
    except (ArithmeticError, AttributeError, LookupError, RuntimeError, TypeError, ValueError):
        raise InputError(_DAMAGED) from None


def _checked_model(file: ModelFile) -> RiskModel:
    header = file.header
    name, manifest = header["model"], header["manifest"]
    _check_sizes(header["settings"])
    check_manifest(manifest, _DAMAGED)
    artifacts = Artifacts(Path(), manifest)
    if (
        name not in METHODS
        or artifacts.models != [name]
        or not stored.NAME.fullmatch(header["name"])
    ):
        raise ValueError
    if file.needs_refit or artifacts.version(name) != header["version"]:
        raise ValueError
    task = stored.described(
        Path(header["name"]), header["description"], None, BUILT_IN.values()
    ).task
    entry = artifacts.entry(name)
    model = assembled(
        task, name, header["version"], file.restore(task), entry["folds"][SERVED]["threshold"]
    )
    probes = np.array(manifest["probes"], dtype=float)
    log_odds = model.training_log_odds(probes)
    widths = model.uncertainty.half_width(model.uncertainty.terms(probes, log_odds))
    if not (
        np.allclose(expit(log_odds), entry["probes"], atol=0.005) and np.isfinite(widths).all()
    ):
        raise ValueError
    return model


def _check_sizes(settings: dict[str, Any]) -> None:
    """So that a small file cannot ask for a huge network."""
    for name, value in settings.items():
        if isinstance(value, dict):
            _check_sizes(value)
        elif isinstance(value, int) and value > _DEEPEST.get(name, _LARGEST_SETTING):
            raise ValueError
