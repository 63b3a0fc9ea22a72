"""Our ensemble: a few registry methods, chosen and weighted on the inner folds.

Picking the best of 24 methods on a few hundred patients mostly picks luck, and loses to a fixed
blend. So the choice starts from five unlike methods, and any other enters only on clear evidence.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from hdp.methods.blend import Blend, pool
from hdp.methods.registry import METHODS
from hdp.methods.search import gain_lower_bound
from hdp.methods.training_part import TrainingPart

START = ("xgboost", "forest", "knn", "svm", "ann")
MAX_MEMBERS = 5
MAX_COST = 25  # microseconds a row: an exact explanation scores 8,192 rows
_EVIDENCE = 3.0  # standard errors, since about a hundred changes are tried
_SHRINKAGE = 1.5  # the pull toward equal weights, in units of one patient's log loss
_MIN_WEIGHT = 0.08
_MAX_ROWS = 8000  # enough to choose five weights by, and each change tried costs a calibration


def _fits(name: str) -> list[str]:
    members = METHODS[name].members
    return [fit for member in members for fit in _fits(member)] if members else [name]


def _cost(fits: list[str]) -> float:
    return sum(METHODS[fit].cost for fit in fits)


def _allowed(names: list[str]) -> bool:
    fits = [fit for name in names for fit in _fits(name)]
    return 0 < len(names) <= MAX_MEMBERS and len(set(fits)) == len(fits) and _cost(fits) <= MAX_COST


def _changes(chosen: list[str], candidates: list[str]) -> Iterator[list[str]]:
    """Every blend that adds, drops or swaps one member. A costly newcomer can also come in with
    only as many of the cheapest members as there is room for."""
    cheapest = sorted(chosen, key=lambda name: _cost(_fits(name)))
    for name in (name for name in candidates if name not in chosen):
        room = (size for size in range(len(chosen), 0, -1) if _allowed([*cheapest[:size], name]))
        yield [*cheapest[: next(room, 0)], name]
    for kept in [chosen, *([name for name in chosen if name != out] for out in chosen)]:
        yield kept
        yield from ([*kept, name] for name in candidates if name not in chosen)


class Ensemble(Blend):
    title = "Members of the ensemble"

    @classmethod
    def weigh(cls, part: TrainingPart) -> dict[str, float]:
        rows = np.random.default_rng(part.seed).permutation(len(part.outcomes))[:_MAX_ROWS]
        rows.sort()
        groups = None if part.groups is None else part.groups[rows]
        part = replace(part, outcomes=part.outcomes[rows], groups=groups)
        held_out = {name: member.held_out[rows] for name, member in part.members.items()}

        def losses(names: list[str], shares: np.ndarray | None = None) -> np.ndarray:
            weights = np.ones(len(names)) if shares is None else shares
            return part.losses(pool(dict(zip(names, weights, strict=True)), held_out))

        def weights_for(names: list[str]) -> dict[str, float]:
            found = minimize(
                lambda scores: losses(names, softmax(scores)).sum() + _SHRINKAGE * scores @ scores,
                np.zeros(len(names)),
                method="L-BFGS-B",
                options={"eps": 1e-3, "ftol": 1e-6},
            )
            return dict(zip(names, softmax(found.x), strict=True))

        chosen = [name for name in START if name in held_out] or list(held_out)[:1]
        while True:
            current = losses(chosen)
            options = list(filter(_allowed, _changes(chosen, list(held_out))))
            gains = [gain_lower_bound(current, losses(names), _EVIDENCE) for names in options]
            if max(gains) <= 0:
                break
            chosen = options[int(np.argmax(gains))]
        return weights_for(
            [n for n, weight in weights_for(chosen).items() if weight >= _MIN_WEIGHT]
        )
