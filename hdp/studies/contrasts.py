"""Variants of a method on the same folds: how they differ, and the papers' tests of it."""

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
    dataset: Dataset, study: str, answers: list[pd.DataFrame], reference: str
) -> Tables:
    """`differences`, and the tests that the papers run on ten folds' accuracies.

    Folds share most of their training rows, so these tests are somewhat too ready to find a
    difference. Five folds are too few: Wilcoxon's p could not fall below 0.0625.
    """
    by_fold = scores(dataset, answers).pivot(index="split", columns="model", values="accuracy")
    others = by_fold.drop(columns=reference).sub(by_fold[reference], axis=0).round(12)
    wilcoxon = [stats.wilcoxon(gap).pvalue if gap.any() else 1.0 for _, gap in others.items()]
    table = differences(dataset, study, answers, reference)
    adjusted = table["model"].map(dict(zip(others, holm(wilcoxon), strict=True)))
    table["wilcoxon_holm"] = np.where(table["metric"] == "accuracy", adjusted, np.nan)
    tests = {"Friedman": stats.friedmanchisquare, "One-way ANOVA": stats.f_oneway}
    rows = [
        (study, dataset.name, name, *test(*by_fold.to_numpy().T)) for name, test in tests.items()
    ]
    omnibus = pd.DataFrame(rows, columns=["study", "data", "test", "statistic", "p"])
    return {"differences": table, "omnibus": omnibus}
