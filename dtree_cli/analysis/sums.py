"""The cheapest natural change to some columns that satisfies conditions on weighted sums of them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dtree_cli.analysis.natural import Ruler
from dtree_cli.arrays import Bools, Floats
from dtree_cli.model.conditions import Interval, WeightedSum

_GRID_POINTS = 4096


@dataclass(frozen=True)
class Lever:
    """A column that may change, within an interval."""

    ruler: Ruler
    limits: Interval
    original: float  # the row's own value, from which cost is measured
    start: float  # the natural value within the limits that is nearest to it

    def value(self, ticks: Floats) -> Floats:
        return ticks * float(self.ruler.unit) / float(self.ruler.parts)

    def tick(self, value: Floats | float) -> Floats:
        return np.round(np.asarray(value) * float(self.ruler.parts) / float(self.ruler.unit))

    def allows(self, values: Floats) -> Bools:
        low, high = self.limits.above, self.limits.at_most
        return (values > (-math.inf if low is None else low)) & (values <= (math.inf if high is None else high))

    def cost(self, values: Floats) -> Floats:
        if math.isnan(self.original):
            return np.ones(len(values))
        return np.abs(values - self.original) / self.ruler.scale


def satisfy(sums: Sequence[WeightedSum], row: Sequence[float], levers: Mapping[int, Lever]) -> dict[int, float] | None:
    """New values for all the `levers`, if any are found.

    One lever is solved for exactly. Any others are tried on a grid: each natural value nearby, then wider steps.
    """
    with np.errstate(all="ignore"):
        attempts = [found for last in levers if (found := _solve_for(last, sums, row, levers))]
    return min(attempts, key=lambda attempt: attempt[0])[1] if attempts else None


def _solve_for(
    last: int, sums: Sequence[WeightedSum], row: Sequence[float], levers: Mapping[int, Lever]
) -> tuple[float, dict[int, float]] | None:
    others = [feature for feature in levers if feature != last]
    reach = max(int(_GRID_POINTS ** (1 / max(len(others), 1))) // 4, 1) if len(others) <= 7 else 0
    grid = np.meshgrid(*(_tried(levers[feature], min(reach, 128)) for feature in others))
    tried = {feature: np.repeat(axis.ravel(), 3) for feature, axis in zip(others, grid, strict=True)}
    size = 3 * (grid[0].size if others else 1)
    lever = levers[last]
    nearest = np.full(size, lever.start)
    for condition in sums:
        coefficient = dict(condition.terms).get(last)
        if coefficient:
            edge = (condition.threshold - _total(condition, row, tried | {last: np.zeros(size)})) / coefficient
            nearest = np.fmax(nearest, edge) if condition.above == (coefficient > 0) else np.fmin(nearest, edge)
    tried[last] = lever.value(lever.tick(nearest) + np.arange(size) % 3 - 1)
    valid = lever.allows(tried[last]) & np.isfinite(tried[last])
    for condition in sums:
        total = _total(condition, row, tried)
        valid &= np.where(np.isnan(total), condition.missing, (total > condition.threshold) == condition.above)
    if not valid.any():
        return None
    costs = np.sum([levers[feature].cost(values[valid]) for feature, values in tried.items()], axis=0)
    best = int(costs.argmin())
    return float(costs[best]), {feature: float(values[valid][best]) + 0.0 for feature, values in tried.items()}


def _tried(lever: Lever, reach: int) -> Floats:
    far = max(float(lever.tick(10 * lever.ruler.scale)), 2 * reach + 1)
    steps = np.concatenate([np.arange(reach + 1), np.geomspace(far, reach + 1, reach, endpoint=False).round()])
    values = lever.value(lever.tick(lever.start) + np.union1d(-steps, steps))
    return values[lever.allows(values)]


def _total(condition: WeightedSum, row: Sequence[float], tried: Mapping[int, Floats]) -> Floats:
    total = np.zeros(1)
    for feature, coefficient in condition.terms:
        total = total + coefficient * tried.get(feature, row[feature])
    return total
