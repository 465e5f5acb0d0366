"""Search a node's features for the best split, by the rules of one algorithm."""

from typing import Any

import cython
import numpy as np
from cython.cimports.dtree_cli.kernels.block import Block
from cython.cimports.dtree_cli.kernels.cuts import Cuts
from cython.cimports.dtree_cli.kernels.findings import Findings
from cython.cimports.dtree_cli.kernels.node import Node
from cython.cimports.dtree_cli.kernels.pointers import doubles, ints
from cython.cimports.dtree_cli.kernels.subsets import Subsets
from cython.cimports.libc.math import log2, pow

NO_SPLIT = cython.declare(cython.double, -np.inf)
J48_TOLERANCE = cython.declare(cython.double, 1e-6)


@cython.final
@cython.cclass
class Search:
    """One thread's tools for the nodes of one block."""

    def __init__(self, problem: Any, block: Block, capacity: int, findings: Findings) -> None:
        rules = problem.rules
        self.problem = problem
        self.node = Node(problem, block, capacity)
        self.cuts = Cuts(self.node)
        self.subsets = Subsets(problem, self.node)
        self.findings = findings
        self.n_levels = ints(problem.n_levels)
        self.n_distinct = ints(problem.n_distinct)
        self.min_step = doubles(problem.min_step)
        self.spread = rules.spread
        # Sums of fractional weights are not exact, so a limit yields a little.
        slack = min(J48_TOLERANCE, rules.min_leaf / 2) if rules.j48 else rules.min_leaf * 1e-9
        self.min_leaf = rules.min_leaf - slack
        self.min_branch = rules.min_branch - slack
        self.min_gain = rules.min_gain
        self.min_impurity = problem.min_impurity
        self.cut_cost = rules.cut_cost

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def can_split(self) -> cython.bint:
        return not self.node.pure and self.node.weight >= 2 * self.min_leaf and self.node.impurity >= self.min_impurity

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def search_all(self) -> cython.int:
        """Search the open node, and return the feature to split it on, or -1."""
        floor: cython.double = NO_SPLIT
        feature: cython.Py_ssize_t
        for feature in range(self.findings.n_features):
            if floor >= self.node.impurity - self.node.tolerance:  # nothing beats a perfect split
                self.findings.score[feature] = NO_SPLIT
                continue
            self.search_feature(feature, floor)
            if not self.findings.ratio:
                floor = max(floor, self.findings.score[feature] * self.node.sums[self.node.whole])
        return self.choose()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def choose(self) -> cython.int:
        mass: cython.double = self.node.sums[self.node.whole]
        tolerance: cython.double = self.node.tolerance / mass
        feature: cython.int = self.findings.best(tolerance)
        if feature < 0:
            return -1
        worth: cython.double = self.findings.score[feature] if self.findings.ratio else self.findings.gain[feature]
        return feature if worth >= self.min_gain - tolerance else -1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def search_feature(self, feature: cython.Py_ssize_t, floor: cython.double) -> cython.void:
        """Report the feature's best split. One that scores no more than `floor` may go unreported."""
        entries: cython.p_uint = self.node.block.entries
        size: cython.Py_ssize_t = self.node.size
        first: cython.Py_ssize_t = self.node.start * self.findings.n_features + feature * size
        self.findings.score[feature] = NO_SPLIT
        if not entries[first] & 1:
            return
        n_known: cython.Py_ssize_t = size
        while n_known and entries[first + n_known - 1] & 2:
            n_known -= 1
        n_divided: cython.Py_ssize_t = n_known if self.spread else size
        second: cython.Py_ssize_t = 1
        while second < n_divided and not entries[first + second] & 1:
            second += 1
        if second >= n_divided:
            entries[first] &= 2  # constant here, and so in every node below
            return

        self.node.sum_entries(self.node.gaps, first + n_known, first + size)
        self.node.choose_pool(not self.spread)
        self.node.min_side = self.min_leaf
        if not self.n_levels[feature]:
            self.search_cuts(feature, first, n_known, floor)
            return
        self.subsets.gather(first, first + n_divided)
        if self.spread:
            self.score_multiway(feature)
        else:
            self.search_subsets(feature, floor)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def search_cuts(
        self, feature: cython.Py_ssize_t, first: cython.Py_ssize_t, n_known: cython.Py_ssize_t, floor: cython.double
    ) -> cython.void:
        self.cuts.aim(feature, first, n_known, self.min_step[feature])
        if self.node.j48:
            self.search_cuts_as_j48(feature, n_known)
            return
        cost: cython.double = 0
        if self.cut_cost:
            cost = self.cut_cost * self.node.bit * log2(max(min(n_known, self.n_distinct[feature]) - 1, 1))
        self.cuts.search(max(floor + cost, -self.node.impurity), not self.spread and n_known < self.node.size)
        if self.cuts.cut:
            self.findings.cut[feature], self.findings.missing[feature] = self.cuts.cut, self.cuts.missing
            self.report_binary(feature, self.cuts.gain, cost, self.cuts.left_mass)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def search_cuts_as_j48(self, feature: cython.Py_ssize_t, n_known: cython.Py_ssize_t) -> cython.void:
        """J48 asks for heavier sides at a heavy node, and charges the bits that it takes to name the cut."""
        least: cython.double = 0.1 * self.node.weight_of(self.node.pool) / self.node.n_classes
        if least > self.min_leaf + 2 * J48_TOLERANCE:
            self.node.min_side = max(min(least, 25) - J48_TOLERANCE, self.min_leaf)
        # Most features cannot pay even for a few of their cuts, and need no exact count.
        n_cuts: cython.Py_ssize_t = self.cuts.count(16 + n_known / 16.0) if n_known >= 2 * self.node.min_side else 0
        if not n_cuts:
            return
        # Which of several nearly equal gains wins depends on those before it, so start well below the cost.
        self.cuts.search(max(log2(n_cuts) - 50 * self.node.tolerance, 0), False)
        if not self.cuts.cut:
            return
        cost: cython.double = log2(self.cuts.count(pow(2, min(self.cuts.gain, 40)) + 1))
        if self.cuts.gain - cost >= self.node.tolerance:
            self.findings.cut[feature] = self.cuts.cut
            self.report_binary(feature, self.cuts.gain, cost, self.cuts.left_mass)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def search_subsets(self, feature: cython.Py_ssize_t, floor: cython.double) -> cython.void:
        self.subsets.search(floor, self.findings.sides, self.findings.first_side[feature])
        if self.subsets.found:
            gain: cython.double = self.subsets.gain
            self.report_binary(feature, gain, gain - self.subsets.score, self.subsets.left_mass)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def score_multiway(self, feature: cython.Py_ssize_t) -> cython.void:
        gain: cython.double = -self.node.pool_purity
        branch_terms: cython.double = 0
        n_heavy: cython.int = 0
        level: cython.int
        for level in range(self.subsets.n_levels):
            row: cython.Py_ssize_t = self.subsets.row(level)
            weight: cython.double = self.node.weight_of(row)
            if weight < self.min_branch:
                return
            n_heavy += weight >= self.min_leaf
            gain += self.node.purity(row)
            branch_terms += self.node.x_log_x(self.node.sums[row])
        if self.node.j48 and gain * self.node.sums[self.node.pool] < self.node.tolerance:
            gain = 0
        if n_heavy >= 2:
            self.report(feature, gain, 0, branch_terms)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def report_binary(
        self, feature: cython.Py_ssize_t, gain: cython.double, cost: cython.double, left_mass: cython.double
    ) -> cython.void:
        right_mass: cython.double = self.node.sums[self.node.pool] - left_mass
        self.report(feature, gain, cost, self.node.x_log_x(left_mass) + self.node.x_log_x(right_mass))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def report(
        self, feature: cython.Py_ssize_t, gain: cython.double, cost: cython.double, branch_terms: cython.double
    ) -> cython.void:
        """`branch_terms` is the sum of x log x over the branches' masses. Spread rows count as one more branch."""
        mass: cython.double = self.node.sums[self.node.whole]
        if self.spread:
            branch_terms += self.node.x_log_x(self.node.sums[self.node.gaps])
        split_info: cython.double = (self.node.x_log_x(mass) - branch_terms) / mass
        score: cython.double = (max(gain, 0) - cost) / mass
        if self.findings.ratio:
            score = score / split_info if split_info > 0 else 0
        self.findings.score[feature], self.findings.split_info[feature] = score, split_info
        self.findings.gain[feature], self.findings.cost[feature] = max(gain, 0) / mass, cost / mass

    def open(self, start: cython.Py_ssize_t, size: cython.Py_ssize_t) -> bool:
        """Sum a node's rows, and return whether it may be split."""
        with cython.nogil:
            self.node.open(start, size)
        return self.can_split()

    def search(self, first: cython.Py_ssize_t, stop: cython.Py_ssize_t) -> None:
        """Find the best split of each of a range of features, at a node that is not pure."""
        feature: cython.Py_ssize_t
        with cython.nogil:
            for feature in range(first, stop):
                self.search_feature(feature, NO_SPLIT)

    def chosen(self) -> int:
        return self.choose()
