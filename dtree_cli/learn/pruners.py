"""Pruning by a fixed rule. Each function marks the nodes that become leaves, unless it has to rebuild the tree."""

from dataclasses import replace
from itertools import pairwise
from statistics import NormalDist

import numpy as np

from dtree_cli.arrays import Bools, Floats
from dtree_cli.kernels.raising import Raiser, estimated_errors
from dtree_cli.learn.objective import Objective
from dtree_cli.learn.problem import Problem
from dtree_cli.learn.tally import LOSS, HeldOut, losses, tally
from dtree_cli.learn.team import WORK_BETWEEN_CHECKS, Team
from dtree_cli.model.tree import Tree, breadth_first

_J48_SIMPLER_BY = 0.1 + 1e-6


def useless_splits(tree: Tree, objective: Objective) -> Bools:
    """J48's collapse: subtrees that make no fewer training errors than their root alone."""
    errors = _errors(objective.scaled(tree))
    return tree.sum_over_leaves(errors) >= errors - 1e-3


def pessimistic(tree: Tree, objective: Objective) -> Bools:
    """Quinlan (1987): keep a subtree only if it beats a leaf by a standard error, at half an error per leaf."""
    scaled = objective.scaled(tree)
    errors = _errors(scaled)
    subtree = tree.sum_over_leaves(errors + 0.5)
    variance = subtree * (scaled.weight - subtree) / np.where(scaled.weight > 0, scaled.weight, 1)
    return errors + 0.5 <= subtree + np.sqrt(variance.clip(0)) + 1e-9


def error_based(tree: Tree, objective: Objective, confidence: float) -> Bools:
    """C4.5's pruning as far as the counts in the tree allow, which is without subtree raising."""
    scaled, z = objective.scaled(tree), NormalDist().inv_cdf(1 - confidence)
    counts = zip(scaled.weight.tolist(), _errors(scaled).tolist(), strict=True)
    estimates = np.array([estimated_errors(weight, errors, confidence, z) for weight, errors in counts])
    return _bottom_up(tree, estimates, np.zeros(tree.n_nodes), _J48_SIMPLER_BY)


def error_based_with_raising(tree: Tree, problem: Problem, confidence: float, team: Team) -> Tree:
    limit = (confidence, NormalDist().inv_cdf(1 - confidence))
    raiser = Raiser(tree, problem, problem.rows.numbers, problem.rows.weights, limit, problem.rules.root is not None)
    while raiser.advance(WORK_BETWEEN_CHECKS):
        team.report()
    source, is_leaf, stats = raiser.result()
    order = breadth_first(tree.first_child[source], np.where(is_leaf, 0, tree.n_children[source]))
    collapse = np.zeros(tree.n_nodes, bool)
    collapse[source[order]] = is_leaf[order]
    return replace(tree.rearranged(source[order], collapse), stats=stats[order])


def reduced_error(tree: Tree, objective: Objective, validation: HeldOut, prune_ties: bool) -> Bools:
    """Bottom up, make a leaf where that scores better on the validation rows."""
    as_leaf, stopped, tolerance = validation_losses(tree, objective, validation)
    return _bottom_up(tree, as_leaf, stopped, tolerance if prune_ties else -tolerance)


def pre_pruning(tree: Tree, objective: Objective, validation: HeldOut) -> Bools:
    """Keep a split only if it scores better on the validation rows by itself.

    Those rows do not steer which split is chosen, so cutting a grown tree top down equals stopping its growth.
    """
    as_leaf, stopped, tolerance = validation_losses(tree, objective, validation)
    return stopped + np.bincount(tree.parent[1:], as_leaf[1:], tree.n_nodes) >= as_leaf - tolerance


def _errors(tree: Tree) -> Floats:
    return tree.weight - tree.stats.max(axis=1)


def validation_losses(tree: Tree, objective: Objective, validation: HeldOut) -> tuple[Floats, Floats, float]:
    """By node: its loss as a leaf, and on the rows that stop there. Then how close two losses must be to tie."""
    sums, objective = tally(tree, validation), objective.judging(validation.target, validation.weights)
    as_leaf, stopped = (losses(tree, each, objective)[:, LOSS] for each in (sums.reached, sums.stopped))
    return as_leaf, stopped, 1e-12 * (as_leaf[0] or 1)


def _bottom_up(tree: Tree, as_leaf: Floats, at_inner: Floats, allowance: float) -> Bools:
    """Make a leaf where its loss is below that of the pruned subtree plus `allowance`."""
    best, collapse = as_leaf.copy(), tree.is_leaf.copy()
    for level, below in reversed(list(pairwise(tree.levels))):
        inner = level.start + np.flatnonzero(tree.n_children[level])
        as_tree = at_inner[inner] + np.add.reduceat(best[below], tree.first_child[inner] - below.start)
        collapse[inner] = as_leaf[inner] < as_tree + allowance
        best[inner] = np.where(collapse[inner], as_leaf[inner], as_tree)
    return collapse
