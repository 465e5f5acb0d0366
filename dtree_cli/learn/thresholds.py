"""Choose the number that a cut between two neighbouring values is stored and printed as."""

import numpy as np

from dtree_cli.arrays import Floats, Ints
from dtree_cli.learn.problem import Problem
from dtree_cli.model.schema import SECONDS_PER_DAY

_DIGITS = 15  # a decimal of this many digits survives the trip through float64
_EXACT_POWERS = np.array([float(10**exponent) for exponent in range(23)])


class Thresholds:
    """Every result is finite, with low <= threshold < high."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._sorted: dict[int, Floats] = {}
        self._date_step = np.array(
            [
                (1.0 if feature.has_time else SECONDS_PER_DAY) if feature.type == "date" else 0.0
                for feature in problem.dataset.schema.features
            ]
        )

    def between(self, features: Ints, low: Floats, high: Floats) -> Floats:
        thresholds = midpoints(low, high)
        dates = self._date_step[features] > 0
        if dates.any():
            step = self._date_step[features[dates]]
            thresholds[dates] = np.maximum(thresholds[dates] // step * step, low[dates])
        if self._problem.rules.j48:
            for feature in set(features.tolist()):
                own = features == feature
                thresholds[own] = self._lowered(feature, thresholds[own])
        return thresholds

    def _lowered(self, feature: int, thresholds: Floats) -> Floats:
        """C4.5 takes the largest value in the whole training set that is not above the midpoint."""
        problem = self._problem
        if feature not in self._sorted:
            values = problem.features[feature, problem.rows.numbers]
            if problem.dataset.unlabelled is not None:
                values = np.concatenate([values, problem.dataset.unlabelled[feature]])
            self._sorted[feature] = np.sort(values)
        values = self._sorted[feature]
        lowered = values[np.searchsorted(values, thresholds + problem.min_step[feature] / 10, "right") - 1]
        return np.where(np.isfinite(lowered), lowered, thresholds) + 0.0


def midpoints(low: Floats, high: Floats) -> Floats:
    """The midpoints, without the noise of binary arithmetic: 0.00025, not 0.00025000000000000005."""
    with np.errstate(all="ignore"):
        middle = low / 2 + high / 2
        size = np.maximum(np.abs(low), np.abs(high))
        places = _DIGITS - 1 - np.floor(np.log10(size))
        scalable = (places >= 0) & (places < len(_EXACT_POWERS))
        scale = _EXACT_POWERS[np.where(scalable, places, 0).astype(int)]
        short = np.rint(middle * scale) / scale
        short[~scalable] = [float(f"{value:.{_DIGITS}g}") for value in middle[~scalable].tolist()]
        # Beside an infinite value there is no midpoint: take zero, the finite neighbour, or the nearest to it.
        finite = np.where(np.isfinite(low), low, np.where(high > 0, 0.0, np.maximum(2 * high - 1, np.finfo(float).min)))
    result = finite
    for candidate in (middle, short):
        result = np.where((low <= candidate) & (candidate < high) & np.isfinite(candidate), candidate, result)
    return result + 0.0  # no negative zero
