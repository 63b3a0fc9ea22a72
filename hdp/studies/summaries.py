"""Tables that several papers draw: ROC curves across folds, and a fitted method's SHAP values."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from sklearn.metrics import roc_curve

from hdp.methods.base import Classifier
from hdp.methods.training_part import TrainingPart
from hdp.risk.shapley import RiskFunction, shapley_values
from hdp.studies.trials import Plan, fit, resumably
from hdp.tasks import Dataset

Learn = Callable[[TrainingPart], RiskFunction]
_RATES = np.linspace(0, 1, 41)
_EXPLAINED_PATIENTS = 200


def roc_bands(dataset: Dataset, answers: list[pd.DataFrame]) -> pd.DataFrame:
    """Each model's mean ROC curve over the folds, a standard deviation either side. A fold with
    one outcome only has no curve."""
    tables = []
    usable = [answer for answer in answers if np.ptp(dataset.outcomes[answer.index])]
    for name in answers[0]:
        curves = [roc_curve(dataset.outcomes[fold.index], fold[name])[:2] for fold in usable]
        # Each curve starts at the origin, below its own reading at a rate of zero.
        heights = np.array([[0, *np.interp(_RATES, *curve)] for curve in curves])
        mean, spread = heights.mean(axis=0), heights.std(axis=0, ddof=1)
        band = {"low": np.maximum(mean - spread, 0), "high": np.minimum(mean + spread, 1)}
        labels = {"data": dataset.name, "model": name, "false_positive_rate": [0, *_RATES]}
        tables.append(pd.DataFrame(labels | {"sensitivity": mean} | band))
    return pd.concat(tables, ignore_index=True)


def default_risk(estimator_class: type[Classifier], part: TrainingPart) -> RiskFunction:
    """A method with its default settings, to be explained."""
    model = fit(estimator_class, {}, part)
    return lambda codes: model.predict_proba(codes)[:, 1]


def explanations(plan: Plan, dataset: Dataset, name: str, learn: Learn) -> pd.DataFrame:
    """SHAP values of what `learn` makes of all rows, for a sample of them: `row`, then a column
    for each field."""
    (table,) = resumably(dataset, "SHAP", [partial(_explain, plan, dataset, learn)])
    return table.assign(data=dataset.name, model=name)[["data", "model", *table]]


def _explain(plan: Plan, dataset: Dataset, learn: Learn) -> pd.DataFrame:
    rows = np.random.default_rng(plan.seed).permutation(len(dataset.codes))[:_EXPLAINED_PATIENTS]
    values = shapley_values(learn(plan.whole(dataset)), dataset.codes[rows])[0].round(4)
    return pd.DataFrame(values, rows, dataset.task.names).reset_index(names="row")
