"""Splits on a weighted sum of a few numeric features.

Least squares suggests directions, one more feature at a time. Their coefficients are rounded to be readable, and
the ordinary split search then treats each rounded sum as a column, so the test that is printed is the one scored.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dtree_cli.arrays import Floats, Ints
from dtree_cli.learn.problem import Problem, Rows, prepare
from dtree_cli.learn.survey import Proposal, Survey
from dtree_cli.learn.team import Team
from dtree_cli.learn.thresholds import Thresholds
from dtree_cli.model.schema import Feature
from dtree_cli.model.tree import Kind
from dtree_cli.table.dataset import Dataset

MOST_TERMS = 4
_FEWEST_ROWS = 20
_MOST_NODES = 2_000  # nodes lighter than this share of the root test single columns only
_MOST_FEATURES = 64  # at one node; those that go best with the target
_MOST_ROWS_FOR_DIRECTION = 20_000
_MOST_CONTRASTS = 3
_BITS_PER_TERM = 2.0  # the evidence that each further term must add
_RIDGE = 0.02

Terms = tuple[tuple[int, ...], tuple[float, ...]]  # features and their coefficients


def worth_trying(rows: Rows, problem: Problem) -> bool:
    return rows.size >= max(_FEWEST_ROWS, problem.rows.size / _MOST_NODES)


def best_weighted_sum(problem: Problem, rows: Rows, plain: Proposal, team: Team) -> Proposal:
    """A split on a sum, if one beats `plain` by enough to pay for its further terms."""
    candidates = list(dict.fromkeys(_candidates(problem, rows, plain.branches)))
    if not candidates:
        return plain
    sums = np.zeros((len(candidates), rows.size))
    with np.errstate(all="ignore"):
        for total, terms in zip(sums, candidates, strict=True):
            for feature, coefficient in zip(*terms, strict=True):  # in the order in which rows are routed
                total += coefficient * problem.features[feature, rows.numbers]
    schema = replace(problem.dataset.schema, features=(Feature("", "numeric"),) * len(candidates))
    dataset = Dataset(schema, sums, problem.target[rows.numbers], rows.weights)
    derived = prepare(dataset, replace(problem.rules, ratio=False), team, problem.class_scale)
    survey = Survey(derived, derived.rows, team)
    survey.search()
    charges = survey.bit * _BITS_PER_TERM * np.array([len(features) - 1 for features, _ in candidates])
    worths = survey.scores * survey.mass - charges
    best = int(worths.argmax())
    if worths[best] <= plain.worth:
        return plain
    found = survey.proposal(best, Thresholds(derived))
    if found.split.kind != Kind.THRESHOLD:
        return plain
    features, coefficients = candidates[best]
    threshold = _shortest_between(found.split.threshold, sums[best])
    split = replace(
        found.split,
        kind=Kind.OBLIQUE,
        feature=features[0],
        threshold=threshold,
        items=features,
        coefficients=coefficients,
    )
    return Proposal(split, found.branches, float(worths[best]))


def _candidates(problem: Problem, rows: Rows, branches: Ints) -> Iterator[Terms]:
    sample = slice(None, None, -(-rows.size // _MOST_ROWS_FOR_DIRECTION))
    numbers, weights = rows.numbers[sample], rows.weights[sample]
    numeric = np.flatnonzero([feature.type == "numeric" for feature in problem.dataset.schema.features])
    usable, standard, scales = _standardised(problem.features[np.ix_(numeric, numbers)])
    for response, emphasis in _contrasts(problem, numbers, weights, branches[sample]):
        shares = emphasis / emphasis.sum()
        centred = standard - (standard @ shares)[:, None]
        with_response = centred @ (shares * response)
        short = np.sort(np.argsort(-np.abs(with_response), kind="stable")[:_MOST_FEATURES])
        covariance = (centred[short] * shares) @ centred[short].T
        covariance += np.diag(_RIDGE * covariance.diagonal() + 1e-9)
        for chosen, slopes in _forward_selection(covariance, with_response[short]):
            yield _readable(numeric[usable[short[chosen]]], slopes, scales[short[chosen]])


def _standardised(values: Floats) -> tuple[Ints, Floats, Floats]:
    """The features that vary, their standard scores with gaps at 0, and their standard deviations."""
    known = ~np.isnan(values)
    counts = np.maximum(known.sum(axis=1, keepdims=True), 1)
    with np.errstate(all="ignore"):
        means = np.where(known, values, 0).sum(axis=1, keepdims=True) / counts
        centred = np.where(known, values - means, 0)
        scales = np.sqrt((centred**2).sum(axis=1) / counts[:, 0])
        usable = np.flatnonzero((scales > 1e-9 * np.abs(means[:, 0]) + 1e-100) & (scales < 1e100))
    return usable, centred[usable] / scales[usable, None], scales[usable]


def _contrasts(problem: Problem, numbers: Ints, weights: Floats, branches: Ints) -> Iterator[tuple[Floats, Floats]]:
    """Responses to regress on, each with its row weights. Classes are set against each other in a few ways."""
    target = problem.target[numbers]
    if not problem.n_classes:
        yield target - target.mean(), weights
        return
    labels = target.astype(np.intp)
    masses = weights * problem.class_scale[labels]
    totals = np.bincount(labels, masses, problem.n_classes)
    ranked = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]
    yield (labels == ranked[0]) * 1.0, masses
    if len(ranked) > 2:
        leans_right = np.bincount(labels, masses * branches, problem.n_classes) > totals / 2
        yield leans_right[labels] * 1.0, masses
        for label in ranked[1:_MOST_CONTRASTS]:
            yield (labels == label) * 1.0, masses
        yield (labels == ranked[0]) * 1.0, masses * np.isin(labels, ranked[:2])


def _forward_selection(covariance: Floats, with_response: Floats) -> Iterator[tuple[list[int], Floats]]:
    """Add the feature that explains most of what is left, and give the least-squares slopes at each size from two."""
    chosen: list[int] = []
    left, unexplained = covariance.copy(), with_response.copy()
    for _ in range(min(MOST_TERMS, len(left))):
        merit = unexplained**2 / np.maximum(left.diagonal(), 1e-12)
        merit[chosen] = 0
        best = int(merit.argmax())
        if not merit[best] > 0:
            return
        chosen.append(best)
        through = left[best] / left[best, best]
        unexplained, left = unexplained - through * unexplained[best], left - np.outer(through, left[best])
        if len(chosen) > 1:
            yield chosen.copy(), np.linalg.solve(covariance[np.ix_(chosen, chosen)], with_response[chosen])


def _readable(features: Ints, slopes: Floats, scales: Floats) -> Terms:
    """The most influential feature first, with a coefficient of 1, and the others to two digits."""
    order = np.argsort(-np.abs(slopes).round(9), kind="stable")
    coefficients = slopes[order] / scales[order]
    return tuple(features[order].tolist()), tuple(float(f"{each:.2g}") for each in coefficients / coefficients[0])


def _shortest_between(threshold: float, sums: Floats) -> float:
    """The threshold with as few digits as keep it in the middle half of its gap."""
    gap = sums[sums > threshold].min() - sums[sums <= threshold].max()
    rounded = (float(f"{threshold:.{digits}g}") for digits in range(1, 16))
    return next((short for short in rounded if abs(short - threshold) < gap / 4 < np.inf), threshold)
