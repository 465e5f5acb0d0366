"""Trained trees, on rows with added gaps, unseen categories, and values at and next to each threshold."""

import csv
import io
import json
import math
from pathlib import Path

import numpy as np
import pytest
from exporting import around, assert_agrees, columns_of

from dtree_cli.model.file import load_model
from dtree_cli.model.routing import answer, descend
from dtree_cli.model.schema import UNSEEN
from dtree_cli.model.tree import Kind
from dtree_cli.table.load import load_features

CLASSIFICATION = "adult bank car cylinder-bands glass hypothyroid iris letter mushroom pima soybean telco titanic vote"
REGRESSION = "ames auto-mpg servo winequality-white"
TREES = [(name, algorithm) for name in CLASSIFICATION.split() for algorithm in ("id3", "c45", "cart")]
TREES += [(name, "cart") for name in REGRESSION.split()]


def trying_rows(model, features):
    rng, tree = np.random.default_rng(0), model.tree
    sample = features[:, rng.permutation(features.shape[1])[:200]]
    spoiled = np.where(rng.random(sample.shape) < 0.15, math.nan, sample)
    categorical = np.array([feature.type == "categorical" for feature in model.schema.features])
    spoiled[categorical[:, None] & (rng.random(sample.shape) < 0.1)] = UNSEEN
    # To try a threshold, change a row that gets to it.
    witness = np.full(tree.n_nodes, 0)
    witness[descend(tree, features)] = np.arange(features.shape[1])
    for level in reversed(tree.levels[1:]):
        np.maximum.at(witness, tree.parent[level], witness[level])
    nodes = np.flatnonzero(tree.kind == Kind.THRESHOLD)
    dated = np.array([feature.type == "date" for feature in model.schema.features])[tree.feature[nodes]]
    thresholds = tree.threshold[nodes]
    values = np.where(np.tile(dated, 3), np.add.outer([-1, 0, 1], thresholds).ravel(), around(thresholds))
    edges = features[:, np.tile(witness[nodes], 3)]
    edges[np.tile(tree.feature[nodes], 3), np.arange(len(values))] = values
    return np.hstack([sample, spoiled, edges])


def check(dtree, engines, path, *options):
    assert dtree("train", path, *options, "-o", "m.json").status == 0
    model = load_model("m.json")
    rows = trying_rows(model, load_features(path, model.schema).features)
    columns = columns_of(model, rows)
    with Path("rows.csv").open("w", encoding="utf-8", newline="") as stream:
        numbered = zip(range(rows.shape[1]), *(cells for _, cells in columns.values()), strict=True)
        csv.writer(stream).writerows([["row", *columns], *numbered])  # a row of only gaps would be a blank line
    result = dtree("predict", "m.json", "rows.csv")
    predicted, truth = [row["prediction"] for row in csv.DictReader(io.StringIO(result.out))], answer(model, rows)
    if model.tree.regression:
        np.testing.assert_allclose([*map(float, predicted)], truth.values[:, 0], rtol=1e-12)
    else:
        assert predicted == [model.schema.classes[label] for label in truth.labels]
    for engine in engines:
        assert_agrees(engine, model, rows, columns)


def check_real(dtree, engines, reference, name, algorithm):
    target = json.loads((reference / "real/datasets.json").read_text(encoding="utf-8"))[name]["target"]
    options = ["--task", "regression"] if name in REGRESSION.split() else []
    options += ["--prune", "none"] if algorithm == "cart" else []  # the largest tree is the hardest to export
    check(dtree, engines, reference / f"real/{name}.csv", "-t", target, "-a", algorithm, "--cv", 0, *options)


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart", "auto"])
def test_penguins(dtree, samples, python, sqlite, duckdb, algorithm):
    check(dtree, [python, sqlite, duckdb], samples / "penguins.csv", "-t", "species", "-a", algorithm)


@pytest.mark.reference
@pytest.mark.parametrize(("name", "algorithm"), TREES)
def test_every_set(dtree, reference, python, sqlite, duckdb, name, algorithm):
    check_real(dtree, [python, sqlite, duckdb], reference, name, algorithm)


@pytest.mark.service
@pytest.mark.reference
@pytest.mark.parametrize(
    ("name", "algorithm"), [tree for tree in TREES if tree[0] in ("hypothyroid", "soybean", "titanic", "auto-mpg")]
)
def test_servers(dtree, reference, postgres, spark, name, algorithm):
    check_real(dtree, [postgres, spark], reference, name, algorithm)
