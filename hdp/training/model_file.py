"""One served model as a safetensors file: arrays and a JSON header, so loading runs no code.

The header fixes every setting and the shape of every field, so that neither a later default nor an
edit to task.toml changes the model. A method that cannot be stored has no `estimator` arrays, and
is refitted with those settings.
"""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import safetensors.numpy

from hdp.errors import InputError
from hdp.methods.averaging import Averaging
from hdp.methods.calibration import Platt
from hdp.methods.gap_adjustment import GapAdjustment
from hdp.methods.imputer import Imputer
from hdp.methods.numbers import Numbers, under, within
from hdp.methods.predictor import Predictor
from hdp.methods.registry import METHODS
from hdp.methods.uncertainty import Uncertainty, find_uncertainty
from hdp.tasks import Dataset, Task
from hdp.tasks.dataset import SPREAD, Seen

if TYPE_CHECKING:
    from hdp.methods.base import Classifier

FORMAT = 2
_HEADER, _CHECKSUM = "header", "checksum"

Refit = Callable[[Task, dict[str, Any]], "Classifier"]  # from a task as trained, and settings


@dataclass(frozen=True, eq=False)
class Fitted:
    """All that a served model has learned."""

    predictor: Predictor
    uncertainty: Uncertainty
    seen: Seen


def finish(predictor: Predictor, dataset: Dataset, held_out: np.ndarray) -> Fitted:
    imputer = predictor.estimator.imputer_
    uncertainty = find_uncertainty(imputer, dataset.codes, held_out, dataset.groups)
    return Fitted(predictor, uncertainty, dataset.seen)


@dataclass(frozen=True, eq=False)
class ModelFile:
    header: dict[str, Any]
    numbers: Numbers

    @classmethod
    def of(cls, fitted: Fitted, name: str, version: str) -> "ModelFile":
        predictor, estimator = fitted.predictor, fitted.predictor.estimator
        assert predictor.averaging is not None
        header = {
            "format": FORMAT,
            "model": name,
            "version": version,
            "seed": estimator.seed,
            "settings": estimator.all_settings,
            "fields": [field.shape for field in estimator.task.fields],
            "calibration": predictor.calibration,
            "gap_adjustment": predictor.adjustment and vars(predictor.adjustment),
        }
        numbers = {
            **under("imputer", estimator.imputer_.to_numbers()),
            **under("estimator", estimator.to_numbers() or {}),
            **under("averaging", predictor.averaging._asdict()),
            **under("seen", vars(fitted.seen)),
            "covariance": fitted.uncertainty.covariance,
        }
        return cls(header, numbers)

    @classmethod
    def from_bytes(cls, data: bytes, damaged: str) -> "ModelFile":
        """`damaged` is the message for anything but what `to_bytes` gave."""
        try:
            numbers = safetensors.numpy.load(data)
            checksum = numbers.pop(_CHECKSUM).tobytes()
            if checksum != _checksum(numbers):
                raise ValueError
            header = json.loads(numbers.pop(_HEADER).tobytes())
            newer = header["format"] > FORMAT
        except (safetensors.SafetensorError, KeyError, TypeError, ValueError, RecursionError):
            raise InputError(damaged) from None
        if newer:
            raise InputError(
                f"The model has format version {header['format']}, and this hdp reads up to "
                f"{FORMAT}. Upgrade hdp."
            )
        return cls(header, numbers)

    def to_bytes(self) -> bytes:
        numbers = {name: np.array(values, order="C") for name, values in self.numbers.items()}
        numbers[_HEADER] = np.frombuffer(json.dumps(self.header).encode(), np.uint8)
        numbers[_CHECKSUM] = np.frombuffer(_checksum(numbers), np.uint8)
        return safetensors.numpy.save(numbers)

    @property
    def needs_refit(self) -> bool:
        return not within("estimator", self.numbers)

    @property
    def seen(self) -> Seen:
        seen = within("seen", self.numbers)
        return Seen(seen["prevalence"].item(), *(seen[one] for one in SPREAD))

    def restore(self, task: Task, refit: Refit | None = None) -> Fitted:
        header, settings = self.header, self.header["settings"]
        task = task.shaped(header["fields"])
        numbers = within("imputer", self.numbers)
        imputer = Imputer.from_numbers(task, numbers, directed=settings["directed"])
        if self.needs_refit and refit:
            estimator = refit(task, settings)
        else:
            estimator = METHODS[header["model"]].estimator_class(task, settings, header["seed"])
            estimator.restore(imputer, within("estimator", self.numbers))
        predictor = Predictor(
            estimator,
            Platt(*header["calibration"]),
            Averaging(**within("averaging", self.numbers)),
            header["gap_adjustment"] and GapAdjustment(**header["gap_adjustment"]),
        )
        return Fitted(predictor, Uncertainty(imputer, self.numbers["covariance"]), self.seen)

    def with_header(self, **more: Any) -> "ModelFile":
        return replace(self, header=self.header | more)


def _checksum(numbers: Numbers) -> bytes:
    digest = hashlib.sha256()
    for name, values in sorted(numbers.items()):
        digest.update(repr((name, values.dtype.str, values.shape)).encode() + values.tobytes())
    return digest.digest()
