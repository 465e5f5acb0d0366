"""A tree as nested choices, ready to be written as CASE or as if and else."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from dtree_cli.arrays import Floats
from dtree_cli.model.conditions import Condition, branch_condition, unseen_condition
from dtree_cli.model.model import Model
from dtree_cli.model.tree import SPREAD, Kind, Split, Tree

_DEEPEST_NESTED = 10
_MOST_LEAVES_IN_BOTH_FORMS = 200


class Then(Enum):
    ANSWER = auto()  # the node answers
    CHOOSE = auto()  # the node's own arms follow, one level in
    SPREAD = auto()  # the row goes down several branches, which only the table of branches can follow


@dataclass(frozen=True)
class Arm:
    level: int
    condition: Condition | None  # None: otherwise. It is the last arm of its choice.
    then: Then
    node: int


def suits_outline(tree: Tree, most_leaves: int) -> bool:
    """A tree that spreads gaps needs its table of branches anyway, so it is outlined only while that helps a reader."""
    return tree.n_leaves <= (_MOST_LEAVES_IN_BOTH_FORMS if tree.spreads else most_leaves)


def outline(model: Model) -> Iterator[Arm]:
    """The arms of a tree that is more than one leaf, in reading order."""
    leaves = model.tree.sum_over_leaves(np.ones(model.tree.n_nodes))
    pending = [Arm(-1, None, Then.CHOOSE, 0)]
    while pending:
        arm = pending.pop()
        if arm.level >= 0:
            yield arm
        if arm.then == Then.CHOOSE:
            deep = model.tree.depth > _DEEPEST_NESTED
            arms = _chain(model, arm.node, arm.level + 1, leaves) if deep else _arms(model, arm.node, arm.level + 1)
            pending += [replace(arms.pop(), condition=None), *reversed(arms)]


def _chain(model: Model, node: int, level: int, leaves: Floats) -> list[Arm]:
    """One choice that carries on down each node's largest branch, as `elif` does.

    A step inwards then at least halves the leaves, so the nesting is at most log2 of their number at any depth.
    """
    chain: list[Arm] = []
    while True:
        arms = _arms(model, node, level)
        largest = max((arm for arm in arms if arm.then == Then.CHOOSE), key=lambda arm: leaves[arm.node], default=None)
        chain += [arm for arm in arms if arm is not largest]
        if largest is None:
            return chain
        node = largest.node


def _arms(model: Model, node: int, level: int) -> list[Arm]:
    """Every row meets the condition of exactly one of these, so they can go in any order."""
    schema, tree, split = model.schema, model.tree, model.tree.split(node)
    arms = []
    if split.missing == SPREAD:
        gap = branch_condition(schema, Split(Kind.MISSING, split.feature, missing=1), 1)
        arms.append(Arm(level, gap, Then.SPREAD, node))
    for branch, child in enumerate(tree.children(node)):
        then = Then.ANSWER if tree.is_leaf[child] else Then.CHOOSE
        arms.append(Arm(level, branch_condition(schema, split, branch), then, child))
    if split.kind == Kind.MULTIWAY:
        arms.append(Arm(level, unseen_condition(schema, split.feature), Then.ANSWER, node))
    return arms
