"""The scores that train and prune print, and the options that choose or use held-out rows."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score

import dtree_cli
from dtree_cli.learn.folds import plan_folds
from dtree_cli.table.load import load_dataset

JSON = ("--format", "json")


def noisy(n_rows, share=0.5, seed=0):
    rng = np.random.default_rng(seed)
    positive = rng.random(n_rows) < share
    x, z = rng.normal(size=(2, n_rows)).round(4)
    return pd.DataFrame({"x": x + 2 * positive, "z": z, "y": np.where(positive, "pos", "neg")})


@pytest.fixture
def shifted(dtree):
    """A class that is rare in training and common in validation."""
    noisy(400, 0.1).to_csv("train.csv", index=False)
    noisy(300, 0.7, seed=1).to_csv("validation.csv", index=False)
    return ("train.csv", "--validation", "validation.csv", "-o", "m.json")


def test_balanced_accuracy_goes_by_the_held_out_class_shares(dtree, shifted):
    options = ("--class-weight", "balanced", "-a", "cart")
    estimate = dtree("train", *shifted, *options, "--prune", "none", *JSON).json["estimate"]
    rows = pd.read_csv("validation.csv")
    expected = balanced_accuracy_score(rows.y, dtree_cli.predict(dtree_cli.load("m.json"), rows).prediction)
    assert (estimate["score"], estimate["baseline"]) == pytest.approx((expected, 0.5))
    path = dtree("prune", "m.json", "--path", "--validation", "validation.csv", *JSON).json["path"]
    assert (path[0]["score"], path[-1]["score"]) == pytest.approx((expected, 0.5))


def test_the_baseline_names_the_class_that_it_scores(dtree, shifted):
    share = (pd.read_csv("validation.csv").y == "pos").mean()
    assert f"Baseline {share:.1%} (always answering pos)" in dtree("train", *shifted).out


def test_validation_rows_that_pruned_are_scored_as_such(dtree, shifted):
    score = dtree("train", *shifted, "--prune", "reduced-error", *JSON).json["validation_score"]
    assert score == pytest.approx(dtree("evaluate", "m.json", "validation.csv", *JSON).json["accuracy"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--validation", "train.csv"), "are the training rows"),
        (("--validation", "validation.csv", "--order", "z"), "takes the place of --group and --order"),
        (("-o", "-"), "file name"),
    ],
)
def test_what_would_mislead_is_refused(dtree, shifted, options, message):
    outcome = dtree("train", "train.csv", *options)
    assert outcome.status
    assert message in outcome.err


@pytest.mark.parametrize("options", [{"max_leaves": 4}, {"method": "pessimistic"}])
def test_pruning_with_the_training_rows_scores_as_pruning_each_fold_would(options):
    rows, unpruned = noisy(200), {"algorithm": "cart", "prune": "none", "cv": 0}
    hits = 0
    for held in plan_folds(load_dataset(rows), 4, seed=0).held_out:
        fold = dtree_cli.prune(dtree_cli.train(rows[~held], **unpruned), **options)
        hits += (dtree_cli.predict(fold, rows[held]).prediction == rows.y[held]).sum()
    pruned = dtree_cli.prune(dtree_cli.train(rows, **unpruned), data=rows, cv=4, **options)
    assert pruned.estimate.score == pytest.approx(hits / 200)


def test_a_model_knows_its_training_rows_after_a_second_pruning(dtree, shifted):
    dtree("train", "train.csv", "-a", "cart", "--prune", "reduced-error", "-o", "a.json")
    dtree("prune", "a.json", "--max-leaves", 2, "--method", "pessimistic", "-o", "b.json")
    assert dtree("prune", "b.json", "--data", "train.csv").status == 0
    noisy(400, 0.9).to_csv("other.csv", index=False)
    assert "not the table" in dtree("prune", "b.json", "--data", "other.csv").err


def test_copied_rows_get_a_caution_and_rows_that_repeat_by_chance_do_not(dtree):
    pd.concat([noisy(60)] * 3).to_csv("copies.csv", index=False)
    noisy(600).round().to_csv("coarse.csv", index=False)
    assert "120 of 180 rows repeat" in dtree("train", "copies.csv").out
    assert "repeat" not in dtree("train", "coarse.csv").out


@pytest.mark.parametrize("options", [(), ("--root", "z")])
def test_a_leak_is_named_wherever_the_tree_starts(dtree, options):
    rows = noisy(200)
    rows.insert(0, "refund", (rows.y == "pos") * 9.5)
    rows.to_csv("leaky.csv", index=False)
    assert "'refund' predicts y almost by itself" in dtree("train", "leaky.csv", *options).out


def test_the_validation_share_is_kept_from_growing():
    model = dtree_cli.train(noisy(200), algorithm="cart", prune="reduced-error", validation_share=0.4, cv=0)
    assert model.tree.weight[0] == 120


def test_lower_confidence_prunes_more():
    rows = noisy(400)
    few, many = (dtree_cli.train(rows, algorithm="cart", prune="error-based", confidence=c, cv=0) for c in (0.01, 0.5))
    assert few.tree.n_leaves < many.tree.n_leaves


def test_shrinkage_counts_the_parent_as_more_rows():
    rows = pd.DataFrame({"x": [1, 2, 8, 9], "y": [0.0, 0.0, 10.5, 10.5]})
    model = dtree_cli.train(rows, task="regression", algorithm="cart", shrinkage=3)
    assert dtree_cli.predict(model, rows).prediction[0] == pytest.approx((2 * 0 + 3 * 5.25) / 5)


def test_pruning_for_probabilities_keeps_a_split_that_changes_no_class():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"x": np.arange(600) % 2, "z": rng.normal(size=600)})
    rows["y"] = np.where(rng.random(600) < 0.02 + 0.3 * rows.x, "pos", "neg")
    error, brier = (dtree_cli.train(rows, algorithm="cart", prune_for=goal, one_se=True) for goal in ("error", "brier"))
    assert (error.tree.n_leaves, brier.tree.n_leaves) == (1, 2)


@pytest.mark.parametrize("algorithm", ["auto", "id3", "cart"])
def test_a_cost_steers_growth_as_a_row_weight_does(algorithm):
    rows, stump = noisy(300, 0.2), {"algorithm": algorithm, "max_depth": 1, "prune": "none", "cv": 0}
    plain = dtree_cli.train(rows, **stump)
    costly = dtree_cli.train(rows, cost={"pos": 20}, **stump)
    weighted = dtree_cli.train(rows.assign(w=np.where(rows.y == "pos", 20, 1)), "y", weight="w", **stump)
    assert costly.tree.threshold[0] == weighted.tree.threshold[0] < plain.tree.threshold[0]
