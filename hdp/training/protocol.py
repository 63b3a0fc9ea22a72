"""One protocol for every method: all that is learned is learned inside a training part."""

import pickle
import time
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.metrics import roc_curve

from hdp.methods.base import Classifier
from hdp.methods.blend import Blend, member_weights
from hdp.methods.budget import Budget
from hdp.methods.predictor import Predictor
from hdp.methods.registry import Method
from hdp.methods.training_part import TrainingPart, Tuned, stratified_folds
from hdp.tasks import Dataset
from hdp.threads import one_thread
from hdp.training.store import SERVED

OUTER_FOLDS = 5
_NOT_DONE_ROWS = 400  # of each fold, at most, are also scored with tests hidden


@dataclass(frozen=True)
class Split:
    """An outer fold, a hospital left out, or all rows for the served model."""

    name: str
    fit: np.ndarray
    held: np.ndarray
    site: bool = False

    def part(self, dataset: Dataset, budget: Budget, seed: int) -> TrainingPart:
        groups = None if dataset.groups is None else dataset.groups[self.fit]
        return TrainingPart(
            dataset.task, dataset.codes[self.fit], dataset.outcomes[self.fit], groups, budget, seed
        )


@dataclass(frozen=True)
class Result:
    """One method on one split."""

    tuned: Tuned
    threshold: float  # Youden's, on the inner folds
    log_odds: np.ndarray  # calibrated, of the split's questions
    costs: Mapping[str, float]
    predictor: Predictor


def splits(dataset: Dataset, seed: int) -> list[Split]:
    folds = stratified_folds(dataset.outcomes, dataset.groups, OUTER_FOLDS, seed)
    rows = np.arange(len(dataset.outcomes))
    found = [Split(SERVED, rows, rows[:0]), *(Split(str(i), *fold) for i, fold in enumerate(folds))]
    if dataset.task.site:
        for site, held in dataset.table.groupby(dataset.task.site, sort=False).indices.items():
            found.append(Split(str(site), np.setdiff1d(rows, held), held, site=True))
    return found


def probes(dataset: Dataset) -> np.ndarray:
    """Three made-up patients, with every field at its 20th, 50th or 80th percentile."""
    return np.nanpercentile(dataset.codes, [20, 50, 80], axis=0, method="nearest")


def questions(dataset: Dataset, split: Split) -> tuple[pd.DataFrame, np.ndarray]:
    """What a split's models are asked: a table of `row`, `hidden` and `name`, and its codes.

    `hidden` is "nothing", "field" (that one is blanked) or "after" (all after that stage are).
    Only patients who have something to hide are asked again.
    """
    if split.name == SERVED:
        return pd.DataFrame(), probes(dataset)
    fields = np.eye(len(dataset.task.fields), dtype=bool)
    hides = [
        ("field", dataset.task.names[i], fields[i]) for i in np.flatnonzero(dataset.task.optional)
    ]
    hides += [("after", stage, dataset.task.later_than(stage)) for stage in dataset.task.stages]
    labels = [pd.DataFrame({"row": split.held, "hidden": "nothing", "name": ""})]
    codes = [dataset.codes[split.held]]
    sample = split.held[:: -(-len(split.held) // _NOT_DONE_ROWS)]
    for hidden, name, mask in [] if split.site else hides:
        rows = sample[~np.isnan(dataset.codes[sample][:, mask]).all(axis=1)]
        labels.append(pd.DataFrame({"row": rows, "hidden": hidden, "name": name}))
        codes.append(np.where(mask, np.nan, dataset.codes[rows]))
    return pd.concat(labels, ignore_index=True), np.vstack(codes)


def fit_method(method: Method, part: TrainingPart, asked: np.ndarray) -> Result:
    """Search, calibrate, fit on the whole training part, and only then look at the questions."""
    estimator_class = method.estimator_class
    with one_thread():
        started = time.process_time()
        params = estimator_class.search(part)
        tuned = part.calibrated(
            params, part.held_out(estimator_class, params), estimator_class.calibration_precision
        )
        searched = time.process_time()
        model = estimator_class(part.task, params, part.seed)
        model.fit(part.codes, part.outcomes, part.groups)
        costs = {
            "search_seconds": searched - started,
            "fit_seconds": time.process_time() - searched,
        }
        return _result(model, tuned, part, asked, costs)


def blend_method(
    method: Method, part: TrainingPart, asked: np.ndarray, members: Mapping[str, Result]
) -> Result:
    """The same for a method made of others, from their results: nothing is fitted twice."""
    estimator_class = method.estimator_class
    assert issubclass(estimator_class, Blend)
    part.members = {name: member.tuned for name, member in members.items()}
    with one_thread():
        params = estimator_class.search(part)
        weights = member_weights(params)
        held_out = {name: members[name].tuned.held_out for name in weights}
        tuned = part.calibrated(
            params, estimator_class.pool(weights, held_out), estimator_class.calibration_precision
        )
        model = estimator_class(part.task, params, part.seed)
        model.assemble(lambda name, _: members[name].predictor.estimator)
        costs = pd.DataFrame([members[name].costs for name in weights]).sum().to_dict()
        return _result(model, tuned, part, asked, costs)


def _result(
    model: Classifier, tuned: Tuned, part: TrainingPart, asked: np.ndarray, costs: dict[str, float]
) -> Result:
    rows = part.codes, part.outcomes
    predictor = Predictor(model, tuned.calibration).with_averaging(*rows).with_adjustment(*rows)
    return Result(tuned, _youden(tuned, part), predictor.log_odds(asked), costs, predictor)


def _youden(tuned: Tuned, part: TrainingPart) -> float:
    false, true, thresholds = roc_curve(
        part.outcomes, expit(tuned.held_out), drop_intermediate=False
    )
    best = 1 + np.argmax((true - false)[1:])
    return round(float(thresholds[best : best + 2].mean()), 6)  # midway to the next patient


def serving_costs(predictor: Predictor, codes: np.ndarray) -> dict[str, float]:
    def milliseconds(rows: int) -> float:
        batch, started = np.resize(codes, (rows, codes.shape[1])), time.process_time()
        predictor.log_odds(batch)
        return 1000 * (time.process_time() - started)

    milliseconds(1)  # the first call loads libraries
    return {
        "size_kb": len(pickle.dumps(predictor)) / 1000,
        "one_row_ms": float(np.median([milliseconds(1) for _ in range(5)])),
        "thousand_rows_ms": milliseconds(1000),
    }
