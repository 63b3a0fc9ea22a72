"""`hdp train --task af`: tune and fit the served model and its rivals, and score the tests last."""

import hashlib
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from hdp import home
from hdp.progress import say
from hdp.rhythm import corpus, experiments, store, tuning
from hdp.rhythm.analysis import analyse
from hdp.rhythm.corpus import Record
from hdp.rhythm.decision import Rule
from hdp.rhythm.detectors import Detector, Network, Settings, settings_for
from hdp.rhythm.finder import BeatFinder, Finder, WindowFinder
from hdp.rhythm.fitting import Effort, Fitter
from hdp.rhythm.matching import match_record, summarise_matches
from hdp.rhythm.recording import Recording
from hdp.rhythm.scoring import score_record, summarise
from hdp.training.store import protect_fuller_run

Rows = list[dict[str, Any]]
_TRIAL_EFFORT = Effort(6)


@dataclass(frozen=True)
class Budget:
    duration: str
    effort: Effort
    population: int = 0
    iterations: int = 0
    trial_effort: Effort = _TRIAL_EFFORT
    experiments: "experiments.Plan | None" = None


_SHARES = (15, 35, 55, 75)
# In order of size.
BUDGETS = {
    "quick": Budget("about 5 minutes", Effort(3)),
    "standard": Budget(
        "about an hour",
        Effort(72),
        population=4,
        iterations=3,
        experiments=experiments.Plan(_SHARES, Effort(6), 4, 3, Effort(3, 4096)),
    ),
    "paper": Budget(
        "about 8 hours",
        Effort(72),
        population=10,
        iterations=50,
        experiments=experiments.Plan(_SHARES, Effort(72), 10, 50, Effort(3, 4096)),
    ),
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
        run = _Run(plan, Fitter(seed, data_hash), data)
        tuned, trials = run.tune()
        for name in store.COMPARED:
            run.compare(name, settings_for(name, tuned))
        served = run.serve(tuned)
        tables = {"search": trials} | run.tables() | run.experiment(tuned)

    details = {
        "data_sha256": data_hash,
        "budget": budget,
        "seed": seed,
        "libraries": {name: version(name) for name in ("numpy", "scikit-learn", "torch", "wfdb")},
        "models": run.entries,
        "windows_per_network": plan.effort.windows,
        "experiments": plan.experiments and asdict(plan.experiments),
    }
    store.save(folder, served, details, tables)
    say(f"af: the model and its results are in {folder}")
    return folder


class _Run:
    """Every choice is made on the development records, before a test set is scored with it."""

    def __init__(self, plan: Budget, fitter: Fitter, data: Path) -> None:
        self._plan, self._fitter = plan, fitter
        self._fit, self._development = corpus.training_records(data)
        self._all = self._fit + self._development
        self._tests = {name: corpus.scoring_records(data, name) for name in corpus.TEST_SETS}
        self._scores: Rows = []
        self._matches: Rows = []
        self.entries: dict[str, dict[str, Any]] = {}

    def tune(self) -> tuple[Settings, pd.DataFrame]:
        plan, development = self._plan, self._development
        trials: Rows = []

        def rmse(settings: Settings) -> float:
            say(f"Tuning AMCCNet: trial {len(trials) + 1}")
            network = self._fitter.network("amccnet", settings, self._fit, plan.trial_effort)
            error = tuning.window_rmse(tuning.probabilities(network, development), development)
            trials.append({**asdict(settings), "rmse": error})
            return error

        best = Settings()
        if plan.population:
            best = tuning.search(
                rmse, population=plan.population, iterations=plan.iterations, seed=self._fitter.seed
            )
        return best, pd.DataFrame(trials, columns=[*asdict(best), "rmse"])

    def compare(self, name: str, settings: Settings) -> None:
        """Score a model of windows, on each record's usable intervals with the gaps closed up."""
        say(f"Fitting and scoring {store.MODELS[name]}")
        trial = self._fitter.detector(name, settings, self._fit, self._plan.effort)
        rule = Rule(1, 0.5)
        if name != "plain_boosting":
            estimates = tuning.probabilities(trial, self._development)
            rule = tuning.choose_rule(estimates, self._development)
        self.entries[name] = {"rule": asdict(rule)}
        if isinstance(trial, Network):
            self.entries[name]["settings"] = asdict(settings)
        self._score_windows(name, trial, rule, {"development": self._development})
        final = self._fitter.detector(name, settings, self._all, self._plan.effort)
        self._score_windows(name, final, rule, self._tests)

    def serve(self, tuned: Settings) -> BeatFinder:
        """Add the beat network to AMCCNet, and score the two as a user's file is analysed."""
        say("Fitting and scoring the beat network")
        effort, settings = self._plan.effort, Settings()
        trial, final = (
            (
                self._fitter.network("amccnet", tuned, records, effort),
                self._fitter.network("beats", settings, records, effort),
            )
            for records in (self._fit, self._all)
        )
        decoder = tuning.choose_decoder(*trial, self._development)
        self.entries[store.SERVED] = {"decoder": asdict(decoder), "settings": asdict(settings)}
        rule = Rule(**self.entries["amccnet"]["rule"])
        for (amccnet, beats), sets in (
            (trial, {"development": self._development}),
            (final, self._tests),
        ):
            self._score_episodes(store.SERVED, BeatFinder(amccnet, beats, decoder), sets)
            self._score_episodes("amccnet", WindowFinder(amccnet, rule), sets)
        return BeatFinder(*final, decoder)

    def tables(self) -> dict[str, pd.DataFrame]:
        scores, matches = _in_order(self._scores), _in_order(self._matches)
        return {
            "results": summarise(scores),
            "records": scores,
            "episodes": summarise_matches(matches),
            "episode_records": matches,
        }

    def experiment(self, tuned: Settings) -> dict[str, pd.DataFrame]:
        if not (plan := self._plan.experiments):
            return {}
        fitter, with_af = self._fitter, {name: self._tests[name] for name in ("afdb", "mitdb")}
        return {
            "optimisers": experiments.optimiser_convergence(
                fitter, plan, self._fit, self._development
            ),
            "training_share": experiments.by_training_share(
                fitter, plan, tuned, self._all, with_af
            ),
        }

    def _score_windows(
        self, name: str, detector: Detector, rule: Rule, sets: dict[str, list[Record]]
    ) -> None:
        for data_set, records in sets.items():
            for record, found in zip(records, tuning.calls(detector, rule, records), strict=True):
                self._scores.append({"model": name, "set": data_set} | score_record(record, found))

    def _score_episodes(self, name: str, finder: Finder, sets: dict[str, list[Record]]) -> None:
        for data_set, records in sets.items():
            for record in records:
                recording, row = Recording(record.intervals, ""), {"model": name, "set": data_set}
                analysis = analyse(recording, finder)
                self._matches.append(row | match_record(record, analysis.episodes))
                if name == store.SERVED:
                    found = np.isin(recording.times[record.kept], analysis.times[analysis.af])
                    estimate = {"estimate": 100 * analysis.burden}
                    self._scores.append(row | score_record(record, found) | estimate)


def _in_order(rows: Rows) -> pd.DataFrame:
    sets, models = ["development", *corpus.TEST_SETS], list(store.MODELS)
    return pd.DataFrame(
        sorted(rows, key=lambda row: (sets.index(row["set"]), models.index(row["model"])))
    )


def _data_hash(data: Path) -> str:
    digest = hashlib.sha256()
    for database in corpus.DATABASES:
        for path in corpus.annotation_files(data, database):
            digest.update(path.read_bytes())
    return digest.hexdigest()
