"""What a node answers, and the training rows behind that answer."""

from collections.abc import Sequence
from dataclasses import dataclass

from dtree_cli.model.model import Model, decide


@dataclass(frozen=True)
class Evidence:
    node: int
    prediction: str | float
    label: int | None  # the predicted class; None for regression
    rows: float  # training weight
    counts: tuple[float, ...]  # training weight by class; none for regression
    deviation: float | None  # the standard deviation of the training targets; None for classification
    digits: int = 0  # the significant digits that a predicted number needs

    @property
    def shares(self) -> tuple[float, ...]:
        return tuple(count / self.rows if self.rows else 0.0 for count in self.counts)

    @property
    def confidence(self) -> float | None:
        """The share of the training rows that have the predicted class, if there are any."""
        return self.counts[self.label] / self.rows if self.label is not None and self.rows else None


def evidence_at(model: Model, nodes: Sequence[int]) -> list[Evidence]:
    tree, nodes = model.tree, list(nodes)
    values, weights, stats = tree.values[nodes], tree.weight[nodes].tolist(), tree.stats[nodes].tolist()
    if tree.regression:
        return [
            Evidence(node, value, None, rows, (), float(tree.deviations[node]), int(tree.digits[node]))
            for node, value, rows in zip(nodes, values[:, 0].tolist(), weights, strict=True)
        ]
    return [
        Evidence(node, model.schema.classes[label], label, rows, tuple(own), None)
        for node, label, rows, own in zip(nodes, decide(values, model.costs).tolist(), weights, stats, strict=True)
    ]
