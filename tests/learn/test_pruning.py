from dataclasses import replace
from itertools import product
from statistics import NormalDist

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from tables import dataset_of, fit, random_dataset, splits_of

from dtree_cli.api.pruning import PruneRequest, pruning_path, run_pruning
from dtree_cli.kernels.raising import estimated_errors
from dtree_cli.learn.objective import Objective
from dtree_cli.learn.path import Path
from dtree_cli.learn.problem import SplitRules, prepare
from dtree_cli.learn.pruners import error_based_with_raising
from dtree_cli.learn.sizing import Trial
from dtree_cli.learn.tally import BRIER, LOSS, LOSS_SQUARED, HeldOut
from dtree_cli.learn.team import Team
from dtree_cli.model.routing import answer
from dtree_cli.model.settings import Settings


def prune(model, method=None, **options):
    return run_pruning(model, PruneRequest(settings=Settings(prune=method, **options))).model.tree


def all_subtrees(tree, node=0):
    """The leaves of every subtree."""
    below = product(*(all_subtrees(tree, child) for child in tree.children(node)))
    return [[node]] + ([] if tree.is_leaf[node] else [[leaf for part in parts for leaf in part] for parts in below])


def errors(tree):
    return tree.stats[:, 2] if tree.regression else tree.stats.sum(axis=1) - tree.stats.max(axis=1)


def entropy_loss(tree):
    return np.array([-sum(n * np.log2(n / row.sum()) for n in row if n) for row in tree.stats])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("n_classes", [0, 3])
def test_the_path_is_that_of_scikit_learn(seed, n_classes):
    dataset = random_dataset(seed, 300, n_classes=n_classes, levels=(0, 0, 0), distinct=None, weights="exact")
    peer = (DecisionTreeClassifier if n_classes else DecisionTreeRegressor)(
        min_weight_fraction_leaf=12 / dataset.weights.sum()
    )
    theirs = peer.cost_complexity_pruning_path(dataset.features.T, dataset.target, dataset.weights).ccp_alphas
    model = fit(dataset, min_leaf=12)
    steps = pruning_path(model)
    assert [step.alpha for step in steps] == pytest.approx(theirs.tolist())
    peer.set_params(ccp_alpha=0.01).fit(dataset.features.T, dataset.target, dataset.weights)
    assert prune(model, alpha=0.01).n_leaves == peer.get_n_leaves()


@pytest.mark.parametrize("method", ["cost-complexity", "entropy-loss"])
@pytest.mark.parametrize("brief", [False, True])
def test_each_listed_alpha_gives_back_its_listed_size(method, brief):
    model = fit(random_dataset(0, 150, n_classes=3), "id3")
    steps = pruning_path(model, PruneRequest(settings=Settings(prune=method)), brief)[method == "entropy-loss" :]
    assert [prune(model, method, alpha=step.alpha).n_leaves for step in steps] == [step.leaves for step in steps]


def test_twin_links_break_together():
    model = fit(dataset_of([[1, 2, 3, 4]], [0, 1, 10, 11]))
    assert [(step.alpha, step.leaves) for step in pruning_path(model)] == [(0, 4), (0.125, 2), (25, 1)]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("algorithm", ["id3", "cart"])
def test_entropy_loss_equals_brute_force(seed, algorithm):
    model = fit(random_dataset(seed, 40, n_classes=3), algorithm, max_leaves=14)
    for alpha in (0, 1, 2, 3.5, 6):
        losses = entropy_loss(model.tree) + alpha
        best = min((round(losses[leaves].sum(), 8), len(leaves)) for leaves in all_subtrees(model.tree))
        tree = prune(model, "entropy-loss", alpha=alpha)
        assert ((entropy_loss(tree) + alpha)[tree.is_leaf].sum(), tree.n_leaves) == pytest.approx(best)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("algorithm", "n_classes"), [("id3", 3), ("cart", 3), ("cart", 0)])
def test_the_best_subtree_of_a_size_equals_brute_force(seed, algorithm, n_classes):
    model = fit(random_dataset(seed, 60, n_classes=n_classes), algorithm, max_leaves=14)
    subtrees = all_subtrees(model.tree)
    for most in range(1, 14):
        tree = prune(model, max_leaves=most)
        best = min(errors(model.tree)[leaves].sum() for leaves in subtrees if len(leaves) <= most)
        assert tree.n_leaves <= most
        assert errors(tree)[tree.is_leaf].sum() == pytest.approx(best)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("algorithm", "n_classes"), [("id3", 3), ("cart", 0)])
