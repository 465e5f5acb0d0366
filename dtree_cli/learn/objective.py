"""What a mistake costs, and so how a tree is scored."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from dtree_cli.arrays import Floats, Ints
from dtree_cli.choices import Impurity
from dtree_cli.errors import UsageError
from dtree_cli.model.model import Model, decide
from dtree_cli.model.schema import Schema, match_name
from dtree_cli.model.tree import MEAN, SQUARED_ERROR, Tree
from dtree_cli.table.dataset import Dataset

Costs = Mapping[str, float]  # by 'CLASS', for any mistake on it, or by 'TRUE as PREDICTED'


@dataclass(frozen=True, eq=False)
class Objective:
    metric: str  # as in `Estimate.metric`
    costs: Floats | None  # as in `Model.costs`
    class_scale: Floats  # how much each class's rows matter while growing and pruning; 1 on average
    unit: float = 1.0  # what a mistake on the average row costs
    penalties: Floats | None = None  # what mistakes count for in a score, where that differs from `costs`

    @classmethod
    def for_training(cls, dataset: Dataset, balanced: bool, named: Costs) -> "Objective":
        schema = dataset.schema
        if dataset.regression:
            if balanced or named:
                raise UsageError("Class weights and costs need classes. Drop them, or use --task classification.")
            return cls("r2", None, np.ones(0))
        totals = np.bincount(dataset.target.astype(np.intp), dataset.weights, len(schema.classes)).astype(float)
        costs = _named_costs(schema, named)
        if balanced:
            costs *= _balancing(totals)[:, None]
        if not (balanced or named) or len(totals) < 2:
            return cls._of("accuracy", None, totals)
        if not costs.any():
            raise UsageError("Every mistake costs 0. Give at least one a cost above 0.")
        return cls._of("cost" if named else "balanced_accuracy", costs, totals)

    @classmethod
    def of_model(cls, model: Model) -> "Objective":
        if model.tree.regression:
            return cls("r2", None, np.ones(0))
        totals = model.tree.stats[0]
        if model.costs is None:
            return cls._of("accuracy", None, totals)
        evenly = (1 - np.eye(len(totals))) * totals.sum() / len(totals)
        balanced = model.settings.balanced and np.allclose(model.costs * totals[:, None], evenly)
        return cls._of("balanced_accuracy" if balanced else "cost", model.costs, totals)

    @classmethod
    def _of(cls, metric: str, costs: Floats | None, totals: Floats) -> "Objective":
        if costs is None:
            return cls(metric, None, np.ones(len(totals)))
        # Breiman's altered priors. A class whose mistakes are free keeps a trace of mass, so that it still counts.
        scale = np.maximum(costs.sum(axis=1), 1e-6 * costs.max())
        average = float(scale @ totals / totals.sum())
        return cls(metric, costs, scale / average, average / max(len(totals) - 1, 1))

    def judging(self, target: Floats, weights: Floats) -> "Objective":
        """For scoring other rows. Balanced accuracy goes by their class shares, while answers go by training's."""
        if self.metric != "balanced_accuracy":
            return self
        totals = np.bincount(target.astype(np.intp), weights, len(self.class_scale)).astype(float)
        return replace(self, penalties=(1 - np.eye(len(totals))) * _balancing(totals)[:, None])

    def mistakes(self, n_classes: int, labels: Ints) -> Floats:
        """For each label, what it costs on a row of each true class. Classes beyond the model's cost 1."""
        table, known = 1 - np.eye(n_classes), self.costs if self.penalties is None else self.penalties
        if known is not None:
            table[: len(known), : len(known)] = known
        return table.T[labels]

    def row_losses(self, values: Floats, target: Floats) -> Floats:
        """The loss of each row's answer."""
        if self.metric == "r2":
            return (values[:, 0] - target) ** 2
        labels, truth = decide(values, self.costs), target.astype(np.intp)
        n_classes = max(values.shape[1], int(truth.max()) + 1)
        return self.mistakes(n_classes, np.arange(n_classes))[labels, truth]

    def training_losses(self, tree: Tree) -> Floats:
        """Each node's total loss on its own training rows, were it a leaf."""
        if tree.regression:
            return tree.stats[:, SQUARED_ERROR] + tree.weight * (tree.values[:, 0] - tree.stats[:, MEAN]) ** 2
        return (tree.stats * self.mistakes(tree.stats.shape[1], decide(tree.values, self.costs))).sum(axis=1)

    def training_score(self, tree: Tree) -> float:
        losses = self.training_losses(tree) / tree.weight[0]
        return self.score(float(losses[tree.is_leaf].sum()), float(losses[0]))

    def scaled(self, tree: Tree) -> Tree:
        """The tree with masses in place of class weights."""
        return tree if self.costs is None else replace(tree, stats=tree.stats * self.class_scale)

    def risks(self, tree: Tree, impurity: Impurity) -> Floats:
        """Each node's impurity times its share of all the weight: scikit-learn's scale for alpha."""
        return self.scaled(tree).total_impurity(impurity) / tree.weight[0]

    def score(self, mean_loss: float, baseline_loss: float) -> float:
        if self.metric == "cost":
            return mean_loss
        if self.metric == "r2":
            return 1 - mean_loss / baseline_loss if baseline_loss else float(mean_loss == 0)
        return 1 - mean_loss

    def score_error(self, loss_error: float, baseline_loss: float) -> float:
        """The standard error of a score, from that of the mean loss."""
        return loss_error / (baseline_loss or math.inf) if self.metric == "r2" else loss_error


def _balancing(totals: Floats) -> Floats:
    """The factors that give each class which is present the same weight."""
    return totals.sum() / np.count_nonzero(totals) / np.where(totals > 0, totals, np.inf)


def _named_costs(schema: Schema, named: Costs) -> Floats:
    """The table by true and predicted class. The cost of one mistake overrides that of its class."""
    classes = list(schema.classes)
    costs = np.ones((len(classes), len(classes)))
    for key, cost in sorted(named.items(), key=lambda item: match_name(str(item[0]), classes) is None):
        if not 0 <= cost <= 1e12:
            raise UsageError(f"The cost of '{key}' must be a number from 0 to 1e12.")
        true, is_pair, predicted = str(key).partition(" as ")
        if is_pair and match_name(key, classes) is None:
            if schema.class_index(true) == schema.class_index(predicted):
                raise UsageError(f"'{key}' is a right answer, which costs nothing. Name two different classes.")
            costs[schema.class_index(true), schema.class_index(predicted)] = cost
        else:
            costs[schema.class_index(str(key))] = cost
    np.fill_diagonal(costs, 0)
    return costs
