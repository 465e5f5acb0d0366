"""What a user should know before trusting a freshly trained tree."""

from dataclasses import replace

import numpy as np

from dtree_cli.learn.folds import FEWEST_ROWS
from dtree_cli.learn.grow import grow
from dtree_cli.learn.objective import Objective
from dtree_cli.learn.problem import SplitRules, prepare
from dtree_cli.learn.team import Team
from dtree_cli.model.model import Model
from dtree_cli.model.tree import SQUARED_ERROR, Tree, class_impurity
from dtree_cli.table.dataset import Dataset

_LEAK_LOSS = {"classification": 0.05, "regression": 0.02}  # of the baseline's, left by one column alone
_LEAK_LEAVES_FOR_NUMBERS = 32


def cautions(model: Model, dataset: Dataset, team: Team) -> list[str]:
    schema, estimate = model.schema, model.estimate
    if dataset.target.min() == dataset.target.max():
        return [f"Every row has the same {schema.target}, so the tree is one leaf. Choose another target with -t."]
    found = []
    if estimate and not estimate.beats_baseline:
        answer = "the mean" if dataset.regression else f"'{schema.classes[model.labels[0]]}'"
        found.append(f"The tree does not beat the baseline of always answering {answer}, beyond what luck explains.")
    if never := _never_predicted(model):
        names = ", ".join(f"'{name}'" for name in never[:5]) + (f" and {len(never) - 5} more" if never[5:] else "")
        remedy = "--class-weight balanced, --cost" if model.costs is None else "a higher --cost"
        found.append(f"The tree never predicts {names}. Try {remedy}, or rank rows with predict --proba.")
    if (leak := _leak(model, dataset, team)) is not None:
        found.append(
            f"'{leak}' predicts {schema.target} almost by itself: a leak? "
            "If it is not known at the time of predicting, leave it out with --ignore."
        )
    return found


def _never_predicted(model: Model) -> list[str]:
    tree = model.tree
    if tree.regression:
        return []
    predicted = set(np.unique(model.labels[tree.is_leaf & (tree.weight > 0)]).tolist())
    return [name for label, name in enumerate(model.schema.classes) if label not in predicted]


def _leak(model: Model, dataset: Dataset, team: Team) -> str | None:
    """A column that gives the target away would win at the root, so only that one is tried alone."""
    tree, features = model.tree, model.schema.features
    objective, bar = Objective.of_model(model), _LEAK_LOSS[model.schema.task]
    if tree.is_leaf[0] or len(features) < 2 or dataset.n_rows < FEWEST_ROWS or not _root_is_strong(tree):
        return None
    root = int(tree.feature[0])
    if len(features[root].categories) > dataset.n_rows / 5:  # so many categories fit anything
        return None
    schema = replace(model.schema, features=(features[root],))
    alone = replace(dataset, schema=schema, features=dataset.features[root : root + 1], unlabelled=None)
    rules = SplitRules(
        min_leaf=float(tree.weight[0]) / dataset.n_rows * (5 if tree.regression else 1),
        max_leaves=len(schema.classes) or _LEAK_LEAVES_FOR_NUMBERS,
    )
    stump = grow(prepare(alone, rules, team, objective.class_scale), team)
    return features[root].name if _loss_left(stump, objective) <= bar else None


def _root_is_strong(tree: Tree) -> bool:
    """Whether the first split does about what a leak's would: set one class apart, or explain much of a number."""
    top = tree.stats[: 1 + tree.n_children[0]]
    impurities = top[:, SQUARED_ERROR] if tree.regression else class_impurity(top, "gini") * top.sum(axis=1)
    expected = 0.3 if tree.regression else 0.5 / max(top.shape[1] - 1, 1)
    return bool(impurities[1:].sum() <= (1 - expected) * impurities[0])


def _loss_left(tree: Tree, objective: Objective) -> float:
    losses = objective.training_losses(tree)
    return float(losses[tree.is_leaf].sum() / losses[0]) if losses[0] else 1.0