def test_reduced_error_reaches_the_least_validation_loss_of_any_subtree(seed, algorithm, n_classes):
    dataset, validation = (random_dataset(seed + shift, 50, n_classes=n_classes) for shift in (0, 100))
    validation.features[2, :5] = -1  # unseen, so these rows stop at an inner node of ID3's tree
    whole, objective = fit(dataset, algorithm, max_leaves=10), Objective.for_training(dataset, False, {})

    def loss(model):
        return objective.row_losses(answer(model, validation.features).values, validation.target).sum()

    best = min(loss(whole.pruned(np.isin(range(whole.tree.n_nodes), leaves))) for leaves in all_subtrees(whole.tree))
    for ties in (False, True):
        pruned = fit(dataset, algorithm, max_leaves=10, prune="reduced-error", prune_ties=ties, validation=validation)
        assert loss(pruned) == pytest.approx(best)


@pytest.mark.parametrize("seed", range(4))
def test_pessimistic_pruning_follows_quinlans_rule(seed):
    model = fit(random_dataset(seed, 200), min_leaf=3)
    tree = model.tree

    def leaves_under(node):
        return [leaf for child in tree.children(node) for leaf in leaves_under(child)] or [node]

    def size(node):
        total, subtree = tree.weight[node], sum(errors(tree)[leaf] + 0.5 for leaf in leaves_under(node))
        if tree.is_leaf[node] or errors(tree)[node] + 0.5 <= subtree + (subtree * (total - subtree) / total) ** 0.5:
            return 1
        return sum(map(size, tree.children(node)))

    assert 1 < prune(model, "pessimistic").n_leaves == size(0) < tree.n_leaves


@pytest.mark.parametrize(("weight", "wrong", "extra"), [(6, 0, 1.237797), (16, 1, 1.475715), (10, 0.5, 1.353528)])
def test_error_estimates_are_those_of_j48(weight, wrong, extra):
    assert estimated_errors(weight, wrong, 0.25, NormalDist().inv_cdf(0.75)) == pytest.approx(wrong + extra, abs=1e-6)


def test_a_branch_is_raised_when_it_serves_all_the_rows_as_well():
    # x1 alone decides the class, but a first split on x0 is what the saved tree has.
    x1 = np.arange(60) % 2
    dataset = dataset_of([np.arange(60) < 8, x1], x1, levels=[2, 2], n_classes=2)
    model = fit(dataset, "id3", root="x0")
    with Team(1) as team:
        raised = error_based_with_raising(model.tree, prepare(dataset, SplitRules(), team), 0.25, team)
    assert (model.tree.n_leaves, raised.feature[0], raised.stats.tolist()) == (4, 1, [[30, 30], [30, 0], [0, 30]])
    assert prune(replace(model, settings=replace(model.settings, root=None)), "error-based").n_leaves == 4


@pytest.mark.parametrize("n_classes", [0, 3])
def test_the_one_pass_curve_equals_scoring_each_subtree(n_classes):
    dataset, other = (random_dataset(seed, 80, n_classes=n_classes, gaps=0.1, weights="real") for seed in (0, 1))
    model, objective = fit(dataset), Objective.for_training(dataset, False, {})
    path = Path.of(model.tree, objective.risks(model.tree, model.impurity))
    curve = Trial(path, HeldOut.whole(other)).curve(path.alphas, objective, 1.0)
    for alpha, totals in zip(path.alphas, curve, strict=True):
        values = answer(model.pruned(path.collapsed(alpha)), other.features).values
        losses = objective.row_losses(values, other.target)
        brier = ((values - np.eye(3)[other.target.astype(int)]) ** 2).sum(axis=1) if n_classes else losses
        expected = [other.weights @ each for each in (losses, losses**2, brier)]
        assert totals[[LOSS, LOSS_SQUARED, BRIER]] == pytest.approx(expected)


def test_the_recorded_alpha_gives_the_same_tree_again():
    dataset = random_dataset(0, 300)
    chosen = fit(dataset, prune="cost-complexity")
    assert splits_of(fit(dataset, prune="cost-complexity", alpha=chosen.settings.alpha).tree) == splits_of(chosen.tree)


def test_one_standard_error_takes_the_smallest_tree_within_it():
    dataset = random_dataset(1, 600, n_classes=0)
    best, simple = (fit(dataset, prune="cost-complexity", one_se=rule) for rule in (False, True))
    top = max(best.path, key=lambda step: step.score)
    assert best.tree.n_leaves == top.leaves
    within = [step.leaves for step in best.path if step.score >= top.score - top.standard_error]
    assert simple.tree.n_leaves == min(within) < top.leaves
