"""Methods made of other methods: a weighted mean of their calibrated risks."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy.special import expit

from hdp.methods.base import Classifier
from hdp.methods.calibration import Platt, to_log_odds
from hdp.methods.exhibit import Exhibit
from hdp.methods.numbers import Numbers, under, within
from hdp.methods.registry import METHODS, method_of
from hdp.methods.space import Params
from hdp.methods.training_part import TrainingPart, Tuned

Fitter = Callable[[str, Params], Classifier]


def member_weights(params: Params) -> dict[str, float]:
    return {name: member["weight"] for name, member in params["members"].items()}


def describe(weights: Mapping[str, float], tuned: Mapping[str, Tuned]) -> Params:
    """A blend's JSON. It holds its members' own, so that it can be refitted by itself."""
    members = {
        name: {
            "weight": round(float(weight), 4),
            "params": tuned[name].params,
            "calibration": list(tuned[name].calibration),
        }
        for name, weight in weights.items()
    }
    return {"members": members}


class Blend(Classifier):
    """Without `params`, its members are the registry's, at their defaults and equal weights."""

    fixed: ClassVar[Params] = {"pooling": "risks"}  # or "log_odds": what is averaged
    title: ClassVar[str] = "Members"
    max_rows = 10**9  # each member subsamples for itself

    @classmethod
    def search(cls, part: TrainingPart) -> Params:
        return describe(cls.weigh(part), part.members)

    @classmethod
    def weigh(cls, part: TrainingPart) -> dict[str, float]:
        return dict.fromkeys(part.members, 1 / len(part.members))

    @classmethod
    def pool(
        cls, weights: Mapping[str, float], log_odds: Mapping[str, np.ndarray], pooling: str = ""
    ) -> np.ndarray:
        """Members' calibrated log odds to the blend's."""
        stacked, shares = np.array([log_odds[name] for name in weights]), list(weights.values())
        if (pooling or cls.fixed["pooling"]) == "log_odds":
            return np.average(stacked, axis=0, weights=shares)
        return to_log_odds(np.average(expit(stacked), axis=0, weights=shares))

    @property
    def settings(self) -> dict[str, Any]:
        settings = super().settings
        if "members" not in settings:
            names = method_of(type(self)).members
            untuned = dict.fromkeys(names, Tuned({}, Platt(), np.empty(0)))
            settings |= describe(dict.fromkeys(names, 1 / len(names)), untuned)
        return settings

    def assemble(self, fitted: Fitter) -> Self:
        """Take members that were fitted elsewhere, all on the same rows."""
        members = self.settings["members"]
        self.members_ = {name: fitted(name, member["params"]) for name, member in members.items()}
        first = next(iter(self.members_.values()))
        self.classes_, self.imputer_ = getattr(self, "classes_", np.array([0, 1])), first.imputer_
        self.n_features_in_ = len(self.task.fields)
        return self

    def _fit(self, codes: np.ndarray, outcomes: np.ndarray, groups: np.ndarray | None) -> None:
        def fit(name: str, params: Params) -> Classifier:
            params = {"directed": self.settings["directed"], **params}  # they share one imputer
            member = METHODS[name].estimator_class(self.task, params, self.seed)
            return member.fit(codes, outcomes, groups)

        self.assemble(fit)

    @property
    def all_settings(self) -> Params:
        members = {
            name: member | {"params": self.members_[name].all_settings}
            for name, member in self.settings["members"].items()
        }
        return self.settings | {"members": members}

    def to_numbers(self) -> Numbers | None:
        numbers: Numbers = {}
        for name, member in self.members_.items():
            if (own := member.to_numbers()) is None:
                return None
            numbers |= under(name, own)
        return numbers

    def _restore(self, numbers: Numbers) -> None:
        def restore(name: str, params: Params) -> Classifier:
            member = METHODS[name].estimator_class(self.task, params, self.seed)
            return member.restore(self.imputer_, within(name, numbers))

        self.assemble(restore)

    def member_log_odds(self, filled: np.ndarray) -> dict[str, np.ndarray]:
        return {
            name: Platt(*member["calibration"])(self.members_[name].log_odds(filled))
            for name, member in self.settings["members"].items()
        }

    def log_odds(self, filled: np.ndarray) -> np.ndarray:
        settings = self.settings
        return self.pool(
            member_weights(settings), self.member_log_odds(filled), settings["pooling"]
        )

    def exhibits(self, filled: np.ndarray) -> list[Exhibit]:
        """Its members' own, then their risks and weights."""
        own = [
            exhibit.calibrated(member["calibration"][0])
            for name, member in self.settings["members"].items()
            for exhibit in self.members_[name].exhibits(filled)
        ]
        risks = {name: expit(value[0]) for name, value in self.member_log_odds(filled).items()}
        table = pd.DataFrame({"risk": risks, "weight": member_weights(self.settings)})
        labelled = table.rename(index=lambda name: METHODS[name].label)
        note = "The risk is a weighted mean of these, calibrated again and adjusted for any gaps."
        return [*own, Exhibit("members", self.title, note, labelled)]


def vote_note(risks: np.ndarray) -> str:
    return (
        f"{(risks >= 0.5).sum()} of {len(risks)} members vote for the outcome. The paper reports "
        "the majority; the risk shown is the calibrated mean of their probabilities."
    )


class Vote(Blend):
    """EHAD (doi:10.1038/s41598-025-18129-0): an SVM, a (64, 32) network and an LSTM vote.

    Ours: a vote is no risk, so the risk is the mean of the members' probabilities, and the members
    are the registry's tuned ones. The paper says both that it used SMOTE and that it did not; we
    use none.
    """

    def calls(self, filled: np.ndarray) -> np.ndarray:
        """The majority vote, as in the paper."""
        log_odds = self.member_log_odds(filled)
        return np.mean([value >= 0 for value in log_odds.values()], axis=0) > 0.5

    def exhibits(self, filled: np.ndarray) -> list[Exhibit]:
        table = super().exhibits(filled)[-1].table
        return [Exhibit("members", "Votes", vote_note(table["risk"].to_numpy()), table)]


class WithAutoencoder(Blend):
    """Equation 7 of Rathod et al. (doi:10.1371/journal.pone.0348670).

    Ours: the weight is the best of 0.3 to 0.7 on the inner folds.
    """

    @classmethod
    def weigh(cls, part: TrainingPart) -> dict[str, float]:
        held_out = {name: member.held_out for name, member in part.members.items()}
        shares = (0.5, 0.4, 0.6, 0.3, 0.7)
        options = [dict(zip(held_out, (share, 1 - share), strict=True)) for share in shares]
        return min(options, key=lambda weights: part.loss(cls.pool(weights, held_out)))


class MlpWithAutoencoder(WithAutoencoder):
    pass


class CnnWithAutoencoder(WithAutoencoder):
    pass


class TransformerWithAutoencoder(WithAutoencoder):
    pass
