"""Altufaili and Shleej's 10-fold protocol, and their ablations (doi:10.21203/rs.3.rs-8256525/v1).

Ours: the paper gives no row count, so both likely tables are tried. The ablations run on the 918
patients, where a component cannot gain by remembering a repeated row.
"""

from hdp.methods.multiview import MultiView
from hdp.methods.registry import METHODS
from hdp.studies.contrasts import tested_by_fold
from hdp.studies.datasets import DATASETS
from hdp.studies.published import GROWN
from hdp.studies.trials import Plan, Tables, Variant, held_out, joined, scores

_FOLDS = 10
_FULL = "Full method"


def run(plan: Plan) -> Tables:
    names = ("with_statlog", "heart", "five_sets", "five_sets_once", "eleven_fields")
    return joined([*(reproduce(plan, name) for name in names), ablate(plan)])


def reproduce(plan: Plan, data: str) -> Tables:
    dataset = DATASETS[data]
    fits = [
        Variant(name, METHODS[name].estimator_class, GROWN) for name in ("multiview", "extra_trees")
    ]
    folds = plan.folds(dataset, _FOLDS, plan.count(3, paper=30))
    answers = held_out(plan, dataset, "Multi-view", folds, fits)
    return {"splits": scores(dataset, answers, folds=_FOLDS)}


def ablate(plan: Plan) -> Tables:
    dataset, code = DATASETS["heart"], MultiView.space["code"].default
    changes: dict[str, dict] = {
        _FULL: {},
        "One view": {"one_view": True},
        "No recalibration": {"gate": "none"},
        "One gate for all patients": {"gate": "fixed"},
        "Fixed ensemble weights": {"weighting": "equal"},
        **{f"Code size {size}": {"code": size} for size in (8, 16, 32, 64) if size != code},
        **{
            f"Codes to {METHODS[name].label} only": {"members": [name]}
            for name in MultiView.fixed["members"]
        },
    }
    fits = [Variant(name, MultiView, params) for name, params in changes.items()]
    fits.append(Variant("Full method, another seed", MultiView, {}, reseeded=True))
    fits += [
        Variant(name, METHODS[name].estimator_class, {}) for name in ("svm", "forest", "xgboost")
    ]
    answers = held_out(plan, dataset, "Multi-view ablations", plan.folds(dataset, _FOLDS), fits)
    return tested_by_fold(dataset, "ablation", answers, _FULL)
