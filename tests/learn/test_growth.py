from dataclasses import replace

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from tables import dataset_of, fit, random_dataset, splits_of

from dtree_cli.learn import grow, problem, survey
from dtree_cli.model.file import model_text
from dtree_cli.model.routing import answer, arrivals, descend
from dtree_cli.model.tree import Kind


def partition(leaves):
    return {frozenset(np.flatnonzero(leaves == leaf).tolist()) for leaf in set(leaves.tolist())}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("n_classes", "criterion"), [(0, None), (2, "gini"), (3, "gini"), (3, "gain")])
@pytest.mark.parametrize("limit", [{}, {"max_depth": 3}, {"max_leaves": 7}])
def test_cart_gives_the_partitions_of_scikit_learn(seed, n_classes, criterion, limit):
    # Uneven weights and leaves of several rows leave no two different splits with equal gains.
    dataset = random_dataset(seed, 300, n_classes=n_classes, levels=(0, 0, 0), distinct=None, weights="exact")
    theirs = DecisionTreeRegressor()
    if n_classes:
        theirs = DecisionTreeClassifier(criterion="entropy" if criterion == "gain" else "gini")
    theirs.set_params(max_depth=limit.get("max_depth"), max_leaf_nodes=limit.get("max_leaves"))
    theirs.set_params(min_weight_fraction_leaf=12 / dataset.weights.sum())
    theirs.fit(dataset.features.T, dataset.target, dataset.weights)
    ours = fit(dataset, criterion=criterion, min_leaf=12, **limit)
    assert partition(descend(ours.tree, dataset.features)) == partition(theirs.apply(dataset.features.T))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("algorithm", "n_classes"), [("id3", 3), ("cart", 2), ("cart", 3), ("cart", 0)])
@pytest.mark.parametrize("min_leaf", [1, 4])
def test_whole_weights_equal_repeated_rows(seed, algorithm, n_classes, min_leaf):
    weighted = random_dataset(seed, n_classes=n_classes, gaps=0.1, weights="whole")
    rows = np.repeat(np.arange(weighted.n_rows), weighted.weights.astype(int))
    repeated = replace(weighted, features=weighted.features[:, rows], target=weighted.target[rows], weights=None)
    one, other = (fit(dataset, algorithm, min_leaf=min_leaf).tree for dataset in (weighted, repeated))
    assert splits_of(one) == splits_of(other)
    np.testing.assert_allclose(one.stats, other.stats, atol=1e-9)


@pytest.mark.parametrize(("algorithm", "n_classes"), [("id3", 3), ("c45", 3), ("cart", 3), ("cart", 0), ("auto", 2)])
def test_threads_do_not_change_the_model(monkeypatch, algorithm, n_classes):
    dataset = random_dataset(0, 300, n_classes=n_classes, gaps=0.1, distinct=30)
    in_one_piece = model_text(fit(dataset, algorithm, prune=None, cv=3))
    for module in (grow, problem, survey):  # so that this small table is shared out as a large one would be
        monkeypatch.setattr(module, "SMALL_JOB", 50)
    assert {model_text(fit(dataset, algorithm, prune=None, cv=3, threads=n)) for n in (1, 3)} == {in_one_piece}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart"])
def test_training_rows_are_routed_to_the_leaves_that_counted_them(seed, algorithm):
    dataset = random_dataset(seed, 200, n_classes=3, gaps=0.2)
    tree = fit(dataset, algorithm).tree
    counted = np.zeros_like(tree.stats)
    for batch in arrivals(tree, dataset.features):
        np.add.at(counted, (batch.nodes, dataset.target[batch.rows].astype(int)), batch.shares)
    np.testing.assert_allclose(counted[tree.is_leaf], tree.stats[tree.is_leaf], atol=1e-9)


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart", "auto"])
def test_every_algorithm_keeps_to_its_limits(algorithm):
    dataset = random_dataset(0, 300, n_classes=3)
    assert fit(dataset, algorithm, max_depth=1).tree.depth == 1
    assert 2 <= fit(dataset, algorithm, max_leaves=6).tree.n_leaves <= 6
    assert fit(dataset, algorithm, min_gain=2).tree.n_leaves == 1
    assert fit(dataset, algorithm, root="x1", prune=None).tree.feature[0] == 1
    if algorithm != "c45":  # which asks it of two branches only
        tree = fit(dataset, algorithm, min_leaf=20).tree
        assert tree.weight[tree.weight > 0].min() >= 20


@pytest.mark.parametrize("algorithm", ["id3", "cart"])
def test_a_split_without_gain_is_taken_so_that_xor_is_learned(algorithm):
    dataset = dataset_of([[0, 0, 1, 1], [0, 1, 0, 1]], [0, 1, 1, 0], n_classes=2)
    assert answer(fit(dataset, algorithm), dataset.features).labels.tolist() == [0, 1, 1, 0]


def test_unseen_categories_and_first_gaps_take_the_heavier_branch():
    model = fit(dataset_of([[0, 1, 1, 1]], [0, 1, 1, 1], levels=[2], n_classes=2))
    assert model.tree.kind[0] == Kind.SUBSET
    assert answer(model, np.array([[-1, np.nan, 0]])).labels.tolist() == [1, 1, 0]


def test_a_large_offset_in_the_target_changes_no_split():
    dataset = random_dataset(0, 200, n_classes=0)
    dataset = replace(dataset, target=(dataset.target * 64).round() / 64)
    shifted = replace(dataset, target=dataset.target + 2.0**40)
    assert splits_of(fit(shifted).tree) == splits_of(fit(dataset).tree)
