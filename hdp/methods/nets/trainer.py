"""The one training loop, after Rathod et al. (doi:10.1371/journal.pone.0348670)."""

import copy
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import lr_scheduler, swa_utils

from hdp.methods.nets.augment import Augmentation, augment_batch, resample

Examples = tuple[np.ndarray, np.ndarray]
Criterion = Callable[[Tensor, Tensor], Tensor]
Objective = Callable[[nn.Module, Tensor, Tensor, Criterion], Tensor]

ACTIVATIONS: dict[str, type[nn.Module]] = {
    "relu": nn.ReLU,
    "gelu": nn.GELU,
    "tanh": nn.Tanh,
    "sigmoid": nn.Sigmoid,
    "elu": nn.ELU,
}
# Weight decay is an L2 penalty in all but AdamW, where it shrinks the weights apart from the loss.
OPTIMISERS: dict[str, Callable[..., torch.optim.Optimizer]] = {
    "adam": partial(torch.optim.Adam, fused=True),
    "adamw": partial(torch.optim.AdamW, fused=True),
    "sgd": torch.optim.SGD,
    "rmsprop": torch.optim.RMSprop,
    "adagrad": torch.optim.Adagrad,
}
_AVERAGING_STARTS = 0.75
_AVERAGING_RATE = 1e-4
_MIN_IMPROVEMENT = 1e-4
_GENERATOR_LOCK = threading.RLock()


@dataclass(frozen=True)
class Recipe:
    epochs: int = 30
    batch_size: int = 64
    optimiser: str = "adam"
    learning_rate: float = 3e-3
    weight_decay: float = 1e-3
    schedule: Literal["constant", "plateau", "step", "restarts"] = "restarts"
    period: int | None = None  # epochs before the first restart; by default a third of them all
    patience: int | None = None  # early stopping; needs validation examples
    class_weights: bool = False
    label_smoothing: float = 0.0
    weight_averaging: bool = False
    augmentation: Augmentation | None = None


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Build and train networks inside this for a result that depends on the seed alone.

    PyTorch has one generator per process, and the app fits models from several threads.
    """
    with _GENERATOR_LOCK, torch.random.fork_rng(devices=[]):
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        torch.manual_seed(seed)
        try:
            yield
        finally:
            torch.set_num_threads(threads)


def tensor(values: np.ndarray) -> Tensor:
    return torch.from_numpy(np.array(values, dtype=np.float32, order="C"))


def predict(forward: Callable[[Tensor], Tensor], x: np.ndarray, batch: int = 1024) -> np.ndarray:
    """Run a trained network, or one of its methods, in batches that fit the processor's cache."""
    with torch.inference_mode():
        return torch.cat([forward(part) for part in tensor(x).split(batch)]).double().numpy()


def classify(network: nn.Module, x: Tensor, y: Tensor, criterion: Criterion) -> Tensor:
    return criterion(network(x), y)


def train(
    network: nn.Module,
    draw: Callable[[np.random.Generator], Examples],
    recipe: Recipe,
    *,
    objective: Objective = classify,
    validation: Examples | None = None,
) -> list[dict[str, float]]:
    """Train in place, inside `seeded`, and return each epoch's losses.

    `draw` gives one epoch's inputs and labels, so that each epoch may blank or sample afresh. By
    default the network's output is read as log odds.
    """
    rng = np.random.default_rng(int(torch.randint(2**31, ())))
    optimiser = OPTIMISERS[recipe.optimiser](
        [weight for weight in network.parameters() if weight.requires_grad],
        lr=recipe.learning_rate,
        weight_decay=recipe.weight_decay,
    )
    advance = _schedule(optimiser, recipe)
    descent = round(recipe.epochs * (_AVERAGING_STARTS if recipe.weight_averaging else 1))
    history: list[dict[str, float]] = []

    def run_epoch() -> Tensor:
        x, y = map(tensor, resample(*draw(rng), recipe.augmentation, rng))
        criterion = _criterion(y, recipe)
        network.train()
        # Equal batches, so that batch normalisation never meets a stray row or two.
        batches = torch.randperm(len(x)).tensor_split(max(1, len(x) // recipe.batch_size))
        total = 0.0
        for rows in batches:
            optimiser.zero_grad()
            batch = augment_batch(x[rows], y[rows], recipe.augmentation)
            loss = objective(network, *batch, criterion)
            loss.backward()
            optimiser.step()
            total += loss.item()
        network.eval()
        history.append({"training": total / len(batches)})
        if validation is not None:
            with torch.no_grad():
                loss = objective(network, tensor(validation[0]), tensor(validation[1]), criterion)
            history[-1]["validation"] = loss.item()
        return x

    best_loss, best_epoch, best_weights = np.inf, 0, None
    for epoch in range(descent):
        run_epoch()
        watched = history[-1].get("validation", history[-1]["training"])
        advance(watched)
        if recipe.patience is None:
            continue
        if watched < best_loss - _MIN_IMPROVEMENT:
            best_loss, best_epoch = watched, epoch
            best_weights = copy.deepcopy(network.state_dict())
        elif epoch - best_epoch >= recipe.patience:
            break
    if best_weights is not None:
        network.load_state_dict(best_weights)

    if descent < recipe.epochs:
        optimiser.param_groups[0]["lr"] = _AVERAGING_RATE
        average = swa_utils.AveragedModel(network)
        for _ in range(recipe.epochs - descent):
            inputs = run_epoch()
            average.update_parameters(network)
        network.load_state_dict(average.module.state_dict())
        swa_utils.update_bn([inputs], network)
    network.zero_grad()
    return history


def _criterion(labels: Tensor, recipe: Recipe) -> Criterion:
    share = float(labels.mean().clamp(0.01, 0.99))

    def criterion(log_odds: Tensor, y: Tensor) -> Tensor:
        weight = (y / share + (1 - y) / (1 - share)) / 2 if recipe.class_weights else None
        target = y * (1 - recipe.label_smoothing) + recipe.label_smoothing / 2
        return nn.functional.binary_cross_entropy_with_logits(log_odds, target, weight)

    return criterion


def _schedule(optimiser: torch.optim.Optimizer, recipe: Recipe) -> Callable[[float], None]:
    """A function to call with the watched loss at the end of each epoch."""
    if recipe.schedule == "plateau":
        return lr_scheduler.ReduceLROnPlateau(optimiser, factor=0.5, patience=3).step
    scheduler: lr_scheduler.LRScheduler
    if recipe.schedule == "restarts":
        # Ours: the paper's period is 10 epochs. By default it scales with the length of training,
        # which then always ends at the bottom of a cycle.
        first = recipe.period or max(1, -(-recipe.epochs // 3))
        scheduler = lr_scheduler.CosineAnnealingWarmRestarts(optimiser, first, 2, eta_min=1e-6)
    else:
        decay = 0.5 if recipe.schedule == "step" else 1.0
        scheduler = lr_scheduler.StepLR(optimiser, max(1, recipe.epochs // 4), decay)
    return lambda _loss: scheduler.step()
