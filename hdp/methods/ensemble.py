"""Our ensemble: a few registry methods, chosen and weighted on the inner folds."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from hdp.methods.blend import Blend, pool
from hdp.methods.registry import METHODS
from hdp.methods.search import Inner

MAX_MEMBERS = 4
MAX_COST = 24  # microseconds a row: an exact explanation scores 8,192 rows
_SHRINKAGE = 2.0  # the pull toward equal weights, in units of one patient's log loss


def _fits(name: str) -> set[str]:
    members = METHODS[name].members
    return set().union(*map(_fits, members)) if members else {name}


def _allowed(names: list[str]) -> bool:
    fits = [fit for name in names for fit in _fits(name)]
    return len(set(fits)) == len(fits) and sum(METHODS[fit].cost for fit in fits) <= MAX_COST


class Ensemble(Blend):
    title = "Members of the ensemble"

    @classmethod
    def weigh(cls, inner: Inner) -> dict[str, float]:
        held_out = {name: member.held_out for name, member in inner.members.items()}

        def loss(names: list[str], shares: np.ndarray) -> float:
            return inner.loss(pool(dict(zip(names, shares, strict=True)), held_out))

        chosen: list[str] = []
        while len(chosen) < MAX_MEMBERS:
            options = [[*chosen, name] for name in held_out if _allowed([*chosen, name])]
            if not options:
                break
            chosen = min(options, key=lambda names: loss(names, np.ones(len(names))))

        def penalised(scores: np.ndarray) -> float:
            return (
                inner.weights.sum() * loss(chosen, softmax(scores)) + _SHRINKAGE * scores @ scores
            )

        found = minimize(penalised, np.zeros(len(chosen)), method="Powell", tol=1e-3)
        return dict(zip(chosen, softmax(found.x), strict=True))
