"""Random models with every kind of split, and a plain recursive reading of what they should answer."""

import math

import numpy as np

from dtree_cli.model.model import Model
from dtree_cli.model.schema import UNSEEN, Feature, Schema
from dtree_cli.model.settings import Settings
from dtree_cli.model.tree import LEAF, SPREAD, Kind, Split, Tree

DAY = 86_400.0
FEATURES = (
    Feature("size", "numeric", has_gaps=True, decimals=0),
    Feature("age", "numeric", decimals=0),
    Feature("colour", "categorical", ("red", "green", "blue", "grey"), has_gaps=True),
    Feature("shape", "categorical", ("round", "flat", "long")),
    Feature("day", "date", date_format="%Y-%m-%d"),
)


def random_features(rng, n_rows, gaps=0.15, unseen=0.05):
    features = rng.integers(0, 10, (len(FEATURES), n_rows)).astype(float)
    features[4] = (19_000 + features[4]) * DAY
    for position in (2, 3):
        features[position] %= len(FEATURES[position].categories)
        features[position, rng.random(n_rows) < unseen] = UNSEEN
    features[rng.random(features.shape) < gaps] = np.nan
    return features


def _random_split(rng, spread, oblique):
    feature = int(rng.integers(len(FEATURES)))
    n_categories = len(FEATURES[feature].categories)
    missing = SPREAD if spread else int(rng.integers(2))
    if not spread and rng.random() < 0.1:
        return Split(Kind.MISSING, feature, missing=1)
    if oblique and rng.random() < 0.3:
        return Split(Kind.OBLIQUE, 0, float(rng.integers(-3, 6)), missing, 2, (0, 1), (1.0, -0.7))
    if n_categories and spread:
        return Split(Kind.MULTIWAY, feature, n_children=n_categories)
    if n_categories:
        items = sorted(rng.choice(n_categories, rng.integers(1, n_categories), replace=False).tolist())
        return Split(Kind.SUBSET, feature, missing=missing, items=tuple(items))
    threshold = (19_000.0 + rng.integers(9)) * DAY if feature == 4 else rng.integers(18) / 2
    return Split(Kind.THRESHOLD, feature, float(threshold), missing)


def random_model(seed, *, spread=False, regression=False, oblique=False, n_splits=8):
    """`spread` gives the kind of tree that ID3 and C4.5 make; otherwise CART's."""
    rng = np.random.default_rng(seed)
    features = random_features(rng, 400, unseen=0)
    target = rng.normal(size=400) + np.nan_to_num(features[0]) if regression else rng.integers(3, size=400)
    splits, stats, queue = [], [], [np.ones(400)]
    for weights in queue:
        total = weights.sum()
        if regression:
            mean = weights @ target / total if total else 0.0
            stats.append([total, mean, weights @ (target - mean) ** 2])
        else:
            stats.append(np.bincount(target, weights, 3))
        splits.append(LEAF)
        if n_splits > 0 and total > 8 and (len(queue) < 4 or rng.random() < 0.7):
            split = _random_split(rng, spread, oblique)
            taken = np.array([branch_of(split, row) for row in features.T])
            parts = [weights * (taken == branch) for branch in range(split.n_children)]
            known = sum(part.sum() for part in parts)
            if sum(part.any() for part in parts) >= 2:
                queue += [part + weights * (taken == SPREAD) * part.sum() / known for part in parts]
                splits[-1], n_splits = split, n_splits - 1
    schema = Schema(FEATURES, "y", () if regression else ("a", "b", "c"))
    criterion = "squared-error" if regression else "gain" if spread else "gini"
    settings = Settings(algorithm="id3" if spread else "cart", criterion=criterion)
    return Model(schema, Tree.from_splits(splits, np.array(stats), regression), settings, rows=400)


def branch_of(split, row):
    """A branch, SPREAD, or None for a category that has no branch."""
    value = row[split.feature]
    if split.kind == Kind.OBLIQUE:
        value = 0.0
        for feature, coefficient in zip(split.items, split.coefficients, strict=True):
            value += coefficient * row[feature]
    if math.isnan(value):
        return split.missing
    if split.kind == Kind.MULTIWAY:
        return None if value == UNSEEN else int(value)
    if split.kind == Kind.SUBSET:
        return int(value not in split.items)
    return 0 if split.kind == Kind.MISSING else int(value > split.threshold)


def expected_values(tree, row, node=0):
    branch = None if tree.is_leaf[node] else branch_of(tree.split(node), row)
    if branch is None:
        return tree.values[node]
    if branch != SPREAD:
        return expected_values(tree, row, tree.children(node)[branch])
    return sum(tree.weight[c] / tree.weight[node] * expected_values(tree, row, c) for c in tree.children(node))
