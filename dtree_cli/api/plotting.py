"""The data behind each picture. Nothing here needs matplotlib."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from dtree_cli.analysis.divisions import PER_BIT, Unit
from dtree_cli.analysis.outline import Outline, visible_nodes
from dtree_cli.analysis.regions import Regions, choose_axes, find_regions
from dtree_cli.api.pruning import PruneRequest, pruning_path
from dtree_cli.arrays import Floats
from dtree_cli.errors import UsageError
from dtree_cli.learn.team import Progress
from dtree_cli.model.model import Model, PathStep
from dtree_cli.model.tree import class_impurity
from dtree_cli.table.cells import encode_cell
from dtree_cli.table.options import ReadOptions

if TYPE_CHECKING:
    from dtree_cli.table.load import Source

_MOST_NODES = 127
_MOST_NODES_BY_DEPTH = 511


def tree_outline(model: Model, node: int = 0, depth: int | None = None) -> Outline:
    """The nodes that one picture can hold."""
    model.check_node(node)
    if depth is not None and depth < 0:
        raise UsageError("--depth must be 0 or more.")
    return visible_nodes(model.tree, node, depth, _MOST_NODES if depth is None else _MOST_NODES_BY_DEPTH)


def map_regions(
    model: Model,
    source: "Source",
    *,
    x: str | None = None,
    y: str | None = None,
    held: Mapping[str, str] | None = None,
    reading: ReadOptions | None = None,
) -> tuple[Regions, tuple[str, ...]]:
    """The regions of two features, and the reader's notices. `held` fixes the values of other features."""
    from dtree_cli.table.load import load_for_model  # the other pictures of a model do without pandas

    schema, fixed = model.schema, {}
    across, upwards = choose_axes(model, x, y)
    for name, text in (held or {}).items():
        index = schema.feature_index(name)
        if index in (across, upwards) or index not in model.tree.used_features:
            reason = "is on an axis" if index in (across, upwards) else "plays no part in this tree"
            raise UsageError(f"'{name}' {reason}, so it cannot be held. Drop its --set.")
        fixed[index] = encode_cell(schema, index, text)
    needed = sorted({*model.tree.used_features, across, across if upwards is None else upwards} - set(fixed))
    dataset = load_for_model(source, schema, reading or ReadOptions(), needed=needed)
    return find_regions(model, dataset, across, upwards, fixed), dataset.notices


def pruning_curve(model: Model, request: PruneRequest, progress: Progress | None = None) -> tuple[PathStep, ...]:
    """Without rows, prefer the curve from training, which reaches beyond the pruned tree's size."""
    if model.path and request.data is None and request.validation is None:
        return model.path
    return pruning_path(model, request, brief=True, progress=progress)


def impurity_curves(unit: Unit = "bits") -> tuple[Floats, Floats, Floats, Floats]:
    """The share of one of two classes, and the entropy, Gini index and error rate at each."""
    shares = np.sin(np.linspace(0, np.pi / 2, 401)) ** 2  # closest together where entropy is steepest
    both = np.column_stack([shares, 1 - shares])
    return shares, class_impurity(both, "entropy") * PER_BIT[unit], class_impurity(both, "gini"), both.min(axis=1)
