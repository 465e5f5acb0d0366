"""A dataset made ready for the kernels: sorted once, then shared by every tree that is grown from it."""

from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from dtree_cli.arrays import Floats, Ints
from dtree_cli.errors import DataError
from dtree_cli.kernels.block import Block
from dtree_cli.kernels.partition import Partition
from dtree_cli.learn.team import Team
from dtree_cli.table.dataset import Dataset

SMALL_JOB = 2**19  # cells; below this, handing work to threads costs more than it saves
LARGEST_TARGET = 1e100  # beyond this, squared sums overflow
_LARGEST_TABLE = 2**20


@dataclass(frozen=True, kw_only=True)
class SplitRules:
    """All that tells one algorithm's growth from another's."""

    entropy: bool = False  # otherwise Gini, or squared error
    ratio: bool = False  # features compete by gain ratio
    spread: bool = False  # a branch per category, and gaps go down every branch; otherwise binary, one route
    j48: bool = False  # C4.5's corrections and tolerances, as J48 applies them
    min_leaf: float = 1.0  # the weight that at least two branches must have
    min_branch: float = 0.0  # the weight that every branch with rows must have
    min_gain: float = 0.0
    max_depth: int | None = None
    max_leaves: int | None = None
    root: int | None = None  # the feature that the first split must use
    oblique: bool = False

    # A feature with many possible splits wins by luck more often, so its gain is charged for the choice.
    cut_cost: float = 0.0  # per bit that it takes to name a threshold
    subset_cost: float = 0.0  # per bit that it takes to name a subset
    min_impurity: float = 0.0  # the share of the root's total impurity below which a node is not searched


@dataclass(frozen=True)
class Rows:
    """The rows of one node."""

    block: Block
    start: int
    size: int
    spare: tuple[Block, int] | None = None  # where as many free slots start

    @property
    def numbers(self) -> Ints:
        return self.block.row_array[self.start : self.start + self.size]

    @property
    def weights(self) -> Floats:
        return self.block.weight_array[self.start : self.start + self.size]

    @property
    def n_cells(self) -> int:
        return self.size * self.block.n_features

    def divide(
        self, branches: Ints, n_branches: int, team: Team, *, searchable: bool = True, for_good: bool = False
    ) -> list["Rows"]:
        """Deal the rows out by their branches. Children that will not be searched can do without sorted lists.

        `for_good` gives these slots to the children as their spare ones, since fresh memory is slow to touch.
        """
        partition = Partition(self.block, self.size, n_branches)
        partition.branch_array[:] = branches
        partition.plan(self.start, self.size, n_branches)
        same_size = partition.total == self.size
        block, start = self.spare if self.spare and same_size else (Block(partition.total, self.block.n_features), 0)
        team = team if self.n_cells > SMALL_JOB else team.alone()
        lists = team.shares(-1, block.n_features if searchable else 0)
        team.map(lambda share: partition.move(block, start, share.start, share.stop), lists)
        sizes = partition.size_array.tolist()
        return [
            Rows(block, start + offset, size, (self.block, self.start + offset) if for_good and same_size else None)
            for offset, size in zip(accumulate(sizes, initial=0), sizes, strict=False)
        ]


@dataclass(frozen=True, eq=False)
class Problem:
    """What the kernels read. Arrays are by feature unless they say otherwise."""

    dataset: Dataset
    rules: SplitRules
    rows: Rows
    features: Floats
    target: Floats  # by row
    class_scale: Floats  # by class: how much more its rows matter
    n_classes: int  # 0 for regression
    n_levels: Ints  # 0 for an ordered feature
    n_distinct: Ints
    min_step: Floats  # how far apart two values must be for a cut between them
    averaged: Ints  # whether the feature counts in C4.5's average gain
    x_log_x: Floats  # by whole number, in bits
    log_factorial: Floats  # by whole number, in bits
    min_impurity: float = 0.0  # the rule of that name as a total, once the grower has seen the root

    @property
    def most_levels(self) -> int:
        return int(self.n_levels.max(initial=0))

    def with_rows(self, rows: Rows) -> "Problem":
        return replace(self, rows=rows)

    def with_rules(self, rules: SplitRules) -> "Problem":
        return replace(self, rules=rules)


def prepare(dataset: Dataset, rules: SplitRules, team: Team, class_scale: Floats | None = None) -> Problem:
    features = np.ascontiguousarray(dataset.features, np.float64)
    target = np.ascontiguousarray(dataset.target, np.float64)
    if np.abs(target).max() > LARGEST_TARGET:
        raise DataError(f"The target {dataset.schema.target} has values beyond {LARGEST_TARGET:g}. Rescale it.")
    block = Block(dataset.n_rows, len(features))
    block.row_array[:] = np.arange(dataset.n_rows, dtype=np.int32)
    block.weight_array[:] = 1.0 if dataset.weights is None else dataset.weights
    team = team if features.size > SMALL_JOB else team.alone()
    steps = [0.0 if feature.decimals is None else 10.0**-feature.decimals for feature in dataset.schema.features]
    n_distinct = team.map(lambda index: block.sort(index, features[index], steps[index]), range(len(features)))
    n_levels = np.array([len(feature.categories) for feature in dataset.schema.features], np.int32)
    n_classes = len(dataset.schema.classes)
    counts = np.arange(min(dataset.n_rows if n_classes else 0, _LARGEST_TABLE) + 1.0)
    return Problem(
        dataset=dataset,
        rules=rules,
        rows=Rows(block, 0, dataset.n_rows),
        features=features,
        target=target,
        class_scale=np.ones(n_classes) if class_scale is None else class_scale,
        n_classes=n_classes,
        n_levels=n_levels,
        n_distinct=np.array(n_distinct, np.int32),
        min_step=np.array([_min_step(column) if rules.j48 else 0.0 for column in features]),
        averaged=_averaged(dataset, n_levels),
        x_log_x=counts * np.log2(np.maximum(counts, 1)),
        log_factorial=np.log2(np.maximum(np.arange(n_levels.max(initial=0) + 2.0), 1)).cumsum(),
    )


def _min_step(column: Floats) -> float:
    """J48's 1e-5, shrunk for a column of tiny values, which could otherwise never be split."""
    finite = column if np.isfinite(column).all() else column[np.isfinite(column)]
    return 1e-5 * min(1.0, 100 * (float(finite.max()) - float(finite.min()))) if len(finite) else 0.0


def _averaged(dataset: Dataset, n_levels: Ints) -> Ints:
    """J48 leaves many-valued features out of its average gain, unless all are."""
    n_rows = dataset.n_rows + (0 if dataset.unlabelled is None else dataset.unlabelled.shape[1])
    few_valued = n_levels < 0.3 * n_rows - 1e-6
    return (few_valued | ~few_valued.any()).astype(np.int32)
