import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
from trees import DAY, random_features, random_model

from dtree_cli.analysis import flips as search
from dtree_cli.analysis.flips import Goal, find_flips
from dtree_cli.analysis.natural import Ruler, ruler_for
from dtree_cli.analysis.reasons import predict_row
from dtree_cli.model.conditions import Interval
from dtree_cli.model.routing import answer

CANDIDATES = (range(-25, 36), range(-25, 36), range(4), range(3), [(19_000 + day) * DAY for day in range(-1, 11)])


def reaches(answers, goal):
    if goal.number is not None:
        predicted = answers.values[:, 0]
        return predicted >= goal.number if goal.number >= goal.present.amount else predicted <= goal.number
    return answers.labels != goal.present.label if goal.label is None else answers.labels == goal.label


def brute_force(model, row, goal, held):
    """The fewest columns and the least distance, over every combination of candidate values."""
    free = [feature for feature in model.tree.used_features if feature not in held]
    for size in range(len(free) + 1):
        best = math.inf
        for columns in itertools.combinations(free, size):
            grids = [grid.ravel() for grid in np.meshgrid(*(CANDIDATES[column] for column in columns))]
            rows = np.repeat(np.array(row)[:, None], len(grids[0]) if grids else 1, axis=1)
            distance = np.zeros(rows.shape[1])
            for column, grid in zip(columns, grids, strict=True):
                rows[column] = grid
                flat = column in (2, 3) or math.isnan(row[column])
                distance += 1 if flat else abs(grid - row[column]) / ruler_for(model, column).scale
            best = min(best, distance[reaches(answer(model, rows), goal)].min(initial=math.inf))
        if best < math.inf:
            return size, best
    return None


@pytest.mark.parametrize("kind", ["plain", "spread", "oblique", "regression", "spread regression", "costs"])
def test_flips_equal_brute_force(kind):
    sizes = set()
    for seed in range(12):
        flags = {flag: flag in kind for flag in ("spread", "oblique", "regression")}
        model, rng = random_model(seed, n_splits=12, **flags), np.random.default_rng(seed)
        if kind == "costs":
            costs = np.array([[0, 1, 1.2], [1.1, 0, 1], [1, 0.9, 0]])
            model = replace(model, costs=costs, tree=replace(model.tree, shrinkage=20.0))
        for row in random_features(rng, 8).T.tolist():
            present, held = predict_row(model, row), rng.permutation(5)[: rng.integers(3)].tolist()
            if model.tree.regression:
                goal = Goal(present, number=present.amount + rng.normal() * 2)
            else:
                goal = Goal(present, label=[None, 0, 1, 2][rng.integers(4)])
            flips, expected = find_flips(model, row, goal, held), brute_force(model, row, goal, held)
            assert flips.complete
            assert bool(flips.found) == (expected is not None)
            for flip in flips.found:
                changed = [flip.changes.get(feature, value) for feature, value in enumerate(row)]
                assert reaches(answer(model, np.array(changed)[:, None]), goal)[0]
                assert len(flip.changes) == expected[0]
                assert not set(flip.changes) & set(held)
                assert all(value % (DAY if feature == 4 else 1) == 0 for feature, value in flip.changes.items())
            if flips.found:
                assert flips.found[0].distance == pytest.approx(expected[1])
                sizes.add(expected[0])
    assert {1, 2} <= sizes


def test_a_search_that_is_cut_short_says_so_and_still_gives_true_flips(monkeypatch):
    model, row = random_model(3, spread=True, n_splits=60), [math.nan] * 5
    present, outcomes = predict_row(model, row), set()
    for effort in (2, 20, 40, 80, 10_000):
        monkeypatch.setattr(search, "_EFFORT", effort)
        flips = find_flips(model, row, Goal(present))
        assert all(flip.prediction.label != present.label for flip in flips.found)
        outcomes.add((bool(flips.found), flips.complete))
    assert outcomes == {(False, False), (True, False), (True, True)}


@pytest.mark.parametrize(
    ("parts", "finer", "value", "above", "at_most", "expected"),
    [
        (10, False, 0.1, 0.3, None, 0.4),
        (10, False, 0.9, None, 0.3, 0.3),
        (10, False, 0.9, None, 0.35, 0.3),
        (1, False, 5.0, None, -2.5, -3),
        (1, False, 0.0, 2.2, 2.8, None),
        (1, True, 0.0, 2.2, 2.8, 2.3),
        (1, False, -math.inf, 2.5, None, 3),
        (1, False, math.inf, None, 2.5, 2),
        (1, False, 1.6e308, 1.65e308, None, math.nextafter(1.65e308, math.inf)),
    ],
)
def test_the_nearest_natural_value(parts, finer, value, above, at_most, expected):
    assert Ruler(1, parts, 1.0, 0.0, finer).nearest(value, Interval(0, above, at_most)) == expected
