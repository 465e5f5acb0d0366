"""From a dataset to a model: grow, size, and estimate the score on rows that were kept out of both."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from dtree_cli.arrays import Bools
from dtree_cli.learn import auto
from dtree_cli.learn.estimate import estimate
from dtree_cli.learn.fitting import Fitter, set_aside
from dtree_cli.learn.folds import Folds, plan_folds, wants_estimate
from dtree_cli.learn.path import Path
from dtree_cli.learn.problem import Problem
from dtree_cli.learn.recipes import BY_PATH, BY_VALIDATION, split_rules
from dtree_cli.learn.sizing import Sizing, Trial, choose_among, honest_trials, path_steps, printed_alpha, sample_steps
from dtree_cli.learn.tally import HeldOut, loss_unit, pooled
from dtree_cli.learn.team import Team
from dtree_cli.model.model import Model
from dtree_cli.model.tree import Tree

ON_VALIDATION = "the validation rows"
_STEPS_TO_KEEP = 60

Fit = Callable[[Problem, Team], Tree]


def train_model(problem: Problem, fitter: Fitter, team: Team) -> Model:
    dataset, settings = problem.dataset, fitter.settings
    choosing = settings.prune in BY_PATH and settings.alpha is None
    # Validation rows that pruning has used up can no longer judge the tree.
    validation = None if settings.prune in BY_VALIDATION else fitter.validation
    folds = Folds([], ON_VALIDATION)
    if not validation and (choosing or wants_estimate(settings.cv, dataset.n_rows)):
        folds = plan_folds(dataset, settings.cv, settings.seed)
    if choosing:
        return _train_and_size(problem, fitter, folds, team)
    tree, scored = _whole_and_folds(problem, folds, fitter.fit, team)
    if validation and settings.cv != 0:
        scored = [(tree, validation)]
    score = estimate(scored, fitter.objective, folds.description) if scored else None
    return Model(dataset.schema, tree, settings, dataset.n_rows, fitter.objective.costs, score)


def _train_and_size(problem: Problem, fitter: Fitter, folds: Folds, team: Team) -> Model:
    dataset, sizings = problem.dataset, []
    growths = auto.growths_to_try(fitter.settings, dataset)
    for growth in growths:
        with team.part(1 / len(growths)):
            own = problem.with_rules(split_rules(growth, dataset))
            tree, grown = _whole_and_folds(own, folds, fitter.with_settings(growth).grow, team)
        for settings in auto.shrinkages_to_try(growth, dataset):
            each = fitter.with_settings(settings)
            sizings.append(measure(each.path(replace(tree, shrinkage=settings.shrinkage or 0.0)), grown, each, team))
    best = choose_among(sizings).sizing
    whole = Model(dataset.schema, best.path.tree, best.settings, dataset.n_rows, fitter.objective.costs)
    return sized(whole, sizings, fitter, folds.description)


def measure(path: Path, grown: list[tuple[Tree, HeldOut]], fitter: Fitter, team: Team) -> Sizing:
    """Score every subtree of `path` through the folds' trees or, if there are none, on the validation rows."""
    trials = [Trial(fitter.path(replace(tree, shrinkage=path.tree.shrinkage)), held_out) for tree, held_out in grown]
    if not trials and fitter.validation:
        trials = [Trial(path, fitter.validation)]
    if len(trials) == 1:
        trials = trials[0].in_parts()
    objective = fitter.objective.judging(*pooled([trial.held_out for trial in trials]))
    curves = [trial.curve(path.typical_alphas, objective, loss_unit(path.tree)) for trial in trials]
    team.report()
    return Sizing(path, trials, np.array(curves), objective, fitter.settings)


def sized(model: Model, sizings: list[Sizing], fitter: Fitter, method: str) -> Model:
    """The model, whose tree is the best sizing's, at the size that the held-out rows choose."""
    choice, unit = choose_among(sizings), fitter.alpha_unit(model.tree)
    sizing, path, step = choice.sizing, choice.sizing.path, choice.step
    judged = fitter.settings.cv != 0 and len(sizing.trials) > 1
    return replace(
        model.pruned(path.collapsed(path.alphas[step])),
        settings=replace(sizing.settings, alpha=printed_alpha(path, step, unit)),
        estimate=estimate(honest_trials(sizings), fitter.objective, method) if judged else None,
        path=path_steps(path, fitter.objective, sample_steps(path, _STEPS_TO_KEEP, step), sizing, unit),
    )


def _whole_and_folds(problem: Problem, folds: Folds, fit: Fit, team: Team) -> tuple[Tree, list[tuple[Tree, HeldOut]]]:
    (tree, _), *rest = across_folds(problem, [np.zeros(problem.rows.size, bool), *folds.held_out], fit, team)
    return tree, rest


def across_folds(problem: Problem, held_out: list[Bools], fit: Fit, team: Team) -> list[tuple[Tree, HeldOut]]:
    """A tree without each set of rows. Many trees take a thread each; one or two are shared among all threads."""
    team.expect(sum(float(problem.rows.weights.sum(where=~held)) for held in held_out))
    outer, inner = (team, team.alone()) if len(held_out) > 2 else (team.alone(), team)

    def fit_without(held: Bools) -> tuple[Tree, HeldOut]:
        fold, rows = set_aside(problem, held, inner)
        return fit(fold, inner), rows

    return outer.map(fit_without, held_out)
