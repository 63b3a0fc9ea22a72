"""Each claim beside what its own protocol gives here, and beside the leak-free benchmark."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from hdp.evaluation.metrics import METRICS
from hdp.results.benchmark import open_benchmark
from hdp.studies import store
from hdp.studies.datasets import TITLES
from hdp.studies.papers import PAPERS, Claim, Paper
from hdp.tasks import BUILT_IN

NOT_TRAINED = "not trained"
_COLLAPSED_AUC = 0.55


@dataclass(frozen=True)
class Finding:
    paper: Paper
    claim: Claim
    reproduced: np.ndarray  # one figure per split
    collapsed: np.ndarray  # whether each split's model is no better than chance
    contrasts: dict[str, np.ndarray]
    leak_free: tuple[float, ...]  # estimate, low and high; NaN if the model was not trained

    def figure(self, value: float) -> str:
        if np.isnan(value):
            return NOT_TRAINED
        return f"{value:.1%}" if self.claim.metric == "accuracy" else f"{value:.3f}"

    @property
    def claimed(self) -> str:
        """With the paper's own digits."""
        value = self.claim.value
        return f"{100 * value:g}%" if self.claim.metric == "accuracy" else f"{value:g}"

    @property
    def spread(self) -> str:
        low, high = map(self.figure, (self.reproduced.min(), self.reproduced.max()))
        return f"{low} to {high} over {len(self.reproduced)} {self.claim.protocol.repeats}"

    @property
    def interval(self) -> str:
        return " to ".join(map(self.figure, self.leak_free[1:]))

    @property
    def reached(self) -> str:
        """A split that would be printed as the claim has reached it."""
        count = (self.reproduced >= self.claim.value - 5e-5).sum()
        return f"{count} of {len(self.reproduced)}"

    @property
    def measured(self) -> list[str]:
        """What was measured about the gap, and no more."""
        luck = f"{self.reached} {self.claim.protocol.repeats} reached the claim."
        changes = [
            f"{name}, it is {self.figure(one.mean())}." for name, one in self.contrasts.items()
        ]
        if not self.collapsed.any():
            return [luck, *changes]
        collapse = (
            f"In {self.collapsed.sum()} of {len(self.collapsed)}, training collapsed to an AUC "
            f"near 0.5. Without those, it is "
            f"{self.figure(self.reproduced[~self.collapsed].mean())}."
        )
        return [luck, collapse, *changes]


def finding(paper: Paper, claim: Claim) -> Finding:
    def splits(data: str, model: str) -> pd.DataFrame:
        return store.table(claim.protocol.table, paper=paper.name, data=data, model=model)

    own = splits(claim.data, claim.model)
    collapsed = own.reindex(columns=["auc"])["auc"].to_numpy() < _COLLAPSED_AUC  # a vote has none
    contrasts = {
        c.change: splits(c.data, c.model)[claim.metric].to_numpy() for c in claim.contrasts
    }
    figures = leak_free(claim.task, claim.model, claim.metric)
    return Finding(paper, claim, own[claim.metric].to_numpy(), collapsed, contrasts, figures)


def leak_free(task: str, model: str, metric: str) -> tuple[float, ...]:
    """The benchmark's estimate, low and high; NaN if the model was not trained."""
    benchmark = open_benchmark(BUILT_IN[task])
    if model not in benchmark.models:
        return (np.nan,) * 3
    return tuple(benchmark.scores(model).loc[metric, ["estimate", "low", "high"]])


def findings() -> list[Finding]:
    return [finding(paper, claim) for paper in PAPERS.values() for claim in paper.claims]


def claims_table(found: list[Finding]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Paper": one.paper.title,
            "The paper’s data": TITLES[one.claim.data],
            "Measure": f"{METRICS[one.claim.metric].label}, {one.claim.protocol.name}",
            "Claimed by the paper": one.claimed,
            "Reproduced": f"{one.figure(one.reproduced.mean())} ({one.spread})",
            "Leak-free (95% interval)": f"{one.figure(one.leak_free[0])} ({one.interval})",
            "Leak-free figure is of": TITLES[one.claim.task],
        }
        for one in found
    )
