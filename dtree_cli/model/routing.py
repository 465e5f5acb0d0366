"""Where rows end up in a tree, and the answers that they get there.

`features` is always a (features, rows) matrix, encoded as `model.schema` describes.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dtree_cli.arrays import Floats, Ints, ranges
from dtree_cli.kernels.route import Router
from dtree_cli.model.model import Model, decide
from dtree_cli.model.tree import Tree

_SPREAD_BATCH = 2**21  # bounds the parts of rows that are held at once


@dataclass(frozen=True)
class Arrivals:
    """Parts of rows and the nodes that answer them. The shares of one row add up to 1."""

    rows: Ints
    nodes: Ints
    shares: Floats


@dataclass(frozen=True)
class Answers:
    nodes: Ints  # each row's leaf, or the inner node at which it met an unseen category or was spread
    values: Floats  # (rows, classes) of probabilities, or (rows, 1) of predicted numbers
    labels: Ints | None  # the predicted classes; None for regression


def descend(tree: Tree, features: Floats, rows: Ints | None = None) -> Ints:
    """For each row, the last node that it reaches whole."""
    rows = np.arange(features.shape[1], dtype=np.int32) if rows is None else rows.astype(np.int32)
    nodes = np.zeros(len(rows), np.int32)
    Router(tree, features).descend(rows, nodes)
    return nodes


def arrivals(tree: Tree, features: Floats, rows: Ints | None = None) -> Iterator[Arrivals]:
    """Follow rows to all the nodes that answer them, in batches."""
    rows = np.arange(features.shape[1], dtype=np.int32) if rows is None else rows.astype(np.int32)
    router = Router(tree, features)
    pending = [Arrivals(rows, np.zeros(len(rows), np.int32), np.ones(len(rows)))]
    while pending:
        batch = pending.pop()
        router.descend(batch.rows, batch.nodes)
        spread = ~tree.is_leaf[batch.nodes]
        spread[spread] = np.isnan(features[tree.feature[batch.nodes[spread]], batch.rows[spread]])
        if not spread.any():
            yield batch
            continue
        yield Arrivals(batch.rows[~spread], batch.nodes[~spread], batch.shares[~spread])
        waiting = np.flatnonzero(spread)
        step = max(1, _SPREAD_BATCH // int(tree.n_children[batch.nodes[waiting]].max()) // 8)
        pending += [_spread(tree, batch, waiting[at : at + step]) for at in range(0, len(waiting), step)]


def _spread(tree: Tree, batch: Arrivals, chosen: Ints) -> Arrivals:
    parents = batch.nodes[chosen]
    children = ranges(tree.first_child[parents], tree.n_children[parents])
    sources = np.repeat(chosen, tree.n_children[parents])
    filled = tree.share[children] > 0
    children, sources = children[filled], sources[filled]
    return Arrivals(batch.rows[sources], children.astype(np.int32), batch.shares[sources] * tree.share[children])


def tree_values(tree: Tree, features: Floats, rows: Ints | None = None) -> tuple[Ints, Floats]:
    """The `nodes` and `values` of `Answers`."""
    nodes = descend(tree, features, rows)
    values = tree.values[nodes]
    stopped = np.flatnonzero(~tree.is_leaf[nodes])
    if len(stopped):
        values[stopped] = 0
        for batch in arrivals(tree, features[:, stopped if rows is None else rows[stopped]].copy()):
            np.add.at(values, stopped[batch.rows], batch.shares[:, None] * tree.values[batch.nodes])
    return nodes, values


def answer(model: Model, features: Floats) -> Answers:
    nodes, values = tree_values(model.tree, features)
    if model.tree.regression:
        return Answers(nodes, values, None)
    labels = model.labels[nodes]
    mixed = ~model.tree.is_leaf[nodes]
    labels[mixed] = decide(values[mixed], model.costs)
    return Answers(nodes, values, labels)
