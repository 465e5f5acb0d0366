"""The node list of a model file: writing it, and checking it before any kernel can follow its indices."""

import json
from itertools import chain
from typing import Any

import numpy as np
import orjson

from dtree_cli.arrays import Floats, Ints
from dtree_cli.model.records import Damaged, checked, require
from dtree_cli.model.schema import EARLIEST, LATEST, Schema
from dtree_cli.model.tree import MEAN, SPREAD, Kind, Split, Tree

_NAMES = {
    Kind.THRESHOLD: "threshold",
    Kind.SUBSET: "subset",
    Kind.MULTIWAY: "multiway",
    Kind.MISSING: "missing",
    Kind.OBLIQUE: "oblique",
}
_KINDS: dict[str | None, int] = {None: int(Kind.LEAF)} | {name: int(kind) for kind, name in _NAMES.items()}


def split_to_json(schema: Schema, split: Split) -> dict[str, Any]:
    feature = schema.features[split.feature]
    fields: dict[str, Any] = {"split": _NAMES[split.kind], "feature": feature.name}
    if split.kind == Kind.SUBSET:
        fields["categories"] = [feature.categories[code] for code in split.items]
    if split.kind == Kind.OBLIQUE:
        fields["terms"] = {schema.features[f].name: c for f, c in zip(split.items, split.coefficients, strict=True)}
    if split.kind in (Kind.THRESHOLD, Kind.OBLIQUE):
        fields["threshold"] = split.threshold
    return fields | {"missing": None if split.missing == SPREAD else split.missing}


def node_lines(schema: Schema, tree: Tree) -> list[str]:
    """Each node as one line of JSON. Leaves and thresholds are nearly all of a big tree, so those are made in bulk."""
    lines = np.empty(tree.n_nodes, object)
    whole = (np.abs(tree.stats) < 2**53).all() and (tree.stats == np.rint(tree.stats)).all()
    stats = tree.stats.astype(np.int64) if whole else tree.stats

    leaves = np.flatnonzero(tree.is_leaf)
    lines[leaves] = [f'{{"stats": [{own}]}}' for own in _rows_as_text(stats[leaves])]

    plain = np.flatnonzero(tree.kind == Kind.THRESHOLD)
    tests = [
        f'"split": "threshold", "feature": {json.dumps(each.name, ensure_ascii=False)}' for each in schema.features
    ]
    routes = {SPREAD: "null", 0: "0", 1: "1"}
    lines[plain] = [
        f'{{"stats": [{own}], {tests[feature]}, "threshold": {cut}, "missing": {routes[route]}, "children": [{pair}]}}'
        for own, feature, cut, route, pair in zip(
            _rows_as_text(stats[plain]),
            tree.feature[plain].tolist(),
            _rows_as_text(tree.threshold[plain, None]),
            tree.missing[plain].tolist(),
            _rows_as_text(tree.first_child[plain, None] + np.arange(2)),
            strict=True,
        )
    ]

    others = np.flatnonzero(tree.kind > Kind.THRESHOLD)
    for node, own in zip(others.tolist(), _rows_as_text(stats[others]), strict=True):
        rest = split_to_json(schema, tree.split(node)) | {"children": list(tree.children(node))}
        lines[node] = f'{{"stats": [{own}], {json.dumps(rest, ensure_ascii=False)[1:]}'
    return lines.tolist()


def _rows_as_text(matrix: Floats | Ints) -> list[str]:
    """orjson writes the same shortest decimals as `json`, ten times as fast."""
    text = orjson.dumps(np.ascontiguousarray(matrix), option=orjson.OPT_SERIALIZE_NUMPY).decode()
    return text[2:-2].replace(",", ", ").split("], [") if len(matrix) else []


