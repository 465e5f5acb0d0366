"""Sum up a recipe's answers on held-out rows as one honest score."""

import numpy as np

from dtree_cli.arrays import Floats
from dtree_cli.learn.metrics import confusion_matrix
from dtree_cli.learn.objective import Objective
from dtree_cli.learn.tally import HeldOut, pooled
from dtree_cli.model.model import CLASS_TIE, Estimate, decide
from dtree_cli.model.routing import tree_values
from dtree_cli.model.tree import Tree

_CONVINCING = 2.58  # standard errors: luck gets this far once in 200 times
_MOST_CLASSES_IN_CONFUSION = 50


def estimate(trials: list[tuple[Tree, HeldOut]], objective: Objective, method: str) -> Estimate:
    """Each trial is a tree, with rows that played no part in growing or in sizing it."""
    values = np.concatenate([tree_values(tree, part.dataset.features, part.rows)[1] for tree, part in trials])
    target, weights = pooled([part for _, part in trials])
    objective = objective.judging(target, weights)
    losses = objective.row_losses(values, target)
    baseline = _baseline_losses(objective, target, weights)
    baseline_loss = float(np.average(baseline, weights=weights))

    groups, classes = trials[0][1].dataset.groups, trials[0][1].dataset.schema.classes
    units = np.arange(len(target)) if groups is None else groups[np.concatenate([part.rows for _, part in trials])]

    def mean_and_error(amounts: Floats) -> tuple[float, float]:
        """Rows of one group rise and fall together, so they count as one observation."""
        mean = float(np.average(amounts, weights=weights))
        deviations = np.bincount(units, (amounts - mean) * (weights / weights.sum()))
        return mean, float(np.hypot.reduce(deviations, initial=0.0))

    loss, error = mean_and_error(losses)
    advantage, advantage_error = mean_and_error(baseline - losses)
    confusion: list[list[float]] = []
    n_classes = values.shape[1]
    if objective.metric != "r2" and n_classes <= _MOST_CLASSES_IN_CONFUSION and target.max() < n_classes:
        confusion = confusion_matrix(
            target.astype(np.intp), decide(values, objective.costs), weights, n_classes
        ).tolist()
    return Estimate(
        metric=objective.metric,
        score=objective.score(loss, baseline_loss),
        standard_error=objective.score_error(error, baseline_loss),
        baseline=objective.score(baseline_loss, baseline_loss),
        beats_baseline=advantage > _CONVINCING * advantage_error and advantage > 1e-12 * baseline_loss,
        method=method,
        confusion=tuple(map(tuple, confusion)),
        baseline_class=classes[_best_single_label(objective, target, weights)] if classes else None,
    )


def mean_baseline_loss(objective: Objective, target: Floats, weights: Floats) -> float:
    return float(np.average(_baseline_losses(objective, target, weights), weights=weights))


def _baseline_losses(objective: Objective, target: Floats, weights: Floats) -> Floats:
    """Each row's loss under the best single answer for them all."""
    if objective.metric == "r2":
        return (target - target[0] - np.average(target - target[0], weights=weights)) ** 2
    return _mistakes(objective, target)[_best_single_label(objective, target, weights), target.astype(np.intp)]


def _best_single_label(objective: Objective, target: Floats, weights: Floats) -> int:
    mistakes = _mistakes(objective, target)
    totals = mistakes @ np.bincount(target.astype(np.intp), weights, mistakes.shape[1])
    return int(np.argmax(totals <= totals.min() * (1 + CLASS_TIE)))


def _mistakes(objective: Objective, target: Floats) -> Floats:
    n_known = len(objective.class_scale)
    return objective.mistakes(max(n_known, int(target.max()) + 1), np.arange(n_known))
