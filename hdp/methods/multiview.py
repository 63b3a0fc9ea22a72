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

    Ours: equation 3 is a hard vote, and omits the confidence that the prose describes. We follow
    the prose and average probabilities, taking confidence to be that of the class favoured.
    """
    confidence = np.maximum(risks, 1 - risks)
    return confidence / confidence.sum(axis=0)


class MultiView(Network):
    """An autoencoder per view, a gate on the joined codes, then three confidence-weighted models.

    Ours: equation 2 has one weight vector while the prose wants weights per patient, so the gate
    is a small network trained on the label. Layer sizes and the trees' settings are ours too.
    The paper says that its codes compress, yet its code sizes, 8 to 64, exceed every heart view's
    width: we keep its sizes. The extra-trees selection in its introduction is absent from its
    method, so it is off. The fixed settings are the ablations, these two included.
    """

    space: ClassVar[Space] = {"code": Choice(8, 16), "leaf": Between(6, 1, 15)}
    fixed: ClassVar[Params] = {
        **Network.fixed,
        "learning_rate": 0.005,
        "weight_decay": 0.01,
        "one_view": False,
        "fields": None,  # the names of those that the views may use
        "codes": "sized",  # by `code`; or "halved", to half of each view's columns; or "none"
        "gate": "patient",  # or "fixed", or "none"
        "weighting": "confidence",  # or "equal", or "vote"
        "members": ["extra_trees", "forest", "xgboost"],  # with none, the gate's head answers
    }
    network_: dense.MultiView
    trials = 3
    max_rows = 3000

    def build(self, inputs: int, settings: dict[str, Any]) -> nn.Module:
        fields = [self.task.fields[owner] for owner in self.imputer_.owner]
        views = np.array(["all" if settings["one_view"] else field.view for field in fields])
        used = np.isin([field.name for field in fields], settings["fields"] or self.task.names)
        self.views_ = list(dict.fromkeys(views[used].tolist()))
        columns = [np.flatnonzero(used & (views == view)).tolist() for view in self.views_]
        sizes = {
            "sized": [settings["code"]] * len(columns),
            "halved": [-(-len(view) // 2) for view in columns],
            "none": None,
        }
        return dense.MultiView(views=columns, sizes=sizes[settings["codes"]], gate=settings["gate"])

    def learn(self, draw: Draw, recipe: Recipe, validation: Examples | None) -> None:
        unsupervised = replace(recipe, learning_rate=0.01, weight_decay=1e-5)
        if self.network_.encoders:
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

    def to_numbers(self) -> None:
        return None  # its forests are the library's own objects

    def _recalibrated(self, filled: np.ndarray) -> np.ndarray:
        with torch.inference_mode():
            return self.network_.recalibrated(torch.tensor(filled)).float().numpy()

    def _members(self, filled: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Their risks and their weights."""
        codes = self._recalibrated(filled)
        risks = np.array([member.predict_proba(codes)[:, 1] for member in self.members_.values()])
        if self.settings["weighting"] == "confidence":
            return risks, confidence_weights(risks)
        risks = risks.round() if self.settings["weighting"] == "vote" else risks
        return risks, np.full(risks.shape, 1 / len(risks))

    def log_odds(self, filled: np.ndarray) -> np.ndarray:
        if not self.members_:
            with torch.inference_mode():
                return self.network_(torch.tensor(filled)).numpy()
        risks, weights = self._members(filled)
        return to_log_odds((risks * weights).sum(axis=0))

    def exhibits(self, filled: np.ndarray) -> list[Exhibit]:
        with torch.inference_mode():
            codes = self.network_.codes(torch.tensor(filled))
            opened = self.network_.weights(torch.cat(codes, dim=1))[0]
            gate = [float(view.mean()) for view in opened.split([code.shape[1] for code in codes])]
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
