"""Every method, by the name that users type. Listing them imports none of them."""

import pkgutil
from collections.abc import Collection, Iterable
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
    members: tuple[str, ...] = ()  # the methods whose fits it reuses
    prepare: str | None = None  # "module:function", run once per fold for all who name it
    on_request: bool = False  # trained only where the task or the user names it

    @property
    def module(self) -> str:
        return f"hdp.methods.{self.estimator.partition(':')[0]}"

    @property
    def estimator_class(self) -> type["Classifier"]:
        return pkgutil.resolve_name(f"hdp.methods.{self.estimator}")


def _comparator(name: str, label: str, estimator: str) -> Method:
    return Method(name, label, MULTIVIEW, estimator, on_request=True)


def _modular(name: str, label: str, estimator: str) -> Method:
    return Method(name, label, MODULAR, f"modular:{estimator}", prepare="features:select")


def _with_autoencoder(name: str, label: str, network: str, estimator: str) -> Method:
    members, blend = (network, "autoencoder"), f"blend:{estimator}WithAutoencoder"
    return Method(name, f"{label} + autoencoder", MODULAR, blend, members)


_METHODS = (
    # A member must keep a task's directions, and be storable as numbers with no patient's row.
    Method("ensemble", "Ensemble", OURS, "ensemble:Ensemble", members=("additive", "xgboost")),
    Method("additive", "Additive model", OURS, "additive:Additive"),
    Method("logistic", "Logistic regression", PLAIN, "plain:Logistic"),
    Method("knn", "Nearest neighbours", PLAIN, "plain:Neighbours"),
    Method("tree", "Decision tree", PLAIN, "plain:Tree"),
    Method("forest", "Random forest", PLAIN, "plain:Forest"),
    Method("extra_trees", "Extra trees", PLAIN, "plain:ExtraTrees"),
    Method("svm", "Support vector machine", PLAIN, "plain:SupportVectors"),
    Method("naive_bayes", "Naive Bayes", PLAIN, "plain:NaiveBayes"),
    Method("xgboost", "XGBoost", PLAIN, "boosting:XGBoost"),
    Method("gradient_boosting", "Gradient boosting", PLAIN, "plain:GradientBoosting"),
    Method("adaboost", "AdaBoost", PLAIN, "plain:AdaBoost"),
    Method("ann", "Neural network (ANN)", PLAIN, "plain:Ann"),
    Method("multiview", "Multi-view autoencoder", MULTIVIEW, "multiview:MultiView"),
    _comparator("tabnet", "TabNet", "comparators:TabNet"),
    _comparator("tab_transformer", "TabTransformer", "comparators:TabTransformer"),
    _comparator("saint", "SAINT", "comparators:Saint"),
    _comparator("node", "NODE", "comparators:Node"),
    _comparator("catboost", "CatBoost", "cat_boost:CatBoost"),
    Method("rfe_hybrid", "RFE hybrid", RFE, "rfe_hybrid:RfeHybrid"),
    Method("ad_svm", "Adaptive deep SVM", AD_SVM, "ad_svm:AdaptiveDeepSvm"),
    Method("cnn_lstm", "CNN-LSTM", AD_SVM, "sequence:CnnLstm"),
    Method("ehad", "EHAD vote", EHAD, "blend:Vote", members=("svm", "ann", "lstm")),
    Method("lstm", "LSTM", EHAD, "sequence:Lstm"),
    _modular("mlp", "MLP", "Mlp"),
    _modular("cnn", "CNN", "Cnn"),
    _modular("ft_transformer", "FT-Transformer", "Transformer"),
    _modular("autoencoder", "Autoencoder", "Autoencoder"),
    _with_autoencoder("mlp_ae", "MLP", "mlp", "Mlp"),
    _with_autoencoder("cnn_ae", "CNN", "cnn", "Cnn"),
    _with_autoencoder("ft_ae", "FT-Transformer", "ft_transformer", "Transformer"),
)
METHODS = {method.name: method for method in _METHODS}


FIRST_METHODS = ("ensemble", "logistic")  # all that the form and the report need
ALL = "all"  # among the names of methods, it stands for the usual ones


def usual_methods(also: Collection[str] = ()) -> list[str]:
    """Those that are trained when none are named. `also` are a task's `more_methods`."""
    return [name for name, method in METHODS.items() if not method.on_request or name in also]


def method_of(estimator_class: type) -> Method:
    paths = {
        f"{c.__module__.removeprefix('hdp.methods.')}:{c.__name__}" for c in estimator_class.mro()
    }
    return next(method for method in _METHODS if method.estimator in paths)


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
