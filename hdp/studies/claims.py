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


@dataclass(frozen=True)
class Finding:
    paper: Paper
    claim: Claim
    reproduced: np.ndarray  # one figure per split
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
        if len(self.reproduced) == 1:
            return "mean of 5 folds"
        low, high = map(self.figure, (self.reproduced.min(), self.reproduced.max()))
        return f"{low} to {high} over {len(self.reproduced)} {self.paper.split}"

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
        luck = f"{self.reached} {self.paper.split} reached the claim."
        changes = [
            f"{name}, it is {self.figure(one.mean())}." for name, one in self.contrasts.items()
        ]
        return changes if self.paper.nested else [luck, *changes]


def finding(paper: Paper, claim: Claim) -> Finding:
    def splits(data: str, model: str) -> np.ndarray:
        return store.table("splits", paper=paper.name, data=data, model=model)[claim.metric].values

    benchmark, leak_free, nested = open_benchmark(BUILT_IN[claim.task]), (np.nan,) * 3, np.nan
    if claim.model in benchmark.models:
        scores = benchmark.scores(claim.model)
        leak_free = tuple(scores.loc[claim.metric, ["estimate", "low", "high"]])
        if paper.nested:
            nested = benchmark.mean_over_folds(claim.model, claim.metric)
    reproduced = np.array([nested]) if paper.nested else splits(claim.data, claim.model)
    contrasts = {one.change: splits(one.data, one.model) for one in claim.contrasts}
    return Finding(paper, claim, reproduced, contrasts, leak_free)


def findings() -> list[Finding]:
    return [finding(paper, claim) for paper in PAPERS.values() for claim in paper.claims]


def claims_table(found: list[Finding]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Paper": one.paper.title,
            "The paper’s data": TITLES[one.claim.data],
            "Measure": METRICS[one.claim.metric].label,
            "Claimed by the paper": one.claimed,
            "Reproduced": f"{one.figure(one.reproduced.mean())} ({one.spread})",
            "Leak-free (95% interval)": f"{one.figure(one.leak_free[0])} ({one.interval})",
        }
        for one in found
    )
