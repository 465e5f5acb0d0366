"""What `auto` does that CART does not. docs/algorithms.md gives the reasons."""

from dataclasses import replace

import numpy as np

from dtree_cli.arrays import Floats
from dtree_cli.choices import Criterion
from dtree_cli.learn.objective import Objective
from dtree_cli.learn.problem import SplitRules
from dtree_cli.learn.tally import BRIER, LOSS
from dtree_cli.model.settings import Settings
from dtree_cli.model.tree import Tree
from dtree_cli.table.dataset import Dataset

_MOST_CELLS_FOR_TWO_CRITERIA = 150_000  # on larger tables they differ little
_SHRINKAGES = (0.0, 2.0, 5.0, 12.0)  # rows
_SMALLEST_IMPURITY = 4e-5  # of the root's; a split of less is never worth its price
_IMPURITY_IN_RISK = 0.05  # orders the splits that correct equally many errors
_BRIER_IN_LOSS = 0.12  # keeps a split that tells 2% from 40%, though both sides predict the same class

# What growing a tree by a factor of e must gain on held-out rows.
_PRICE_IN_ERROR = 0.011
_PRICE_IN_VARIANCE = 0.02
_MOST_OF_BASELINE = 0.05  # so that a rare class can still afford a tree
_MOST_OF_SURE_GAIN = 0.15  # and so can a signal that is weak but real
_SURE = 4  # standard errors among the folds


def experiments(settings: Settings) -> bool:
    """Whether held-out rows are to choose among several ways of growing the tree."""
    return settings.algorithm == "auto" and settings.prune == "cost-complexity" and settings.alpha is None


def growths_to_try(settings: Settings, dataset: Dataset) -> list[Settings]:
    if settings.criterion:
        return [settings]
    criteria: list[Criterion] = ["gain", "gini"] if dataset.features.size <= _MOST_CELLS_FOR_TWO_CRITERIA else ["gain"]
    return [replace(settings, criterion=criterion) for criterion in criteria]


def shrinkages_to_try(settings: Settings, dataset: Dataset) -> list[Settings]:
    if settings.shrinkage is not None or not experiments(settings):
        return [settings]
    # Two rows' worth keeps probabilities off 0 and 1, and is too little to overturn a pure leaf.
    return [replace(settings, shrinkage=rows) for rows in (_SHRINKAGES if dataset.regression else (2.0,))]


def adjust_rules(rules: SplitRules, settings: Settings, dataset: Dataset) -> SplitRules:
    rules = replace(rules, cut_cost=0.25 if dataset.regression else 0.5, subset_cost=0.5)
    if settings.prune != "cost-complexity":
        return rules
    return replace(rules, min_leaf=settings.min_leaf or 2 * rules.min_leaf, min_impurity=_SMALLEST_IMPURITY)


def risks(tree: Tree, objective: Objective) -> Floats:
    """Prune by the loss that is scored, where scikit-learn's CART prunes by impurity."""
    losses = objective.training_losses(tree) / tree.weight[0]
    return losses if tree.regression else losses + _IMPURITY_IN_RISK * objective.unit * objective.risks(tree, "gini")


def priced_losses(means: Floats, by_fold: Floats, leaves: Floats, settings: Settings, objective: Objective) -> Floats:
    """Held-out loss plus a price on the logarithm of size, for subtrees from the largest down to the root."""
    blend = np.zeros(means.shape[-1])
    if objective.metric == "r2":
        blend[LOSS], price = 1, _PRICE_IN_VARIANCE
    elif settings.prune_for == "brier":
        blend[BRIER], price = 1, _PRICE_IN_ERROR
    else:
        blend[LOSS], price = 1, _PRICE_IN_ERROR * objective.unit
        blend[BRIER] = 0 if settings.prune_for else _BRIER_IN_LOSS * objective.unit
    losses = (means * blend).sum(axis=1)
    best = int(losses.argmin())
    # A target that can be learned perfectly is learned perfectly, at any size.
    price = min(price, _MOST_OF_BASELINE * losses[-1], losses[best])
    gains = (by_fold[:, -1] - by_fold[:, best]) @ blend
    if len(gains) > 2 and gains.mean() > _SURE * gains.std(ddof=1) / len(gains) ** 0.5:
        price = min(price, _MOST_OF_SURE_GAIN * gains.mean())
    return losses + price * np.log(leaves)
