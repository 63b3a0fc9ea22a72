"""EHAD's 70/30 and 10-fold protocols, and its studies (doi:10.1038/s41598-025-18129-0).

Ours: the weighted vote averages probabilities, weighted by accuracy on three inner folds, and
stacking is logistic regression on those folds' log odds. The paper describes neither.
"""

import time
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import cohen_kappa_score

from hdp.methods.base import Classifier
from hdp.methods.boosting import XGBoost
from hdp.methods.sequence import Lstm
from hdp.methods.space import Params
from hdp.methods.training_part import Folds, TrainingPart
from hdp.results.importance import pair_effects
from hdp.risk.shapley import RiskFunction
from hdp.studies import published
from hdp.studies.contrasts import tested_by_fold
from hdp.studies.datasets import DATASETS
from hdp.studies.published import UNBLANKED
from hdp.studies.summaries import Learn, default_risk, explanations
from hdp.studies.trials import (
    Plan,
    Tables,
    fit,
    held_out,
    joined,
    on_training_parts,
    once,
    registered,
    resumably,
    scores,
)
from hdp.tasks import Dataset

_RIVALS = [registered(name, UNBLANKED) for name in ("gradient_boosting", "xgboost", "forest")]
_METRICS = ["accuracy", "sensitivity", "specificity", "precision", "f1", "mcc"]
_CURVE_EPOCHS = 25
_TIMED_SAMPLES, _TIMED_CALLS = (30, 60, 90, 120, 150), 50


def run(plan: Plan) -> Tables:
    cleveland, raw = DATASETS["kaggle_once"], DATASETS["heart_attack_raw"]
    folds = plan.holdouts(cleveland, 0.3, plan.count(20, paper=200))
    parts = [study(plan, cleveland, folds) for study in (reproduce, grid, by_size, loss_curve)]
    for other in (raw, DATASETS["heart_attack"]):
        parts.append(reproduce(plan, other, plan.holdouts(other, 0.3, plan.count(5, paper=200))))
    parts += [ten_folds(plan, cleveland), ten_folds(plan, raw)]
    return joined([*parts, timings(plan, cleveland), explain(plan, DATASETS["cleveland"])])


def members(part: TrainingPart) -> dict[str, tuple[type[Classifier], Params]]:
    """The ANN's settings are the most accurate of its grid, with F1 breaking a tie."""
    tried = once(published.Ann.grid_scores, part).sort_values(["accuracy", "f1"], kind="stable")
    return {
        "svm": (published.SupportVectors, {}),
        "ann": (published.Ann, UNBLANKED | tried["settings"].iloc[-1]),
        "lstm": (Lstm, published.LSTM),
    }


def vote(part: TrainingPart, asked: np.ndarray, *, rivals: bool = False) -> dict[str, np.ndarray]:
    """The members and their majority, and with `rivals` the two other ways to combine them."""
    chosen = members(part)
    log_odds = {n: fit(*member, part).decision_function(asked) for n, member in chosen.items()}
    stacked = np.column_stack(list(log_odds.values()))
    found = {"ehad": (stacked >= 0).mean(axis=1), **{n: expit(v) for n, v in log_odds.items()}}
    if rivals:
        unseen = np.column_stack([part.held_out(*member) for member in chosen.values()])
        accuracy = ((unseen >= 0) == part.outcomes[:, None]).mean(axis=0)
        found["Weighted vote"] = np.average(expit(stacked), axis=1, weights=accuracy)
        stacker = LogisticRegression().fit(unseen, part.outcomes)
        found["Stacking"] = stacker.predict_proba(stacked)[:, 1]
    return found


def reproduce(plan: Plan, dataset: Dataset, folds: Folds) -> Tables:
    answers = held_out(plan, dataset, "EHAD", folds, [partial(vote, rivals=True), *_RIVALS])
    table, outcomes = scores(dataset, answers, _METRICS), dataset.outcomes
    pairs = [
        (dataset.name, *pair, *diversity(outcomes[answer.index], *(answer[n] for n in pair)))
        for answer in answers
        for pair in combinations(("svm", "ann", "lstm"), 2)
    ]
    agreement = pd.DataFrame(pairs, columns=["data", "first", "second", "q", "kappa"])
    return {
        "splits": table[["data", "model", "split", "accuracy"]],
        "ehad_metrics": table.groupby(["data", "model"], sort=False)[_METRICS].mean().reset_index(),
        "ehad_diversity": agreement.groupby(list(agreement)[:3], sort=False).mean().reset_index(),
    }


def ten_folds(plan: Plan, dataset: Dataset) -> Tables:
    folds = plan.folds(dataset, 10, plan.count(2, paper=30))
    answers = held_out(plan, dataset, "EHAD, 10-fold", folds, [vote, *_RIVALS])
    tested = tested_by_fold(dataset, "ten folds", answers[:10], "ehad", votes=["ehad"])
    return tested | {"ehad_ten_folds": scores(dataset, answers, ["accuracy"], folds=10)}


