"""The split that a node makes, beside the best splits of the other features."""

from dataclasses import dataclass

from dtree_cli.learn.objective import Objective
from dtree_cli.model.conditions import Condition, path_conditions
from dtree_cli.model.model import Model, Rival
from dtree_cli.model.tree import SPREAD, Split


@dataclass(frozen=True)
class Contest:
    node: int
    conditions: list[Condition]  # that lead to the node
    chosen: Split | None  # None at a leaf
    gain: float | None  # None too where rows with gaps were spread, as their counts then hide it
    runners_up: tuple[Rival, ...]  # a model keeps them for its top nodes only


def contest_at(model: Model, node: int) -> Contest:
    model.check_node(node)
    tree = Objective.of_model(model).scaled(model.tree)  # as the grower weighed the rows
    conditions = path_conditions(model.schema, tree, node)
    if tree.is_leaf[node]:
        return Contest(node, conditions, None, None, ())
    impurity, below = tree.total_impurity(model.impurity), tree.children(node)
    gain = float(impurity[node] - impurity[below.start : below.stop].sum()) / (float(tree.weight[node]) or 1.0)
    split = tree.split(node)
    blurred = split.missing == SPREAD and model.schema.features[split.feature].has_gaps
    return Contest(node, conditions, split, None if blurred else max(gain, 0.0), model.rivals.get(node, ()))
