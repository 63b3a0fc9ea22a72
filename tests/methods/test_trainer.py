from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from torch import nn

from hdp.methods.nets.trainer import Recipe, predict, seeded, train

RNG = np.random.default_rng(0)
X = RNG.normal(size=(300, 3))
Y = (X[:, 0] > 0.8).astype(int)


def trained(seed=0, outcomes=Y, validation=None, **recipe):
    with seeded(seed):
        network = nn.Sequential(nn.Linear(3, 1), nn.Flatten(0))
        recipe = Recipe(**{"epochs": 24, "learning_rate": 0.1, "weight_decay": 0, **recipe})
        history = train(network, lambda _: (X, outcomes), recipe, validation=validation)
    return expit(predict(network, X)), history


@pytest.mark.parametrize(
    "option",
    [
        *({"schedule": name} for name in ("constant", "plateau", "step")),
        *({"augmentation": name} for name in ("smoteenn", "noise", "mixup", "feature_dropout")),
        *({"optimiser": name} for name in ("sgd", "rmsprop", "adagrad")),
        {"weight_averaging": True},
        {"period": 3},
    ],
    ids=str,
)
def test_each_option_changes_the_fit_and_still_learns(option):
    risks = trained(**option)[0]
    assert roc_auc_score(Y, risks) > 0.97
    assert np.abs(risks - trained()[0]).max() > 1e-3


def test_class_weights_and_label_smoothing_move_the_optimum_where_theory_says():
    unrelated = (RNG.random(300) < 0.2).astype(int)
    share = unrelated.mean()
    assert trained(outcomes=unrelated)[0].mean() == pytest.approx(share, abs=0.02)
    assert trained(outcomes=unrelated, class_weights=True)[0].mean() == pytest.approx(0.5, abs=0.03)
    smoothed = trained(outcomes=unrelated, label_smoothing=0.4)[0].mean()
    assert smoothed == pytest.approx(0.6 * share + 0.2, abs=0.02)


def test_adamw_shrinks_weights_far_less_than_an_l2_penalty_of_the_same_size():
    spreads = [trained(optimiser=name, weight_decay=0.1)[0].std() for name in ("adam", "adamw")]
    assert spreads[0] < 0.75 * spreads[1]
    assert spreads[1] == pytest.approx(trained()[0].std(), rel=0.15)


def test_early_stopping_ends_training_and_goes_back_to_the_best_epoch():
    risks, history = trained(validation=(X, 1 - Y), patience=2, learning_rate=0.3)
    losses = [epoch["validation"] for epoch in history]
    assert len(history) == np.argmin(losses) + 3 < 24
    assert -np.log(np.where(Y, 1 - risks, risks)).mean() == pytest.approx(min(losses), rel=1e-4)


def test_threads_do_not_share_random_numbers():
    with ThreadPoolExecutor(3) as threads:
        together = list(threads.map(lambda seed: trained(seed)[0], range(3)))
    for seed, risks in enumerate(together):
        np.testing.assert_array_equal(risks, trained(seed)[0])
