"""EAVSRO and its rivals behind one call, so that they can be compared at equal cost."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike

from hdp.methods import swarms
from hdp.methods.eavsro import Optimum, Variant, minimise

Cost = Callable[[np.ndarray], float]

_VARIANTS: dict[str, Variant] = {
    "EAVSRO": "eavsro",
    "Random step (SRO)": "sro",
    "Northern Goshawk": "goshawk",
}
_SWARMS = {"Remora": swarms.remora, "African Bison": swarms.bison}
OPTIMISERS = (*_VARIANTS, *_SWARMS, "Random search", "TPE")


class _Spent(Exception):
    """Stops an optimiser in the middle of a round."""


class _Trail:
    """A cost that records where it was asked, and answers only so many times."""

    def __init__(self, cost: Cost, limit: int) -> None:
        self.cost, self.limit = cost, limit
        self.positions: list[np.ndarray] = []
        self.costs: list[float] = []

    def __call__(self, position: np.ndarray) -> float:
        if len(self.costs) == self.limit:
            raise _Spent
        self.positions.append(position.copy())
        self.costs.append(self.cost(position))
        return self.costs[-1]

    @property
    def best(self) -> np.ndarray:
        return self.positions[np.argmin(self.costs)]


def minimise_with(
    name: str,
    cost: Cost,
    low: ArrayLike,
    high: ArrayLike,
    *,
    population: int = 10,
    iterations: int = 50,
    seed: int = 0,
) -> Optimum:
    """Minimise with one of `OPTIMISERS`, in exactly the evaluations that EAVSRO would make.

    All but TPE start from the same members for the same seed.
    """
    trail, rng = _Trail(cost, population * (1 + iterations)), np.random.default_rng(seed)
    low, high = np.asarray(low, dtype=float), np.asarray(high, dtype=float)
    with suppress(_Spent):
        if variant := _VARIANTS.get(name):
            rounds = -(-iterations // 2) if variant == "goshawk" else iterations  # two steps each
            effort = {"population": population, "iterations": rounds, "seed": seed}
            minimise(trail, low, high, variant=variant, **effort)
        elif name in _SWARMS:
            members = rng.uniform(low, high, (population, len(low)))
            costs = np.array([trail(member) for member in members])
            swarm = swarms.Swarm(low, high, members, costs, trail.best)
            _follow(_SWARMS[name](swarm, rng), swarm, trail)
        elif name == "Random search":
            for position in rng.uniform(low, high, (trail.limit, len(low))):
                trail(position)
        elif name == "TPE":
            _tpe(trail, low, high, seed)
        else:
            raise ValueError(f"There is no optimiser {name!r}.")
    return Optimum(trail.best, min(trail.costs), np.minimum.accumulate(trail.costs))


def _follow(moves: swarms.Moves, swarm: swarms.Swarm, trail: _Trail) -> None:
    position = next(moves)
    while True:
        cost = trail(position)
        swarm.best, swarm.progress = trail.best, len(trail.costs) / trail.limit
        position = moves.send(cost)


def _tpe(trail: _Trail, low: np.ndarray, high: np.ndarray, seed: int) -> None:
    import optuna

    def objective(trial: optuna.Trial) -> float:
        box = enumerate(zip(low, high, strict=True))
        return trail(np.array([trial.suggest_float(str(axis), *ends) for axis, ends in box]))

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    study.optimize(objective, trail.limit)
