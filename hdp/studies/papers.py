"""The five papers: what each proposes and claims. A claim's value is the only figure typed in."""

from dataclasses import dataclass
from typing import NamedTuple

from hdp.methods import registry


class Contrast(NamedTuple):
    """The paper's protocol with one thing changed, to measure what that thing is worth."""

    change: str
    data: str
    model: str


@dataclass(frozen=True)
class Claim:
    value: float  # as the paper prints it
    metric: str
    model: str
    data: str  # the paper's table, a key of `datasets.DATASETS`
    task: str  # the benchmark that gives the leak-free figure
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
    protocol: str
    split: str  # what one reproduced figure comes from
    claims: tuple[Claim, ...]
    nested: bool = False  # its protocol is the benchmark's own


def _trees(data: str) -> Contrast:
    return Contrast("With extra trees instead", data, "extra_trees")


def _nested(auc: float, model: str, data: str, *contrasts: Contrast) -> Claim:
    other_folds = Contrast("Untuned, on other folds", data, model)
    return Claim(auc, "auc", model, data, data, (other_folds, *contrasts), _POOLED)


_JOINED = {
    "with_statlog": (Contrast("Without Statlog’s repeats", "heart", "multiview"),),
    "five_sets": (
        Contrast("Without repeated rows", "five_sets_once", "multiview"),
        Contrast("Without repeats or filled-in gaps", "eleven_fields", "multiview"),
    ),
}
_NO_COUNT = "The paper gives no row count, so both tables that fit its description are tried."
_WHICH_FILE = (
    "The abstract does not say which of its two files gave this figure. Below the paper budget, "
    "our search is shorter than the paper’s."
)
_POOLED = "This protocol is already leak-free. It averages the folds, and the benchmark pools them."

_PAPERS = (
    Paper(
        name="multiview",
        title=registry.MULTIVIEW,
        authors="Altufaili and Shleej, 2025",
        doi="10.21203/rs.3.rs-8256525/v1",
        method="The findings are divided into three views, and an autoencoder compresses each. A "
        "learned gate turns the joined codes up or down for each patient. Three tree ensembles "
        "read the result, and each counts in proportion to its confidence.",
        diagram=(
            ("Demographic", "Clinical", "Diagnostic"),
            ("An autoencoder per view",),
            ("Gate",),
            ("Extra trees", "Random forest", "XGBoost"),
            ("Weighted by confidence",),
        ),
        protocol="10-fold cross-validation",
        split="cross-validations",
        claims=tuple(
            Claim(value, metric, "multiview", data, "heart", (*changes, _trees(data)), _NO_COUNT)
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
        "ordinary classifiers are tuned on those six by grid search, and the majority decides.",
        diagram=(
            ("13 fields",),
            ("Eliminate to six",),
            ("Logistic, SVM, Bayes", "Tree, forest, XGBoost", "Neighbours, network"),
            ("Majority vote",),
        ),
        protocol="one 70/30 split",
        split="splits",
        claims=(Claim(0.9315, "accuracy", "rfe_hybrid", "cleveland_complete", "cleveland"),),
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
        protocol="one 80/20 split",
        split="splits",
        claims=(
            Claim(
                0.9607,
                "accuracy",
                "ad_svm",
                "kaggle",
                "heart",
                (
                    Contrast("Without repeated rows", "kaggle_once", "ad_svm"),
                    Contrast("With ten times the epochs", "kaggle", "Ten times the epochs"),
                    _trees("kaggle"),
                    Contrast("With extra trees and no repeats", "kaggle_once", "extra_trees"),
                ),
                _WHICH_FILE,
            ),
            Claim(0.9607, "accuracy", "ad_svm", "heart", "heart", (_trees("heart"),), _WHICH_FILE),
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
        protocol="one 70/30 split",
        split="splits",
        claims=(
            Claim(0.8681, "accuracy", "ehad", "kaggle_once", "cleveland"),
            Claim(
                0.8005,
                "accuracy",
                "ehad",
                "heart_attack_raw",
                "heart_attack",
                (
                    Contrast("With logarithms of the blood tests", "heart_attack", "ehad"),
                    Contrast("With XGBoost instead", "heart_attack_raw", "xgboost"),
                ),
                "The leak-free model takes logarithms and tunes its members.",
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
        protocol="nested 5-fold cross-validation",
        split="cross-validation",
        nested=True,
        claims=(
            _nested(0.898, "ft_ae", "cleveland"),
            _nested(0.845, "cnn_ae", "diabetes"),
            _nested(
                0.754,
                "mlp",
                "parkinsons",
                Contrast("Untuned, split by recording", "by_recording", "mlp"),
            ),
        ),
    ),
)
PAPERS = {paper.name: paper for paper in _PAPERS}
RFE_FIELDS = ("sex", "chest_pain", "exercise_angina", "st_slope", "calcified_vessels", "thallium")
