import numpy as np
import pytest
from scipy.special import expit


@pytest.fixture(scope="module")
def simulated():
    """Outcomes, a calibrated model whose rounded risks tie, and a noisy, overconfident one."""
    rng = np.random.default_rng(3)
    truth = rng.normal(-0.3, 1.5, 400)
    outcomes = (rng.random(400) < expit(truth)).astype(int)
    noisy = expit(1.5 * truth + rng.normal(0.5, 2, 400))
    return outcomes, {"good": expit(truth).round(2).clip(0.01, 0.99), "noisy": noisy}
