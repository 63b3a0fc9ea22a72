"""The studies of Rathod et al. (doi:10.1371/journal.pone.0348670).

Their nested five-fold protocol is the benchmark's own, so `claims` reads that figure from the
benchmark. Ours: the studies here use default settings, so that only the thing studied varies.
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
from hdp.methods.imputer import shared_imputer
from hdp.methods.modular import proposed_architecture
from hdp.methods.nets.trainer import tensor
from hdp.methods.registry import METHODS
from hdp.methods.space import Params
from hdp.methods.training_part import TrainingPart
from hdp.studies.contrasts import differences
from hdp.studies.datasets import DATASETS
from hdp.studies.published import UNBLANKED
from hdp.studies.trials import Plan, Tables, Variant, fit, held_out, joined, resumably, scores
from hdp.tasks import BUILT_IN, Dataset

# Each data set's claimed method, and the network that the paper ablates on it.
_STUDIED = {
    "cleveland": ("ft_ae", "cnn"),
    "diabetes": ("cnn_ae", "cnn"),
    "parkinsons": ("mlp",) * 2,
}
_NETWORKS = ("mlp", "cnn", "ft_transformer", "autoencoder")
_BASELINE = "Minimal baseline"
_COMPONENTS: dict[str, Params] = {
    "Derived features": {"features": None},
    "Cosine restarts": {"schedule": "restarts"},
    "Step schedule": {"schedule": "step"},
    "Plateau schedule": {"schedule": "plateau"},
    "Class weights": {"class_weights": True},
    "Label smoothing": {"label_smoothing": 0.05},
    "Early stopping": {"patience": 5},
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
        parts += [other_folds(plan, dataset, claimed), ablate(plan, dataset, ablated)]
        parts += [calibrate(plan, dataset, ablated), sizes(plan, dataset)]
    return joined([*parts, other_folds(plan, DATASETS["by_recording"], "mlp"), by_subject(plan)])


def untuned(name: str, part: TrainingPart, asked: np.ndarray) -> dict[str, np.ndarray]:
    """A network, or the plain mean of a blend's two."""
    models = [
        fit(METHODS[one].estimator_class, UNBLANKED, part)
        for one in METHODS[name].members or [name]
    ]
    return {name: np.mean([model.predict_proba(asked)[:, 1] for model in models], axis=0)}


def other_folds(plan: Plan, dataset: Dataset, name: str) -> Tables:
    """How far the mean of five folds moves with nothing but the choice of folds."""
    folds = plan.folds(dataset, 5, plan.count(10, paper=50))
    answers = held_out(plan, dataset, "Other folds", folds, [partial(untuned, name)])
    return {"splits": scores(dataset, answers, folds=5)}


def ablate(plan: Plan, dataset: Dataset, name: str) -> Tables:
    """Each component added alone to a minimal baseline, as in the paper's Table 23."""
    estimator_class, columns = (
        METHODS[name].estimator_class,
        len(shared_imputer(dataset.task, dataset.codes).owner),
    )
    bare = {**UNBLANKED, "schedule": "constant"} | ({"cbam": False} if name == "cnn" else {})
    baseline = bare | {"features": list(range(columns))}
    components = _COMPONENTS | ({"CBAM": {"cbam": True}} if name == "cnn" else {})
    fits = [
        Variant(_BASELINE, estimator_class, baseline),
        Variant("Baseline, another seed", estimator_class, baseline, reseeded=True),
        Variant("Derived features and RFECV", estimator_class, bare, choose=_selected),
        *(
            Variant(label, estimator_class, baseline | change)
            for label, change in components.items()
        ),
    ]
    answers = held_out(plan, dataset, "Components", plan.folds(dataset, 5), fits)
    return {"differences": differences(dataset, "components", answers, _BASELINE)}


def _selected(part: TrainingPart) -> Params:
    return {"features": features.select(part)}


def calibrate(plan: Plan, dataset: Dataset, name: str) -> Tables:
    answers = held_out(
        plan, dataset, "Calibration", plan.folds(dataset, 5), [partial(calibrated, name)]
    )
    return {"calibration": _pooled(dataset, answers)}


def calibrated(name: str, part: TrainingPart, asked: np.ndarray) -> dict[str, np.ndarray]:
    """One network's scores under each calibration, every one learned on the inner folds."""
    estimator_class, params = (
        METHODS[name].estimator_class,
        {**UNBLANKED, "epochs": part.budget.epochs},
    )
    unseen, new = (
        part.held_out(estimator_class, params),
        fit(estimator_class, params, part).decision_function(asked),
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
    part, patient = plan.part(dataset, np.arange(len(dataset.outcomes))), dataset.codes[:1]
    model = fit(METHODS[name].estimator_class, UNBLANKED, part)
    with FlopCounterMode(display=False) as counter:
        model.network_(tensor(model.inputs(model.imputer_.fill(patient))))
    started, calls = time.process_time(), 200
    for _ in range(calls):
        model.decision_function(patient)
    milliseconds = 1000 * (time.process_time() - started) / calls
    weights = sum(weight.numel() for weight in model.network_.parameters())
    return dataset.name, name, weights, counter.get_total_flops(), milliseconds
