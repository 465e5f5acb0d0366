from dataclasses import replace

import numpy as np
import pytest
from trees import expected_values, random_features, random_model

from dtree_cli.analysis.assessment import assess_without_data
from dtree_cli.analysis.importances import importances
from dtree_cli.analysis.outline import visible_nodes
from dtree_cli.analysis.reasons import reasons_for
from dtree_cli.analysis.rules import rules_of
from dtree_cli.model.conditions import path_conditions, reachable_condition, walk
from dtree_cli.model.file import load_model
from dtree_cli.model.tree import LEAF, Kind, Split, Tree


@pytest.mark.parametrize("flags", [{}, {"spread": True}, {"oblique": True}, {"spread": True, "regression": True}])
@pytest.mark.parametrize("shrinkage", [0.0, 30.0])
def test_contributions_add_up_to_the_prediction(flags, shrinkage):
    for seed in range(5):
        model = random_model(seed, n_splits=14, **flags)
        model = replace(model, tree=replace(model.tree, shrinkage=shrinkage))
        for row in random_features(np.random.default_rng(seed), 15, gaps=0.3).T.tolist():
            reasons = reasons_for(model, row)
            expected = expected_values(model.tree, row)[reasons.prediction.label or 0]
            assert reasons.baseline + sum(reasons.contributions.values()) == pytest.approx(expected)
            assert reasons.n_endings > len(reasons.endings) or sum(e.share for e in reasons.endings) == pytest.approx(1)


@pytest.mark.parametrize("regression", [False, True])
def test_importances_and_training_scores_equal_scikit_learns(dtree, tmp_path, regression):
    trees = pytest.importorskip("sklearn.tree")
    x = np.random.default_rng(0).normal(size=(300, 4)).astype(np.float32).astype(float)
    y = x[:, 0] + x[:, 1] * x[:, 2] + 0.5 * x[:, 3]
    y = y if regression else (y > 0) * 1.0
    np.savetxt(tmp_path / "d.csv", np.c_[x, y], "%.17g", ",", header="a,b,c,d,y", comments="")
    assert dtree("train", "d.csv", "-a", "cart", "--prune", "none", "--max-depth", 3, "--cv", 0).status == 0
    peer = (trees.DecisionTreeRegressor if regression else trees.DecisionTreeClassifier)(max_depth=3).fit(x, y)
    model = load_model("d.dtree.json")
    by_name = sorted(importances(model), key=lambda own: own.name)
    assert [own.importance for own in by_name] == pytest.approx(peer.feature_importances_)
    assessment = assess_without_data(model)
    assert (assessment.r2 if regression else assessment.accuracy) == pytest.approx(peer.score(x, y))


@pytest.mark.parametrize("most", [1, 3, 8, 20, None])
def test_an_outline_is_bounded_and_accounts_for_every_leaf(most):
    for seed in range(8):
        tree = random_model(seed, spread=seed % 2, n_splits=30).tree
        outline = visible_nodes(tree, most=most)
        assert len(outline.nodes) <= (most or tree.n_nodes)
        assert all(tree.parent[node] in outline.children for node in outline.nodes[1:])
        assert tree.is_leaf[outline.nodes].sum() + sum(outline.hidden.values()) == tree.n_leaves
        assert most or not outline.hidden


def test_an_outline_keeps_the_heaviest_of_thousands_of_branches():
    stats = np.arange(3001.0)[:, None]
    tree = Tree.from_splits([Split(Kind.MULTIWAY, 0, n_children=3000), *[LEAF] * 3000], stats, False)
    outline = visible_nodes(tree, most=10)
    assert outline.nodes == [0, *range(2993, 3001)]
    assert outline.hidden == {0: 2992}


def test_a_walk_merges_as_each_path_does_alone():
    model = random_model(1, oblique=True, n_splits=30)
    visits = list(walk(model.schema, model.tree))
    assert sorted(visit.node for visit in visits) == list(range(model.tree.n_nodes))
    for visit in visits[1:]:
        assert visit.conditions == path_conditions(model.schema, model.tree, visit.node)
        assert visit.entry == reachable_condition(model.schema, model.tree, visit.node)


def test_the_best_supported_rules_of_each_class_can_be_kept():
    model = random_model(4, n_splits=30)
    every, kept = rules_of(model).rules, rules_of(model, most_per_answer=2).rules
    for label in range(3):
        expected = [rule.support for rule in every if rule.evidence.label == label][:2]
        assert [rule.support for rule in kept if rule.evidence.label == label] == expected
