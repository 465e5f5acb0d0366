"""How much of a tree's drop in impurity each feature brings."""

from dataclasses import dataclass

import numpy as np

from dtree_cli.arrays import Floats
from dtree_cli.learn.objective import Objective
from dtree_cli.model.model import Model
from dtree_cli.model.tree import Kind, Tree


@dataclass(frozen=True)
class Importance:
    name: str
    importance: float  # they add up to 1, unless no split lowers the impurity
    splits: int


def importances(model: Model) -> list[Importance]:
    """Every feature, the most important first. Rows count by their costs, as they did for the grower."""
    tree, features = Objective.of_model(model).scaled(model.tree), model.schema.features
    impurity = tree.total_impurity(model.impurity)
    drops = impurity - np.bincount(tree.parent[1:], impurity[1:], tree.n_nodes)
    credit = credit_features(tree, drops.clip(min=0), len(features))
    splits = np.bincount(tree.tested(np.arange(tree.n_nodes))[1], minlength=len(features))
    total = credit.sum() or 1.0
    return [
        Importance(features[index].name, float(credit[index] / total), int(splits[index]))
        for index in np.lexsort((-splits, -credit)).tolist()
    ]


def credit_features(tree: Tree, amounts: Floats, n_features: int) -> Floats:
    """Add up an amount for each inner node by the feature that it tests. Those of a weighted sum share equally."""
    nodes, features = tree.tested(np.arange(tree.n_nodes))
    sharers = np.where(tree.kind[nodes] == Kind.OBLIQUE, tree.item_count[nodes], 1)
    return np.bincount(features, amounts[nodes] / sharers, n_features).astype(np.float64)
