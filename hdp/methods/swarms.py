"""Two rival swarms of Netra et al. (doi:10.1038/s41598-025-15938-1), who give no equations.

Each is a generator: it yields a position, and is sent that position's cost.
"""

from collections.abc import Generator
from dataclasses import dataclass
from itertools import cycle

import numpy as np

Moves = Generator[np.ndarray, float, None]

_REMORA_FACTOR = 0.1
_BATHING_RADIUS = 0.1  # as a share of the box, at the start


@dataclass
class Swarm:
    """What the members know. Whoever evaluates their moves keeps `best` and `progress` current."""

    low: np.ndarray
    high: np.ndarray
    members: np.ndarray
    costs: np.ndarray
    best: np.ndarray
    progress: float = 0.0  # the share of the evaluations that is spent

    def inside(self, position: np.ndarray) -> np.ndarray:
        return np.clip(position, self.low, self.high)


def remora(swarm: Swarm, rng: np.random.Generator) -> Moves:
    """The Remora Optimization Algorithm of Jia et al. (doi:10.1016/j.eswa.2021.115665).

    A remora rides a sailfish or a whale, then tries a step of its own. If that is better it takes
    it and picks a host anew; otherwise it feeds close to its host.

    Ours: the equations are those of published implementations, as we do not have the paper. The
    whale's spiral is centred on the best position.
    """
    count, width = swarm.members.shape
    on_sailfish = [rng.random() < 0.5 for _ in range(count)]
    for index in cycle(range(count)):
        before, best = swarm.members[index].copy(), swarm.best
        if on_sailfish[index]:
            other = swarm.members[rng.integers(count)]
            ridden = best - (rng.random(width) * (best + other) / 2 - other)
        else:
            turn = 1 - rng.random() * (2 + swarm.progress)
            ridden = best + np.abs(best - before) * np.exp(turn) * np.cos(2 * np.pi * turn)
        ridden = swarm.inside(ridden)
        tried = swarm.inside(ridden + (ridden - before) * rng.normal(size=width))
        if (yield ridden) > (yield tried):
            swarm.members[index], on_sailfish[index] = tried, rng.random() < 0.5
        else:
            reach = 2 * (1 - swarm.progress) * rng.uniform(-1, 1)
            fed = ridden + reach * (ridden - _REMORA_FACTOR * swarm.best)
            swarm.members[index] = swarm.inside(fed)


def bison(swarm: Swarm, rng: np.random.Generator) -> Moves:
    """African Bison Optimization, of Zhao et al. (doi:10.32604/cmc.2024.050523).

    Ours: every equation. We have only the abstract, which names five behaviours. A hungry bison
    *forages* toward the best position, and hunger fades as the search goes on. A fed one *bathes*
    close to that position, or *jousts* with another and *mates*: the calf lies near the winner. A
    move is kept if it helps. After each round, the worst is *eliminated* for a newcomer.
    """
    members, costs = swarm.members, swarm.costs
    count, width = members.shape
    while True:
        for index in range(count):
            x, rival = members[index], (index + rng.integers(1, count)) % count
            if rng.random() > swarm.progress:
                moved = x + rng.random(width) * (swarm.best - x)
                moved += rng.uniform(-1, 1, width) * (members[rival] - x)
            elif rng.random() < 0.5:
                radius = _BATHING_RADIUS * (1 - swarm.progress) * (swarm.high - swarm.low)
                moved = swarm.best + radius * rng.normal(size=width)
            else:
                winner, loser = members[sorted((index, rival), key=costs.__getitem__)]
                moved = winner + rng.uniform(-0.5, 0.5, width) * (loser - winner)
            moved = swarm.inside(moved)
            if (cost := (yield moved)) < costs[index]:
                members[index], costs[index] = moved, cost
        worst = costs.argmax()
        members[worst] = rng.uniform(swarm.low, swarm.high)
        costs[worst] = yield members[worst].copy()
