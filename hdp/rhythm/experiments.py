"""Two experiments of Netra et al. (doi:10.1038/s41598-025-15938-1), at a small effort."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from hdp.methods.optimisers import minimise_with
from hdp.progress import say
from hdp.rhythm import tuning, windows
from hdp.rhythm.corpus import Record
from hdp.rhythm.decision import Rule
from hdp.rhythm.detectors import Settings, settings_for
from hdp.rhythm.fitting import Effort, Fitter
from hdp.rhythm.scoring import score_record, summarise

NETWORKS = ("amccnet", "capsnet", "gru", "rnn", "gcn")
OPTIMISERS = (
    "EAVSRO", "Random step (SRO)", "Northern Goshawk", "Remora", "African Bison", "Random search",
)  # fmt: skip
_RULE = Rule(span=7, threshold=0.5)
_EVERY = 16  # of the development windows, one in so many scores a trial


@dataclass(frozen=True)
class Plan:
    shares: tuple[int, ...]  # percentages of the training records
    share_effort: Effort
    population: int
    iterations: int
    trial_effort: Effort


def by_training_share(
    fitter: Fitter,
    plan: Plan,
    tuned: Settings,
    records: list[Record],
    tests: dict[str, list[Record]],
) -> pd.DataFrame:
    """Figures 7 and 8: each network's error in burden when it learns from a share of the records.

    Ours: the paper's "learning percentage" divides one table. Here the test sets stay whole, and
    each share of the training records holds the smaller ones. All networks use one fixed rule,
    because records held out to choose it would add to the share.
    """
    order = np.random.default_rng(fitter.seed).permutation(len(records))
    rows = []
    for share in plan.shares:
        say(f"Fitting the networks on {share}% of the records")
        chosen = [records[index] for index in sorted(order[: round(len(records) * share / 100)])]
        for name in NETWORKS:
            network = fitter.network(name, settings_for(name, tuned), chosen, plan.share_effort)
            for database, tested in tests.items():
                rows += [
                    {"model": name, "set": database, "share": share} | score_record(record, found)
                    for record, found in zip(
                        tested, tuning.calls(network, _RULE, tested), strict=True
                    )
                ]
    summary = summarise(pd.DataFrame(rows), by=("model", "set", "share"))
    return summary[["model", "set", "share", "mae", "mae_low", "mae_high", "mpe", "smape"]]


def optimiser_convergence(
    fitter: Fitter, plan: Plan, fit: list[Record], development: list[Record]
) -> pd.DataFrame:
    """Figure 9: the least RMSE so far, as each optimiser tunes AMCCNet from the same first members.

    Ours: progress is counted in trials, since an iteration costs some optimisers more than others.
    Random search is added as a yardstick.
    """
    cut = np.concatenate([windows.cut(r.series)[::_EVERY] for r in development])
    af = np.concatenate([windows.cut(r.labels)[::_EVERY] for r in development])
    shares = af[:, windows.MIDDLE].mean(axis=1)

    @cache
    def rmse(settings: Settings) -> float:
        network = fitter.network("amccnet", settings, fit, plan.trial_effort)
        return float(np.sqrt(np.mean((network(cut) - shares) ** 2)))

    rows = []
    for name in OPTIMISERS:
        say(f"Tuning AMCCNet with {name}")
        optimum = minimise_with(
            name,
            lambda position: rmse(tuning.settings_at(position)),
            np.zeros(3),
            np.ones(3),
            population=plan.population,
            iterations=plan.iterations,
            seed=fitter.seed,
        )
        rows += [(name, trial, error) for trial, error in enumerate(optimum.history, 1)]
    return pd.DataFrame(rows, columns=["optimiser", "trial", "rmse"])
