"""Fits the models of a training run, and keeps each in the cache so that a stopped run resumes."""

from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path

import joblib

from hdp import home
from hdp.rhythm import detectors
from hdp.rhythm.corpus import Record
from hdp.rhythm.detectors import Detector, Network, Settings
from hdp.rhythm.sampling import Sampler
from hdp.training import cache
from hdp.training.source import source_hash

_FITTING_CODE = (
    "annotations", "corpus", "detectors", "features", "mimics", "networks", "sampling", "windows",
)  # fmt: skip


@dataclass(frozen=True)
class Effort:
    epochs: int
    per_epoch: int = 16_384  # windows

    @property
    def windows(self) -> int:
        return self.epochs * self.per_epoch


class Fitter:
    def __init__(self, seed: int, data_hash: str) -> None:
        self.seed = seed
        code = source_hash(*(f"hdp.rhythm.{module}" for module in _FITTING_CODE))
        key = joblib.hash([code, data_hash, seed, version("torch"), version("scikit-learn")])
        self._cache = home.cache_dir() / f"af-{key}"

    def detector(
        self, name: str, settings: Settings, records: list[Record], effort: Effort
    ) -> Detector:
        if not name.endswith("boosting"):
            return self.network(name, settings, records, effort)

        def fit() -> Detector:
            if name == "plain_boosting":
                return detectors.fit_plain_boosting(records, seed=self.seed)
            return detectors.fit_boosting(Sampler(records), count=effort.windows, seed=self.seed)

        return cache.load_or_make(self._path(name, settings, records, effort), fit)

    def network(
        self, name: str, settings: Settings, records: list[Record], effort: Effort
    ) -> Network:
        def fit() -> Network:
            return detectors.fit_network(
                name, settings, Sampler(records), **asdict(effort), seed=self.seed
            )

        return cache.load_or_make(self._path(name, settings, records, effort), fit)

    def _path(self, name: str, settings: Settings, records: list[Record], effort: Effort) -> Path:
        names = " ".join(record.name for record in records)
        return self._cache / joblib.hash(f"{name} {settings} {names} {effort}")
