"""What a user should know before trusting a freshly trained tree."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from dtree_cli.arrays import Floats
from dtree_cli.learn.folds import FEWEST_ROWS
from dtree_cli.learn.grow import grow
from dtree_cli.learn.objective import Objective
from dtree_cli.learn.problem import SplitRules, prepare
from dtree_cli.learn.team import Team
from dtree_cli.model.model import Model
from dtree_cli.model.tree import SQUARED_ERROR, Tree, class_impurity
from dtree_cli.table.dataset import Dataset
from dtree_cli.text import and_more

_LEAK_LOSS = {"classification": 0.05, "regression": 0.02}  # of the baseline's, left by one column alone
_LEAK_LEAVES_FOR_NUMBERS = 32
_MANY_REPEATS = 0.25  # of the rows
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def cautions(model: Model, dataset: Dataset, team: Team) -> list[str]:
    schema, estimate = model.schema, model.estimate
    if dataset.target.min() == dataset.target.max():
        return [f"Every row has the same {schema.target}, so the tree is one leaf. Choose another target with -t."]
    found = []
    if estimate and not estimate.beats_baseline:
        answer = "the mean" if dataset.regression else f"'{estimate.baseline_class}'"
        found.append(f"The tree does not beat the baseline of always answering {answer}, beyond what luck explains.")
    if estimate and dataset.groups is None and (repeats := _unlikely_repeats(dataset)):
        found.append(
            f"{repeats:,} of {dataset.n_rows:,} rows repeat another exactly. If they are copies, they flatter the "
            "held-out score: remove them, or keep them together with --group."
        )
    if never := _never_predicted(model):
        names = ", ".join(f"'{name}'" for name in never[:5]) + and_more(len(never) - 5)
        remedy = "--class-weight balanced, --cost" if model.costs is None else "a higher --cost"
        found.append(f"The tree never predicts {names}. Try {remedy}, or rank rows with predict --proba.")
    if (leak := _leak(model, dataset, team)) is not None:
        found.append(
            f"'{leak}' predicts {schema.target} almost by itself: a leak? "
            "If it is not known at the time of predicting, leave it out with --ignore."
        )
    return found


def _unlikely_repeats(dataset: Dataset) -> int:
    """The rows that repeat an earlier one, if they are many, and far more than the columns' values would explain."""
    columns = [*dataset.features, dataset.target]
    repeats = _count_repeats(columns)
    if repeats < _MANY_REPEATS * dataset.n_rows:
        return 0
    shuffle = np.random.default_rng(0).permutation
    return repeats if 20 * _count_repeats(map(shuffle, columns)) < repeats else 0


def _count_repeats(columns: Iterable[Floats]) -> int:
    keys = np.zeros(1, np.uint64)
    for column in columns:
        keys = (keys ^ (keys >> 29) ^ column.view(np.uint64)) * _MIXER
    keys.sort()
    return int(np.count_nonzero(keys[1:] == keys[:-1]))


def _never_predicted(model: Model) -> list[str]:
    tree = model.tree
    if tree.regression:
        return []
    predicted = set(np.unique(model.labels[tree.is_leaf & (tree.weight > 0)]).tolist())
    return [name for label, name in enumerate(model.schema.classes) if label not in predicted]


def _leak(model: Model, dataset: Dataset, team: Team) -> str | None:
    """A column that gives the target away wins at the root, unless --root overrules it. Only those are tried alone."""
    tree, features = model.tree, model.schema.features
    if tree.is_leaf[0] or len(features) < 2 or dataset.n_rows < FEWEST_ROWS:
        return None
    suspects = [int(tree.feature[0])] if _root_is_strong(tree) else []
    if model.settings.root is not None:
        suspects += [rival.split.feature for rival in model.rivals.get(0, ())[:1]]
    return next((features[each].name for each in suspects if _suffices(each, model, dataset, team)), None)


def _suffices(index: int, model: Model, dataset: Dataset, team: Team) -> bool:
    tree, feature, objective = model.tree, model.schema.features[index], Objective.of_model(model)
    if len(feature.categories) > dataset.n_rows / 5:  # so many categories fit anything
        return False
    schema = replace(model.schema, features=(feature,))
    alone = replace(dataset, schema=schema, features=dataset.features[index : index + 1], unlabelled=None)
    rules = SplitRules(
        min_leaf=float(tree.weight[0]) / dataset.n_rows * (5 if tree.regression else 1),
        max_leaves=len(schema.classes) or _LEAK_LEAVES_FOR_NUMBERS,
    )
    stump = grow(prepare(alone, rules, team, objective.class_scale), team)
    return _loss_left(stump, objective) <= _LEAK_LOSS[model.schema.task]


def _root_is_strong(tree: Tree) -> bool:
    """Whether the first split does about what a leak's would: set one class apart, or explain much of a number."""
    top = tree.stats[: 1 + tree.n_children[0]]
    impurities = top[:, SQUARED_ERROR] if tree.regression else class_impurity(top, "gini") * top.sum(axis=1)
    expected = 0.3 if tree.regression else 0.5 / max(top.shape[1] - 1, 1)
    return bool(impurities[1:].sum() <= (1 - expected) * impurities[0])


def _loss_left(tree: Tree, objective: Objective) -> float:
    losses = objective.training_losses(tree)
    return float(losses[tree.is_leaf].sum() / losses[0]) if losses[0] else 1.0
