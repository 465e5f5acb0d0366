"""Breiman's sequence of best subtrees, one for each price per leaf (alpha), and the best subtree of a given size."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dtree_cli.arrays import Bools, Floats
from dtree_cli.choices import Impurity
from dtree_cli.kernels.links import combine_tables, link_strengths
from dtree_cli.learn.objective import Objective
from dtree_cli.model.tree import Tree

_SAME_ALPHA = 1e-9  # links this close, relatively, break together


@dataclass(frozen=True, eq=False)
class Path:
    tree: Tree
    breaks: Floats  # by node: the least alpha at which it is a leaf or gone. Never above its parent's.
    negligible: float  # where a link that saves nothing breaks, so that an alpha of 0 is the whole tree

    @classmethod
    def of(cls, tree: Tree, risks: Floats, keep_root: bool = False) -> "Path":
        negligible = float(1e-14 * risks[0]) or 1e-300
        breaks = np.maximum(link_strengths(tree, np.ascontiguousarray(risks)), negligible)
        breaks[0] = np.inf if keep_root else breaks[0]
        breaks[tree.is_leaf] = 0
        for level in tree.levels[1:]:
            breaks[level] = np.minimum(breaks[level], breaks[tree.parent[level]])
        distinct = np.unique(breaks)
        firsts = distinct[np.concatenate([[True], distinct[1:] > distinct[:-1] * (1 + _SAME_ALPHA)])]
        return cls(tree, firsts[np.searchsorted(firsts, breaks, "right") - 1], negligible)

    @cached_property
    def alphas(self) -> Floats:
        """Where each subtree of the sequence begins, from 0 for the whole tree."""
        return np.unique(self.breaks[np.isfinite(self.breaks)])

    @cached_property
    def typical_alphas(self) -> Floats:
        """The geometric middle of each subtree's range, at which trees grown on other rows are compared with it."""
        return np.append(np.sqrt(self.alphas[:-1]) * np.sqrt(self.alphas[1:]), np.finfo(float).max)

    @cached_property
    def leaves(self) -> Floats:
        return self.totals(self.alphas, np.ones((self.tree.n_nodes, 1)))[:, 0]

    def collapsed(self, alpha: float) -> Bools:
        return self.breaks * (1 - _SAME_ALPHA / 2) <= alpha

    def subtree(self, alpha: float) -> Tree:
        return self.tree.pruned(self.collapsed(alpha))

    def totals(self, alphas: Floats, at_leaves: Floats, at_inner: Floats | None = None) -> Floats:
        """For each of the ascending `alphas`, column sums over that subtree's leaves and inner nodes, in one pass."""
        as_leaf = np.searchsorted(alphas, self.breaks)
        gone = np.append(len(alphas), as_leaf[self.tree.parent[1:]])

        def before(limits: np.ndarray, amounts: Floats) -> Floats:
            """The sum over the nodes whose limit lies beyond each alpha."""
            sums = np.column_stack([np.bincount(limits, column, len(alphas) + 1) for column in amounts.T])
            return sums[::-1].cumsum(axis=0)[::-1][1:]

        living = as_leaf < gone
        totals = before(gone[living], at_leaves[living]) - before(as_leaf[living], at_leaves[living])
        return totals if at_inner is None else totals + before(as_leaf, at_inner)


def best_of_size(tree: Tree, most_leaves: int, objective: Objective, impurity: Impurity) -> Bools:
    """Mark the leaves of the subtree with the least training loss, then the least impurity, within `most_leaves`."""
    if tree.n_leaves <= most_leaves:
        return tree.is_leaf
    loss = objective.training_losses(tree) / tree.weight[0]
    if not tree.regression:
        loss = loss + 1e-3 * objective.risks(tree, impurity) / max(tree.weight[0], 1e3)
    # tables[node][k]: the least loss of the node's subtree with k + 1 leaves; for a child, `joined` is the same
    # for it and its earlier siblings together, with one leaf each at k = 0.
    tables: list[Floats] = list(loss[:, None])
    joined = list(tables)
    first_child, n_children = tree.first_child.tolist(), tree.n_children.tolist()
    for node in np.flatnonzero(~tree.is_leaf & (tree.depths < most_leaves))[::-1].tolist():
        first, count = first_child[node], n_children[node]
        if count <= most_leaves:
            joined[first] = tables[first]
            for child in range(first + 1, first + count):
                joined[child] = combine_tables(joined[child - 1], tables[child], most_leaves - count + 1)
            tables[node] = np.concatenate([tables[node], [np.inf] * (count - 2), joined[first + count - 1]])

    collapse = np.ones(tree.n_nodes, bool)
    pending = [(0, int(np.argmax(tables[0] <= tables[0].min() + 1e-15 * loss[0])))]
    while pending:
        node, extra = pending.pop()
        if extra:
            collapse[node] = False
            extra -= n_children[node] - 1
            for child in range(first_child[node] + n_children[node] - 1, first_child[node], -1):
                least, most = max(0, extra - len(joined[child - 1]) + 1), min(extra, len(tables[child]) - 1)
                totals = tables[child][least : most + 1] + joined[child - 1][extra - most : extra - least + 1][::-1]
                own = least + int(totals.argmin())
                pending.append((child, own))
                extra -= own
            pending.append((first_child[node], extra))
    return collapse
