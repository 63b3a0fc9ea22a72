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

    def first(self, count: int) -> "Trees":
        """As if boosting had stopped there."""
        return Trees(self.columns[:, :count], self.thresholds[:, :count], self.leaves[:count])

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


def from_xgboost(booster: Any, depth: int) -> Trees:
    trees = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]
    left, right, columns, values = (  # a value is a node's threshold, or a leaf's log odds
        np.array([node for tree in trees for node in tree[part]])
        for part in ("left_children", "right_children", "split_indices", "split_conditions")
    )
    roots = np.cumsum([0, *(len(tree["left_children"]) for tree in trees[:-1])])
    theirs, nodes = [roots], 2**depth - 1  # their node at each place; an early leaf fills all below
    for place in range(nodes):
        at = theirs[place]
        theirs += [np.where(side[at] < 0, at, roots + side[at]) for side in (left, right)]
    columns, values = columns[theirs].astype(np.int32), values[theirs].astype(np.float32)
    found = Trees(columns[:nodes], values[:nodes], values[nodes:].T.astype(float, order="C"))
    anyone = np.zeros((1, booster.num_features()))
    found.leaves[0] += booster.inplace_predict(anyone, predict_type="margin") - found.log_odds(
        anyone
    )
    return found
