"""Nested cross-validation of many methods on one task, and the artifacts that record it."""

import pkgutil
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from hdp.methods.budget import Budget
from hdp.methods.registry import METHODS, Method, with_members
from hdp.tasks import Dataset
from hdp.threads import one_thread
from hdp.training import cache, protocol
from hdp.training.jobs import Failure, Job, run_jobs
from hdp.training.protocol import Result, Split, blend_method, fit_method, probes, questions, splits
from hdp.training.store import FORMAT, SERVED

_FEW_METHODS = 3


@dataclass(frozen=True)
class Run:
    dataset: Dataset
    budget: Budget
    seed: int
    splits: list[Split]
    results: dict[str, dict[str, Result]]  # by method, then by split
    failures: dict[str, str]


def cross_validate(
    dataset: Dataset,
    names: Iterable[str],
    budget: Budget,
    seed: int,
    only: list[Split] | None = None,
) -> Run:
    """Run these methods, and all that they are made of, on every split or `only` on some."""
    methods, parts = with_members(names), only or splits(dataset, seed)
    found = _fit_all(dataset, [m for m in methods if not m.members], parts, budget, seed)
    run = Run(dataset, budget, seed, parts, {}, {})
    for method in methods:
        if method.members:
            _blend(run, method)
            continue
        outcomes = {split.name: found[method.name, split.name] for split in parts}
        if failed := [one for one in outcomes.values() if isinstance(one, Failure)]:
            run.failures[method.name] = failed[0].reason
            continue
        run.results[method.name] = outcomes
    return run


def _fit_all(
    dataset: Dataset, methods: list[Method], parts: list[Split], budget: Budget, seed: int
) -> dict[tuple[str, str], Any]:
    training_parts = {split.name: split.part(dataset, budget, seed) for split in parts}
    asked = {split.name: questions(dataset, split)[1] for split in parts}

    def job(name: str, code: str, split: Split, run: partial) -> Job:
        key = (code, split.name, split.fit.tolist(), repr(budget), seed)
        modules = [protocol.__name__, f"hdp.methods.{code.partition(':')[0]}"]
        return Job(cache.path_for(dataset, "jobs", name, modules, *key), run)

    steps = {method.prepare for method in methods if method.prepare}
    preparations = {
        (step, split.name): job(
            "prepare", step, split, partial(_prepare, step, training_parts[split.name])
        )
        for step in steps
        for split in parts
    }
    prepared = run_jobs(preparations, f"{dataset.name}: choosing features")

    jobs, failed = {}, {}
    for split in parts:
        for method in methods:
            ready = prepared.get((method.prepare or "", split.name))
            if isinstance(ready, Failure):
                failed[method.name, split.name] = ready
                continue
            part = replace(training_parts[split.name], prepared=ready)
            run = partial(fit_method, method, part, asked[split.name])
            jobs[method.name, split.name] = job(method.name, method.estimator, split, run)
    # Jobs of one split that travel together share its imputers, which cost as much as a cheap fit.
    together = len(methods) if len(methods) <= _FEW_METHODS else 1
    return failed | run_jobs(jobs, f"{dataset.name}: tuning and fitting", together)


def _prepare(step: str, part: Any) -> Any:
    return pkgutil.resolve_name(f"hdp.methods.{step}")(part)


def _blend(run: Run, method: Method) -> None:
    members = [name for name in method.members if name in run.results]
    # The ensemble makes do with whatever there is; a paper's blend needs all of its members.
    if len(members) < (1 if method.name == "ensemble" else len(method.members)):
        run.failures[method.name] = "a method that it is made of failed"
        return
    run.results[method.name] = {
        split.name: blend_method(
            method,
            split.part(run.dataset, run.budget, run.seed),
            questions(run.dataset, split)[1],
            {name: run.results[name][split.name] for name in members},
        )
        for split in run.splits
    }


def manifest(run: Run) -> dict[str, Any]:
    def entry(name: str) -> dict[str, Any]:
        found: dict[str, Any] = {"folds": {}, "sites": {}}
        for split in run.splits:
            result = run.results[name][split.name]
            found["sites" if split.site else "folds"][split.name] = {
                "params": result.tuned.params,
                "calibration": list(result.tuned.calibration),
                "threshold": result.threshold,
            }
        found["gap_adjustment"] = vars(run.results[name][SERVED].predictor.adjustment)
        found["probes"] = expit(run.results[name][SERVED].log_odds).round(4).tolist()
        if (limit := METHODS[name].estimator_class.max_rows) < len(run.dataset.outcomes):
            found["subsampled_to"] = limit
        return found

    return {
        "format": FORMAT,
        "task": run.dataset.name,
        "data_hash": run.dataset.data_hash,
        "seed": run.seed,
        "budget": run.budget.name,
        "libraries": cache.libraries(),
        "probes": probes(run.dataset).tolist(),
        "failed": run.failures,
        "models": {name: entry(name) for name in METHODS if name in run.results},
    }


def tables(run: Run) -> dict[str, pd.DataFrame]:
    names = [name for name in METHODS if name in run.results]

    def answers(split: Split) -> pd.DataFrame:
        risks = {name: expit(run.results[name][split.name].log_odds) for name in names}
        rounded = pd.DataFrame(risks).clip(1e-5, 1 - 1e-5).round(5)
        return (
            questions(run.dataset, split)[0].assign(split=split.name, site=split.site).join(rounded)
        )

    every = pd.concat(answers(split) for split in run.splits if split.name != SERVED)
    every = every.sort_values(["hidden", "name", "row"])
    folds = every[~every["site"]]
    intact = folds[folds["hidden"] == "nothing"]
    intact = intact.assign(fold=intact["split"], outcome=run.dataset.outcomes[intact["row"]])
    hidden = folds[folds["hidden"] != "nothing"]
    found = {
        "predictions": intact[["row", "fold", "outcome", *names]],
        "not_done": hidden[["row", "hidden", "name"]].assign(
            **{name: np.clip(hidden[name].round(3), 0.001, 0.999) for name in names}
        ),
    }
    if every["site"].any():
        sites = every[every["site"]]
        found["sites"] = sites.assign(site=sites["split"])[["row", "site", *names]]
    if SERVED in run.results[names[0]]:
        served = {name: run.results[name][SERVED] for name in names}
        with one_thread():
            costs = pd.DataFrame.from_dict(
                {
                    name: {**one.costs, **protocol.serving_costs(one.predictor, run.dataset.codes)}
                    for name, one in served.items()
                },
                orient="index",
            )
        found["costs"] = costs.round(3).rename_axis("model").reset_index()
    return found
