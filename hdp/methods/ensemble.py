"""Our ensemble: the few methods that keep a task's directions, weighted on the inner folds.

Picking the best of many methods on a few hundred patients mostly picks luck, and one member that
may go against a direction would let the whole blend do so.
"""

from typing import ClassVar

import numpy as np
import scipy
from scipy.special import softmax

from hdp.methods.blend import Blend
from hdp.methods.calibration import FIRM_PRECISION
from hdp.methods.search import gain_lower_bound
from hdp.methods.space import Params
from hdp.methods.training_part import TrainingPart

_SHRINKAGE = 1.5  # the pull toward equal weights, in units of one patient's log loss
_EVIDENCE = 4.0  # standard errors by which a member must trail the best to be left out


class Ensemble(Blend):
    fixed: ClassVar[Params] = {"pooling": "log_odds"}
    calibration_precision = FIRM_PRECISION
    title = "Members of the ensemble"

    @classmethod
    def weigh(cls, part: TrainingPart) -> dict[str, float]:
        losses = {name: part.losses(member.held_out) for name, member in part.members.items()}
        best = min(losses.values(), key=np.mean)
        held_out = {
            name: member.held_out
            for name, member in part.members.items()
            if gain_lower_bound(losses[name], best, _EVIDENCE) <= 0
        }

        def weights(scores: np.ndarray) -> dict[str, float]:
            return dict(zip(held_out, softmax(scores), strict=True))

        def loss(scores: np.ndarray) -> float:
            pooled = cls.pool(weights(scores), held_out)
            return part.losses(pooled).sum() + _SHRINKAGE * scores @ scores

        options = {"eps": 1e-3, "ftol": 1e-6}
        equal = np.zeros(len(held_out))
        return weights(scipy.optimize.minimize(loss, equal, method="L-BFGS-B", options=options).x)
