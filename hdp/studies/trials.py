"""What every study is made of: splits, resumable fits, and the scores of what they held out."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedShuffleSplit

from hdp.evaluation.metrics import estimates
from hdp.methods.base import Classifier
from hdp.methods.budget import Budget
from hdp.methods.registry import METHODS
from hdp.methods.space import Params
from hdp.methods.training_part import Folds, TrainingPart, stratified_folds
from hdp.studies import published
from hdp.studies.datasets import DATASETS
from hdp.tasks import Dataset
from hdp.training.cache import load_or_make, path_for
from hdp.training.jobs import Failure, Job, run_jobs
from hdp.training.protocol import Split
from hdp.training.source import source_hash

Tables = dict[str, pd.DataFrame]
# Learns from a training part, then gives named risks for held-out codes. A vote gives 0 or 1.
Fit = Callable[[TrainingPart, np.ndarray], dict[str, np.ndarray]]


@dataclass(frozen=True)
class Plan:
    budget: Budget
    seed: int

    def count(self, standard: int, paper: int) -> int:
        """How many times to repeat something. Even the quick budget needs two for a spread."""
        return max(2, self.budget.trials(standard, paper))

    def of_split(self, index: int) -> "Plan":
        """Each split fits from a seed of its own, so that no figure rests on one lucky start."""
        return Plan(self.budget, self.seed + index)

    def holdouts(self, dataset: Dataset, share: float, count: int) -> Folds:
        splitter = StratifiedShuffleSplit(count, test_size=share, random_state=self.seed)
        return list(splitter.split(dataset.codes, dataset.outcomes))

    def folds(self, dataset: Dataset, count: int, repeats: int = 1) -> Folds:
        seeds = range(self.seed, self.seed + repeats)
        return [
            f for s in seeds for f in stratified_folds(dataset.outcomes, dataset.groups, count, s)
        ]

    def part(self, dataset: Dataset, rows: np.ndarray) -> TrainingPart:
        return Split("", rows, rows[:0]).part(dataset, self.budget, self.seed)

    def whole(self, dataset: Dataset) -> TrainingPart:
        return self.part(dataset, np.arange(len(dataset.outcomes)))


@dataclass(frozen=True)
class Variant:
    """The usual `Fit`: one estimator, with `params` laid over whatever `choose` finds."""

    name: str
    estimator_class: type[Classifier]
    params: Params
    choose: Callable[[TrainingPart], Params] | None = None
    reseeded: bool = False  # a control: what another random start alone does

    def __call__(self, part: TrainingPart, asked: np.ndarray) -> dict[str, np.ndarray]:
        params = (self.choose(part) if self.choose else {}) | self.params
        model = fit(
            self.estimator_class, params, replace(part, seed=part.seed + 1000 * self.reseeded)
        )
        return {self.name: model.predict_proba(asked)[:, 1]}


def registered(name: str, params: Params) -> Variant:
    return Variant(name, METHODS[name].estimator_class, params)


def fit(estimator_class: type[Classifier], params: Params, part: TrainingPart) -> Any:
    epochs = {"epochs": part.budget.epochs} if "epochs" in estimator_class.fixed else {}
    model = estimator_class(part.task, epochs | params, part.seed)
    return model.fit(part.codes, part.outcomes, part.groups)


def once(search: Callable[[TrainingPart], Any], part: TrainingPart) -> Any:
    """A dear search that several studies make of one training part, kept in the cache."""
    key = _identity([search, part.codes, part.budget, part.seed])
    path = path_for(DATASETS[part.task.name], "studies", "search", [__name__], key)
    return load_or_make(path, lambda: (search(part),))[0]  # boxed, as it may be None


def resumably(dataset: Dataset, title: str, calls: Sequence[partial]) -> list[Any]:
    """Each call's result, kept in the cache under its arguments and the code that it runs."""
    code = __name__, published.__name__
    jobs = {
        index: Job(path_for(dataset, "studies", "job", code, _identity(call)), call)
        for index, call in enumerate(calls)
    }
    results = run_jobs(jobs, f"{title} on {dataset.name}")
    for result in results.values():
        if isinstance(result, Failure):  # a table without its failed splits would mislead
            raise RuntimeError(f"{title} failed on {dataset.name}. {result.reason}")
    return [results[index] for index in jobs]


def held_out(
    plan: Plan, dataset: Dataset, title: str, folds: Folds, fits: Sequence[Fit]
) -> list[pd.DataFrame]:
    """For each split, a column per name that the fits give, indexed by held-out row."""
    calls = [
        partial(_answer, one, plan.of_split(index), dataset, *fold)
        for index, fold in enumerate(folds)
        for one in fits
    ]
    answers = iter(resumably(dataset, title, calls))
    return [
        pd.DataFrame({name: risk for _ in fits for name, risk in next(answers).items()}, held)
        for _, held in folds
    ]


def on_training_parts(
    plan: Plan, dataset: Dataset, title: str, learn: Callable[[TrainingPart], Any], folds: Folds
) -> list[Any]:
    """What `learn` makes of each split's training part."""
    calls = [
        partial(_learned, learn, plan.of_split(index), dataset, rows)
        for index, (rows, _) in enumerate(folds)
    ]
    return resumably(dataset, title, calls)


def scores(
    dataset: Dataset,
    answers: Iterable[pd.DataFrame],
    metrics: Sequence[str] = ("accuracy", "auc"),
    folds: int = 1,
) -> pd.DataFrame:
    """`data`, `model`, `split` and the metrics. With `folds`, a split is one whole
    cross-validation, and its score is the mean over its folds, as the papers report it."""
    outcomes = dataset.outcomes
    rows = [
        {"model": name, "split": index // folds, **estimates(outcomes[answer.index], risk)}
        for index, answer in enumerate(answers)
        for name, risk in answer.items()
    ]
    means = pd.DataFrame(rows).groupby(["model", "split"], sort=False)[list(metrics)].mean()
    return means.reset_index().assign(data=dataset.name)[["data", "model", "split", *metrics]]


def joined(parts: Iterable[Mapping[str, pd.DataFrame]]) -> Tables:
    """Tables of the same name, one below the other."""
    found: dict[str, list[pd.DataFrame]] = {}
    for part in parts:
        for name, table in part.items():
            found.setdefault(name, []).append(table)
    return {name: pd.concat(tables, ignore_index=True) for name, tables in found.items()}


def _answer(
    one: Fit, plan: Plan, dataset: Dataset, rows: np.ndarray, held: np.ndarray
) -> dict[str, np.ndarray]:
    return one(plan.part(dataset, rows), dataset.codes[held])


def _learned(
    learn: Callable[[TrainingPart], Any], plan: Plan, dataset: Dataset, rows: np.ndarray
) -> Any:
    return learn(plan.part(dataset, rows))


def _identity(value: Any) -> Any:
    """Plain JSON that changes whenever a call's result could. The task is already in the key."""
    if isinstance(value, partial):
        return _identity([value.func, value.args, value.keywords])
    if isinstance(value, Variant):
        return _identity(vars(value))
    if isinstance(value, list | tuple):
        return [_identity(item) for item in value]
    if isinstance(value, dict):
        return {name: _identity(item) for name, item in value.items()}
    if isinstance(value, np.ndarray):
        return joblib.hash(value)
    if callable(value):
        return [value.__qualname__, source_hash(value.__module__)]
    return None if isinstance(value, Dataset) else repr(value)
