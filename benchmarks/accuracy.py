"""Held-out log loss and the not-done shift beside five peers, on the same folds. It resumes."""

from functools import partial

import pandas as pd
from sklearn.metrics import log_loss

from benchmarks.common import ask_peer, table
from hdp.evaluation.not_done import shifts
from hdp.methods.registry import BUDGETS
from hdp.tasks import BUILT_IN, Task
from hdp.training import cache, nested
from hdp.training.jobs import Failure, Job, run_jobs, workers
from hdp.training.protocol import questions, splits

PEERS = ("Logistic regression", "Random forest", "CatBoost", "EBM", "AutoGluon")
SEEDS = (42, 43, 44)  # none of them shaped a default


def _compare(task: Task, seed: int) -> pd.DataFrame:
    folds = [split for split in splits(task, seed) if len(split.held) and not split.site]
    asked = {split.name: questions(task, split) for split in folds}
    jobs = {
        (peer, split.name): Job(
            cache.path_for(task, "peers", peer, seed, split.name),
            partial(ask_peer, peer, task, split.fit, asked[split.name][1]),
        )
        for peer in PEERS
        for split in folds
    }
    answers = run_jobs(jobs, f"{task.name}: peers")
    if failed := [one for one in answers.values() if isinstance(one, Failure)]:
        raise RuntimeError(failed[0].reason)
    theirs = pd.concat(
        labels.assign(**{peer: answers[peer, fold][0] for peer in PEERS})
        for fold, (labels, _) in asked.items()
    )
    ours = nested.tables(
        nested.cross_validate(task, ["ensemble"], BUDGETS["standard"], seed, folds)
    )
    intact = theirs["hidden"] == "nothing"
    found = []
    for name in ("ensemble", *PEERS):
        held_out, hidden = (
            (theirs[intact], theirs[~intact])
            if name in PEERS
            else (ours["predictions"], ours["not_done"])
        )
        loss = log_loss(task.outcomes[held_out["row"]], held_out[name].clip(1e-5, 1 - 1e-5))
        shift = (
            shifts(held_out, hidden, [name])["shift"].abs().max() if len(hidden) else float("nan")
        )
        found.append((task.name, seed, name, loss, 100 * shift))
    return pd.DataFrame(found, columns=["task", "seed", "model", "loss", "shift"])


def measure() -> str:
    with workers():
        found = pd.concat(_compare(task, seed) for seed in SEEDS for task in BUILT_IN.values())
    found["rank"] = found.groupby(["task", "seed"])["loss"].rank()
    rows = [
        [
            "hdp ensemble" if name == "ensemble" else name,
            *(f"{loss:.3f}" for loss in own.groupby("task", sort=False)["loss"].mean()),
            f"{own['rank'].mean():.1f}",
            f"{own.loc[own['task'] == 'heart', 'shift'].mean():.1f}",
        ]
        for name, own in found.groupby("model", sort=False)
    ]
    return table(["Model", *BUILT_IN, "Mean rank", "Not-done shift on heart, points"], rows)
