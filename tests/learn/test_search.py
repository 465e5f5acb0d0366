"""Each kind of split search against brute force."""

from itertools import combinations

import numpy as np
import pytest
from tables import dataset_of, random_dataset

from dtree_cli.learn.problem import SplitRules, prepare
from dtree_cli.learn.survey import Survey
from dtree_cli.learn.team import Team
from dtree_cli.learn.thresholds import Thresholds, midpoints
from dtree_cli.model.tree import SPREAD


def total_impurity(dataset, rows, entropy, scale):
    target = dataset.target[rows]
    weights = np.ones(len(target)) if dataset.weights is None else dataset.weights[rows]
    if dataset.regression:
        return weights @ (target - np.average(target, weights=weights)) ** 2
    masses = np.bincount(target.astype(int), weights, len(scale)) * scale
    shares = masses[masses > 0] / masses.sum()
    return masses.sum() * (-shares @ np.log2(shares) if entropy else 1 - shares @ shares)


def all_divisions(column, categorical, spread):
    """Every way to divide the rows, as lists of masks."""
    known, values = ~np.isnan(column), np.unique(column[~np.isnan(column)])
    if categorical and spread:
        yield [column == value for value in values]
        return
    if categorical:
        lefts = [np.isin(column, group) for size in range(1, len(values) + 1) for group in combinations(values, size)]
    else:
        lefts = [column <= value for value in values]
    for left in lefts:
        yield from [[left, known & ~left]] if spread else [[left, ~left], [left | ~known, known & ~left]]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("weights", [None, "real"])
@pytest.mark.parametrize(
    ("n_classes", "entropy", "spread"),
    [(0, False, False), (2, False, False), (2, True, False), (4, False, False), (4, True, False), (3, True, True)],
)
def test_every_feature_gets_the_best_of_all_its_splits(seed, weights, n_classes, entropy, spread):
    dataset = random_dataset(seed, 40, n_classes=n_classes, gaps=0.2 * (seed % 2), weights=weights)
    min_leaf, scale = (1, 1, 9)[seed % 3], np.linspace(1, 1 + seed // 3, n_classes)
    row_weights = np.ones(40) if dataset.weights is None else dataset.weights
    with Team(1) as team:
        problem = prepare(dataset, SplitRules(entropy=entropy, spread=spread, min_leaf=min_leaf), team, scale)
        survey = Survey(problem, problem.rows, team)
        survey.search()

    def gain(parts):
        whole = total_impurity(dataset, np.any(parts, axis=0), entropy, scale)
        return (whole - sum(total_impurity(dataset, part, entropy, scale) for part in parts)) / survey.mass

    for feature, column in enumerate(dataset.features):
        divisions = all_divisions(column, problem.n_levels[feature] > 0, spread)
        allowed = [parts for parts in divisions if sum(row_weights @ part >= min_leaf for part in parts) >= 2]
        assert survey.scores[feature] == pytest.approx(max(map(gain, allowed), default=-np.inf))
        if allowed:
            branches = survey.proposal(feature, Thresholds(problem)).branches
            taken = [branches == branch for branch in set(branches.tolist()) - {SPREAD}]
            assert gain(taken) == pytest.approx(survey.scores[feature])


def test_many_categories_that_follow_the_classes_are_separated_exactly():
    rng = np.random.default_rng(0)
    column = rng.integers(0, 200, 5000)
    dataset = dataset_of([column], column % 5, levels=[200], n_classes=5)
    with Team(1) as team:
        problem = prepare(dataset, SplitRules(), team)
        survey = Survey(problem, problem.rows, team)
        branches = survey.proposal(survey.search(), Thresholds(problem)).branches
    assert not set(dataset.target[branches == 0]) & set(dataset.target[branches == 1])


@pytest.mark.parametrize(
    "values",
    [
        np.random.default_rng(0).normal(size=500),
        np.random.default_rng(0).integers(-3, 3, 500) * 0.1,
        1 + np.random.default_rng(0).integers(0, 300, 500) * 2.0**-52,
        1e15 + np.random.default_rng(0).integers(0, 3000, 500),
        np.array([np.inf, -0.0, np.nan, 5e-324, 0.0, -np.inf, -np.nan, 1.7e308, -5e-324]),
    ],
    ids=["distinct", "tied", "last bits", "large", "extremes"],
)
def test_sorted_lists_order_and_tell_apart_all_values(values):
    with Team(1) as team:
        problem = prepare(dataset_of([values], np.zeros(len(values))), SplitRules(), team)
    entries, known = problem.rows.block.entry_array, np.sort(values[~np.isnan(values)])
    np.testing.assert_array_equal(values[entries >> 2], np.sort(values))
    np.testing.assert_array_equal(entries & 2 > 0, np.isnan(np.sort(values)))
    np.testing.assert_array_equal(entries[1 : len(known)] & 1, known[1:] != known[:-1])
    assert problem.n_distinct[0] == len(set(known))


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (0.0002, 0.0003, 0.00025),
        (0.36, 0.403, 0.3815),
        (-0.3, 0.31, 0.005),
        (2e-30, 3e-30, 2.5e-30),
        (1.6e308, 1.7e308, 1.65e308),
        (1.0, np.nextafter(1, 2), 1.0),
        (-np.inf, 1.0, 0.0),
        (-np.inf, -4.0, -9.0),
        (3.0, np.inf, 3.0),
        (-np.inf, np.inf, 0.0),
    ],
)
def test_thresholds_are_short_finite_midpoints(low, high, expected):
    assert midpoints(np.array([low]), np.array([high])).tolist() == [expected]
