"""The trees of Mitchell, Li Hang and Zhou Zhihua."""

import json

import pandas as pd
import pytest

from dtree_cli.model.file import load_model
from dtree_cli.model.tree import Kind

pytestmark = pytest.mark.reference


@pytest.fixture
def expected(reference):
    return json.loads((reference / "textbook" / "expected.json").read_text(encoding="utf-8"))


def nested(model, node=0):
    tree = model.tree
    if tree.is_leaf[node]:
        return pytest.approx(tree.values[node, 0]) if tree.regression else model.schema.classes[model.labels[node]]
    split, feature = tree.split(node), model.schema.features[tree.feature[node]]
    keys = feature.categories if split.kind == Kind.MULTIWAY else (f"<={split.threshold}", f">{split.threshold}")
    branches = {key: nested(model, child) for key, child in zip(keys, tree.children(node), strict=True)}
    return (
        {feature.name + key: value for key, value in branches.items()} if tree.regression else {feature.name: branches}
    )


@pytest.mark.parametrize(
    ("name", "key", "options"),
    [
        ("playtennis", "id3_tree", []),
        ("lihang-loan", "id3_tree", []),
        ("watermelon-2.0", "id3_tree_figure_4.4", []),
        ("watermelon-3.0", "id3_tree_figure_4.8", ["-a", "id3"]),
        ("lihang-regression", "tree_full", []),
        ("lihang-regression", "tree_depth_2", ["--max-depth", 2]),
        ("lihang-regression-8.2", "tree_full", []),
        ("lihang-regression-8.2", "tree_depth_2", ["--max-depth", 2]),
    ],
)
def test_the_books_trees(dtree, reference, expected, name, key, options):
    assert dtree("train", reference / "textbook" / f"{name}.csv", *options, "-o", "m.json").status == 0
    assert nested(load_model("m.json")) == expected[name][key]


def test_rows_with_a_gap_are_shared_as_in_zhou(dtree, reference, expected):
    dtree("train", reference / "textbook" / "watermelon-2.0-alpha.csv", "-a", "id3", "-o", "m.json")
    model, book = load_model("m.json"), expected["watermelon-2.0-alpha"]
    root = model.schema.features[model.tree.feature[0]]
    assert root.name == book["root"]
    shares = {category: share["value"] for category, share in book["weights_of_rows_8_and_10"].items()}
    assert dict(zip(root.categories, model.tree.share[1:4], strict=True)) == pytest.approx(shares)


@pytest.mark.parametrize(
    ("navel_first", "keys", "options"),
    [
        (True, ["book", "unpruned"], ["none"]),
        (True, ["book", "pre_pruned"], ["pre"]),
        (True, ["book", "post_pruned"], ["reduced-error"]),
        (True, ["other_tie_breaks", "post_pruning_prunes_on_tie"], ["reduced-error", "--prune-ties"]),
        (False, ["other_tie_breaks", "first_column_wins_in_file_order", "unpruned"], ["none"]),
        (False, ["other_tie_breaks", "first_column_wins_in_file_order", "pre_pruned"], ["pre"]),
        (False, ["other_tie_breaks", "first_column_wins_in_file_order", "post_pruned"], ["reduced-error"]),
    ],
)
def test_zhous_pruning_example(dtree, reference, expected, navel_first, keys, options):
    table = pd.read_csv(reference / "textbook" / "watermelon-2.0-train.csv")
    table[sorted(table, key=lambda name: navel_first and name != "脐部")].to_csv("train.csv", index=False)
    validation = reference / "textbook" / "watermelon-2.0-validation.csv"
    book = expected["watermelon-2.0-pruning"]
    for key in keys:
        book = book[key]
    assert dtree("train", "train.csv", "-a", "id3", "--validation", validation, "--prune", *options).status == 0
    assert nested(load_model("train.dtree.json")) == book["tree"]
    accuracy = dtree("evaluate", "train.dtree.json", validation, "--format", "json").json["accuracy"]
    assert accuracy == pytest.approx(book["correct_of_7"] / 7)
