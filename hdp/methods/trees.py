"""Boosted trees as three arrays, which need no library to be stored or scored."""

import json
from typing import Any, NamedTuple

import numpy as np

_BLOCK = 1024  # rows, whose comparisons then stay in the processor's cache


class Trees(NamedTuple):
    """Each tree is filled out to one depth, so that node n has the children 2n + 1 and 2n + 2."""

    columns: np.ndarray  # nodes by trees
    thresholds: np.ndarray  # a row goes to the second child from this value up
    leaves: np.ndarray  # trees by leaves; one leaf of each tree adds up to the log odds

    def log_odds(self, rows: np.ndarray) -> np.ndarray:
        by_column = np.ascontiguousarray(rows.T, dtype=np.float32)
        blocks = (by_column[:, start : start + _BLOCK] for start in range(0, len(rows), _BLOCK))
        return np.concatenate([self._of_block(block) for block in blocks])

    def _of_block(self, by_column: np.ndarray) -> np.ndarray:
        """Every node is asked at once. From the bottom, each then takes its chosen child's leaf."""
        right = (by_column[self.columns] >= self.thresholds[..., None]).view(np.uint8)
        count = self.leaves.shape[1]
        leaf = np.arange(count, dtype=np.uint8)[:, None, None]
        while (nodes := len(leaf) // 2) > 0:
            leaf = leaf[::2] + right[nodes - 1 : 2 * nodes - 1] * (leaf[1::2] - leaf[::2])
        return self.leaves.take(leaf[0] + np.c_[: self.leaves.size : count]).sum(axis=0)


def from_xgboost(model: Any) -> Trees:
    fitted = json.loads(model.get_booster().save_raw("json"))["learner"]["gradient_booster"]
    trees, nodes = fitted["model"]["trees"], 2**model.max_depth - 1
    columns = np.zeros((2 * nodes + 1, len(trees)), dtype=np.int32)
    values = np.zeros(columns.shape, dtype=np.float32)  # a node's threshold, or a leaf's value
    for number, tree in enumerate(trees):
        theirs = [0]  # XGBoost's node at each of our places; an early leaf fills all below it
        for place in range(nodes):
            children = tree["left_children"][theirs[place]], tree["right_children"][theirs[place]]
            theirs += children if children[0] >= 0 else [theirs[place]] * 2
        columns[:, number] = np.take(tree["split_indices"], theirs)
        values[:, number] = np.take(tree["split_conditions"], theirs)
    found = Trees(columns[:nodes], values[:nodes], values[nodes:].T.astype(float, order="C"))
    anyone = np.zeros((1, model.n_features_in_))
    found.leaves[0] += model.predict(anyone, output_margin=True) - found.log_odds(anyone)
    return found
