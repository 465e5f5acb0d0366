"""Gain tables against brute force."""

import math
from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest

from dtree_cli.api.gains import GainRequest, compute_gains
from dtree_cli.render.gain_fields import gain_fields
from dtree_cli.table.options import Roles


def random_table(seed, regression=False):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {"x": rng.integers(0, 9, 40) / 2, "z": rng.normal(size=40).round(2), "k": rng.choice(list("pqrs"), 40)}
    ).mask(rng.random((40, 3)) < 0.2 * (seed % 2))
    table["w"] = rng.integers(1, 9, 40) / 4 if seed % 3 else 1.0
    table["y"] = rng.normal(size=40) if regression else rng.choice(list("abc")[: 2 + seed % 4 // 2], 40)
    return table


def gains(table, **options):
    found = compute_gains(table, GainRequest(roles=Roles(target="y", weight="w"), **options))
    return gain_fields(found.table, found.cuts)


def entropy_of(weights):
    return -sum(weight / sum(weights) * math.log2(weight / sum(weights)) for weight in weights if weight)


def impurity(table, kind, rows):
    """The total over some rows."""
    y, w = table.y.to_numpy()[rows], table.w.to_numpy()[rows]
    if kind == "error":
        return w @ (y - np.average(y, weights=w)) ** 2
    counts = [w[y == label].sum() for label in set(y)]
    return w.sum() * (entropy_of(counts) if kind == "entropy" else 1 - sum((c / w.sum()) ** 2 for c in counts))


def drop(table, kind, branches):
    after = sum(impurity(table, kind, rows) for rows in branches)
    return (impurity(table, kind, np.any(branches, axis=0)) - after) / table.w.sum()


def midpoints(column):
    return [(low + high) / 2 for low, high in pairwise(sorted(set(column.dropna())))]


def textbook_splits(column):
    if column.name == "k":
        return [[(column == level).to_numpy() for level in set(column.dropna())]]
    return [[(column <= cut).to_numpy(), (column > cut).to_numpy()] for cut in midpoints(column)]


def binary_splits(column):
    gaps, levels = column.isna().to_numpy(), sorted(set(column.dropna()))
    lefts = [column <= cut for cut in midpoints(column)] if column.name != "k" else []
    for size in range(1, len(levels) if column.name == "k" else 0):
        lefts += [column.isin(subset) for subset in combinations(levels, size)]
    lefts = [left.to_numpy() for left in lefts]
    return [[left, ~left] for left in (*lefts, *(left | gaps for left in lefts), *[gaps] * int(gaps.any()))]


@pytest.mark.parametrize("seed", range(12))
def test_the_textbook_table_equals_brute_force(seed):
    table = random_table(seed)
    result = gains(table, algorithm=["auto", "id3", "c45"][seed // 4])
    weights = table.w.to_numpy()
    assert result["entropy"] == pytest.approx(impurity(table, "entropy", weights > 0) / weights.sum())
    for row in result["features"]:
        best = max(textbook_splits(table[row["name"]]), key=lambda split: round(drop(table, "entropy", split), 11))
        sizes = [weights[rows].sum() for rows in best]
        info = entropy_of([*sizes, weights[table[row["name"]].isna()].sum()])
        assert row["gain"] == pytest.approx(drop(table, "entropy", best))
        assert row["split_info"] == pytest.approx(info)
        assert row["gain_ratio"] == pytest.approx(row["gain"] / info)
        assert row["gini"] == pytest.approx(sum(impurity(table, "gini", rows) for rows in best) / sum(sizes))


@pytest.mark.parametrize("seed", range(8))
def test_the_binary_tables_equal_brute_force(seed):
    classes, numbers = random_table(seed), random_table(seed, regression=True)
    result = gains(classes, algorithm="cart")
    for row in result["features"]:
        best = max(drop(classes, "gini", split) for split in binary_splits(classes[row["name"]]))
        assert result["gini"] - row["gini"] == pytest.approx(best)
    for row in gains(numbers)["features"]:
        best = max(drop(numbers, "error", split) for split in binary_splits(numbers[row["name"]]))
        assert (row["gain"], row["error_reduction"]) == pytest.approx((best, best * numbers.w.sum()))


@pytest.mark.parametrize("seed", range(4))
def test_every_listed_cut_equals_brute_force(seed):
    table = random_table(seed)
    cuts = gains(table, thresholds="x")["thresholds"]
    assert [cut["threshold"] for cut in cuts] == midpoints(table.x)
    assert [cut["gain"] for cut in cuts] == pytest.approx([drop(table, "entropy", s) for s in textbook_splits(table.x)])

    numbers = random_table(seed, regression=True)
    best = next(cut for cut in gains(numbers, thresholds="x")["thresholds"] if cut["best"])
    assert best["gain"] == pytest.approx(max(drop(numbers, "error", split) for split in binary_splits(numbers.x)))


def test_a_sample_of_the_cuts_keeps_the_best():
    result = gains(random_table(0), thresholds="z", most_cuts=6)
    best = next(row for row in result["features"] if row["name"] == "z")
    assert len(result["thresholds"]) <= 6
    assert len(result["thresholds"]) + result["unlisted_thresholds"] == len(midpoints(random_table(0).z))
    assert [cut["threshold"] for cut in result["thresholds"] if cut["best"]] == [best["threshold"]]


def test_where_shares_out_the_gaps_unless_the_algorithm_routes_them():
    table = random_table(1)
    passing, gaps = table.w[table.x <= 2].sum(), table.w[table.x.isna()].sum()
    share = passing / (table.w.sum() - gaps)
    assert gains(table, algorithm="id3", where=["x<=2"])["rows"] == pytest.approx(passing + share * gaps)
    assert gains(table, algorithm="cart", where=["x<=2"])["rows"] == pytest.approx(passing)
    assert gains(table, algorithm="id3", where=["x<=2 or missing"])["rows"] == pytest.approx(passing + gaps)
