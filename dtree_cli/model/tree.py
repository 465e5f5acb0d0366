"""A tree as flat arrays.

Nodes are numbered breadth first from the root, 0. So a node's children are consecutive, each level is a slice,
and every walk is a loop over levels.
"""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from itertools import pairwise

import numpy as np

from dtree_cli.arrays import Bools, Floats, Ints, ranges
from dtree_cli.choices import Impurity

SPREAD = -1  # in place of a branch: a row with a gap goes down all of them, in proportion to their weights
WEIGHT, MEAN, SQUARED_ERROR = range(3)  # the columns of a regression tree's statistics
_FEWEST_DIGITS = 4


class Kind(IntEnum):
    """What a node tests. A row whose value is missing takes the branch `missing` instead."""

    LEAF = 0
    THRESHOLD = 1  # branch 0: value <= threshold. Branch 1: above it.
    SUBSET = 2  # branch 0: the categories in `items`. Branch 1, the heavier: all others, unseen ones too.
    MULTIWAY = 3  # branch i: category i. An unseen category is answered from this node.
    MISSING = 4  # branch 0: any known value. Branch 1: missing.
    OBLIQUE = 5  # as THRESHOLD, on the sum of `coefficients` times the features in `items`, added in order


@dataclass(frozen=True)
class Split:
    """One node's test."""

    kind: Kind
    feature: int = -1  # for an oblique split, its first feature
    threshold: float = 0.0
    missing: int = SPREAD
    n_children: int = 2
    items: tuple[int, ...] = ()  # ascending for a subset
    coefficients: tuple[float, ...] = ()

    @property
    def features(self) -> tuple[int, ...]:
        """The features that the test reads."""
        if self.kind == Kind.LEAF:
            return ()
        return self.items if self.kind == Kind.OBLIQUE else (self.feature,)


LEAF = Split(Kind.LEAF, n_children=0)


