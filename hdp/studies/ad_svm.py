"""Netra et al.'s 80/20 protocol, and their optimiser (doi:10.1038/s41598-025-15938-1).

Ours: splits are stratified, and the 920-row file is the 918 patients that it holds. Fully grown
extra trees run beside the paper's rivals, to show what repeated rows are worth.
"""

from hdp.methods.registry import METHODS
from hdp.studies import optimisers, published
from hdp.studies.datasets import DATASETS
from hdp.studies.trials import Plan, Tables, Variant, held_out, joined, scores


def run(plan: Plan) -> Tables:
    protocols = [reproduce(plan, name) for name in ("kaggle", "kaggle_once", "heart")]
    return joined([*protocols, optimisers.run(plan)])


def reproduce(plan: Plan, data: str) -> Tables:
    task, kind = DATASETS[data], published.AdaptiveDeepSvm
    fits = [
        Variant("ad_svm", kind, {}, choose=kind.search),
        *(
            Variant(n, METHODS[n].kind, published.UNBLANKED)
            for n in ("cnn_lstm", "cnn", "adaboost")
        ),
        Variant("svm", published.SupportVectors, {}),
        Variant("extra_trees", METHODS["extra_trees"].kind, published.GROWN),
    ]
    folds = plan.holdouts(task, 0.2, plan.count(20, paper=30))
    return {"splits": scores(task, held_out(plan, task, "Adaptive deep SVM", folds, fits))}
