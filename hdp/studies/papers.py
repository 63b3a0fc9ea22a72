"""The five papers: what each proposes and claims. What they print is all that is typed in."""

from dataclasses import dataclass
from typing import NamedTuple

from hdp.methods import registry


class Contrast(NamedTuple):
    """The paper's protocol with one thing changed, to measure what that thing is worth."""

    change: str
    data: str
    model: str


class Protocol(NamedTuple):
    name: str
    repeats: str  # what the reproduced figures each come from
    table: str = "splits"  # the study table that holds them


@dataclass(frozen=True)
class Claim:
    value: float  # as the paper prints it
    metric: str
    model: str
    data: str  # the paper's table, a key of `datasets.DATASETS`
    task: str  # the benchmark that gives the leak-free figure
    protocol: Protocol
    contrasts: tuple[Contrast, ...] = ()
    note: str = ""


@dataclass(frozen=True, kw_only=True)
class Paper:
    name: str
    title: str
    authors: str
    doi: str
    method: str
    diagram: tuple[tuple[str, ...], ...]  # steps from left to right; a step's boxes run in parallel
    claims: tuple[Claim, ...]


OUR_DEFAULTS = "Our defaults"
_SEVENTY, _EIGHTY = Protocol("one 70/30 split", "splits"), Protocol("one 80/20 split", "splits")
_FIVE_FOLDS = Protocol("5-fold cross-validation", "cross-validations")
_TEN_FOLDS = Protocol("10-fold cross-validation", "cross-validations")
_EHAD_FOLDS = _TEN_FOLDS._replace(table="ehad_ten_folds")


def _trees(data: str) -> Contrast:
    return Contrast("With extra trees instead", data, "extra_trees")


def _modular(auc: float, model: str, data: str, *contrasts: Contrast) -> Claim:
    ours = Contrast("With our defaults", data, OUR_DEFAULTS)
    return Claim(auc, "auc", model, data, data, _FIVE_FOLDS, (ours, *contrasts), _FINAL_SETTINGS)


_JOINED = {
    "with_statlog": (
        Contrast("Without Statlog’s repeats", "heart", "multiview"),
        _trees("with_statlog"),
    ),
    "five_sets": (
        Contrast("Without repeated rows", "five_sets_once", "multiview"),
        Contrast("Without repeats or filled-in gaps", "eleven_fields", "multiview"),
        _trees("five_sets"),
    ),
}
_NO_COUNT = "The paper gives no row count, so both tables that fit its description are tried."
_SHORT_SEARCH = "Below the paper budget, our search is shorter than the paper’s."
_WHICH_FILE = "The abstract gives 96.07% and names no file; the text gives 96.58% for the UCI one."
_FINAL_SETTINGS = (
    "The reproduction has the paper’s final settings: RFECV, class weights, label smoothing, "
    "weight averaging and test-time noise, with no blanking. Its networks are not tuned."
)
_NO_VOTE = "The paper does not say how it combines its classifiers: the vote is our choice."
_LOGARITHMS = "On the heart-attack data, the leak-free model takes logarithms and is tuned."

