"""Why one row gets its answer: its path, the evidence where it ends, and each feature's part."""

import math
from dataclasses import dataclass

import numpy as np

from dtree_cli.analysis.evidence import Evidence, evidence_at
from dtree_cli.analysis.importances import credit_features
from dtree_cli.arrays import Floats
from dtree_cli.model.conditions import Condition, passes, walk
from dtree_cli.model.model import Model
from dtree_cli.model.routing import answer, arrivals

_MOST_PARTS = 24  # of the branches taken by parts of a spread row, only the largest are listed


@dataclass(frozen=True)
class Prediction:
    answer: str | float
    label: int | None
    values: tuple[float, ...]  # the probabilities, or the one predicted number
    digits: int = 0  # as in `Evidence`

    @property
    def amount(self) -> float:
        """The probability of the predicted class, or the predicted number."""
        return self.values[self.label or 0]


@dataclass(frozen=True)
class Step:
    """A branch that the row, or a part of it, takes."""

    parent: int
    condition: Condition
    evidence: Evidence  # at the node that it leads to
    share: float  # of the row
    spread: bool  # whether a gap sent the row down every branch of this test
    nesting: int  # how many tests have spread the row so far


@dataclass(frozen=True)
class Ending:
    evidence: Evidence
    share: float
    unseen: int | None  # the feature whose new category stopped the row short of a leaf


@dataclass(frozen=True)
class Reasons:
    prediction: Prediction
    path: list[Step]  # in reading order
    steps_left_out: int
    endings: list[Ending]  # the largest first
    n_endings: int
    baseline: float  # the root's `Prediction.amount`, which the contributions bring to the row's
    contributions: dict[int, float]  # by feature tested, the largest first


def predict_row(model: Model, row: list[float]) -> Prediction:
    answers = answer(model, np.array(row, np.float64).reshape(-1, 1))
    values = tuple(answers.values[0].tolist())
    if answers.labels is None:
        return Prediction(values[0], None, values, int(model.tree.digits[answers.nodes[0]]))
    label = int(answers.labels[0])
    return Prediction(model.schema.classes[label], label, values)


def reasons_for(model: Model, row: list[float]) -> Reasons:
    tree = model.tree
    prediction = predict_row(model, row)
    ended = np.zeros(tree.n_nodes)
    for batch in arrivals(tree, np.array(row, np.float64).reshape(-1, 1)):
        ended[batch.nodes] = batch.shares
    flow = tree.sum_upwards(ended)  # the share of the row that passes through each node
    path = _path(model, row, flow)
    ends = np.flatnonzero(ended)
    largest = ends[np.argsort(-ended[ends], kind="stable")[:_MOST_PARTS]].tolist()
    endings = [
        Ending(own, float(ended[own.node]), None if tree.is_leaf[own.node] else int(tree.feature[own.node]))
        for own in evidence_at(model, largest)
    ]
    values = tree.values[:, prediction.label or 0]
    left_out = int(np.count_nonzero(flow)) - 1 - len(path)
    return Reasons(prediction, path, left_out, endings, len(ends), float(values[0]), _parts(model, flow, values))


def _parts(model: Model, flow: Floats, values: Floats) -> dict[int, float]:
    """Credit each change of the answer along the path to the feature tested there (Saabas's method)."""
    tree, n_features = model.tree, len(model.schema.features)
    nodes = np.flatnonzero(flow)[1:]
    above = tree.parent[nodes]
    changes = np.bincount(above, flow[nodes] * (values[nodes] - values[above]), tree.n_nodes).astype(np.float64)
    parts = credit_features(tree, changes, n_features)
    passed = np.bincount(above, minlength=tree.n_nodes).astype(np.float64)
    tested = np.flatnonzero(credit_features(tree, passed, n_features))
    return {feature: float(parts[feature]) for feature in sorted(tested.tolist(), key=lambda own: -abs(parts[own]))}


def _path(model: Model, row: list[float], flow: Floats) -> list[Step]:
    tree = model.tree
    reached = np.flatnonzero(flow)
    whole = int(np.count_nonzero(np.isclose(flow[reached], 1, rtol=0, atol=1e-9)))
    shown = set(reached[np.argsort(-flow[reached], kind="stable")[: whole + _MOST_PARTS]].tolist())
    visits = list(walk(model.schema, tree, 0, lambda node: (c for c in tree.children(node) if c in shown)))
    steps, nesting = [], {0: 0}
    for visit, evidence in zip(visits, evidence_at(model, [visit.node for visit in visits]), strict=True):
        if visit.entry is not None:
            parent = int(tree.parent[visit.node])
            spread = not passes(visit.entry, row)
            nesting[visit.node] = nesting[parent] + spread
            share = 1.0 if math.isclose(flow[visit.node], 1) else float(flow[visit.node])
            steps.append(Step(parent, visit.entry, evidence, share, spread, nesting[visit.node]))
    return steps
