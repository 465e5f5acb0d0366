"""Turn what the search found for a feature into a node's test, and a branch for each row."""

from typing import Any

import cython
import numpy as np
from cython.cimports.dtree_cli.kernels.findings import Findings
from cython.cimports.dtree_cli.kernels.node import Node
from cython.cimports.dtree_cli.kernels.pointers import ints

# The values of `model.tree.Kind` and `model.tree.SPREAD`.
THRESHOLD = cython.declare(cython.int, 1)
SUBSET = cython.declare(cython.int, 2)
MULTIWAY = cython.declare(cython.int, 3)
MISSING = cython.declare(cython.int, 4)
SPREAD = cython.declare(cython.int, -1)


@cython.final
@cython.cclass
class Outcome:
    """A threshold is left as `low` and `high`, the neighbouring values between which it must lie."""

    def __init__(self, problem: Any, node: Node, findings: Findings) -> None:
        self.problem, self.node, self.findings = problem, node, findings
        self.n_levels = ints(problem.n_levels)
        self.spread = problem.rules.spread
        self.item_array = np.empty(problem.most_levels, np.int32)
        self.items = ints(self.item_array)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def resolve(self, feature: cython.Py_ssize_t, branch: cython.p_int) -> cython.void:
        first: cython.Py_ssize_t = self.node.start * self.findings.n_features + feature * self.node.size
        self.n_children, self.n_items, self.low, self.high = 2, 0, 0, 0
        if not self.n_levels[feature]:
            self.resolve_cut(feature, first, branch)
        elif self.spread:
            self.resolve_multiway(feature, first, branch)
        else:
            self.resolve_subset(feature, first, branch)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def resolve_cut(self, feature: cython.Py_ssize_t, first: cython.Py_ssize_t, branch: cython.p_int) -> cython.void:
        entries: cython.p_uint = self.node.block.entries
        cut: cython.Py_ssize_t = first + self.findings.cut[feature]
        stop: cython.Py_ssize_t = first + self.node.size
        missing: cython.int = SPREAD if self.spread else self.findings.missing[feature]
        index: cython.Py_ssize_t
        for index in range(first, stop):
            branch[entries[index] >> 2] = missing if entries[index] & 2 else index >= cut
        self.missing = missing if self.spread or entries[stop - 1] & 2 else self.heavier(branch)
        self.kind = MISSING if entries[cut] & 2 else THRESHOLD
        if self.kind == THRESHOLD:
            self.low, self.high = self.node.value(feature, entries[cut - 1]), self.node.value(feature, entries[cut])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def resolve_multiway(
        self, feature: cython.Py_ssize_t, first: cython.Py_ssize_t, branch: cython.p_int
    ) -> cython.void:
        code: cython.int = 0
        index: cython.Py_ssize_t
        for index in range(first, first + self.node.size):
            entry: cython.uint = self.node.block.entries[index]
            if entry & 1:
                code = SPREAD if entry & 2 else cython.cast(cython.int, self.node.value(feature, entry))
            branch[entry >> 2] = code
        self.kind, self.n_children, self.missing = MULTIWAY, self.n_levels[feature], SPREAD

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def resolve_subset(self, feature: cython.Py_ssize_t, first: cython.Py_ssize_t, branch: cython.p_int) -> cython.void:
        entries: cython.p_uint = self.node.block.entries
        stop: cython.Py_ssize_t = first + self.node.size
        level: cython.Py_ssize_t = self.findings.first_side[feature] - 1
        first_side: cython.int = self.findings.sides[level + 1]
        known_differ: cython.bint = False
        index: cython.Py_ssize_t
        for index in range(first, stop):
            level += entries[index] & 1
            side: cython.int = self.findings.sides[level] == first_side
            branch[entries[index] >> 2] = side
            known_differ |= not side and not entries[index] & 2
        # The lighter side is listed, as branch 0, so that unseen categories take the heavier.
        if not known_differ or not self.heavier(branch):
            for index in range(self.node.size):
                branch[index] ^= 1
        self.kind = SUBSET if known_differ else MISSING
        self.missing = branch[entries[stop - 1] >> 2] if entries[stop - 1] & 2 else 1
        for index in range(first, stop if known_differ else first):
            if entries[index] & 3 == 1 and not branch[entries[index] >> 2]:
                self.items[self.n_items] = cython.cast(cython.int, self.node.value(feature, entries[index]))
                self.n_items += 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def heavier(self, branch: cython.p_int) -> cython.int:
        """The heavier of two branches, or the first if they are equal."""
        second: cython.double = 0
        position: cython.Py_ssize_t
        for position in range(self.node.size):
            second += branch[position] * self.node.block.weights[self.node.start + position]
        return 1 if 2 * second > self.node.weight * (1 + 1e-12) else 0

    def settle(self, feature: cython.Py_ssize_t, branch_array: Any) -> None:
        branch: cython.p_int = ints(branch_array)
        with cython.nogil:
            self.resolve(feature, branch)
