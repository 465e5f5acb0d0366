"""Each feature's best split at one node, and the choice among them."""

from typing import Any

import cython
import numpy as np
from cython.cimports.dtree_cli.kernels.pointers import doubles, ints

NO_SPLIT = cython.declare(cython.double, -np.inf)
J48_TOLERANCE = cython.declare(cython.double, 1e-6)
J48_GAIN_SLACK = cython.declare(cython.double, 1e-3)


@cython.final
@cython.cclass
class Findings:
    """Threads that search different features of one node can share this.

    `table` has a column per feature and four rows, each per unit of mass: the score by which features compete
    (-inf: no split), the gain, the cost that is taken off the gain, and the split information.
    """

    def __init__(self, problem: Any) -> None:
        self.n_features = len(problem.features)
        self.ratio = problem.rules.ratio
        self.j48 = problem.rules.j48
        self.table = np.empty((4, self.n_features))
        cut, missing = np.empty((2, self.n_features), np.int32)
        first_side = np.concatenate([[0], np.cumsum(problem.n_levels + 1)]).astype(np.int32)
        sides = np.empty(first_side[self.n_features], np.int32)
        self.arrays = (problem, cut, missing, first_side, sides)
        self.score = doubles(self.table[0])
        self.gain = doubles(self.table[1])
        self.cost = doubles(self.table[2])
        self.split_info = doubles(self.table[3])
        self.cut = ints(cut)
        self.missing = ints(missing)
        self.first_side = ints(first_side)
        self.sides = ints(sides)
        self.averaged = ints(problem.averaged)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def best(self, tolerance: cython.double) -> cython.int:
        """The feature with the greatest score, the earliest among ties, or -1."""
        least_gain: cython.double = NO_SPLIT
        top: cython.double = NO_SPLIT
        if self.j48:
            least_gain, top, tolerance = self.average_gain() - J48_GAIN_SLACK, 0, J48_TOLERANCE
        chosen: cython.int = -1
        feature: cython.int
        for feature in range(self.n_features):
            if self.score[feature] > top + tolerance and self.gain[feature] - self.cost[feature] >= least_gain:
                chosen, top = feature, self.score[feature]
        return chosen

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def average_gain(self) -> cython.double:
        """What C4.5 asks of a feature's gain before it compares ratios. Infinite if there is nothing to average."""
        total: cython.double = 0
        count: cython.int = 0
        feature: cython.int
        for feature in range(self.n_features):
            if self.score[feature] > NO_SPLIT and self.averaged[feature]:
                total += self.gain[feature] - self.cost[feature]
                count += 1
        return total / count if count else -NO_SPLIT

    def required_gain(self) -> float:
        return self.average_gain() - J48_GAIN_SLACK
