"""Sum up a recipe's answers on held-out rows as one honest score."""

import numpy as np

from dtree_cli.arrays import Floats
from dtree_cli.learn.metrics import confusion_matrix
from dtree_cli.learn.objective import Objective
from dtree_cli.learn.tally import HeldOut
from dtree_cli.model.model import Estimate, decide
from dtree_cli.model.routing import tree_values
from dtree_cli.model.tree import Tree

_CONVINCING = 2.58  # standard errors: luck gets this far once in 200 times
_MOST_CLASSES_IN_CONFUSION = 50


def estimate(trials: list[tuple[Tree, HeldOut]], objective: Objective, method: str) -> Estimate:
    """Each trial is a tree, with rows that played no part in growing or in sizing it."""
    values = np.concatenate([tree_values(tree, part.dataset.features, part.rows)[1] for tree, part in trials])
    target = np.concatenate([part.target for _, part in trials])
    weights = np.concatenate([part.weights for _, part in trials])
    losses = objective.row_losses(values, target)
    baseline = baseline_losses(objective, target, weights)
    baseline_loss = float(np.average(baseline, weights=weights))

    groups = trials[0][1].dataset.groups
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
    )


def baseline_losses(objective: Objective, target: Floats, weights: Floats) -> Floats:
    """Each row's loss under the best single answer for them all."""
    if objective.metric == "r2":
        return (target - target[0] - np.average(target - target[0], weights=weights)) ** 2
    truth = target.astype(np.intp)
    totals = np.bincount(truth, weights, len(objective.class_scale))
    mistakes = objective.mistakes(len(totals), np.arange(len(objective.class_scale)))
    return mistakes[np.argmin(mistakes @ totals), truth]
