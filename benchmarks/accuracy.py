"""Held-out log loss and the not-done shift beside five peers, on the same folds. It resumes."""

from functools import partial
from itertools import starmap
from pathlib import Path

import joblib
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.common import ask_peer, table
from hdp import home
from hdp.evaluation.not_done import shifts
from hdp.methods.budget import BUDGETS
from hdp.tasks import BUILT_IN, Dataset
from hdp.training import nested
from hdp.training.jobs import Failure, Job, run_jobs, workers
from hdp.training.protocol import Split, questions, splits

OURS = "hdp ensemble"
PEERS = ("Logistic regression", "Random forest", "CatBoost", "EBM", "AutoGluon")
# The five can see that a test is missing. This one cannot, so its shift is the harder bar.
MEAN_FILLED = "Logistic regression, gaps at the mean"
SEEDS = (42, 43, 44)  # defaults are chosen on seeds 1 to 3
_LARGE = 4000  # rows, beyond which the first fold has patients enough


def _folds(dataset: Dataset, seed: int) -> list[Split]:
    folds = [split for split in splits(dataset, seed) if len(split.held) and not split.site]
    return folds[:1] if len(dataset.outcomes) > _LARGE else folds


def _peer_job(peer: str, dataset: Dataset, folds: list[Split]) -> Job:
    """Keyed by the peers' code and rows alone, so that a change to ours does not rerun them."""
    parts = [(split.fit, questions(dataset, split)[1]) for split in folds]
    code = [Path(__file__).with_name(name).read_bytes() for name in ("peers.py", "peers.txt")]
    key = joblib.hash((code, dataset.data_hash, parts))
    path = home.cache_dir() / dataset.name / "peers" / f"{peer}-{key}.joblib"
    return Job(path, partial(ask_peer, peer, dataset, parts))


def peers_risks(dataset: Dataset, seed: int) -> pd.DataFrame:
    """`row`, `hidden` and `name` as in `questions`, and a column of risks per peer."""
    folds = _folds(dataset, seed)
    jobs = {peer: _peer_job(peer, dataset, folds) for peer in PEERS}
    answers = run_jobs(jobs, f"{dataset.name}: peers")
    if failed := [one for one in answers.values() if isinstance(one, Failure)]:
        raise RuntimeError(failed[0].reason)

    def of_fold(number: int, split: Split) -> pd.DataFrame:
        labels, asked = questions(dataset, split)
        plain = make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression(max_iter=1000))
        plain.fit(dataset.codes[split.fit], dataset.outcomes[split.fit])
        risks = {peer: answers[peer][number].risks for peer in PEERS}
        return labels.assign(**risks, **{MEAN_FILLED: plain.predict_proba(asked)[:, 1]})

    return pd.concat(starmap(of_fold, enumerate(folds)))


def compare(dataset: Dataset, seed: int) -> pd.DataFrame:
    theirs = peers_risks(dataset, seed)
    run = nested.cross_validate(
        dataset, ["ensemble"], BUDGETS["standard"], seed, _folds(dataset, seed)
    )
    ours = nested.tables(run)
    intact = theirs["hidden"] == "nothing"
    found = []
    for name in ("ensemble", *PEERS, MEAN_FILLED):
        held_out, hidden = (
            (theirs[intact], theirs[~intact])
            if name in theirs
            else (ours["predictions"], ours["not_done"])
        )
        loss = log_loss(dataset.outcomes[held_out["row"]], held_out[name].clip(1e-5, 1 - 1e-5))
        shift = (
            shifts(held_out, hidden, [name])["shift"].abs().max() if len(hidden) else float("nan")
        )
        found.append((dataset.name, seed, OURS if name == "ensemble" else name, loss, 100 * shift))
    return pd.DataFrame(found, columns=["task", "seed", "model", "loss", "shift"])


def measure() -> str:
    with workers():
        found = pd.concat(compare(dataset, seed) for seed in SEEDS for dataset in BUILT_IN.values())
    rows = [
        [
            name,
            *(f"{loss:.3f}" for loss in own.groupby("task", sort=False)["loss"].mean()),
            f"{own.loc[own['task'] == 'heart', 'shift'].mean():.1f}",
        ]
        for name, own in found.groupby("model", sort=False)
    ]
    return table(["Model", *BUILT_IN, "Not-done shift on heart, points"], rows)
