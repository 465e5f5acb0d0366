"""How often, or how far, a model is wrong."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from dtree_cli.arrays import Floats
from dtree_cli.model.model import Model
from dtree_cli.model.tree import MEAN, SQUARED_ERROR

Origin = Literal["data", "held-out", "training"]


@dataclass(frozen=True, eq=False)
class Confusion:
    origin: Origin
    classes: tuple[str, ...]
    weights: Floats  # by true class, then predicted class

    @property
    def accuracy(self) -> float:
        return float(self.weights.trace() / (self.weights.sum() or 1))

    def rates(self, axis: int) -> list[float | None]:
        """Each class's precision (axis 0) or recall (axis 1), where it has one."""
        pairs = zip(self.weights.diagonal().tolist(), self.weights.sum(axis).tolist(), strict=True)
        return [hits / total if total else None for hits, total in pairs]


@dataclass(frozen=True)
class Errors:
    origin: Origin
    r2: float
    rmse: float
    mae: float | None  # the leaves' statistics do not give it


def assess_without_data(model: Model) -> Confusion | Errors:
    """From the held-out rows if the model kept their counts, or else from the training rows in its leaves."""
    tree, classes = model.tree, model.schema.classes
    stats = tree.stats[tree.is_leaf]
    if tree.regression:
        shift = stats[:, MEAN] - tree.values[tree.is_leaf, 0]
        squared = float(stats[:, SQUARED_ERROR].sum() + tree.weight[tree.is_leaf] @ shift**2)
        total = float(tree.stats[0, SQUARED_ERROR])
        return Errors("training", 1 - squared / total if total else 1.0, math.sqrt(squared / tree.weight[0]), None)
    if model.estimate and model.estimate.confusion:
        return Confusion("held-out", classes, np.array(model.estimate.confusion))
    by_prediction = np.zeros((len(classes), len(classes)))
    np.add.at(by_prediction, model.labels[tree.is_leaf], stats)
    return Confusion("training", classes, by_prediction.T)
