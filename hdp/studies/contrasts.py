"""Variants of a method on the same folds: how they differ, and the papers' tests of it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

from hdp.evaluation.metrics import estimates
from hdp.evaluation.paired import holm, paired_tests
from hdp.studies.trials import Tables, scores
from hdp.tasks import Dataset


def differences(
    dataset: Dataset, study: str, answers: list[pd.DataFrame], reference: str
) -> pd.DataFrame:
    """`paired_tests` of one cross-validation's pooled risks, with each model's own `estimate`.
    The reference comes first, with no difference."""
    pooled = pd.concat(answers).sort_index()
    own = pd.DataFrame({name: estimates(dataset.outcomes, risk) for name, risk in pooled.items()})
    tests = paired_tests(dataset.outcomes, pooled, reference, dataset.groups)
    first = pd.DataFrame({"model": reference, "metric": tests["metric"].unique()})
    table = pd.concat([first, tests], ignore_index=True)
    table.insert(2, "estimate", [own.loc[row.metric, row.model] for row in table.itertuples()])
    table.insert(0, "data", dataset.name)
    table.insert(0, "study", study)
    return table


def tested_by_fold(
    dataset: Dataset,
    study: str,
    answers: list[pd.DataFrame],
    reference: str,
    votes: Sequence[str] = (),
) -> Tables:
    """`differences`, and the tests that the papers run on ten folds' accuracies.

    Folds share most of their training rows, so these tests are somewhat too ready to find a
    difference. A share of a few `votes` is no risk, so it is compared by accuracy alone.
    """
    by_fold = scores(dataset, answers).pivot(index="split", columns="model", values="accuracy")
    wilcoxon = _wilcoxon(by_fold, reference)
    table = differences(dataset, study, answers, reference)
    voted = table["model"].isin(votes) | (reference in votes)
    table = table[~voted | (table["metric"] == "accuracy")].copy()
    adjusted = table["model"].map(dict(zip(wilcoxon, holm([*wilcoxon.values()]), strict=True)))
    table["wilcoxon_holm"] = np.where(table["metric"] == "accuracy", adjusted, np.nan)
    tests = {"Friedman": stats.friedmanchisquare, "One-way ANOVA": stats.f_oneway}
    rows = [
        (study, dataset.name, name, *test(*by_fold.to_numpy().T)) for name, test in tests.items()
    ]
    omnibus = pd.DataFrame(rows, columns=["study", "data", "test", "statistic", "p"])
    return {"differences": table, "omnibus": omnibus}


def fold_tests(
    dataset: Dataset, answers: list[pd.DataFrame], reference: str, metrics: Sequence[str]
) -> pd.DataFrame:
    """Each model's `mean` and `spread` over the folds, and Wilcoxon's uncorrected `p` against the
    reference. With five folds, that cannot fall below 0.0625."""
    found, tables = scores(dataset, answers, metrics), []
    for metric in metrics:
        by_fold = found.pivot_table(metric, "split", "model", sort=False).dropna()
        table = {
            "mean": by_fold.mean(),
            "spread": by_fold.std(),
            "p": _wilcoxon(by_fold, reference),
        }
        tables.append(pd.DataFrame(table, by_fold.columns).assign(data=dataset.name, metric=metric))
    return pd.concat(tables).reset_index()[["data", "metric", "model", "mean", "spread", "p"]]


def _wilcoxon(by_fold: pd.DataFrame, reference: str) -> dict[str, float]:
    gaps = by_fold.drop(columns=reference).sub(by_fold[reference], axis=0).round(12)
    return {name: stats.wilcoxon(gap).pvalue if gap.any() else 1.0 for name, gap in gaps.items()}
