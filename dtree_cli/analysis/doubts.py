"""Which doubtful cells matter: those that a row's own path tests."""

from dataclasses import dataclass

import numpy as np

from dtree_cli.arrays import Floats, Ints
from dtree_cli.model.routing import arrivals
from dtree_cli.model.tree import Tree


@dataclass(frozen=True)
class Doubt:
    rows: Ints  # ascending
    features: Ints  # for each, the doubtful feature that is tested nearest the root


def find_doubts(tree: Tree, features: Floats, doubtful: dict[int, Ints]) -> Doubt:
    """`doubtful` gives, for some features, the rows whose cell is in doubt."""
    suspects = np.unique(np.concatenate([np.zeros(0, np.int64), *doubtful.values()]))
    if not len(suspects):
        return Doubt(suspects, suspects)
    marked = np.zeros((len(features), len(suspects)), bool)
    for feature, own in doubtful.items():
        marked[feature, np.searchsorted(suspects, own)] = True
    # Nodes are numbered from the root down, so the least of node * n + feature is the first such test.
    n_features, nothing = len(features), np.iinfo(np.int64).max
    first = np.full(len(suspects), nothing)
    for batch in arrivals(tree, features[:, suspects].copy()):
        rows: Ints = batch.rows
        nodes: Ints = batch.nodes.astype(np.int64)
        while len(rows):
            tester, tested = tree.tested(nodes)
            hit = marked[tested, rows[tester]]
            np.minimum.at(first, rows[tester[hit]], nodes[tester[hit]] * n_features + tested[hit])
            rows, nodes = rows[nodes > 0], tree.parent[nodes[nodes > 0]]
    return Doubt(suspects[first != nothing], first[first != nothing] % n_features)
