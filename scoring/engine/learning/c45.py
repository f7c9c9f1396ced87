"""Quinlan's C4.5 for numeric attributes: splits by gain ratio, then error-based pruning."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv, entr
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data


@dataclass(frozen=True)
class Node:
    counts: np.ndarray  # training cases of each class
    feature: int = -1
    threshold: float = np.nan
    children: tuple["Node", ...] = ()  # at or below the threshold, then above it

    @property
    def leaves(self) -> list["Node"]:
        return [leaf for child in self.children for leaf in child.leaves] or [self]


def entropy(counts: ArrayLike) -> np.ndarray:
    """In bits, along the last axis."""
    counts = np.asarray(counts, dtype=float)
    return entr(counts / counts.sum(axis=-1, keepdims=True)).sum(axis=-1) / np.log(2)


def gain(branches: np.ndarray) -> np.ndarray:
    """Information gained by a split, from its (..., branches, classes) counts."""
    sizes = branches.sum(axis=-1)
    return entropy(branches.sum(axis=-2)) - (sizes * entropy(branches)).sum(axis=-1) / sizes.sum(axis=-1)


def gain_ratio(branches: np.ndarray) -> np.ndarray:
    return gain(branches) / entropy(branches.sum(axis=-1))


def predicted_errors(counts: np.ndarray, confidence: float) -> float:
    """A leaf's size times the upper confidence limit of its error rate."""
    size = counts.sum()
    errors = size - counts.max()
    return float(size * betaincinv(errors + 1, size - errors, 1 - confidence))


class C45Classifier(ClassifierMixin, BaseEstimator):
    """`full_tree_` is the tree as grown, and `tree_` the one that predicts."""

    def __init__(self, prune: bool = True, confidence: float = 0.25, min_cases: int = 2) -> None:
        self.prune = prune
        self.confidence = confidence
        self.min_cases = min_cases

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        X, y = validate_data(self, X, y)
        self.classes_ = np.unique(y)
        members = (y[:, None] == self.classes_).astype(int)
        self.full_tree_ = self._grow(X, members)
        self.tree_ = self._pruned(self.full_tree_, X, members) if self.prune else self.full_tree_
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        check_is_fitted(self)
        counts = []
        for row in validate_data(self, X, reset=False):
            node = self.tree_
            while node.children:
                node = node.children[int(row[node.feature] > node.threshold)]
            counts.append(node.counts + 1)  # Laplace's correction: a small leaf is less sure
        return np.array(counts) / np.sum(counts, axis=1, keepdims=True)

    def predict(self, X: np.ndarray) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def _grow(self, X: np.ndarray, members: np.ndarray) -> Node:
        cuts = [cut for feature in range(X.shape[1]) if (cut := self._best_cut(X, members, feature))]
        if not cuts:
            return Node(members.sum(axis=0))
        # The ratio alone would favour cuts that split off almost nothing.
        mean_gain = np.mean([gain(branches) for _, _, branches in cuts])
        feature, threshold, _ = max(
            (cut for cut in cuts if gain(cut[2]) >= mean_gain - 1e-12), key=lambda cut: gain_ratio(cut[2])
        )
        below = X[:, feature] <= threshold
        children = tuple(self._grow(X[side], members[side]) for side in (below, ~below))
        return Node(members.sum(axis=0), feature, threshold, children)

    def _best_cut(self, X: np.ndarray, members: np.ndarray, feature: int) -> tuple[int, float, np.ndarray] | None:
        """The feature, its most informative threshold and the counts either side; None if none informs."""
        order = X[:, feature].argsort(kind="stable")
        values = X[order, feature]
        sizes = np.arange(1, len(values))
        places = np.flatnonzero((values[:-1] < values[1:]) & (np.minimum(sizes, sizes[::-1]) >= self.min_cases))
        below = members[order].cumsum(axis=0)[places]
        branches = np.stack([below, members.sum(axis=0) - below], axis=1)
        gains = gain(branches)
        if gains.max(initial=0) < 1e-12:
            return None
        best = gains.argmax()
        return feature, float(values[places[best] : places[best] + 2].mean()), branches[best]

    def _pruned(self, node: Node, X: np.ndarray, members: np.ndarray) -> Node:
        """Of a leaf, the largest branch raised, and the subtree, the simplest with the fewest errors."""
        leaf = Node(members.sum(axis=0))
        if not node.children:
            return leaf
        below = X[:, node.feature] <= node.threshold
        children = tuple(
            self._pruned(child, X[side], members[side])
            for child, side in zip(node.children, (below, ~below), strict=True)
        )
        largest = max(children, key=lambda child: child.counts.sum())
        choices = [leaf, self._pruned(largest, X, members), replace(node, counts=leaf.counts, children=children)]
        return min(choices, key=self._errors)

    def _errors(self, node: Node) -> float:
        return sum(predicted_errors(leaf.counts, self.confidence) for leaf in node.leaves)
