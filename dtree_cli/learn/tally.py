"""Held-out rows, summed at every node, so that any subtree can be scored without routing them again."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb

import numpy as np

from dtree_cli.arrays import Floats, Ints
from dtree_cli.learn.objective import Objective
from dtree_cli.model.model import decide
from dtree_cli.model.routing import arrivals
from dtree_cli.model.tree import MEAN, Tree
from dtree_cli.table.dataset import Dataset

LOSS, LOSS_SQUARED, BRIER, BRIER_SQUARED = range(4)  # the columns of a table of losses
_POWERS = 5  # the spread of squared errors needs the targets' powers 0 to 4


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Some rows of a dataset, which a tree was not grown on."""

    dataset: Dataset
    rows: Ints

    @classmethod
    def whole(cls, dataset: Dataset) -> "HeldOut":
        return cls(dataset, np.arange(dataset.n_rows))

    @property
    def target(self) -> Floats:
        return self.dataset.target[self.rows]

    @property
    def weights(self) -> Floats:
        return np.ones(len(self.rows)) if self.dataset.weights is None else self.dataset.weights[self.rows]


def pooled(parts: Sequence[HeldOut]) -> tuple[Floats, Floats]:
    """The targets and the weights of all the parts."""
    return np.concatenate([part.target for part in parts]), np.concatenate([part.weights for part in parts])


@dataclass(frozen=True)
class Tally:
    """By node: the weight of each class, or the weighted powers of the centred target."""

    reached: Floats
    stopped: Floats  # of the rows that get their answer there


def tally(tree: Tree, held_out: HeldOut) -> Tally:
    dataset = held_out.dataset
    width = _POWERS if tree.regression else len(dataset.schema.classes)
    stopped = np.zeros((tree.n_nodes, width))
    for batch in arrivals(tree, dataset.features, held_out.rows):
        weights = batch.shares if dataset.weights is None else batch.shares * dataset.weights[batch.rows]
        target = dataset.target[batch.rows]
        if tree.regression:
            centred = (target - tree.stats[0, MEAN]) / _unit(tree)
            for power in range(_POWERS):
                stopped[:, power] += np.bincount(batch.nodes, weights, tree.n_nodes)
                weights = weights * centred
        else:
            cells = batch.nodes.astype(np.intp) * width + target.astype(np.intp)
            stopped += np.bincount(cells, weights, stopped.size).reshape(stopped.shape)
    return Tally(tree.sum_upwards(stopped), stopped)


def losses(tree: Tree, sums: Floats, objective: Objective) -> Floats:
    """For each node, the losses of its answer on the rows in `sums`. Regression's are in units of `loss_unit`."""
    if tree.regression:
        offset = (tree.stats[0, MEAN] - tree.values[:, 0]) / _unit(tree)
        powers = [np.ones(len(offset)), offset, offset * offset]
        powers += [powers[2] * offset, powers[2] * powers[2]]
        squared, fourth = (sum(comb(n, k) * sums[:, k] * powers[n - k] for k in range(n + 1)) for n in (2, 4))
        return np.column_stack([squared, fourth, squared, fourth]).clip(0)
    mistakes = objective.mistakes(sums.shape[1], decide(tree.values, objective.costs))
    brier = np.repeat(1 + np.einsum("nk,nk->n", tree.values, tree.values)[:, None], sums.shape[1], axis=1)
    brier[:, : tree.values.shape[1]] -= 2 * tree.values
    totals = [np.einsum("nk,nk->n", sums, each) for each in (mistakes, mistakes * mistakes, brier, brier * brier)]
    return np.column_stack(totals)


def loss_unit(tree: Tree) -> float:
    return _unit(tree) ** 2 if tree.regression else 1.0


def _unit(tree: Tree) -> float:
    """About the target's standard deviation, which keeps fourth powers in range."""
    return float(np.sqrt(tree.total_impurity("squared-error")[0] / tree.weight[0])) or 1.0
