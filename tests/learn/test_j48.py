"""C4.5 against the trees and predictions that Weka's J48 printed."""

import re

import numpy as np
import pytest
from tables import fit

from dtree_cli.model.routing import answer
from dtree_cli.model.tree import Kind
from dtree_cli.table.load import load_dataset
from dtree_cli.table.options import Roles

pytestmark = pytest.mark.reference

SETS = ["mushroom", "car", "vote", "soybean", "iris", "glass", "pima", "letter", "titanic", "adult", "bank", "telco"]
SETS += ["hypothyroid", "cylinder-bands"]
LINE = re.compile(r"((?:\|   )*)(.+?) (=|<=|>) (.+?)(?:: (.+) \(([\d.]+)(?:/([\d.]+))?\))?")


def branches(model):
    """Each branch in J48's order: its depth, test, and for a leaf its class, weight and errors."""
    tree, stack = model.tree, list(model.tree.children(0))[::-1]
    while stack:
        node = stack.pop()
        split, branch = tree.split(tree.parent[node]), node - tree.first_child[tree.parent[node]]
        feature = model.schema.features[split.feature]
        test = (
            ("=", feature.categories[branch]) if split.kind == Kind.MULTIWAY else (("<=", ">")[branch], split.threshold)
        )
        label, weight = model.labels[node], tree.weight[node]
        leaf = (model.schema.classes[label], weight, weight - tree.stats[node, label])
        yield tree.depths[node] - 1, feature.name, *test, *(leaf if tree.is_leaf[node] else (None, 0, 0))
        stack += list(tree.children(node))[::-1]


def assert_same_tree(model, path):
    lines = path.read_text().split("\n\n")[0].splitlines()
    for line, (*test, value, label, weight, errors) in zip(lines, branches(model), strict=True):
        bars, name, sign, their_value, their_label, their_weight, their_errors = LINE.fullmatch(line).groups()
        assert (*test, label) == (len(bars) // 4, name, sign, their_label), line
        assert value == (their_value if sign == "=" else pytest.approx(float(their_value), abs=1e-6)), line
        assert (weight, errors) == pytest.approx((float(their_weight or 0), float(their_errors or 0)), abs=0.00501), (
            line
        )


@pytest.mark.parametrize("name", SETS)
def test_trees_and_predictions_are_those_of_j48(reference, name):
    dataset = load_dataset(reference / "real" / f"{name}.csv", Roles(task="classification"))
    expected = reference / "real" / "expected"
    assert_same_tree(fit(dataset, "c45"), expected / f"{name}.j48-unpruned.txt")
    pruned = fit(dataset, "c45", prune=None)
    assert_same_tree(pruned, expected / f"{name}.j48.txt")
    predicted = np.array(pruned.schema.classes)[answer(pruned, dataset.features).labels]
    assert predicted.tolist() == (expected / f"{name}.j48.pred.csv").read_text().splitlines()[1:]
