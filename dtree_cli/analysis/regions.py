"""A tree's answers over the plane of two features, with the other features averaged over or held fixed."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from dtree_cli.analysis.importances import importances
from dtree_cli.arrays import Bools, Floats, Ints
from dtree_cli.errors import DataError, UsageError
from dtree_cli.model.model import Model
from dtree_cli.model.routing import answer
from dtree_cli.model.schema import SECONDS_PER_DAY, UNSEEN, Feature
from dtree_cli.model.tree import SPREAD, Kind, Tree
from dtree_cli.table.dataset import Dataset

_MOST_CELLS = 600  # along one axis
_MOST_CATEGORIES = 24
_MOST_POINTS = 3_000
_LARGEST = 1e300  # a range between larger values overflows
_CELLS_AT_ONCE = 2**22
_MOST_ARRIVALS = 2**25  # cells times leaves, beyond which averaging takes too long


@dataclass(frozen=True)
class Axis:
    """Categories stand at 0, 1, 2 …; numbers and dates at their encoded values."""

    feature: Feature
    edges: Floats  # of the cells
    values: Floats  # the encoded value at which each cell is predicted
    places: Floats  # of the rows; NaN for one that has no place


@dataclass(frozen=True)
class Regions:
    x: Axis
    y: Axis  # the target, if the model has only one feature
    y_is_target: bool
    answers: Floats  # by y, then x: the predicted class or number
    patches: Floats  # likewise: a number that changes wherever the probabilities or the predicted number do
    shown: Ints  # the rows to draw
    n_placed: int
    target: Floats  # by row
    classes: tuple[str, ...]  # the model's, then any that only the data have
    held: dict[int, float]  # of the other features that the tree uses
    averaged: list[int]  # the rest of those


def choose_axes(model: Model, x: str | None, y: str | None) -> tuple[int, int | None]:
    """The most important features fill the axes that are not named."""
    schema = model.schema
    across, upwards = (None if name is None else schema.feature_index(name) for name in (x, y))
    if across is not None and across == upwards:
        raise UsageError("-x and -y name the same feature. Change one.")
    names = {feature.name: index for index, feature in enumerate(schema.features)}
    spare = [names[own.name] for own in importances(model) if names[own.name] not in (across, upwards)]
    if across is None:
        if not spare:
            raise UsageError("This model has one feature, which goes across. Drop -y.")
        across = spare.pop(0)
    return across, next(iter(spare), None) if upwards is None else upwards


def find_regions(model: Model, dataset: Dataset, x: int, y: int | None, fixed: Mapping[int, float]) -> Regions:
    features, schema = dataset.features, model.schema
    across = _axis(schema.features[x], features[x], _cuts(model.tree, x))
    if y is None:
        target = Feature(schema.target, "numeric" if dataset.regression else "categorical", dataset.schema.classes)
        upwards = _axis(target, dataset.target, np.zeros(0))
    else:
        upwards = _axis(schema.features[y], features[y], _cuts(model.tree, y))
    others = [index for index in model.tree.used_features if index not in (x, y)]
    affordable = len(across.values) * len(upwards.values) * model.tree.n_leaves <= _MOST_ARRIVALS
    averaged = sorted(set(others) - set(fixed) - _summed(model.tree)) if affordable else []
    held = {
        index: fixed[index] if index in fixed else _typical(schema.features[index], features[index])
        for index in others
        if index not in averaged
    }
    # A gap that is spread mixes the branches by their training rows, which is Friedman's partial dependence.
    missing = np.where(np.isin(model.tree.feature, averaged), np.int32(SPREAD), model.tree.missing)
    mixing = replace(model, tree=replace(model.tree, missing=missing))
    grid = dict(zip((x, y), map(np.ravel, np.meshgrid(across.values, upwards.values)), strict=True))
    answers, patches = _predict(mixing, {index: cells for index, cells in grid.items() if index is not None}, held)
    shape = len(upwards.values), len(across.values)
    placed = np.flatnonzero(~np.isnan(across.places) & ~np.isnan(upwards.places))
    shown = np.random.default_rng(0).permutation(placed)[:_MOST_POINTS]
    return Regions(
        across,
        upwards,
        y is None,
        answers.reshape(shape),
        patches.reshape(shape),
        shown,
        len(placed),
        dataset.target,
        dataset.schema.classes,
        held,
        averaged,
    )


def _predict(model: Model, grid: dict[int, Floats], held: dict[int, float]) -> tuple[Floats, Floats]:
    width, size = len(model.schema.features), len(next(iter(grid.values())))
    step = max(_CELLS_AT_ONCE // max(width, len(model.schema.classes)), 1)
    answers, patches = np.empty(size), np.empty(size)
    for start in range(0, size, step):
        part = slice(start, min(start + step, size))
        features = np.full((width, part.stop - start), np.nan)
        features[list(held)] = np.array(list(held.values()))[:, None]
        features[list(grid)] = [cells[part] for cells in grid.values()]
        found = answer(model, features)
        answers[part] = found.values[:, 0] if found.labels is None else found.labels
        patches[part] = found.values @ np.log(np.arange(found.values.shape[1]) + 2)
    return answers, patches


def _summed(tree: Tree) -> set[int]:
    """The features that take part in weighted sums."""
    return set(tree.tested(np.flatnonzero(tree.kind == Kind.OBLIQUE))[1].tolist())


def _cuts(tree: Tree, feature: int) -> Floats | None:
    """The thresholds between which the answer is constant, or None if only a fine grid can show them."""
    if feature in _summed(tree):
        return None
    thresholds = np.unique(tree.threshold[(tree.kind == Kind.THRESHOLD) & (tree.feature == feature)])
    return thresholds if len(thresholds) < _MOST_CELLS else None


def _axis(feature: Feature, column: Floats, cuts: Floats | None) -> Axis:
    usable = _usable(feature, column)
    if not usable.any():
        raise DataError(f"No row has a value of '{feature.name}' to draw. Choose other features with -x and -y.")
    if feature.type == "categorical":
        counts = np.bincount(column[usable].astype(np.intp), minlength=len(feature.categories))
        codes = np.sort(np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES]).astype(np.float64)
        places = np.where(np.isin(column, codes), np.searchsorted(codes, column), np.nan)
        return Axis(feature, np.arange(-0.5, len(codes), dtype=np.float64), codes, places)
    low, high = float(column[usable].min()), float(column[usable].max())
    margin = 0.05 * (high - low) or (SECONDS_PER_DAY if feature.type == "date" else 0.05 * abs(low) or 1.0)
    low, high = low - margin, high + margin
    if cuts is None:
        edges = np.linspace(low, high, _MOST_CELLS + 1)
    else:
        edges = np.concatenate([[low], cuts[(low < cuts) & (cuts < high)], [high]])
    return Axis(feature, edges, edges[:-1] / 2 + edges[1:] / 2, np.where(usable, column, np.nan))


def _usable(feature: Feature, column: Floats) -> Bools:
    return column > UNSEEN if feature.type == "categorical" else np.abs(column) < _LARGEST


def _typical(feature: Feature, column: Floats) -> float:
    """The commonest category, or the median that a row really has."""
    known = column[_usable(feature, column)]
    if not len(known):
        return np.nan
    if feature.type == "categorical":
        return float(np.bincount(known.astype(np.intp)).argmax())
    return float(np.quantile(known, 0.5, method="lower"))
