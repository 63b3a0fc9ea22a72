"""Every method, by the name that users type. Listing them imports none of them."""

import pkgutil
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from hdp.errors import InputError

if TYPE_CHECKING:
    from hdp.methods.base import Classifier


OURS, PLAIN = "Ours", "Plain methods"
MULTIVIEW, RFE, AD_SVM = "Multi-view autoencoder", "RFE hybrid ensemble", "Adaptive deep SVM"
EHAD, MODULAR = "EHAD", "Modular deep learning"


@dataclass(frozen=True)
class Method:
    name: str
    label: str
    paper: str  # its group in the model picker
    estimator: str  # "module:Class" under hdp.methods; the class knows how to search and to fit
    # Microseconds to score a row, stated and not timed so that the ensemble's choice is repeatable.
    cost: float = 0
    members: tuple[str, ...] = ()  # the methods whose fits it reuses, or may choose from
    prepare: str | None = None  # "module:function", run once per fold for all who name it

    @property
    def module(self) -> str:
        return f"hdp.methods.{self.estimator.partition(':')[0]}"

    @property
    def estimator_class(self) -> type["Classifier"]:
        return pkgutil.resolve_name(f"hdp.methods.{self.estimator}")


def _modular(name: str, label: str, estimator: str, cost: float) -> Method:
    return Method(name, label, MODULAR, f"modular:{estimator}", cost, prepare="features:select")


def _with_autoencoder(name: str, label: str, network: str) -> Method:
    members = (network, "autoencoder")
    return Method(name, f"{label} + autoencoder", MODULAR, "blend:WithAutoencoder", 0, members)


_CANDIDATES = (
    Method("logistic", "Logistic regression", PLAIN, "plain:Logistic", 0.1),
    Method("knn", "Nearest neighbours", PLAIN, "plain:Neighbours", 7),
    Method("tree", "Decision tree", PLAIN, "plain:Tree", 0.1),
    Method("forest", "Random forest", PLAIN, "plain:Forest", 5),
    Method("extra_trees", "Extra trees", PLAIN, "plain:ExtraTrees", 5),
    Method("svm", "Support vector machine", PLAIN, "plain:SupportVectors", 3),
    Method("naive_bayes", "Naive Bayes", PLAIN, "plain:NaiveBayes", 0.3),
    Method("xgboost", "XGBoost", PLAIN, "plain:XGBoost", 1.5),
    Method("gradient_boosting", "Gradient boosting", PLAIN, "plain:GradientBoosting", 1),
    Method("adaboost", "AdaBoost", PLAIN, "plain:AdaBoost", 4),
    Method("ann", "Neural network (ANN)", PLAIN, "plain:Ann", 0.5),
    Method("multiview", "Multi-view autoencoder", MULTIVIEW, "multiview:MultiView", 10),
    Method("rfe_hybrid", "RFE hybrid", RFE, "rfe_hybrid:RfeHybrid", 7),
    Method("ad_svm", "Adaptive deep SVM", AD_SVM, "ad_svm:AdaptiveDeepSvm", 4),
    Method("cnn_lstm", "CNN-LSTM", AD_SVM, "sequence:CnnLstm", 4),
    Method("ehad", "EHAD vote", EHAD, "blend:Vote", members=("svm", "ann", "lstm")),
    Method("lstm", "LSTM", EHAD, "sequence:Lstm", 5),
    _modular("mlp", "MLP", "Mlp", 1),
    _modular("cnn", "CNN", "Cnn", 3),
    _modular("ft_transformer", "FT-Transformer", "Transformer", 20),
    _modular("autoencoder", "Autoencoder", "Autoencoder", 1),
    _with_autoencoder("mlp_ae", "MLP", "mlp"),
    _with_autoencoder("cnn_ae", "CNN", "cnn"),
    _with_autoencoder("ft_ae", "FT-Transformer", "ft_transformer"),
)
ENSEMBLE = Method(
    "ensemble", "Ensemble", OURS, "ensemble:Ensemble", members=tuple(m.name for m in _CANDIDATES)
)
METHODS = {method.name: method for method in (ENSEMBLE, *_CANDIDATES)}


def get_method(name: str) -> Method:
    if name not in METHODS:
        raise InputError(f"There is no model {name!r}. Choose from: {', '.join(METHODS)}.")
    return METHODS[name]


def with_members(names: Iterable[str]) -> list[Method]:
    """These methods and all that they are made of, members first."""
    found: dict[str, Method] = {}
    for method in map(get_method, names):
        found |= {member.name: member for member in with_members(method.members)}
        found[method.name] = method
    return list(found.values())