@dataclass(frozen=True, eq=False)
class Tree:
    """The fields of `Split` with one int32 or float64 entry per node, and each node's training statistics."""

    kind: Ints
    feature: Ints
    threshold: Floats
    missing: Ints
    n_children: Ints
    item_start: Ints  # a node's items and coefficients are the slice [item_start : item_start + item_count]
    item_count: Ints
    items: Ints
    coefficients: Floats
    stats: Floats  # (nodes, classes) of class weights, or (nodes, 3) of WEIGHT, MEAN and SQUARED_ERROR
    regression: bool
    shrinkage: float = 0.0  # in rows: how strongly answers are pulled towards their ancestors'

    @classmethod
    def from_splits(cls, splits: list[Split], stats: Floats, regression: bool) -> "Tree":
        """Build a tree from its nodes in breadth-first order."""
        counts = np.array([len(split.items) for split in splits], np.int32)
        coefficients = [c for split in splits for c in split.coefficients or [0.0] * len(split.items)]
        return cls(
            kind=np.array([split.kind for split in splits], np.int32),
            feature=np.array([split.feature for split in splits], np.int32),
            threshold=np.array([split.threshold for split in splits], np.float64),
            missing=np.array([split.missing for split in splits], np.int32),
            n_children=np.array([split.n_children for split in splits], np.int32),
            item_start=(np.cumsum(counts) - counts).astype(np.int32),
            item_count=counts,
            items=np.array([item for split in splits for item in split.items], np.int32),
            coefficients=np.array(coefficients, np.float64),
            stats=np.asarray(stats, np.float64),
            regression=regression,
        )

    @property
    def n_nodes(self) -> int:
        return len(self.kind)

    @property
    def n_leaves(self) -> int:
        return int(self.is_leaf.sum())

    @property
    def depth(self) -> int:
        return len(self.levels) - 1

    @cached_property
    def is_leaf(self) -> Bools:
        return np.equal(self.n_children, 0)

    @cached_property
    def first_child(self) -> Ints:
        return (1 + np.cumsum(self.n_children) - self.n_children).astype(np.int32)

    @cached_property
    def parent(self) -> Ints:
        """Each node's parent. The root's is -1."""
        return np.concatenate([[-1], np.repeat(np.arange(self.n_nodes), self.n_children)])

    @cached_property
    def levels(self) -> list[slice]:
        """The nodes at each depth."""
        levels = [slice(0, 1)]
        while (start := levels[-1].stop) < self.n_nodes:
            levels.append(slice(start, int(self.first_child[start - 1] + self.n_children[start - 1])))
        return levels

    @cached_property
    def depths(self) -> Ints:
        return np.repeat(np.arange(len(self.levels)), [level.stop - level.start for level in self.levels])

    @cached_property
    def weight(self) -> Floats:
        """The training weight that reached each node. An empty branch has none."""
        return np.ascontiguousarray(self.stats[:, WEIGHT] if self.regression else self.stats.sum(axis=1))

    @cached_property
    def share(self) -> Floats:
        """Each node's share of its parent's weight: what it gets of a row that is spread."""
        above = self.weight[np.maximum(self.parent, 0)]
        return np.divide(self.weight, above, out=np.zeros(self.n_nodes), where=above > 0)

    @cached_property
    def values(self) -> Floats:
        """Each node's answer: (nodes, classes) of probabilities, or (nodes, 1) of means."""
        empty = self.weight <= 0
        observed = self.stats[:, [MEAN]] if self.regression else self.stats / np.where(empty, 1, self.weight)[:, None]
        if not self.shrinkage and not empty.any():
            return observed
        # An m-estimate: each node counts its parent's answer as `shrinkage` more rows.
        trust = np.divide(self.weight, self.weight + self.shrinkage, out=np.zeros(self.n_nodes), where=~empty)[:, None]
        values = observed.copy()
        for level in self.levels[1:]:
            values[level] = trust[level] * observed[level] + (1 - trust[level]) * values[self.parent[level]]
        return values

    @cached_property
    def deviations(self) -> Floats:
        """For each node of a regression tree, the standard deviation of its training targets."""
        return np.sqrt(self.stats[:, SQUARED_ERROR].clip(0) / np.where(self.weight > 0, self.weight, np.inf))

    @cached_property
    def digits(self) -> Ints:
        """For each node of a regression tree, the significant digits that tell its answer from other leaves'.

        There are at least four, and none for a difference far below the deviation of the node's own rows.
        """
        values = self.values[:, 0]
        dust = 1e-13 * np.abs(values).max()  # rounding error in the means
        leaves = np.concatenate([[-np.inf], np.sort(values[self.is_leaf]), [np.inf]])
        below = leaves[np.searchsorted(leaves, values - dust) - 1]
        above = leaves[np.searchsorted(leaves, values + dust, "right")]
        step = np.maximum(np.minimum(values - below, above - values), self.deviations / 10)
        with np.errstate(divide="ignore"):
            digits = np.floor(np.log10(np.abs(values))) - np.floor(np.log10(step)) + 1
        return digits.clip(_FEWEST_DIGITS, 15).astype(np.int64)

    @cached_property
    def used_features(self) -> list[int]:
        return np.flatnonzero(np.bincount(self.tested(np.arange(self.n_nodes))[1])).tolist()

    def tested(self, nodes: Ints) -> tuple[Ints, Ints]:
        """Every pair of a position in `nodes` and a feature that the node there reads."""
        oblique = self.kind[nodes] == Kind.OBLIQUE
        plain, summing = np.flatnonzero(~oblique & ~self.is_leaf[nodes]), np.flatnonzero(oblique)
        counts = self.item_count[nodes[summing]]
        summed = self.items[ranges(self.item_start[nodes[summing]], counts)]
        return np.concatenate([plain, np.repeat(summing, counts)]), np.concatenate([self.feature[nodes[plain]], summed])

    @property
    def spreads(self) -> bool:
        """Whether a row with a gap can reach several leaves."""
        return bool((self.missing[~self.is_leaf] == SPREAD).any())

    def split(self, node: int) -> Split:
        kind = Kind(self.kind[node])
        own = slice(self.item_start[node], self.item_start[node] + self.item_count[node])
        return Split(
            kind,
            int(self.feature[node]),
            float(self.threshold[node]),
            int(self.missing[node]),
            int(self.n_children[node]),
            tuple(self.items[own].tolist()),
            tuple(self.coefficients[own].tolist()) if kind == Kind.OBLIQUE else (),
        )

    def children(self, node: int) -> range:
        return range(self.first_child[node], self.first_child[node] + self.n_children[node])

    def path(self, node: int) -> list[int]:
        """The nodes from the root to `node`, both included."""
        path = [int(node)]
        while path[-1] > 0:
            path.append(int(self.parent[path[-1]]))
        return path[::-1]

    def total_impurity(self, impurity: Impurity) -> Floats:
        """Each node's impurity times its weight. Entropy is in bits."""
        if impurity == "squared-error":
            return self.stats[:, SQUARED_ERROR]
        return class_impurity(self.stats, impurity) * self.weight

    def sum_upwards(self, amounts: Floats) -> Floats:
        """For each node, the sum of `amounts` over itself and all the nodes below it."""
        sums = np.array(amounts, np.float64)
        for level, below in reversed(list(pairwise(self.levels))):
            inner = level.start + np.flatnonzero(self.n_children[level])
            sums[inner] += np.add.reduceat(sums[below], self.first_child[inner] - below.start)
        return sums

    def sum_over_leaves(self, amounts: Floats) -> Floats:
        """For each node, the sum of `amounts` over the leaves of its subtree."""
        return self.sum_upwards(np.where(self.is_leaf, amounts.T, 0).T)

    def surviving(self, collapse: Bools) -> Ints:
        """The nodes that are left when those marked in `collapse` become leaves."""
        return breadth_first(self.first_child, np.where(collapse, 0, self.n_children))

    def pruned(self, collapse: Bools) -> "Tree":
        """A new tree in which the marked nodes are leaves."""
        return self.rearranged(self.surviving(collapse), collapse)

    def rearranged(self, order: Ints, collapse: Bools) -> "Tree":
        """The tree of the nodes in `order`, which must be breadth first, with the marked ones as leaves."""
        leaf = (collapse | self.is_leaf)[order]

        def take(field: Ints, at_leaves: int) -> Ints:
            return np.where(leaf, np.int32(at_leaves), field[order])

        return replace(
            self,
            kind=take(self.kind, LEAF.kind),
            feature=take(self.feature, LEAF.feature),
            threshold=np.where(leaf, LEAF.threshold, self.threshold[order]),
            missing=take(self.missing, LEAF.missing),
            n_children=take(self.n_children, 0),
            item_start=take(self.item_start, 0),
            item_count=take(self.item_count, 0),
            stats=self.stats[order],
        )


def breadth_first(first_child: Ints, n_children: Ints) -> Ints:
    """Order the nodes that can be reached from node 0, given that siblings are consecutive."""
    levels: list[Ints] = [np.zeros(1, np.int64)]
    while len(below := ranges(first_child[levels[-1]], n_children[levels[-1]])):
        levels.append(below)
    return np.concatenate(levels)


def class_impurity(class_weights: Floats, impurity: Impurity) -> Floats:
    """The entropy in bits, or the Gini index, along the last axis."""
    total = class_weights.sum(axis=-1, keepdims=True)
    shares = class_weights / np.where(total > 0, total, 1)
    terms = shares * (1 - shares) if impurity == "gini" else -shares * np.log2(np.where(shares > 0, shares, 1))
    return np.asarray(terms.sum(axis=-1) + 0.0)
