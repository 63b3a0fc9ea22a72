"""EHAD's 70/30 and 10-fold protocols, and its studies (doi:10.1038/s41598-025-18129-0).

Ours: the weighted vote averages probabilities, weighted by accuracy on three inner folds, and
stacking is logistic regression on those folds' log odds. The paper describes neither.
"""

from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import cohen_kappa_score

from hdp.methods.registry import METHODS
from hdp.methods.sequence import Lstm
from hdp.methods.training_part import Folds, TrainingPart
from hdp.results.importance import pair_effects
from hdp.studies import published
from hdp.studies.contrasts import tested_by_fold
from hdp.studies.datasets import DATASETS
from hdp.studies.trials import Plan, Tables, Variant, fit, held_out, joined, resumably, scores
from hdp.tasks import Dataset

MEMBERS = {
    "svm": (published.SupportVectors, {}),
    "ann": (published.Ann, published.UNBLANKED),
    "lstm": (Lstm, published.LSTM),
}
_RIVALS = [
    Variant(name, METHODS[name].estimator_class, published.UNBLANKED)
    for name in ("gradient_boosting", "xgboost", "forest")
]
_METRICS = ["accuracy", "sensitivity", "specificity", "precision", "f1", "mcc"]
_CURVE_EPOCHS = 25


def run(plan: Plan) -> Tables:
    dataset = DATASETS["kaggle_once"]
    folds = plan.holdouts(dataset, 0.3, plan.count(50, paper=200))
    parts = [
        reproduce(plan, dataset, folds),
        by_size(plan, dataset, folds),
        loss_curve(plan, dataset, folds),
    ]
    for other in (DATASETS["heart_attack_raw"], DATASETS["heart_attack"]):
        parts.append(reproduce(plan, other, plan.holdouts(other, 0.3, plan.count(20, paper=200))))
    for data in (dataset, DATASETS["heart_attack_raw"]):
        answers = held_out(plan, data, "EHAD, 10-fold", plan.folds(data, 10), [vote, *_RIVALS])
        tested = tested_by_fold(data, "ten folds", answers, "ehad")
        # A share of three votes is no risk, so it has no fair AUC or log loss.
        parts.append(tested | {"differences": tested["differences"].query("metric == 'accuracy'")})
    return joined([*parts, {"ehad_interaction": age_and_cholesterol(plan)}])


def vote(part: TrainingPart, asked: np.ndarray, *, rivals: bool = False) -> dict[str, np.ndarray]:
    """The members and their majority, and with `rivals` the two other ways to combine them."""
    log_odds = {n: fit(*member, part).decision_function(asked) for n, member in MEMBERS.items()}
    stacked = np.column_stack(list(log_odds.values()))
    found = {"ehad": (stacked >= 0).mean(axis=1), **{n: expit(v) for n, v in log_odds.items()}}
    if rivals:
        unseen = np.column_stack([part.held_out(*member) for member in MEMBERS.values()])
        accuracy = ((unseen >= 0) == part.outcomes[:, None]).mean(axis=0)
        found["Weighted vote"] = np.average(expit(stacked), axis=1, weights=accuracy)
        stacker = LogisticRegression().fit(unseen, part.outcomes)
        found["Stacking"] = stacker.predict_proba(stacked)[:, 1]
    return found


def reproduce(plan: Plan, dataset: Dataset, folds: Folds) -> Tables:
    answers = held_out(plan, dataset, "EHAD", folds, [partial(vote, rivals=True), *_RIVALS])
    table = scores(dataset, answers, _METRICS)
    pairs = [
        (
            dataset.name,
            *pair,
            *diversity(dataset.outcomes[answer.index], *(answer[n] for n in pair)),
        )
        for answer in answers
        for pair in combinations(MEMBERS, 2)
    ]
    agreement = pd.DataFrame(pairs, columns=["data", "first", "second", "q", "kappa"])
    return {
        "splits": table[["data", "model", "split", "accuracy"]],
        "ehad_metrics": table.groupby(["data", "model"], sort=False)[_METRICS].mean().reset_index(),
        "ehad_diversity": agreement.groupby(list(agreement)[:3], sort=False).mean().reset_index(),
    }


def diversity(outcomes: np.ndarray, first: pd.Series, second: pd.Series) -> tuple[float, float]:
    """Yule's Q of whether two members are right, and Cohen's kappa of what they call."""
    a, b = (first >= 0.5) == outcomes, (second >= 0.5) == outcomes
    alike, unlike = (a & b).sum() * (~a & ~b).sum(), (a & ~b).sum() * (~a & b).sum()
    q = (alike - unlike) / (alike + unlike) if alike + unlike else np.nan
    return q, cohen_kappa_score(first >= 0.5, second >= 0.5)


def by_size(plan: Plan, dataset: Dataset, folds: Folds) -> Tables:
    """Ours: only the training part shrinks, so that every size is judged on the same patients."""
    tables = []
    for quarters in (1, 2, 3, 4):
        size = len(folds[0][0]) * quarters // 4
        smaller = [(rows[:size], held) for rows, held in folds]  # the rows are already shuffled
        table = scores(
            dataset, held_out(plan, dataset, "EHAD by size", smaller, [vote]), ["accuracy"]
        )
        means = table.groupby("model", sort=False)["accuracy"].mean().reset_index()
        tables.append(means.assign(patients=size))
    return {"ehad_sizes": pd.concat(tables, ignore_index=True)}


def loss_curve(plan: Plan, dataset: Dataset, folds: Folds) -> Tables:
    calls = [
        partial(_losses, plan.of_split(i), dataset, fold[0]) for i, fold in enumerate(folds[:20])
    ]
    mean = pd.concat(resumably(dataset, "LSTM loss", calls)).groupby(level=0).mean()
    return {"ehad_losses": mean.assign(epoch=mean.index + 1)[["epoch", "training", "validation"]]}


def _losses(plan: Plan, dataset: Dataset, rows: np.ndarray) -> pd.DataFrame:
    # A patience that never runs out makes the network hold back rows to validate on.
    params = published.LSTM | {"epochs": _CURVE_EPOCHS, "patience": _CURVE_EPOCHS}
    return pd.DataFrame(fit(Lstm, params, plan.part(dataset, rows)).history_)


def age_and_cholesterol(plan: Plan) -> pd.DataFrame:
    """Each Cleveland patient's SHAP interaction, in the members' mean probability."""
    dataset = DATASETS["cleveland"]
    rows = np.arange(len(dataset.outcomes))
    models = [fit(*member, plan.part(dataset, rows)) for member in MEMBERS.values()]

    def risk(codes: np.ndarray) -> np.ndarray:
        return np.mean([model.predict_proba(codes)[:, 1] for model in models], axis=0)

    pair = [dataset.task.names.index(name) for name in ("age", "cholesterol")]
    effects = pair_effects(risk, dataset.codes, pair, draws=plan.count(128, paper=1024))
    return pd.DataFrame({"row": rows, "interaction": effects[:, 0]})
