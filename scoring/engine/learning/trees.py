"""XGBoost's fitted trees, evaluated with numpy alone.

Importing XGBoost takes about a second, and its threads do not survive a fork, so scoring does
without it.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

# A leaf is its value. A split is [feature, threshold, tree below it, tree at or above it].
Tree = float | list
MOST_LEAVES = 16
ROWS_AT_ONCE = 256  # keeps the (rows, trees) work arrays in the processor's cache


class TreeSum:
    """The sum of small trees.

    Each leaf of a tree is one bit. For each feature, a table holds the leaves that a value has
    not passed; the lowest bit left after all the features is the leaf reached.
    """

    def __init__(self, trees: list[Tree], feature_count: int) -> None:
        self._values = np.zeros((len(trees), MOST_LEAVES))
        splits = [split for index, tree in enumerate(trees) for split in self._splits(index, tree)]
        self._first_leaf = np.arange(len(trees)) * MOST_LEAVES
        self._tables = []
        for feature in range(feature_count):
            mine = [split[1:] for split in splits if split[0] == feature]
            thresholds = np.unique(np.array([split[0] for split in mine], dtype=np.float32))
            allowed = np.full((len(thresholds) + 1, len(trees)), 0xFFFF, dtype=np.uint16)
            for threshold, index, leaves_below in mine:
                passed = thresholds.searchsorted(np.float32(threshold)) + 1
                allowed[passed:, index] &= 0xFFFF ^ leaves_below
            self._tables.append((thresholds, allowed))

    def _splits(self, index: int, tree: Tree) -> list[tuple[int, float, int, int]]:
        """Store a tree's leaves, and list its splits with the bits of the leaves below each threshold."""
        splits = []
        places: Iterator[int] = iter(range(MOST_LEAVES))

        def walk(node: Tree) -> int:
            if not isinstance(node, list):
                place = next(places)
                self._values[index, place] = node
                return 1 << place
            feature, threshold, below, above = node
            leaves_below = walk(below)
            splits.append((feature, threshold, index, leaves_below))
            return leaves_below | walk(above)

        walk(tree)
        return splits

    def __call__(self, features: np.ndarray) -> np.ndarray:
        columns = features.astype(np.float32).T  # XGBoost compares in single precision
        rows = [
            thresholds.searchsorted(column, side="right")
            for (thresholds, _), column in zip(self._tables, columns, strict=True)
        ]
        total = np.empty(len(features))
        for start in range(0, len(features), ROWS_AT_ONCE):
            part = slice(start, start + ROWS_AT_ONCE)
            leaves = self._tables[0][1][rows[0][part]]
            for (_, allowed), row in zip(self._tables[1:], rows[1:], strict=True):
                leaves &= allowed[row[part]]
            lowest_bit = np.bitwise_count(~leaves & (leaves - 1))
            total[part] = self._values.take(self._first_leaf + lowest_bit).sum(axis=1)
        return total


def read_tree(node: dict[str, Any]) -> Tree:
    """From XGBoost's dump of it as JSON."""
    if "leaf" in node:
        return round(node["leaf"], 6)
    children = {child["nodeid"]: read_tree(child) for child in node["children"]}
    return [int(node["split"][1:]), node["split_condition"], children[node["yes"]], children[node["no"]]]
