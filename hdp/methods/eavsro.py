"""EAVSRO, the population optimiser of Netra et al. (doi:10.1038/s41598-025-15938-1)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

Variant = Literal["eavsro", "sro", "goshawk"]


@dataclass(frozen=True)
class Optimum:
    position: np.ndarray
    cost: float
    history: np.ndarray  # the best cost so far, after each evaluation


def adaptive_step(current: float, costs: np.ndarray) -> float:
    """Equation 2. Ours: the paper's three symbols are read as current, worst and best cost."""
    total = current + costs.max() + costs.min()
    return float(costs.max() / total) if total > 0 else 0.5


def minimise(
    cost: Callable[[np.ndarray], float],
    low: ArrayLike,
    high: ArrayLike,
    *,
    population: int = 10,
    iterations: int = 50,
    seed: int = 0,
    variant: Variant = "eavsro",
    start: ArrayLike | None = None,
) -> Optimum:
    """Minimise a finite, non-negative cost within a box.

    Each member moves toward a better random partner or away from a worse one (equation 1), and
    keeps the move if it helps. `sro` draws the step at random, as the paper's baseline does;
    `goshawk` adds the local second phase of Northern Goshawk Optimization, and so evaluates twice
    per member and iteration. `start` replaces the first random member.
    """
    rng = np.random.default_rng(seed)
    low, high = np.asarray(low, dtype=float), np.asarray(high, dtype=float)
    members = rng.uniform(low, high, (population, len(low)))
    if start is not None:
        members[0] = start
    evaluated = [cost(member) for member in members]
    costs = np.array(evaluated, dtype=float)

    def attempt(index: int, position: np.ndarray) -> None:
        position = np.clip(position, low, high)
        evaluated.append(cost(position))
        if evaluated[-1] < costs[index]:
            members[index], costs[index] = position, evaluated[-1]

    for iteration in range(iterations):
        for index in range(population):
            partner = (index + rng.integers(1, population)) % population
            x, prey = members[index], members[partner]
            step = adaptive_step(costs[index], costs) if variant == "eavsro" else rng.random(len(x))
            if costs[partner] < costs[index]:
                attempt(index, x + step * (prey - rng.integers(1, 3, len(x)) * x))
            else:
                attempt(index, x + step * (x - prey))
            if variant == "goshawk":
                radius = 0.02 * (1 - iteration / iterations)
                attempt(index, members[index] * (1 + radius * rng.uniform(-1, 1, len(x))))

    best = int(costs.argmin())
    return Optimum(members[best], float(costs[best]), np.minimum.accumulate(evaluated))
