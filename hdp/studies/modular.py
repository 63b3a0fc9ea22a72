"""The studies of Rathod et al. (doi:10.1371/journal.pone.0348670).

Ours: networks have their default sizes and rates, where the paper tunes them in each fold, and a
blend is the plain mean of its two.
"""

import time
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneGroupOut
from torch.utils.flop_counter import FlopCounterMode

from hdp.evaluation.metrics import metrics
from hdp.methods import features
from hdp.methods.calibration import Platt
from hdp.methods.modular import proposed_architecture
from hdp.methods.nets.trainer import tensor
from hdp.methods.registry import METHODS
from hdp.methods.space import Params
from hdp.methods.training_part import TrainingPart
from hdp.studies import published
from hdp.studies.contrasts import differences, fold_tests
from hdp.studies.datasets import DATASETS
from hdp.studies.papers import OUR_DEFAULTS
from hdp.studies.published import UNBLANKED
from hdp.studies.summaries import roc_bands
from hdp.studies.trials import (
    Fit,
    Plan,
    Tables,
    Variant,
    fit,
    held_out,
    joined,
    once,
    registered,
    resumably,
    scores,
)
from hdp.tasks import BUILT_IN, Dataset

# Each data set's claimed method, and the network that the paper ablates on it.
_STUDIED = {
    "cleveland": ("ft_ae", "cnn"),
    "diabetes": ("cnn_ae", "cnn"),
    "parkinsons": ("mlp",) * 2,
}
_NETWORKS = ("mlp", "cnn", "ft_transformer", "autoencoder")
_BLENDS = ("mlp_ae", "cnn_ae", "ft_ae")
_CLASSICAL = ("logistic", "forest", "xgboost")
_TESTED = ["auc", "accuracy", "f1", "brier", "ece"]
_BASELINE = "Minimal baseline"
_COMPONENTS: dict[str, Params] = {
    "Derived features": {"derived": True},
    "Cosine restarts": {"schedule": "restarts"},
    "Step schedule": {"schedule": "step"},
    "Plateau schedule": {"schedule": "plateau"},
    "Class weights": {"class_weights": True},
    "Label smoothing": {"label_smoothing": 0.05},
    "Early stopping": {"patience": 10},
    "Weight averaging": {"weight_averaging": True},
    "Test-time noise": {"test_noise": 10},
    "SMOTEENN": {"augmentation": "smoteenn"},
    "Gaussian noise": {"augmentation": "noise"},
    "Mixup": {"augmentation": "mixup"},
    "Feature dropout": {"augmentation": "feature_dropout"},
}


def run(plan: Plan) -> Tables:
    proposals = [(name, *proposed_architecture(dataset)) for name, dataset in BUILT_IN.items()]
    parts = [{"proposed": pd.DataFrame(proposals, columns=["data", "model", "reason"])}]
    for data, (claimed, ablated) in _STUDIED.items():
        dataset = DATASETS[data]
        parts += [reproduce(plan, dataset, claimed), without_settings(plan, dataset, claimed)]
        parts += [ablate(plan, dataset, ablated), calibrate(plan, dataset, ablated)]
        parts += [sizes(plan, dataset), mean_maps(plan, dataset)]
    by_recording = without_settings(plan, DATASETS["by_recording"], "mlp")
    return joined([*parts, by_recording, by_subject(plan)])


def reproduce(plan: Plan, dataset: Dataset, claimed: str) -> Tables:
    """The paper's five folds with its final settings. The first cross-validation also gives its
    ROC bands and its tests across folds."""
    folds = plan.folds(dataset, 5, plan.count(2, paper=20))
    fits: list[Fit] = [as_published, *(registered(name, UNBLANKED) for name in _CLASSICAL)]
    answers = held_out(plan, dataset, "Modular", folds, fits)
    first = [answer[[claimed, *answer.columns.drop(claimed)]] for answer in answers[:5]]
    return {
        "splits": scores(dataset, answers, folds=5),
        "roc": roc_bands(dataset, first),
        "modular_fold_tests": fold_tests(dataset, first, claimed, _TESTED),
    }


