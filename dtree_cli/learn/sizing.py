"""Choose a subtree of the cost-complexity sequence by its score on held-out rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, Context, Decimal
from functools import cached_property

import numpy as np

from dtree_cli.arrays import Floats, Ints
from dtree_cli.learn import auto
from dtree_cli.learn.estimate import mean_baseline_loss
from dtree_cli.learn.objective import Objective
from dtree_cli.learn.path import Path
from dtree_cli.learn.tally import BRIER, LOSS, HeldOut, loss_unit, losses, pooled, tally
from dtree_cli.model.model import PathStep
from dtree_cli.model.settings import Settings
from dtree_cli.model.tree import Tree

_PARTS_OF_A_HOLD_OUT = 5
_TIE = 1e-9
_ALPHA_DIGITS = 12


@dataclass(frozen=True, eq=False)
class Trial:
    """The sequence of a tree that was grown without some rows, and those rows."""

    path: Path
    held_out: HeldOut

    def in_parts(self) -> list["Trial"]:
        """Divide a lone hold-out, so that each part can be scored at a size that the others chose."""
        dataset, rows = self.held_out.dataset, self.held_out.rows
        units = np.arange(len(rows)) if dataset.groups is None else dataset.groups[rows]
        parts = (rows[units % _PARTS_OF_A_HOLD_OUT == part] for part in range(_PARTS_OF_A_HOLD_OUT))
        return [Trial(self.path, HeldOut(dataset, part)) for part in parts if len(part)]

    def curve(self, alphas: Floats, objective: Objective, unit: float) -> Floats:
        """The total losses at each alpha, in the columns of `tally.losses`, with a loss of `unit` counting 1."""
        tree = self.path.tree
        sums = tally(tree, self.held_out)
        at_inner = losses(tree, sums.stopped, objective) if sums.stopped[~tree.is_leaf].any() else None
        totals = self.path.totals(alphas, losses(tree, sums.reached, objective), at_inner)
        return totals * (loss_unit(tree) / unit) ** np.array([1, 2, 1, 2])


@dataclass(frozen=True)
class Choice:
    sizing: "Sizing"
    step: int
    value: float  # what was minimised


@dataclass(frozen=True, eq=False)
class Sizing:
    """`curves[trial, step]` holds the losses of a trial's tree at one step of `path`."""

    path: Path
    trials: list[Trial]
    curves: Floats
    objective: Objective
    settings: Settings

    @cached_property
    def _weights(self) -> Floats:
        """By trial: the sum of the weights, and of their squares."""
        weights = [trial.held_out.weights for trial in self.trials]
        return np.array([(each.sum(), (each * each).sum()) for each in weights])

    def means(self, without: int | None = None) -> tuple[Floats, Floats]:
        """By step: the mean of each loss, and the standard error of the LOSS and BRIER columns."""
        used = np.arange(len(self.trials)) != without
        weight, squares = self._weights[used].sum(axis=0)
        means = self.curves[used].sum(axis=0) / weight
        variances = (np.roll(means, -1, axis=1) - means**2).clip(0)
        return means, np.sqrt(variances * squares) / weight

    def choose(self, without: int | None = None) -> Choice:
        """The step with the least loss. Ties go to the lower Brier score, then to the smaller tree."""
        means, errors = self.means(without)
        goal = BRIER if self.settings.prune_for == "brier" else LOSS
        values = means[:, goal]
        if self.settings.algorithm == "auto" and not self.settings.one_se:
            by_fold = (self.curves / self._weights[:, 0, None, None])[np.arange(len(self.trials)) != without]
            values = auto.priced_losses(means, by_fold, self.path.leaves, self.settings, self.objective)
        best = values <= values.min() + _TIE * values[-1]
        best &= means[:, BRIER] <= means[best, BRIER].min() + _TIE * means[-1, BRIER]
        step = int(np.flatnonzero(best)[-1])
        value = float(values[step])
        if self.settings.one_se:
            step = int(np.flatnonzero(values <= value + errors[step, goal])[-1])
        return Choice(self, step, value)

    def scores(self, steps: Ints) -> list[tuple[float, float]]:
        """The held-out score at some steps, with its standard error."""
        means, errors = (each[steps, LOSS] * loss_unit(self.path.tree) for each in self.means())
        baseline = mean_baseline_loss(self.objective, *pooled([trial.held_out for trial in self.trials]))
        return [
            (self.objective.score(mean, baseline), self.objective.score_error(error, baseline))
            for mean, error in zip(means.tolist(), errors.tolist(), strict=True)
        ]


def choose_among(sizings: list[Sizing], without: int | None = None) -> Choice:
    """The best subtree of several sequences that were tried on the same folds. The earliest wins ties."""
    choices = [sizing.choose(without) for sizing in sizings]
    least = min(choice.value for choice in choices)
    return next(choice for choice in choices if choice.value <= least * (1 + _TIE) + 1e-15)


def honest_trials(sizings: list[Sizing]) -> list[tuple[Tree, HeldOut]]:
    """Each fold's tree as the other folds would choose it, so that no row is scored by a choice that it helped make."""
    honest = []
    for number in range(len(sizings[0].trials)):
        choice = choose_among(sizings, without=number)
        trial = choice.sizing.trials[number]
        honest.append((trial.path.subtree(choice.sizing.path.typical_alphas[choice.step]), trial.held_out))
    return honest


def path_steps(
    path: Path, objective: Objective, steps: Ints, sizing: Sizing | None, unit: float, digits: int = _ALPHA_DIGITS
) -> tuple[PathStep, ...]:
    """Describe some steps of a sequence. `unit` puts alpha on the scale of the method."""
    tree = path.tree
    node_losses = objective.training_losses(tree) / tree.weight[0]
    training = path.totals(path.alphas, node_losses[:, None])[:, 0].clip(0)
    scores: Sequence[tuple[float | None, float | None]] = (
        sizing.scores(steps) if sizing else [(None, None)] * len(steps)
    )
    return tuple(
        PathStep(
            printed_alpha(path, step, unit, digits),
            round(path.leaves[step]),
            objective.score(float(training[step]), float(node_losses[0])),
            *score,
        )
        for step, score in zip(steps.tolist(), scores, strict=True)
    )


def printed_alpha(path: Path, step: int, unit: float, digits: int = _ALPHA_DIGITS) -> float:
    """The alpha at which a step begins, rounded up to as few digits as still give that step when typed back in."""
    start = Decimal(f"{path.alphas[step] * unit:.{_ALPHA_DIGITS}g}")
    stop = path.alphas[step + 1] * unit * (1 - _TIE) if step + 1 < len(path.alphas) else np.inf
    rounded = (float(Context(count, ROUND_CEILING).plus(start)) for count in range(digits, _ALPHA_DIGITS))
    return next((alpha for alpha in rounded if alpha < stop), float(start))


def sample_steps(path: Path, most: int, *wanted: int) -> Ints:
    """All the small subtrees, the larger ones ever more thinly, and those that are `wanted`."""
    count = len(path.alphas)
    if count <= most:
        return np.arange(count)
    from_the_end = np.concatenate([np.arange(most // 2), np.geomspace(most // 2 + 1, count, most // 2).round() - 1])
    return np.unique(np.concatenate([count - 1 - from_the_end, wanted]).astype(int))
