"""A trained model: a tree, with all that is needed to apply and to describe it."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from dtree_cli.arrays import Bools, Floats, Ints
from dtree_cli.choices import Impurity
from dtree_cli.errors import UsageError
from dtree_cli.model.schema import Schema
from dtree_cli.model.settings import Settings
from dtree_cli.model.tree import Split, Tree
from dtree_cli.text import counted

CLASS_TIE = 1e-9  # expected costs this close to the least tie, so rounding never decides a class


@dataclass(frozen=True)
class Estimate:
    """How the training recipe scored on rows that it had not seen."""

    metric: str  # "accuracy", "balanced_accuracy", "cost" (lower is better) or "r2"
    score: float
    standard_error: float
    baseline: float  # the score of always giving the same answer
    beats_baseline: bool  # by more than chance explains
    method: str  # in words, such as "10-fold cross-validation"
    confusion: tuple[tuple[float, ...], ...] = ()  # held-out weight by true class, then predicted class
    baseline_class: str | None = None  # that answer: the best one for the held-out rows


@dataclass(frozen=True)
class PathStep:
    """One subtree of the cost-complexity sequence."""

    alpha: float
    leaves: int
    training_score: float
    score: float | None = None  # cross-validated
    standard_error: float | None = None


@dataclass(frozen=True)
class Rival:
    """The best test of one feature at a node, with the drop in impurity that it gives."""

    split: Split
    gain: float


@dataclass(frozen=True, eq=False)
class Model:
    schema: Schema
    tree: Tree
    settings: Settings
    rows: int
    costs: Floats | None = None  # by true class, then predicted class; None: every mistake costs 1
    estimate: Estimate | None = None
    path: tuple[PathStep, ...] = ()  # a sample of the subtrees among which cross-validation chose
    rivals: dict[int, tuple[Rival, ...]] = field(default_factory=dict)  # runners-up at the top nodes, best first

    def __repr__(self) -> str:
        tree, estimate = self.tree, self.estimate
        size = f"{counted(tree.n_leaves, 'leaf', 'leaves')}, depth {tree.depth}, {counted(self.rows, 'row')}"
        score = f", held-out {estimate.metric} {estimate.score:.3f}" if estimate else ""
        return f"<Model of {self.schema.target!r}: {self.settings.algorithm} {self.schema.task}, {size}{score}>"

    @property
    def impurity(self) -> Impurity:
        """The measure by which the tree was grown."""
        return "squared-error" if self.tree.regression else self.settings.impurity

    @cached_property
    def labels(self) -> Ints:
        """The class that each node of a classification tree predicts."""
        return decide(self.tree.values, self.costs)

    def pruned(self, collapse: Bools) -> "Model":
        """The model with the marked nodes as leaves, and without the scores, which no longer hold."""
        kept = self.tree.surviving(collapse)
        top = enumerate(kept[kept <= max(self.rivals, default=-1)].tolist())
        rivals = {new: self.rivals[old] for new, old in top if old in self.rivals and not collapse[old]}
        return replace(self, tree=self.tree.rearranged(kept, collapse), estimate=None, path=(), rivals=rivals)

    @property
    def kind(self) -> str:
        """'an ID3 tree', for use within a sentence."""
        return {"id3": "an ID3", "c45": "a C4.5", "cart": "a CART"}.get(self.settings.algorithm, "a decision") + " tree"

    def check_node(self, node: int) -> None:
        if not 0 <= node < self.tree.n_nodes:
            raise UsageError(f"There is no node {node}. This tree has nodes 0 to {self.tree.n_nodes - 1}.")


def decide(probabilities: Floats, costs: Floats | None) -> Ints:
    """For each row of probabilities, the class of least expected cost. The first class wins ties."""
    expected = -probabilities if costs is None else probabilities @ (costs / costs.max())
    return np.argmax(expected <= expected.min(axis=1, keepdims=True) + CLASS_TIE, axis=1)