class SplitReader:
    """Reads tests, which name their features and categories."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.positions = {feature.name: position for position, feature in enumerate(schema.features)}
        self.codes: dict[int, dict[str, int]] = {}

    def split(self, fields: dict[str, Any]) -> Split:
        kind, position = Kind(_KINDS[fields["split"]]), self.positions[fields["feature"]]
        feature = self.schema.features[position]
        categorical = feature.type == "categorical"
        by_category = kind in (Kind.SUBSET, Kind.MULTIWAY)
        require(
            kind == Kind.MISSING or (kind != Kind.LEAF and by_category == categorical),
            "a test does not suit its feature",
        )
        n_children = len(feature.categories) if kind == Kind.MULTIWAY else 2
        missing = SPREAD if fields["missing"] is None else checked(int, fields["missing"], "missing")
        require(SPREAD <= missing < n_children and n_children > 1, "a branch for missing values does not exist")
        require(kind != Kind.MISSING or missing == 1, "a test for missing values has no branch for them")
        threshold = checked(float, fields["threshold"], "threshold") if kind in (Kind.THRESHOLD, Kind.OBLIQUE) else 0.0
        require(feature.type != "date" or EARLIEST <= threshold <= LATEST, "a date is out of range")
        items: tuple[int, ...] = ()
        coefficients: tuple[float, ...] = ()
        if kind == Kind.SUBSET:
            if position not in self.codes:
                self.codes[position] = {category: code for code, category in enumerate(feature.categories)}
            items = tuple(sorted({self.codes[position][category] for category in fields["categories"]}))
            require(items, "a subset is empty")
        if kind == Kind.OBLIQUE:
            items = tuple(self.positions[name] for name in fields["terms"])
            coefficients = checked(tuple[float, ...], list(fields["terms"].values()), "terms")
            numeric = all(self.schema.features[item].type == "numeric" for item in items)
            require(numeric and items[:1] == (position,) and missing != SPREAD, "a weighted sum is malformed")
        return Split(kind, position, threshold, missing, n_children, items, coefficients)


def read_tree(schema: Schema, nodes: list[dict[str, Any]], shrinkage: float) -> Tree:
    """Raises Damaged, or the lookup or type error of a malformed node."""
    reader = SplitReader(schema)
    kind = np.array([_KINDS[node.get("split")] for node in nodes], np.int32)
    feature, missing = np.full(len(nodes), -1, np.int32), np.full(len(nodes), SPREAD, np.int32)
    threshold = np.zeros(len(nodes))
    n_children, item_start, item_count = np.zeros((3, len(nodes)), np.int32)

    plain = np.flatnonzero(kind == Kind.THRESHOLD)
    tests = [nodes[node] for node in plain.tolist()]
    feature[plain] = [reader.positions[test["feature"]] for test in tests]
    threshold[plain] = _numbers([test["threshold"] for test in tests])
    missing[plain] = [{None: SPREAD, 0: 0, 1: 1}[test["missing"]] for test in tests]
    n_children[plain] = 2
    numeric = np.array([column.type == "numeric" for column in schema.features], bool)

    items: list[int] = []
    coefficients: list[float] = []
    for node in chain(np.flatnonzero(kind > Kind.THRESHOLD), plain[~numeric[feature[plain]]]):
        split = reader.split(nodes[node])
        feature[node], threshold[node], missing[node] = split.feature, split.threshold, split.missing
        n_children[node], item_start[node], item_count[node] = split.n_children, len(items), len(split.items)
        items += split.items
        coefficients += split.coefficients or [0.0] * len(split.items)

    _check_links(nodes, n_children)
    tree = Tree(
        kind=kind,
        feature=feature,
        threshold=threshold,
        missing=missing,
        n_children=n_children,
        item_start=item_start,
        item_count=item_count,
        items=np.array(items, np.int32),
        coefficients=np.array(coefficients, np.float64),
        stats=_read_stats(schema, nodes),
        regression=schema.task == "regression",
        shrinkage=shrinkage,
    )
    _check_weights(tree)
    return tree


def _numbers(values: list[Any]) -> Floats:
    require(set(map(type, values)) <= {int, float}, "a node holds something other than a number")
    numbers = np.array(values, np.float64)
    require(np.isfinite(numbers).all(), "a node holds a number that is not finite")
    return numbers


def _check_links(nodes: list[dict[str, Any]], n_children: Ints) -> None:
    """Breadth-first numbering leaves no room for a cycle, a shared child or a stray node."""
    children = [node.get("children", ()) for node in nodes]
    require(list(map(len, children)) == n_children.tolist(), "a node has the wrong number of children")
    after_parent = (1 + np.cumsum(n_children) - n_children > np.arange(len(nodes)))[n_children > 0].all()
    if not (nodes and after_parent and list(chain.from_iterable(children)) == list(range(1, len(nodes)))):
        raise Damaged("its nodes are not linked breadth first")


def _read_stats(schema: Schema, nodes: list[dict[str, Any]]) -> Floats:
    rows = [node["stats"] for node in nodes]
    require(set(map(len, rows)) == {len(schema.classes) or 3}, "a node has the wrong number of statistics")
    stats = _numbers(list(chain.from_iterable(rows))).reshape(len(nodes), -1)
    require(((stats if schema.classes else np.delete(stats, MEAN, axis=1)) >= 0).all(), "a weight is negative")
    return stats


def _check_weights(tree: Tree) -> None:
    with np.errstate(over="ignore"):
        weight = tree.weight
    require(
        np.isfinite(weight).all() and weight[0] > 0 and (weight[~tree.is_leaf] > 0).all(),
        "a node has no weight",
    )
    below = np.bincount(tree.parent[1:], weight[1:], tree.n_nodes)
    # C4.5 drops the smallest parts of spread rows, so the sums are not exact.
    require(
        np.allclose(below[~tree.is_leaf], weight[~tree.is_leaf], rtol=0.01, atol=0),
        "the weights do not add up",
    )
