"""Altufaili and Shleej's 10-fold protocol, and their studies (doi:10.21203/rs.3.rs-8256525/v1).

Ours: the paper gives no row count, so both likely tables are tried. Its Tables 2 and 3 are made on
the one that has all its fields. The ablations run on the 918 patients, where a component cannot
gain by remembering a repeated row.
"""

from functools import partial

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier

from hdp.methods.imputer import shared_imputer
from hdp.methods.multiview import MultiView
from hdp.methods.registry import METHODS
from hdp.methods.space import Params
from hdp.methods.training_part import TrainingPart
from hdp.studies.contrasts import tested_by_fold
from hdp.studies.datasets import DATASETS
from hdp.studies.published import GROWN, UNBLANKED
from hdp.studies.summaries import default_risk, explanations, roc_bands
from hdp.studies.trials import Plan, Tables, Variant, held_out, joined, registered, scores

_FOLDS = 10
_FULL = "Full method"
_METRICS = ["accuracy", "auc", "sensitivity", "specificity", "precision", "f1"]
_AS_PUBLISHED = Variant("multiview", MultiView, GROWN)
_COMPARATORS = ("tabnet", "tab_transformer", "saint", "node", "catboost")
# Ours: the paper does not say what classifies in these two. Here it is a linear head.
_STAGES: dict[str, Params] = {
    "Autoencoders alone": {"gate": "none", "members": []},
    "Recalibration alone": {"codes": "none", "members": []},
}


def run(plan: Plan) -> Tables:
    with_trees = [reproduce(plan, name, "extra_trees") for name in ("with_statlog", "five_sets")]
    once_each = [reproduce(plan, name) for name in ("heart", "five_sets_once", "eleven_fields")]
    return joined([*with_trees, *once_each, compare(plan), ablate(plan), explain(plan)])


def reproduce(plan: Plan, data: str, *others: str) -> Tables:
    dataset = DATASETS[data]
    fits = [_AS_PUBLISHED, *(registered(name, GROWN) for name in others)]
    folds = plan.folds(dataset, _FOLDS, plan.count(2, paper=30))
    answers = held_out(plan, dataset, "Multi-view", folds, fits)
    return {"splits": scores(dataset, answers, _METRICS, folds=_FOLDS)}


def compare(plan: Plan) -> Tables:
    """Tables 2 and 3 and Figure 3, on the first of the reproduction's cross-validations."""
    dataset = DATASETS["with_statlog"]
    fits = [
        _AS_PUBLISHED,
        *(Variant(name, MultiView, UNBLANKED | change) for name, change in _STAGES.items()),
        *(registered(name, UNBLANKED) for name in _COMPARATORS),
    ]
    answers = held_out(plan, dataset, "Comparators", plan.folds(dataset, _FOLDS), fits)
    return {
        "multiview_systems": scores(dataset, answers, _METRICS, _FOLDS).drop(columns="split"),
        "roc": roc_bands(dataset, [answer[["multiview", *_STAGES]] for answer in answers]),
    }


def ablate(plan: Plan) -> Tables:
    dataset, code = DATASETS["heart"], MultiView.space["code"].default
    changes: dict[str, Params] = {
        _FULL: {},
        "One view": {"one_view": True},
        "No recalibration": {"gate": "none"},
        "One gate for all patients": {"gate": "fixed"},
        "Fixed ensemble weights": {"weighting": "equal"},
        "Hard vote (equation 3)": {"weighting": "vote"},
        "Codes half as wide as their views": {"codes": "halved"},
        **{f"Code size {size}": {"code": size} for size in (8, 16, 32, 64) if size != code},
        **{
            f"Codes to {METHODS[name].label} only": {"members": [name]}
            for name in MultiView.fixed["members"]
        },
    }
    fits = [
        *(Variant(name, MultiView, UNBLANKED | change) for name, change in changes.items()),
        Variant("Fields chosen by extra trees", MultiView, UNBLANKED, choose=important_fields),
        Variant("Full method, another seed", MultiView, UNBLANKED, reseeded=True),
        *(registered(name, UNBLANKED) for name in ("svm", "forest", "xgboost")),
    ]
    answers = held_out(plan, dataset, "Multi-view ablations", plan.folds(dataset, _FOLDS), fits)
    return tested_by_fold(dataset, "ablation", answers, _FULL, votes=["Hard vote (equation 3)"])


def important_fields(part: TrainingPart) -> Params:
    """Ours: the paper gives no rule, so a field stays if its importance is above the mean."""
    imputer = shared_imputer(part.task, part.codes)
    trees = ExtraTreesClassifier(min_samples_leaf=5, random_state=part.seed)
    trees.fit(imputer.fill(part.codes), part.outcomes)
    importance = np.bincount(imputer.owner, trees.feature_importances_)
    return {"fields": np.array(part.task.names)[importance >= importance.mean()].tolist()}


def explain(plan: Plan) -> Tables:
    learn = partial(default_risk, MultiView)
    return {"explanations": explanations(plan, DATASETS["heart"], "multiview", learn)}
