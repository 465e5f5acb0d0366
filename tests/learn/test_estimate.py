from dataclasses import replace

import numpy as np
import pytest
from tables import dataset_of, fit, random_dataset

from dtree_cli.learn.folds import plan_folds
from dtree_cli.model.routing import answer
from dtree_cli.table.load import load_dataset
from dtree_cli.table.options import Roles


def rows_of(dataset, chosen):
    return replace(dataset, features=dataset.features[:, chosen], target=dataset.target[chosen])


def test_folds_cover_each_row_once_and_keep_the_class_shares():
    dataset = dataset_of([np.arange(200)], np.arange(200) % 10 == 0, n_classes=2)
    held_out = np.array(plan_folds(dataset, 5, seed=0).held_out)
    assert (held_out.sum(axis=0) == 1).all()
    assert (held_out @ dataset.target).tolist() == [4] * 5
    assert not np.array_equal(held_out, plan_folds(dataset, 5, seed=1).held_out)


def test_a_group_stays_in_one_fold():
    groups = np.random.default_rng(0).integers(0, 30, 200)
    held_out = plan_folds(replace(random_dataset(0, 200), groups=groups), 5, seed=0).held_out
    assert sum(len(set(groups[held])) for held in held_out) == len(set(groups))


@pytest.mark.parametrize("algorithm", ["id3", "cart"])
def test_the_estimate_equals_training_each_fold_apart(algorithm):
    dataset = random_dataset(0, 120, n_classes=3, gaps=0.1)
    hits = 0
    for held in plan_folds(dataset, 4, seed=0).held_out:
        model = fit(rows_of(dataset, ~held), algorithm, prune="pessimistic")
        hits += (answer(model, dataset.features[:, held]).labels == dataset.target[held]).sum()
    estimate = fit(dataset, algorithm, prune="pessimistic", cv=4).estimate
    assert estimate.score == pytest.approx(hits / 120)
    assert estimate.standard_error == pytest.approx((estimate.score * (1 - estimate.score) / 120) ** 0.5)


@pytest.mark.parametrize(("algorithm", "n_classes"), [("auto", 2), ("auto", 0), ("cart", 3), ("c45", 2)])
def test_random_labels_never_beat_the_baseline(algorithm, n_classes):
    for seed in range(4):
        dataset = random_dataset(seed, 120, n_classes=n_classes, distinct=None)
        shuffled = replace(dataset, target=np.random.default_rng(seed).permutation(dataset.target))
        assert not fit(shuffled, algorithm, prune=None, cv=5).estimate.beats_baseline
    assert fit(random_dataset(0, 400, n_classes=n_classes), algorithm, prune=None, cv=5).estimate.beats_baseline


def test_auto_learns_a_clean_rule_exactly():
    rng = np.random.default_rng(0)
    features = rng.integers(0, 4, (3, 600))
    steps = 10.0 * features[0] + (features[1] > 1)
    rare = (features == 0).all(axis=0)
    numbers = fit(dataset_of(features, steps), "auto", prune=None)
    classes = fit(dataset_of(features, rare, n_classes=2), "auto", prune=None)
    np.testing.assert_allclose(answer(numbers, features).values[:, 0], steps)
    np.testing.assert_array_equal(answer(classes, features).labels, rare)


@pytest.mark.reference
@pytest.mark.parametrize("algorithm", ["auto", "cart"])
def test_the_estimate_is_within_a_point_of_the_score_on_new_rows(reference, algorithm):
    flattery = []
    for path in (reference / "real" / "expected").glob("*.j48.txt"):
        dataset = load_dataset(reference / "real" / f"{path.name.split('.')[0]}.csv", Roles(task="classification"))
        for fold in range(5):
            held = np.arange(dataset.n_rows) % 5 == fold
            model = fit(rows_of(dataset, ~held), algorithm, prune=None, cv=None, threads=2)
            accuracy = (answer(model, dataset.features[:, held]).labels == dataset.target[held]).mean()
            flattery.append(model.estimate.score - accuracy)
    assert len(flattery) == 70
    assert abs(np.mean(flattery)) < 0.01


def test_auto_keeps_a_signal_that_is_weak_but_real():
    rng = np.random.default_rng(0)
    features = rng.integers(0, 2, (2, 20_000))
    rare = rng.random(20_000) < np.where(features[1], 0.03, 0.005)
    noisy = 0.2 * features[1] + rng.normal(size=20_000)
    for dataset in (dataset_of(features, rare, n_classes=2), dataset_of(features, noisy)):
        assert fit(dataset, "auto", prune=None).tree.feature.tolist() == [1, -1, -1]