def diversity(outcomes: np.ndarray, first: pd.Series, second: pd.Series) -> tuple[float, float]:
    """Yule's Q of whether two members are right, and Cohen's kappa of what they call."""
    a, b = (first >= 0.5) == outcomes, (second >= 0.5) == outcomes
    alike, unlike = (a & b).sum() * (~a & ~b).sum(), (a & ~b).sum() * (~a & b).sum()
    q = (alike - unlike) / (alike + unlike) if alike + unlike else np.nan
    return q, cohen_kappa_score(first >= 0.5, second >= 0.5)


def grid(plan: Plan, dataset: Dataset, folds: Folds) -> Tables:
    """Each of the ANN's settings: its mean scores on the inner folds, and how often it won."""
    parts = [plan.of_split(index).part(dataset, rows) for index, (rows, _) in enumerate(folds)]
    tried = [once(published.Ann.grid_scores, part) for part in parts]
    winners = [members(part)["ann"][1] for part in parts]
    settings = tried[0]["settings"].tolist()
    table = pd.DataFrame(settings).join(sum(one[["accuracy", "f1"]] for one in tried) / len(tried))
    chosen = [winners.count(UNBLANKED | one) / len(winners) for one in settings]
    return {"ehad_grid": table.assign(chosen=chosen)}


def by_size(plan: Plan, dataset: Dataset, folds: Folds) -> Tables:
    """Ours: only the training part shrinks, so that every size is judged on the same patients."""
    tables = []
    for quarters in (1, 2, 3, 4):
        size = len(folds[0][0]) * quarters // 4
        smaller = [(rows[:size], held) for rows, held in folds[:10]]  # rows are already shuffled
        answers = held_out(plan, dataset, "EHAD by size", smaller, [vote])
        means = scores(dataset, answers).groupby("model", sort=False)["accuracy"].mean()
        tables.append(means.reset_index().assign(patients=size))
    return {"ehad_sizes": pd.concat(tables, ignore_index=True)}


def loss_curve(plan: Plan, dataset: Dataset, folds: Folds) -> Tables:
    histories = on_training_parts(plan, dataset, "LSTM loss", _losses, folds[:20])
    mean = pd.concat(histories).groupby(level=0).mean()
    return {"ehad_losses": mean.assign(epoch=mean.index + 1)[["epoch", "training", "validation"]]}


def _losses(part: TrainingPart) -> pd.DataFrame:
    # A patience that never runs out makes the network hold back rows to validate on.
    params = published.LSTM | {"epochs": _CURVE_EPOCHS, "patience": _CURVE_EPOCHS}
    return pd.DataFrame(fit(Lstm, params, part).history_)


def timings(plan: Plan, dataset: Dataset) -> Tables:
    """Figure 12: processor time to predict, by the number of patients. The vote costs the sum."""
    (table,) = resumably(dataset, "EHAD timings", [partial(_timings, plan, dataset)])
    total = table.groupby("patients", as_index=False)["milliseconds"].sum().assign(model="ehad")
    return {"ehad_times": pd.concat([total, table], ignore_index=True)[list(table)]}


def _timings(plan: Plan, dataset: Dataset) -> pd.DataFrame:
    part, rows = plan.whole(dataset), []
    for name, member in members(part).items():
        model = fit(*member, part)
        for count in _TIMED_SAMPLES:
            started = time.process_time()
            for _ in range(_TIMED_CALLS):
                model.predict(part.codes[:count])
            rows.append((name, count, 1000 * (time.process_time() - started) / _TIMED_CALLS))
    return pd.DataFrame(rows, columns=["model", "patients", "milliseconds"])


def explain(plan: Plan, dataset: Dataset) -> Tables:
    """SHAP values of EHAD and of XGBoost, and each patient's interaction of age and cholesterol."""
    learners: dict[str, Learn] = {"ehad": _mean_risk, "xgboost": partial(default_risk, XGBoost)}
    tables = [explanations(plan, dataset, name, learn) for name, learn in learners.items()]
    (effects,) = resumably(dataset, "Interaction", [partial(_age_and_cholesterol, plan, dataset)])
    interaction = pd.DataFrame({"row": np.arange(len(effects)), "interaction": effects})
    return {"explanations": pd.concat(tables), "ehad_interaction": interaction}


def _mean_risk(part: TrainingPart) -> RiskFunction:
    """A vote is no risk, so EHAD is explained by its members' mean probability."""
    models = [fit(*member, part) for member in members(part).values()]
    return lambda codes: np.mean([model.predict_proba(codes)[:, 1] for model in models], axis=0)


def _age_and_cholesterol(plan: Plan, dataset: Dataset) -> np.ndarray:
    pair = [dataset.task.names.index(name) for name in ("age", "cholesterol")]
    risk = _mean_risk(plan.whole(dataset))
    return pair_effects(risk, dataset.codes, pair, draws=plan.count(128, paper=1024))[:, 0]
