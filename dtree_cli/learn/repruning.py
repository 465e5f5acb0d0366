"""Prune a finished model, with whatever rows are at hand."""

from dataclasses import replace

import numpy as np

from dtree_cli.learn.estimate import estimate
from dtree_cli.learn.fitting import Fitter
from dtree_cli.learn.folds import plan_folds
from dtree_cli.learn.path import Path, best_of_size
from dtree_cli.learn.problem import Problem
from dtree_cli.learn.recipes import BY_PATH
from dtree_cli.learn.rivals import with_rivals
from dtree_cli.learn.sizing import Sizing, path_steps, printed_alpha, sample_steps
from dtree_cli.learn.team import Team
from dtree_cli.learn.training import ON_VALIDATION, across_folds, measure, sized
from dtree_cli.model.model import Model, PathStep
from dtree_cli.model.tree import SQUARED_ERROR, Tree

_BRIEF_STEPS = 40
_ROWS_PER_LEAF = 7  # the degrees of freedom that a searched split uses up; it is far more than its one new mean


def prune_by_method(model: Model, fitter: Fitter, problem: Problem | None, team: Team) -> Model:
    """`problem` holds the training rows, if the user gave them."""
    settings, tree = fitter.settings, model.tree
    if settings.prune in BY_PATH and settings.alpha is None:
        path = fitter.path(tree)
        if measured := _measure(path, fitter, problem, team):
            return sized(model, [measured[0]], fitter, measured[1])
        fitter = replace(fitter, settings=replace(settings, alpha=printed_alpha(path, _by_counts(path), 1.0)))
    if settings.prune == "error-based" and problem:
        raised = replace(model.pruned(tree.is_leaf), tree=fitter.prune_with_raising(tree, problem, team))
        return with_rivals(replace(raised, settings=settings), problem, team)
    return replace(model.pruned(fitter.leaves_to_make(tree, fitter.validation)), settings=fitter.settings)


def limit_leaves(model: Model, most: int | None, fitter: Fitter) -> Model:
    if most is None or model.tree.n_leaves <= most:
        return model
    pruned = model.pruned(best_of_size(model.tree, most, fitter.objective, model.impurity))
    return replace(pruned, settings=replace(model.settings, max_leaves=most))


def rescored(model: Model, fitter: Fitter, most_leaves: int | None, problem: Problem, team: Team) -> Model:
    """The pruned model with a held-out score, from folds that are trained and pruned as it was."""

    def fit(fold: Problem, own_team: Team) -> Tree:
        return limit_leaves(replace(model, tree=fitter.fit(fold, own_team), rivals={}), most_leaves, fitter).tree

    folds = plan_folds(problem.dataset, fitter.settings.cv, fitter.settings.seed)
    trials = across_folds(problem, folds.held_out, fit, team)
    return replace(model, estimate=estimate(trials, fitter.objective, folds.description))


def list_path(model: Model, fitter: Fitter, problem: Problem | None, team: Team, brief: bool) -> tuple[PathStep, ...]:
    """The model's subtrees. Without rows to hold out, the scores are those that training recorded."""
    path, unit = fitter.path(model.tree), fitter.alpha_unit(model.tree)
    most, digits = (_BRIEF_STEPS, 3) if brief else (len(path.alphas), 12)
    if measured := _measure(path, fitter, problem, team):
        steps = sample_steps(path, most, measured[0].choose().step)
        return path_steps(path, fitter.objective, steps, measured[0], unit, digits)
    recorded = {step.leaves: step for step in model.path} if model.settings.prune == fitter.settings.prune else {}
    return tuple(
        replace(step, score=known.score, standard_error=known.standard_error)
        if (known := recorded.get(step.leaves))
        else step
        for step in path_steps(path, fitter.objective, sample_steps(path, most), None, unit, digits)
    )


def _measure(path: Path, fitter: Fitter, problem: Problem | None, team: Team) -> tuple[Sizing, str] | None:
    if problem is None and fitter.validation is None:
        return None
    if fitter.validation or problem is None:
        return measure(path, [], fitter, team), ON_VALIDATION
    folds = plan_folds(problem.dataset, fitter.settings.cv, fitter.settings.seed)
    return measure(path, across_folds(problem, folds.held_out, fitter.grow, team), fitter, team), folds.description


def _by_counts(path: Path) -> int:
    """The step of a regression tree that generalised cross-validation picks, which needs no rows."""
    errors = path.totals(path.alphas, path.tree.stats[:, [SQUARED_ERROR]])[:, 0]
    unspent = 1 - (1 + _ROWS_PER_LEAF * (path.leaves - 1)) / path.tree.weight[0]
    scores = np.where(unspent > 0, errors / np.maximum(unspent, 1e-9) ** 2, np.inf)
    return len(scores) - 1 - int(scores[::-1].argmin())
