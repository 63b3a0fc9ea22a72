"""`hdp train --task af`: tune AMCCNet, fit it and its rivals, and score the test sets last."""

import hashlib
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path

import joblib
import pandas as pd
from threadpoolctl import threadpool_limits

from hdp import home
from hdp.methods.nets import trainer
from hdp.progress import say
from hdp.rhythm import (
    annotations,
    corpus,
    detectors,
    features,
    mimics,
    networks,
    sampling,
    store,
    tuning,
    windows,
)
from hdp.rhythm.corpus import Record
from hdp.rhythm.decision import Rule
from hdp.rhythm.detectors import Detector, Network, Settings
from hdp.rhythm.sampling import Sampler
from hdp.rhythm.scoring import score_record, summarise
from hdp.training import cache
from hdp.training.source import source_hash
from hdp.training.store import protect_fuller_run

_FITTING_CODE = (
    annotations, corpus, detectors, features, mimics, networks, sampling, trainer, tuning, windows,
)  # fmt: skip


@dataclass(frozen=True)
class Budget:
    duration: str
    epochs: int
    population: int = 0
    iterations: int = 0
    trial_epochs: int = 6
    per_epoch: int = 16_384  # windows


# In order of size.
BUDGETS = {
    "quick": Budget("about 3 minutes", epochs=3),
    "standard": Budget("about 25 minutes", epochs=72, population=4, iterations=3),
    "paper": Budget("about 2.5 hours", epochs=72, population=10, iterations=50),
}


def train(
    data: Path,
    *,
    budget: str = "standard",
    seed: int = 42,
    out: Path | None = None,
    replace: bool = False,
) -> Path:
    """Train on the PhysioNet databases under `data`, and return the folder written: `out`/af.

    Ours: settings and rules are chosen with models that never saw the development records; each
    model is then fitted again on all the training records.
    """
    folder = out / "af" if out else home.trained_dir("af")
    if not replace:
        protect_fuller_run(folder if out else store.served_folder(), store.FORMAT, budget)
    data_hash = _data_hash(data)
    folder.parent.mkdir(parents=True, exist_ok=True)  # fail now, not after the training
    plan = BUDGETS[budget]
    shorter = "" if budget == "quick" else f" (--budget quick takes {BUDGETS['quick'].duration})"
    say(f"Training takes {plan.duration} on one core{shorter}. If stopped, it resumes.")

    with threadpool_limits(1):
        fit, development = corpus.training_records(data)
        run = _Run(plan, seed, data_hash)
        tuned, trials = run.tune(fit, development)
        rows, entries, fitted = [], {}, {}
        for name in store.MODELS:
            settings = tuned if name in ("amccnet", "capsnet") else Settings()
            trial = run.fit(name, settings, fit, plan.epochs)
            estimates = tuning.probabilities(trial, development)
            plain = name == "plain_boosting"
            rule = Rule(1, 0.5) if plain else tuning.choose_rule(estimates, development)
            rows += _score(name, "development", trial, rule, development)
            fitted[name] = run.fit(name, settings, fit + development, plan.epochs), rule
            entries[name] = {"rule": asdict(rule)}
            if isinstance(trial, Network):
                entries[name]["settings"] = asdict(settings)

        for database in corpus.TEST_SETS:
            say(f"Scoring {database}")
            records = corpus.scoring_records(data, database)
            for name, (detector, rule) in fitted.items():
                rows += _score(name, database, detector, rule, records)

    details = {
        "data_sha256": data_hash,
        "budget": budget,
        "seed": seed,
        "libraries": {name: version(name) for name in ("numpy", "scikit-learn", "torch", "wfdb")},
        "models": entries,
    }
    scores = pd.DataFrame(rows)
    served = fitted["amccnet"][0]
    assert isinstance(served, Network)
    tables = {"results": summarise(scores), "records": scores, "search": trials}
    store.save(folder, served, details, tables)
    say(f"af: the model and its results are in {folder}")
    return folder


class _Run:
    """Fits models, and keeps each one in the cache so that a stopped run resumes."""

    def __init__(self, plan: Budget, seed: int, data_hash: str) -> None:
        self._plan, self._seed = plan, seed
        code = source_hash(*(module.__name__ for module in _FITTING_CODE))
        key = joblib.hash([code, data_hash, seed, version("torch"), version("scikit-learn")])
        self._cache = home.cache_dir() / f"af-{key}"

    def tune(self, fit: list[Record], development: list[Record]) -> tuple[Settings, pd.DataFrame]:
        trials = []

        def rmse(settings: Settings) -> float:
            detector = self.fit("amccnet", settings, fit, self._plan.trial_epochs)
            error = tuning.window_rmse(tuning.probabilities(detector, development), development)
            trials.append({**asdict(settings), "rmse": error})
            return error

        best = Settings()
        if self._plan.population:
            best = tuning.search(
                rmse,
                population=self._plan.population,
                iterations=self._plan.iterations,
                seed=self._seed,
            )
        return best, pd.DataFrame(trials, columns=[*asdict(best), "rmse"])

    def fit(self, name: str, settings: Settings, records: list[Record], epochs: int) -> Detector:
        per_epoch, seed = self._plan.per_epoch, self._seed
        path = self._cache / joblib.hash([name, asdict(settings), len(records), epochs, per_epoch])

        def fit() -> Detector:
            say(f"Fitting {store.MODELS[name]} on {len(records)} records")
            if name == "plain_boosting":
                return detectors.fit_plain_boosting(records, seed=seed)
            if name == "boosting":
                return detectors.fit_boosting(Sampler(records), count=epochs * per_epoch, seed=seed)
            return detectors.fit_network(
                name, settings, Sampler(records), epochs=epochs, per_epoch=per_epoch, seed=seed
            )

        return cache.load_or_make(path, fit)


def _score(
    name: str, data_set: str, detector: Detector, rule: Rule, records: list[Record]
) -> list[dict[str, str | float]]:
    return [
        {"model": name, "set": data_set}
        | score_record(record, rule.apply(estimate, record.intervals[record.kept]))
        for record, estimate in zip(records, tuning.probabilities(detector, records), strict=True)
    ]


def _data_hash(data: Path) -> str:
    digest = hashlib.sha256()
    for database in corpus.DATABASES:
        for path in corpus.annotation_files(data, database):
            digest.update(path.read_bytes())
    return digest.hexdigest()
