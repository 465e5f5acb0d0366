import numpy as np
import pytest
from tables import dataset_of, fit

from dtree_cli.model.file import model_text, parse_model
from dtree_cli.model.routing import answer, descend
from dtree_cli.model.tree import Kind


def diagonal(n_classes, gaps=0.0):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(4, 600)) * [[1], [100], [1], [1]]
    signal = features[0] + features[1] / 200
    features[rng.random(features.shape) < gaps] = np.nan
    target = np.digitize(signal, [0, 1][: n_classes - 1]) if n_classes else signal
    return dataset_of(features, target, n_classes=n_classes)


def test_a_diagonal_boundary_takes_one_short_test():
    dataset = diagonal(2)
    model = fit(dataset, "auto", oblique=True, max_depth=1, prune=None)
    root = model.tree.split(0)
    assert (root.kind, root.items, root.coefficients[0]) == (Kind.OBLIQUE, (0, 1), 1)
    assert root.coefficients[1] == pytest.approx(0.005, rel=0.15)
    assert root.coefficients[1] == float(f"{root.coefficients[1]:.2g}")
    assert (answer(model, dataset.features).labels == dataset.target).mean() > 0.97


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_saved_sums_send_the_training_rows_where_they_were_counted(n_classes):
    dataset = diagonal(n_classes, gaps=0.05)
    tree = parse_model(model_text(fit(dataset, oblique=True, max_depth=4)).encode(), "m").tree
    assert (tree.kind == Kind.OBLIQUE).any()
    reached = np.bincount(descend(tree, dataset.features), minlength=tree.n_nodes)
    np.testing.assert_array_equal(reached[tree.is_leaf], tree.weight[tree.is_leaf])


def test_a_single_column_stays_where_it_does_as_well():
    features = np.random.default_rng(0).normal(size=(3, 300))
    assert fit(dataset_of(features, features[1] > 0, n_classes=2), oblique=True).tree.kind.tolist() == [1, 0, 0]