_PAPERS = (
    Paper(
        name="multiview",
        title=registry.MULTIVIEW,
        authors="Altufaili and Shleej, 2025",
        doi="10.21203/rs.3.rs-8256525/v1",
        method="The findings are divided into three views, and an autoencoder encodes each. A "
        "learned gate turns the joined codes up or down for each patient. Three tree ensembles "
        "read the result, and each counts in proportion to its confidence.",
        diagram=(
            ("Demographic", "Clinical", "Diagnostic"),
            ("An autoencoder per view",),
            ("Gate",),
            ("Extra trees", "Random forest", "XGBoost"),
            ("Weighted by confidence",),
        ),
        claims=tuple(
            Claim(value, metric, "multiview", data, "heart", _TEN_FOLDS, changes, _NO_COUNT)
            for metric, value in (("accuracy", 0.9245), ("auc", 0.95))
            for data, changes in _JOINED.items()
        ),
    ),
    Paper(
        name="rfe_hybrid",
        title=registry.RFE,
        authors="Chaudhari et al., 2025",
        doi="10.46604/aiti.2024.13825",
        method="Recursive feature elimination drops the weakest field until six are left. Eight "
        "ordinary classifiers are tuned on those six by grid search, and then “integrated”. The "
        "paper does not say how, so we let the majority decide.",
        diagram=(
            ("13 fields",),
            ("Eliminate to six",),
            ("Logistic, SVM, Bayes", "Tree, forest, XGBoost", "Neighbours, network"),
            ("Combine (ours: a vote)",),
        ),
        claims=(
            Claim(
                0.9315,
                "accuracy",
                "rfe_hybrid",
                "cleveland_complete",
                "cleveland",
                _SEVENTY,
                note=_NO_VOTE,
            ),
        ),
    ),
    Paper(
        name="ad_svm",
        title=registry.AD_SVM,
        authors="Netra et al., 2025",
        doi="10.1038/s41598-025-15938-1",
        method="A population optimiser, EAVSRO, picks and weights fields by their chi-square, then "
        "tunes a small network. The network’s hidden features feed a support vector machine. The "
        "paper’s second model, AMCCNet, is on the Rhythm page.",
        diagram=(
            ("Fields",),
            ("EAVSRO picks and weights",),
            ("Network tuned by EAVSRO",),
            ("Hidden features",),
            ("RBF SVM",),
        ),
        claims=(
            Claim(
                0.9607,
                "accuracy",
                "ad_svm",
                "kaggle",
                "heart",
                _EIGHTY,
                (
                    Contrast("Without repeated rows", "kaggle_once", "ad_svm"),
                    Contrast("With ten times the epochs", "kaggle", "Ten times the epochs"),
                    _trees("kaggle"),
                    Contrast("With extra trees and no repeats", "kaggle_once", "extra_trees"),
                ),
                _WHICH_FILE,
            ),
            Claim(
                0.9658,
                "accuracy",
                "ad_svm",
                "heart",
                "heart",
                _EIGHTY,
                (_trees("heart"),),
                _SHORT_SEARCH,
            ),
        ),
    ),
    Paper(
        name="ehad",
        title=registry.EHAD,
        authors="A new ensemble heart attack diagnosis (EHAD) model, 2025",
        doi="10.1038/s41598-025-18129-0",
        method="Three unlike classifiers see the same standardised findings: a support vector "
        "machine, a two-layer network, and an LSTM that reads the fields as a sequence. The "
        "answer is whatever two of them agree on.",
        diagram=(
            ("Standardised fields",),
            ("RBF SVM", "Network (64, 32)", "LSTM (32)"),
            ("Majority vote",),
        ),
        claims=(
            Claim(0.8681, "accuracy", "ehad", "kaggle_once", "cleveland", _SEVENTY),
            Claim(0.825, "accuracy", "ehad", "kaggle_once", "cleveland", _EHAD_FOLDS),
            Claim(
                0.8005,
                "accuracy",
                "ehad",
                "heart_attack_raw",
                "heart_attack",
                _SEVENTY,
                (
                    Contrast("With logarithms of the blood tests", "heart_attack", "ehad"),
                    Contrast("With XGBoost instead", "heart_attack_raw", "xgboost"),
                ),
                _LOGARITHMS,
            ),
            Claim(
                0.825,
                "accuracy",
                "ehad",
                "heart_attack_raw",
                "heart_attack",
                _EHAD_FOLDS,
                note=_LOGARITHMS,
            ),
        ),
    ),
    Paper(
        name="modular",
        title=registry.MODULAR,
        authors="Rathod et al., 2026",
        doi="10.1371/journal.pone.0348670",
        method="One pipeline serves three diseases. It derives clinical features, selects among "
        "them, and trains a network chosen for the size and shape of the data, alone or blended "
        "with an autoencoder’s classifier.",
        diagram=(
            ("Derived features",),
            ("RFECV",),
            ("MLP", "CNN with CBAM", "FT-Transformer"),
            ("Blend with autoencoder",),
            ("Calibrate",),
        ),
        claims=(
            _modular(0.898, "ft_ae", "cleveland"),
            _modular(0.845, "cnn_ae", "diabetes"),
            _modular(
                0.754,
                "mlp",
                "parkinsons",
                Contrast("With our defaults, split by recording", "by_recording", OUR_DEFAULTS),
            ),
        ),
    ),
)
PAPERS = {paper.name: paper for paper in _PAPERS}
RFE_FIELDS = ("sex", "chest_pain", "exercise_angina", "st_slope", "calcified_vessels", "thallium")

# Tables 2 and 3 of Altufaili and Shleej, with the AUCs of their Figure 3.
_STAGE_METRICS = ("accuracy", "sensitivity", "specificity", "precision", "f1", "auc")
MULTIVIEW_STAGES = {
    name: dict(zip(_STAGE_METRICS, values, strict=True))
    for name, values in {
        "multiview": (0.9245, 0.932, 0.914, 0.897, 0.914, 0.95),
        "Recalibration alone": (0.8735, 0.881, 0.862, 0.842, 0.861, 0.90),
        "Autoencoders alone": (0.8478, 0.859, 0.837, 0.811, 0.834, 0.86),
    }.items()
}
MULTIVIEW_COMPARATORS = {
    "multiview": {"accuracy": 0.9245, "f1": 0.914, "auc": 0.95},
    "tabnet": {"accuracy": 0.874, "f1": 0.852, "auc": 0.89},
    "tab_transformer": {"accuracy": 0.881, "f1": 0.867, "auc": 0.91},
    "saint": {"accuracy": 0.893, "f1": 0.879, "auc": 0.92},
    "node": {"accuracy": 0.88, "f1": 0.864, "auc": 0.90},
    "catboost": {"accuracy": 0.901, "f1": 0.883, "auc": 0.93},
}
