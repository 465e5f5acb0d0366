"""From a dataset to a model: grow, size, and estimate the score on rows that were kept out of both."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from dtree_cli.arrays import Bools
from dtree_cli.learn.estimate import estimate
from dtree_cli.learn.fitting import Fitter, set_aside
from dtree_cli.learn.folds import FEWEST_ROWS, plan_folds
from dtree_cli.learn.path import Path
from dtree_cli.learn.problem import Problem
from dtree_cli.learn.recipes import BY_PATH, BY_VALIDATION
from dtree_cli.learn.sizing import Sizing, Trial, path_steps, printed_alpha, sample_steps
from dtree_cli.learn.tally import HeldOut, loss_unit
from dtree_cli.learn.team import Team
from dtree_cli.model.model import Model
from dtree_cli.model.tree import Tree

Grown = TypeVar("Grown")

_STEPS_TO_KEEP = 60
_ON_VALIDATION = "the validation rows"


def train_model(problem: Problem, fitter: Fitter, team: Team) -> Model:
    dataset, settings = problem.dataset, fitter.settings
    team.expect(float(problem.rows.weights.sum()))
    if settings.prune in BY_PATH and settings.alpha is None:
        trials, method = grow_trials(problem, fitter, team)
        grown = Model(dataset.schema, fitter.grow(problem, team), settings, dataset.n_rows, fitter.objective.costs)
        sizing = measure(fitter.path(grown.tree), trials, fitter, team)
        return sized(grown, sizing, fitter, method)

    # Validation rows that pruning has used can no longer judge the tree.
    validation = None if settings.prune in BY_VALIDATION else fitter.validation
    scored: list[tuple[Tree, HeldOut]] = []
    method = _ON_VALIDATION
    if settings.cv or (settings.cv is None and not validation and dataset.n_rows >= FEWEST_ROWS):
        scored, method = _across_folds(problem, fitter, team, fitter.fit)
    tree = fitter.fit(problem, team)
    if validation and settings.cv is None:
        scored = [(tree, validation)]
    score = estimate(scored, fitter.objective, method) if scored else None
    return Model(dataset.schema, tree, settings, dataset.n_rows, fitter.objective.costs, score)


def grow_trials(problem: Problem | None, fitter: Fitter, team: Team) -> tuple[list[Trial], str]:
    """A tree for each fold, and how to describe them. With validation rows, none is needed."""
    if fitter.validation or problem is None:
        return [], _ON_VALIDATION
    grown, method = _across_folds(problem, fitter, team, lambda fold, crew: fitter.path(fitter.grow(fold, crew)))
    return [Trial(path, held_out) for path, held_out in grown], method


def measure(path: Path, trials: list[Trial], fitter: Fitter, team: Team) -> Sizing:
    """Score every subtree of `path` on the folds' trees, or on the validation rows."""
    if fitter.validation:
        trials = [Trial(path, fitter.validation)]
    if len(trials) == 1:
        trials = trials[0].in_parts()
    curve = partial(Trial.curve, alphas=path.typical_alphas, objective=fitter.objective, unit=loss_unit(path.tree))
    return Sizing(path, trials, np.array(team.map(curve, trials)), fitter.objective, fitter.settings)


def sized(model: Model, sizing: Sizing, fitter: Fitter, method: str) -> Model:
    """The model at the size that the held-out rows choose."""
    path, step, unit = sizing.path, sizing.choose(), fitter.alpha_unit(model.tree)
    judged = fitter.settings.cv != 0 and len(sizing.trials) > 1
    return replace(
        model.pruned(path.collapsed(path.alphas[step])),
        settings=replace(fitter.settings, alpha=printed_alpha(path, step, unit)),
        estimate=estimate(sizing.honest_trials(), fitter.objective, method) if judged else None,
        path=path_steps(path, fitter.objective, sample_steps(path, _STEPS_TO_KEEP, step), sizing, unit),
    )


def _across_folds(
    problem: Problem, fitter: Fitter, team: Team, work: Callable[[Problem, Team], Grown]
) -> tuple[list[tuple[Grown, HeldOut]], str]:
    folds = plan_folds(problem.dataset, fitter.settings.cv, fitter.settings.seed)
    team.expect(sum(float(problem.rows.weights @ ~held) for held in folds.held_out))
    crew = team if len(folds.held_out) == 1 else team.alone()

    def do_fold(held: Bools) -> tuple[Grown, HeldOut]:
        fold, held_out = set_aside(problem, held, crew)
        return work(fold, crew), held_out

    return team.map(do_fold, folds.held_out), folds.description
