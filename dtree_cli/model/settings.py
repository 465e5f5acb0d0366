"""How a tree is to be trained."""

from dataclasses import dataclass

from dtree_cli.choices import Algorithm, Criterion, Impurity, Pruning, PruningGoal


@dataclass(frozen=True, kw_only=True)
class Settings:
    """None leaves a choice to the algorithm. A saved model holds the choices that were made."""

    algorithm: Algorithm = "auto"
    criterion: Criterion | None = None
    max_depth: int | None = None
    max_leaves: int | None = None
    min_leaf: float | None = None
    min_gain: float = 0.0
    root: str | None = None
    oblique: bool = False
    shrinkage: float | None = None

    prune: Pruning | None = None
    alpha: float | None = None
    one_se: bool = False
    prune_for: PruningGoal | None = None
    prune_ties: bool = False
    confidence: float | None = None
    validation_share: float | None = None

    balanced: bool = False
    cv: int | None = None
    seed: int = 0

    # The columns that had these roles, so that pruning can read the training file in the same way.
    weight: str | None = None
    group: str | None = None
    order: str | None = None

    @property
    def impurity(self) -> Impurity:
        return self.criterion if self.criterion in ("gini", "squared-error") else "entropy"
