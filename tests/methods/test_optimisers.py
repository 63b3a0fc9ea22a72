"""EAVSRO's rivals: equal effort, and each swarm's own moves."""

import numpy as np
import pytest

from hdp.methods import eavsro, swarms
from hdp.methods.optimisers import OPTIMISERS, minimise_with

LOW, HIGH = np.full(4, -5.0), np.full(4, 5.0)


def bowl(position):
    return float(((position - [1, -2, 3, 0.5]) ** 2).sum())


@pytest.mark.parametrize("iterations", [3, 4])
@pytest.mark.parametrize("name", OPTIMISERS)
def test_every_optimiser_stays_in_the_box_and_gets_the_same_evaluations(name, iterations):
    asked = []

    def cost(position):
        asked.append(position.copy())
        return bowl(position)

    found = minimise_with(name, cost, LOW, HIGH, population=4, iterations=iterations)
    assert len(asked) == 4 * (1 + iterations)
    assert np.abs(asked).max() <= 5
    np.testing.assert_allclose(found.history, np.minimum.accumulate(list(map(bowl, asked))))
    assert bowl(found.position) == found.cost == found.history[-1]


def test_eavsro_is_the_same_through_either_call():
    own = eavsro.minimise(bowl, LOW, HIGH, iterations=5, seed=3)
    shared = minimise_with("EAVSRO", bowl, LOW, HIGH, iterations=5, seed=3)
    np.testing.assert_array_equal(own.history, shared.history)


@pytest.mark.parametrize("name", ["Remora", "African Bison"])
def test_a_swarm_beats_random_search_on_a_bowl_away_from_the_origin(name):
    def median(optimiser):
        return np.median([minimise_with(optimiser, bowl, LOW, HIGH, seed=s).cost for s in range(7)])

    assert median(name) < median("Random search") / 2


def herd(progress):
    members = np.random.default_rng(0).uniform(-1, 1, (3, 4))
    costs = np.array([1.0, 3.0, 2.0])
    return swarms.Swarm(100 * LOW, 100 * HIGH, members, costs, np.full(4, 0.5), progress)


@pytest.mark.parametrize("attempt_helps", [True, False])
def test_a_remora_takes_its_own_step_only_if_that_beats_its_hosts(attempt_helps):
    swarm = herd(progress=1)  # by when feeding no longer moves it
    moves = swarms.remora(swarm, np.random.default_rng(1))
    ridden, tried = next(moves), moves.send(5)
    moves.send(4 if attempt_helps else 6)
    assert not np.allclose(ridden, tried)
    np.testing.assert_allclose(swarm.members[0], tried if attempt_helps else ridden)


def test_bison_keep_only_better_moves_and_lose_their_worst_after_each_round():
    swarm = herd(progress=0.5)
    before, moves = swarm.members.copy(), swarms.bison(swarm, np.random.default_rng(1))
    next(moves), moves.send(9)
    better, newcomer = moves.send(9), moves.send(0.5)
    moves.send(7)
    np.testing.assert_array_equal(swarm.members, [before[0], newcomer, better])
    assert swarm.costs.tolist() == [1, 7, 0.5]
