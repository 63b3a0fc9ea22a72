"""The multi-view autoencoder of Altufaili and Shleej (doi:10.21203/rs.3.rs-8256525/v1)."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import torch
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from torch import nn

from hdp.methods.calibration import to_log_odds
from hdp.methods.exhibit import Exhibit
from hdp.methods.nets import dense
from hdp.methods.nets.trainer import Examples, Recipe, train
from hdp.methods.network import Draw, Network
from hdp.methods.plain import fit_model, xgboost_classifier
from hdp.methods.registry import METHODS
from hdp.methods.space import Between, Choice, Params, Space


def confidence_weights(risks: np.ndarray) -> np.ndarray:
    """Each member's weight for each patient, from risks of shape (members, patients).

    Ours: equation 3 omits the confidence that the prose describes. We follow the prose, and take
    confidence to be the probability of the class that the member favours.
    """
    confidence = np.maximum(risks, 1 - risks)
    return confidence / confidence.sum(axis=0)


class MultiView(Network):
    """An autoencoder per view, a gate on the joined codes, then three confidence-weighted models.

    Ours: equation 2 has one weight vector while the prose wants weights per patient, so the gate
    is a small network trained on the label. Layer sizes and the trees' settings are ours too.
    The fixed settings are the paper's ablations.
    """

    space: ClassVar[Space] = {"code": Choice(8, 16), "leaf": Between(6, 1, 15)}
    fixed: ClassVar[Params] = {
        **Network.fixed,
        "learning_rate": 0.005,
        "weight_decay": 0.01,
        "one_view": False,
        "gate": "patient",  # or "fixed", or "none"
        "weighting": "confidence",  # or "equal"
        "members": ["extra_trees", "forest", "xgboost"],
    }
    network_: dense.MultiView
    trials = 3
    max_rows = 3000

    def build(self, inputs: int, settings: dict[str, Any]) -> nn.Module:
        fields = [self.task.fields[owner] for owner in self.imputer_.owner]
        views = np.array(["all" if settings["one_view"] else field.view for field in fields])
        self.views_ = list(dict.fromkeys(views.tolist()))
        columns = [np.flatnonzero(views == view).tolist() for view in self.views_]
        return dense.MultiView(views=columns, code=settings["code"], gate=settings["gate"])

    def learn(self, draw: Draw, recipe: Recipe, validation: Examples | None) -> None:
        unsupervised = replace(recipe, learning_rate=0.01, weight_decay=1e-5)
        train(self.network_, draw, unsupervised, objective=dense.reconstruct)
        self.network_.encoders.requires_grad_(False)
        super().learn(draw, recipe, validation)
        # In single precision a code's last digit varies with the batch, and can cross a split.
        self.network_.double()

    def _fit(self, codes: np.ndarray, outcomes: np.ndarray, groups: np.ndarray | None) -> None:
        super()._fit(codes, outcomes, groups)
        filled, labels = self._with_copies(codes, outcomes)
        leaf = self.settings["leaf"] * len(labels) // len(outcomes)
        members = {
            "extra_trees": ExtraTreesClassifier(60, min_samples_leaf=leaf, max_features=0.3),
            "forest": RandomForestClassifier(40, min_samples_leaf=leaf, max_samples=0.6),
            "xgboost": xgboost_classifier(
                n_estimators=80, max_depth=2, learning_rate=0.05, colsample_bynode=0.3, max_bin=64
            ),
        }
        recalibrated = self._recalibrated(filled)
        self.members_ = {
            name: fit_model(members[name], recalibrated, labels, self.seed)
            for name in self.settings["members"]
        }

    def _recalibrated(self, filled: np.ndarray) -> np.ndarray:
        with torch.inference_mode():
            return self.network_.recalibrated(torch.tensor(filled)).float().numpy()

    def _members(self, filled: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Their risks and their weights."""
        codes = self._recalibrated(filled)
        risks = np.array([member.predict_proba(codes)[:, 1] for member in self.members_.values()])
        if self.settings["weighting"] == "equal":
            return risks, np.full(risks.shape, 1 / len(risks))
        return risks, confidence_weights(risks)

    def log_odds(self, filled: np.ndarray) -> np.ndarray:
        risks, weights = self._members(filled)
        return to_log_odds((risks * weights).sum(axis=0))

    def exhibits(self, filled: np.ndarray) -> list[Exhibit]:
        with torch.inference_mode():
            codes = torch.cat(self.network_.codes(torch.tensor(filled)), dim=1)
            gate = self.network_.weights(codes).reshape(len(self.views_), -1).mean(1).numpy()
        risks, weights = self._members(filled)
        labels = [METHODS[name].label for name in self.members_]
        return [
            Exhibit(
                "parts",
                "Gate",
                "How far the gate opens for this patient, as a mean over each view’s code.",
                pd.DataFrame({"weight": gate}, [view.capitalize() for view in self.views_]),
            ),
            Exhibit(
                "members",
                "Members’ confidence",
                "The further a member’s risk is from 50%, the more it counts for this patient.",
                pd.DataFrame({"risk": risks[:, 0], "weight": weights[:, 0]}, labels),
            ),
        ]
