"""The validation score before and after each decision of pre-pruning and reduced-error pruning."""

from dataclasses import dataclass

import numpy as np

from dtree_cli.analysis.outline import visible_nodes
from dtree_cli.learn.estimate import mean_baseline_loss
from dtree_cli.learn.fitting import Fitter
from dtree_cli.learn.pruners import validation_losses
from dtree_cli.learn.tally import HeldOut, loss_unit
from dtree_cli.model.tree import Tree


@dataclass(frozen=True)
class Check:
    """The whole tree's score so far, and its score with the change that is tried at one node."""

    node: int
    before: float
    after: float  # pre-pruning tries the split, and reduced-error pruning the leaf
    leaf: bool  # what the method decided


@dataclass(frozen=True)
class Validation:
    metric: str
    rows: int
    start: float  # the score before the first decision
    end: float
    checks: tuple[Check, ...]  # in the order in which they are made


def validation_checks(tree: Tree, fitter: Fitter, held_out: HeldOut) -> Validation:
    """The pruner makes the decisions. This only keeps the running score."""
    target, weights = held_out.target, held_out.weights
    objective = fitter.objective.judging(target, weights)
    baseline = mean_baseline_loss(objective, target, weights)
    as_leaf, stopped, _ = validation_losses(tree, fitter.objective, held_out)
    collapse, top_down = fitter.leaves_to_make(tree, held_out), fitter.settings.prune == "pre"

    def score(loss: float) -> float:
        return objective.score(max(float(loss), 0.0) * loss_unit(tree) / float(weights.sum()), baseline)

    if top_down:
        order = tree.surviving(collapse)[visible_nodes(tree.pruned(collapse), most=None).nodes].tolist()
        loss = as_leaf[0]
    else:
        order = np.argsort(-tree.depths, kind="stable").tolist()
        loss = np.where(tree.is_leaf, as_leaf, stopped).sum()
    start, checks = score(loss), []
    present = as_leaf.copy()  # each branch's loss at the time when its parent is decided
    for node in (node for node in order if not tree.is_leaf[node]):
        as_split = stopped[node] + present[tree.children(node)].sum()
        tried = loss + (as_split - as_leaf[node] if top_down else as_leaf[node] - as_split)
        checks.append(Check(node, score(loss), score(tried), bool(collapse[node])))
        if collapse[node] != top_down:
            loss = tried
        if not collapse[node]:
            present[node] = as_split
    return Validation(objective.metric, len(target), start, score(loss), tuple(checks))
