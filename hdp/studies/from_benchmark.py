"""Studies of Rathod et al. that are read from the benchmark, and so need no further fit."""

import numpy as np
import pandas as pd

from hdp.evaluation.metrics import estimates
from hdp.evaluation.threshold import MEASURES, predictive_values
from hdp.methods.registry import METHODS, MODULAR
from hdp.results.benchmark import Benchmark, open_benchmark
from hdp.results.wording import label
from hdp.studies import store
from hdp.studies.datasets import TITLES
from hdp.tasks import BUILT_IN

_PREVALENCES = np.array([0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5])


def by_prevalence(bench: Benchmark, model: str) -> pd.DataFrame:
    found, cleared = bench.scores(model).loc[["sensitivity", "specificity"], "estimate"]
    ppv, npv = predictive_values(found, cleared, _PREVALENCES)
    return pd.DataFrame({"Prevalence": _PREVALENCES, MEASURES["ppv"]: ppv, MEASURES["npv"]: npv})


def proposed_and_best() -> pd.DataFrame:
    """The network that the paper's rule proposes for each task, beside the best of its seven."""
    rows = []
    for data, model, reason in store.table("proposed", paper="modular").itertuples(index=False):
        bench = open_benchmark(BUILT_IN[data])
        auc = {
            name: estimates(bench.dataset.outcomes, bench.risks[name])["auc"]
            for name in bench.models
            if METHODS[name].paper == MODULAR
        }
        best = max(auc, key=auc.__getitem__, default="")
        rows.append(
            (TITLES[data], reason, label(model), auc.get(model), label(best), auc.get(best))
        )
    names = ["Data", "The rule sees", "Proposed", "Its AUC", "Best measured", "Best AUC"]
    return pd.DataFrame(rows, columns=names)
