"""Score a model on rows whose target is known."""

from dataclasses import dataclass

import numpy as np

from dtree_cli.learn.metrics import ClassificationScores, RegressionScores, classification_scores, regression_scores
from dtree_cli.learn.objective import Objective
from dtree_cli.learn.recipes import counting_rows
from dtree_cli.learn.tally import HeldOut
from dtree_cli.model.model import Model
from dtree_cli.model.routing import answer
from dtree_cli.model.tree import MEAN
from dtree_cli.table.dataset import Dataset
from dtree_cli.table.load import Source, load_for_model
from dtree_cli.table.options import ReadOptions


@dataclass(frozen=True)
class Evaluation:
    scores: ClassificationScores | RegressionScores
    notices: tuple[str, ...]


def evaluate(
    model: Model, source: Source, reading: ReadOptions | None = None, *, weight: str | None = None
) -> Evaluation:
    """Compare the model's predictions with the target column of `source`. Rows count by the column `weight`."""
    dataset = load_for_model(
        source, model.schema, reading or ReadOptions(), needed=model.tree.used_features, weight=weight
    )
    answers, weights = answer(model, dataset.features), HeldOut.whole(dataset).weights
    notices = list(dataset.notices)
    if are_training_rows(model, dataset):
        notices.append("These look like the training rows, on which a tree scores better than it will on new ones.")
    if answers.labels is None:
        return Evaluation(regression_scores(dataset.target, answers.values[:, 0], weights), tuple(notices))

    objective, truth = Objective.of_model(model), dataset.target.astype(np.intp)
    losses = objective.row_losses(answers.values, dataset.target)
    cost = float(np.average(losses, weights=weights)) if objective.metric == "cost" else None
    if unknown := dataset.schema.classes[len(model.schema.classes) :]:
        notices.append(
            f"The model does not know the class {', '.join(map(repr, unknown[:5]))}: those rows count as wrong."
        )
    scores = classification_scores(dataset.schema.classes, truth, answers.labels, answers.values, weights, cost)
    return Evaluation(scores, tuple(notices))


def are_training_rows(model: Model, dataset: Dataset) -> bool:
    """Whether the rows match the model's in number, and in their class weights or their mean."""
    weights, root = HeldOut.whole(counting_rows(dataset)[0]).weights, model.tree.stats[0]
    if dataset.n_rows != model.rows or dataset.schema.classes != model.schema.classes:
        return False
    # Pruning may have set some rows aside, and then the root has less weight than they.
    if not model.tree.regression:
        return bool((np.bincount(dataset.target.astype(np.intp), weights, len(root)) >= root * (1 - 1e-5)).all())
    if np.isclose(weights.sum(), model.tree.weight[0]):
        return bool(np.isclose(np.average(dataset.target, weights=weights), root[MEAN]))
    return bool(weights.sum() > model.tree.weight[0])
