"""Splits on a weighted sum of a few numeric features.

The ordinary split search treats each suggested sum as a column, so the test that is printed is the one scored.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dtree_cli.arrays import Floats
from dtree_cli.learn.directions import Directions, Terms
from dtree_cli.learn.problem import Problem, Rows, prepare
from dtree_cli.learn.survey import Proposal, Survey
from dtree_cli.learn.team import Team
from dtree_cli.learn.thresholds import Thresholds
from dtree_cli.model.schema import Feature
from dtree_cli.model.tree import Kind
from dtree_cli.table.dataset import Dataset

_FEWEST_ROWS = 20
_MOST_NODES = 2_000  # a node with less than one such share of the rows tests single columns only
_BITS_PER_TERM = 2.0  # the evidence that each further term must add
_MOST_TILTS = 2


def worth_trying(rows: Rows, problem: Problem) -> bool:
    return rows.size >= max(_FEWEST_ROWS, problem.rows.size / _MOST_NODES)


def best_weighted_sum(problem: Problem, rows: Rows, plain: Proposal, team: Team) -> Proposal:
    """A split on a sum, if one beats `plain` by enough to pay for its further terms."""
    directions = Directions(problem, rows)
    best = _best_of(directions.towards_the_target(plain), plain, problem, rows, team)
    for _ in range(_MOST_TILTS):
        before, best = best, _best_of(directions.near(best), best, problem, rows, team)
        if best is before:
            break
    return best


def _best_of(suggested: Iterator[Terms], plain: Proposal, problem: Problem, rows: Rows, team: Team) -> Proposal:
    candidates = list(dict.fromkeys(suggested))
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


def _shortest_between(threshold: float, sums: Floats) -> float:
    """The threshold with as few digits as keep it in the middle half of its gap."""
    gap = sums[sums > threshold].min() - sums[sums <= threshold].max()
    rounded = (float(f"{threshold:.{digits}g}") for digits in range(1, 16))
    return next((short for short in rounded if abs(short - threshold) < gap / 4 < np.inf), threshold)