def as_published(part: TrainingPart, asked: np.ndarray) -> dict[str, np.ndarray]:
    """The four networks and their three blends. Weight averaging takes the last quarter of the
    epochs, so a third is added to the budget's."""
    params = published.MODULAR | _selected(part) | {"epochs": 4 * part.budget.epochs // 3}
    risks = {}
    for name in _NETWORKS:
        own = params | (published.TRANSFORMER if name == "ft_transformer" else {})
        risks[name] = fit(METHODS[name].estimator_class, own, part).predict_proba(asked)[:, 1]
    return risks | {n: np.mean([risks[one] for one in METHODS[n].members], axis=0) for n in _BLENDS}


def untuned(name: str, part: TrainingPart, asked: np.ndarray) -> dict[str, np.ndarray]:
    """A method with our defaults, but for blanking."""
    fits = [registered(one, UNBLANKED) for one in METHODS[name].members or [name]]
    return {name: np.mean([one(part, asked)[one.name] for one in fits], axis=0)}


def without_settings(plan: Plan, dataset: Dataset, name: str) -> Tables:
    """The reproduction's folds with our defaults: what the paper's final settings are worth."""
    folds = plan.folds(dataset, 5, plan.count(2, paper=20))
    answers = held_out(plan, dataset, "Our defaults", folds, [partial(untuned, name)])
    return {"splits": scores(dataset, answers, folds=5).assign(model=OUR_DEFAULTS)}


def ablate(plan: Plan, dataset: Dataset, name: str) -> Tables:
    """Each component added alone to a minimal baseline, as in the paper's Table 23."""
    network = METHODS[name].estimator_class
    baseline = {**UNBLANKED, "schedule": "constant", "derived": False, "cbam": False}
    components = _COMPONENTS | ({"CBAM": {"cbam": True}} if name == "cnn" else {})
    fits = [
        Variant(_BASELINE, network, baseline),
        Variant("Baseline, another seed", network, baseline, reseeded=True),
        Variant("Derived features and RFECV", network, baseline | {"derived": True}, _selected),
        *(Variant(label, network, baseline | change) for label, change in components.items()),
    ]
    answers = held_out(plan, dataset, "Components", plan.folds(dataset, 5), fits)
    return {"differences": differences(dataset, "components", answers, _BASELINE)}


def _selected(part: TrainingPart) -> Params:
    selection = once(features.select, part)
    return {"features": selection and selection.kept}


def mean_maps(plan: Plan, dataset: Dataset) -> Tables:
    """Figures 17 to 19: each map as a mean over all patients, from networks with our defaults."""
    calls = [partial(_mean_maps, plan, dataset, name) for name in ("ft_transformer", "cnn")]
    return {"modular_maps": pd.concat(resumably(dataset, "Maps", calls), ignore_index=True)}


def _mean_maps(plan: Plan, dataset: Dataset, name: str) -> pd.DataFrame:
    model, rows = fit(METHODS[name].estimator_class, {}, plan.whole(dataset)), []
    names = dataset.task.names
    for title, maps in model.maps(model.imputer_.fill(dataset.codes)).items():
        about = dataset.name, title, model.usual_maps_[title].flat
        for index, weight in np.ndenumerate(maps.mean(axis=0)):
            rows.append(
                (*about, names[index[0]] if maps.ndim == 3 else "", names[index[-1]], weight)
            )
    return pd.DataFrame(rows, columns=["data", "map", "flat", "asking", "field", "weight"])


def calibrate(plan: Plan, dataset: Dataset, name: str) -> Tables:
    answers = held_out(
        plan, dataset, "Calibration", plan.folds(dataset, 5), [partial(calibrated, name)]
    )
    return {"calibration": _pooled(dataset, answers)}


def calibrated(name: str, part: TrainingPart, asked: np.ndarray) -> dict[str, np.ndarray]:
    """One network's scores under each calibration, every one learned on the inner folds."""
    network, params = METHODS[name].estimator_class, {**UNBLANKED, "epochs": part.budget.epochs}
    unseen, new = (
        part.held_out(network, params),
        fit(network, params, part).decision_function(asked),
    )
    plain = LogisticRegression(C=1e6).fit(unseen[:, None], part.outcomes)
    steps = IsotonicRegression(out_of_bounds="clip").fit(unseen, part.outcomes)
    return {
        "Uncalibrated": expit(new),
        "Platt, shrunk (served)": expit(part.calibrated(params, unseen).calibration(new)),
        "Platt": expit(Platt(plain.coef_.item(), plain.intercept_.item())(new)),
        "Isotonic": steps.predict(new),
    }


def by_subject(plan: Plan) -> Tables:
    """Leave one subject out: 32 fits of each network, pooled."""
    dataset = DATASETS["parkinsons"]
    folds = list(LeaveOneGroupOut().split(dataset.codes, groups=dataset.groups))
    fits = [partial(untuned, name) for name in (*_NETWORKS, "logistic", "forest")]
    return {"left_out": _pooled(dataset, held_out(plan, dataset, "One subject out", folds, fits))}


def _pooled(dataset: Dataset, answers: list[pd.DataFrame]) -> pd.DataFrame:
    table = metrics(dataset.outcomes, pd.concat(answers).sort_index(), dataset.groups)
    table.insert(0, "data", dataset.name)
    return table


def sizes(plan: Plan, dataset: Dataset) -> Tables:
    rows = resumably(dataset, "Sizes", [partial(size, plan, dataset, name) for name in _NETWORKS])
    names = ["data", "model", "parameters", "flops", "one_row_ms"]
    return {"network_sizes": pd.DataFrame(rows, columns=names)}


def size(plan: Plan, dataset: Dataset, name: str) -> tuple[str, str, int, int, float]:
    """PyTorch counts the operations of matrix products and convolutions only."""
    part, patient = plan.whole(dataset), dataset.codes[:1]
    model = fit(METHODS[name].estimator_class, UNBLANKED, part)
    with FlopCounterMode(display=False) as counter:
        model.network_(tensor(model.inputs(model.imputer_.fill(patient))))
    started, calls = time.process_time(), 200
    for _ in range(calls):
        model.decision_function(patient)
    milliseconds = 1000 * (time.process_time() - started) / calls
    weights = sum(weight.numel() for weight in model.network_.parameters())
    return dataset.name, name, weights, counter.get_total_flops(), milliseconds
