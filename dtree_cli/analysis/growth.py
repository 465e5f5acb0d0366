"""A tree's growth told node by node, and what pruning then took away."""

from dataclasses import dataclass, replace
from itertools import islice

from dtree_cli.analysis.gains import Choice, GainTable, gain_table
from dtree_cli.analysis.outline import count_leaves
from dtree_cli.learn.problem import Problem, SplitRules
from dtree_cli.learn.survey import replay
from dtree_cli.learn.team import Team
from dtree_cli.model.conditions import Condition, path_conditions, reachable_condition
from dtree_cli.model.model import Model
from dtree_cli.model.tree import Tree

_MOST_STEPS = 40
_MOST_REMOVALS = 20


@dataclass(frozen=True)
class Step:
    node: int  # in the tree before pruning
    path: tuple[Condition, ...]
    table: GainTable | None  # None for a branch without rows


@dataclass(frozen=True)
class Removal:
    conditions: tuple[Condition, ...]
    node: int
    leaves: int  # that it had
    raised: bool  # its heaviest branch took its place; otherwise it became a leaf
    final_node: int


@dataclass(frozen=True)
class Growth:
    grown: Model
    final: Model
    steps: tuple[Step, ...]  # the top nodes, in reading order
    removals: tuple[Removal, ...]  # the top ones
    n_removals: int
    set_aside: int  # rows that were kept out of the growth, to prune by


def retell(problem: Problem, tree: Tree, final: Model, team: Team) -> Growth:
    """`tree` was grown from `problem`, and pruning made `final` of it."""
    schema, tables = final.schema, {}
    grown = Model(schema, tree, final.settings, problem.rows.size, final.costs)
    for node, rows in islice(replay(problem, tree, team), _MOST_STEPS):
        table = gain_table(problem, rows, final.settings, team, binary=not problem.rules.spread)
        tables[node] = replace(table, choice=_as_grown(table.choice, problem.rules, grown, node))
    nodes = sorted(range(min(tree.n_nodes, _MOST_STEPS)), key=tree.path)
    steps = tuple(
        Step(node, tuple(reachable_condition(schema, tree, own) for own in tree.path(node)[1:]), tables.get(node))
        for node in nodes
    )
    changes = _changes(tree, final.tree)
    removals = tuple(
        Removal(tuple(path_conditions(schema, tree, node)), node, count_leaves(tree, node), raised, final_node)
        for node, final_node, raised in changes[:_MOST_REMOVALS]
    )
    return Growth(grown, final, steps, removals, len(changes), problem.dataset.n_rows - problem.rows.size)


def _as_grown(choice: Choice, rules: SplitRules, grown: Model, node: int) -> Choice:
    """The search at a node does not know of the limits on the whole tree, nor of --root and weighted sums."""
    tree = grown.tree
    if tree.is_leaf[node]:
        if choice.split is None:
            return choice
        if tree.depths[node] == rules.max_depth:
            return Choice(None, "depth")
        at_root, here = tree.total_impurity(grown.impurity)[[0, node]]
        return Choice(None, "leaves" if rules.max_leaves and here >= rules.min_impurity * at_root else "negligible")
    split = tree.split(node)
    if choice.split and choice.split.features == split.features:
        return replace(choice, split=split)
    return Choice(split, forced=node == 0 and rules.root is not None)


def _changes(grown: Tree, final: Tree) -> list[tuple[int, int, bool]]:
    """Where the trees differ, from the top: the node in each, and whether a branch was raised there."""
    changes, pairs = [], [(0, 0)]
    for node, kept in pairs:
        if grown.is_leaf[node]:
            continue
        below = grown.children(node)
        if grown.split(node) == final.split(kept):
            pairs += zip(below, final.children(kept), strict=True)
            continue
        changes.append((node, kept, not final.is_leaf[kept]))
        if not final.is_leaf[kept]:
            # Raising recounts the rows, so the test that is now here says more than the old weights do.
            raised = max(below, key=lambda own: (grown.split(own) == final.split(kept), grown.weight[own], own))
            pairs.append((raised, kept))
    return changes
