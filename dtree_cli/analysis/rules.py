"""A tree as if-then rules."""

from dataclasses import dataclass

import numpy as np

from dtree_cli.analysis.evidence import Evidence, evidence_at
from dtree_cli.analysis.outline import subtree_levels
from dtree_cli.arrays import Bools
from dtree_cli.model.conditions import Condition, Levels, merged, unseen_condition, walk
from dtree_cli.model.model import Model
from dtree_cli.model.tree import Kind


@dataclass(frozen=True)
class Rule:
    conditions: list[Condition]  # all must hold; none for a tree of one leaf
    evidence: Evidence
    support: float  # its share of the training weight


@dataclass(frozen=True)
class RuleSet:
    rules: list[Rule]  # one for each leaf, the best supported first
    unseen: list[Rule]  # for rows that stop at a test with no branch for their category
    spreads: bool  # whether a row with a gap matches no rule, and gets a blend of several instead


def rules_of(model: Model, root: int = 0, label: int | None = None, most_per_answer: int | None = None) -> RuleSet:
    """The rules below `root` that predict the class `label`, or all of them.

    `most_per_answer` keeps only the best supported of each class, or of a regression tree.
    """
    tree = model.tree
    chosen = np.zeros(tree.n_nodes, bool)
    for level in subtree_levels(tree, root):
        chosen[level] = tree.is_leaf[level] | (tree.kind[level] == Kind.MULTIWAY)
    if label is not None:
        chosen &= model.labels == label
    if most_per_answer is not None:
        chosen = _heaviest(model, chosen, most_per_answer)
    needed = tree.sum_upwards(chosen * 1.0) > 0
    at_leaves, at_tests = {}, {}
    for visit in walk(model.schema, tree, root, lambda node: (c for c in tree.children(node) if needed[c])):
        if chosen[visit.node] and tree.is_leaf[visit.node]:
            at_leaves[visit.node] = visit.conditions
        elif chosen[visit.node]:
            conditions = merged([*visit.conditions, unseen_condition(model.schema, int(tree.feature[visit.node]))])
            if not any(isinstance(own, Levels) and not (own.codes or own.negated or own.missing) for own in conditions):
                at_tests[visit.node] = conditions
    return RuleSet(_rules(model, at_leaves), _rules(model, at_tests), tree.spreads)


def _heaviest(model: Model, chosen: Bools, most: int) -> Bools:
    tree = model.tree
    nodes = np.flatnonzero(chosen)
    groups = 2 * (0 if tree.regression else model.labels[nodes]) + tree.is_leaf[nodes]
    order = np.lexsort((-tree.weight[nodes], groups))
    rank = np.arange(len(nodes)) - np.searchsorted(groups[order], groups[order])
    kept = np.zeros(tree.n_nodes, bool)
    kept[nodes[order[rank < most]]] = True
    return kept


def _rules(model: Model, found: dict[int, list[Condition]]) -> list[Rule]:
    weight = model.tree.weight
    ordered = sorted(found.items(), key=lambda pair: -weight[pair[0]])
    evidence = evidence_at(model, [node for node, _ in ordered])
    total = float(weight[0]) or 1.0
    return [Rule(conditions, own, own.rows / total) for (_, conditions), own in zip(ordered, evidence, strict=True)]
