"""Grow a tree and prune it, on all the rows or on a fold."""

from dataclasses import dataclass, replace

import numpy as np

from dtree_cli.arrays import Bools
from dtree_cli.learn import auto, pruners
from dtree_cli.learn.estimate import estimate
from dtree_cli.learn.folds import hold_out
from dtree_cli.learn.grow import grow
from dtree_cli.learn.objective import Objective
from dtree_cli.learn.path import Path
from dtree_cli.learn.problem import Problem
from dtree_cli.learn.recipes import BY_PATH, BY_VALIDATION, J48_CONFIDENCE
from dtree_cli.learn.tally import HeldOut
from dtree_cli.learn.team import Team
from dtree_cli.model.settings import Settings
from dtree_cli.model.tree import Tree

_VALIDATION_SHARE = 0.25


@dataclass(frozen=True)
class Fitter:
    """Resolved settings, ready to be applied to any rows."""

    settings: Settings
    objective: Objective
    validation: HeldOut | None = None
    earlier: "Fitter | None" = None  # what made the saved tree that is being pruned again, for folds to repeat

    def with_settings(self, settings: Settings) -> "Fitter":
        return replace(self, settings=settings)

    def grow(self, problem: Problem, team: Team) -> Tree:
        if self.earlier:
            return self.earlier.fit(problem, team)
        return self.ready_to_prune(grow(problem, team), problem)

    def ready_to_prune(self, grown: Tree, problem: Problem) -> Tree:
        """With shrinkage, and without the splits that C4.5 drops at once."""
        tree = replace(grown, shrinkage=self.settings.shrinkage or 0.0)
        return tree.pruned(self._allowed(pruners.useless_splits(tree, self.objective))) if problem.rules.j48 else tree

    def fit(self, problem: Problem, team: Team) -> Tree:
        """Grow and prune, by a method that has no alpha left to choose."""
        problem, validation = self.divide(problem, team)
        tree = self.grow(problem, team)
        if self.settings.prune == "error-based":
            return self.prune_with_raising(tree, problem, team)
        return tree if self.settings.prune == "none" else tree.pruned(self.leaves_to_make(tree, validation))

    def divide(self, problem: Problem, team: Team) -> tuple[Problem, HeldOut | None]:
        """The rows to grow on, and those to prune by."""
        if self.validation or self.settings.prune not in BY_VALIDATION:
            return problem, self.validation
        share = self.settings.validation_share or _VALIDATION_SHARE
        return set_aside(problem, hold_out(problem.dataset, problem.rows.numbers, share, self.settings.seed), team)

    def prune_with_raising(self, tree: Tree, problem: Problem, team: Team) -> Tree:
        return pruners.error_based_with_raising(tree, problem, self.settings.confidence or J48_CONFIDENCE, team)

    def leaves_to_make(self, tree: Tree, validation: HeldOut | None) -> Bools:
        settings, objective = self.settings, self.objective
        if settings.prune in BY_PATH and settings.alpha is not None:
            path = self.path(tree)
            alpha = settings.alpha / self.alpha_unit(tree)
            # Li Hang prunes on a tie, so his alpha of 0 removes splits that gain nothing. scikit-learn's does not.
            collapse = path.collapsed(max(alpha, path.negligible) if settings.prune == "entropy-loss" else alpha)
        elif settings.prune == "pessimistic":
            collapse = pruners.pessimistic(tree, objective)
        elif settings.prune == "error-based":
            collapse = pruners.error_based(tree, objective, settings.confidence or J48_CONFIDENCE)
        elif settings.prune == "pre" and validation:
            collapse = pruners.pre_pruning(tree, objective, validation)
        elif settings.prune == "reduced-error" and validation:
            collapse = pruners.reduced_error(tree, objective, validation, settings.prune_ties)
        else:
            collapse = tree.is_leaf
        return self._allowed(collapse)

    def validation_score(self, tree: Tree) -> float | None:
        return estimate([(tree, self.validation)], self.objective, "").score if self.validation else None

    def path(self, tree: Tree) -> Path:
        settings = self.settings
        if settings.algorithm == "auto" and settings.prune != "entropy-loss":
            risks = auto.risks(tree, self.objective)
        else:
            risks = self.objective.risks(tree, "entropy" if settings.prune == "entropy-loss" else settings.impurity)
        return Path.of(tree, risks, keep_root=settings.root is not None)

    def alpha_unit(self, tree: Tree) -> float:
        """Li Hang's loss is a total over the rows, and scikit-learn's a mean."""
        return float(tree.weight[0]) if self.settings.prune == "entropy-loss" else 1.0

    def _allowed(self, collapse: Bools) -> Bools:
        """A first split that the user asked for stays."""
        return collapse if self.settings.root is None else np.append(False, collapse[1:])


def set_aside(problem: Problem, held: Bools, team: Team) -> tuple[Problem, HeldOut]:
    """The problem without the marked rows, and those rows. The sorted order carries over."""
    kept = problem.rows.divide(held.astype(np.int32), 2, team)[0] if held.any() else problem.rows
    return problem.with_rows(kept), HeldOut(problem.dataset, problem.rows.numbers[held])
