"""A tree's growth told node by node, and what pruning then took away."""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from dtree_cli.analysis.checks import Check, Validation, validation_checks
from dtree_cli.analysis.gains import Choice, GainTable, gain_table
from dtree_cli.analysis.outline import count_leaves
from dtree_cli.arrays import Ints
from dtree_cli.learn.fitting import Fitter
from dtree_cli.learn.grow import grow
from dtree_cli.learn.problem import Problem, SplitRules
from dtree_cli.learn.recipes import BY_VALIDATION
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
    check: Check | None  # pre-pruning's trial of the split
    refused: bool  # whether pre-pruning left it a leaf although it had a split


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
    n_steps: int  # that there are to tell
    removals: tuple[Removal, ...]  # the top ones
    n_removals: int
    set_aside: int  # rows that were kept out of the growth, to prune by
    validation: Validation | None  # if validation rows decided the pruning; its nodes are those of `grown`


def retell(whole: Problem, fitter: Fitter, final: Model, team: Team) -> Growth:
    """Grow again the tree of which pruning made `final`."""
    problem, held_out = fitter.divide(whole, team)
    tree = grow(problem, team)
    grown = Model(final.schema, tree, final.settings, problem.rows.size, final.costs)
    validation = None
    if held_out and final.settings.prune in BY_VALIDATION:
        judged = fitter.ready_to_prune(tree, problem)
        validation, origins = validation_checks(judged, fitter, held_out), _origins(tree, judged)
        checks = tuple(replace(check, node=int(origins[check.node])) for check in validation.checks)
        validation = replace(validation, checks=checks)
    # Pre-pruning never grows what lies below a split that it refuses.
    stops_early = validation if final.settings.prune == "pre" else None
    told = final.tree if stops_early else tree
    steps = _steps(problem, grown, told, stops_early.checks if stops_early else (), team)
    changes = _changes(tree, final.tree)
    removals = tuple(
        Removal(tuple(path_conditions(final.schema, tree, node)), node, count_leaves(tree, node), raised, final_node)
        for node, final_node, raised in changes[:_MOST_REMOVALS]
    )
    set_aside = whole.rows.size - problem.rows.size
    return Growth(grown, final, steps, told.n_nodes, removals, len(changes), set_aside, validation)


def _steps(problem: Problem, grown: Model, told: Tree, checks: tuple[Check, ...], team: Team) -> tuple[Step, ...]:
    """The top nodes of `told`, which is the grown tree or an upper part of it."""
    tree, tables, by_node = grown.tree, {}, {check.node: check for check in checks}
    origins = range(tree.n_nodes) if told is tree else _origins(tree, told).tolist()
    for place, rows in islice(replay(problem, told, team), _MOST_STEPS):
        table = gain_table(problem, rows, grown.settings, team, binary=not problem.rules.spread)
        tables[place] = replace(table, choice=_as_grown(table.choice, problem.rules, grown, origins[place]))
    steps = []
    for place in sorted(range(min(told.n_nodes, _MOST_STEPS)), key=told.path):
        node = origins[place]
        path = tuple(reachable_condition(grown.schema, tree, own) for own in tree.path(node)[1:])
        refused = bool(told.is_leaf[place] and not tree.is_leaf[node])
        steps.append(Step(node, path, tables.get(place), by_node.get(node), refused))
    return tuple(steps)


def _origins(grown: Tree, part: Tree) -> Ints:
    """The number in `grown` of each node of an upper part of it."""
    return grown.surviving(np.isin(np.arange(grown.n_nodes), [node for node, _, _ in _changes(grown, part)]))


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
