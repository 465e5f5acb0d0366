"""The sums of each category at a node, and the best way to put the categories in two groups."""

from typing import Any

import cython
import numpy as np
from cython.cimports.dtree_cli.kernels.node import Node
from cython.cimports.dtree_cli.kernels.pointers import doubles, ints

MOST_FOR_ALL_SUBSETS = cython.declare(cython.int, 11)  # ten categories and the gaps
MOST_ORDERINGS = cython.declare(cython.int, 8)
MOST_PASSES = cython.declare(cython.int, 4)


@cython.final
@cython.cclass
class Subsets:
    """A *level* is a category that is present at the node. The gaps can count as one more."""

    def __init__(self, problem: Any, node: Node) -> None:
        self.node = node
        self.bit_cost = problem.rules.subset_cost
        order, keys = np.empty(problem.most_levels + 1, np.int32), np.empty(problem.most_levels + 1)
        self.arrays = (problem, order, keys)
        self.order = ints(order)
        self.keys = doubles(keys)
        self.log_factorial = doubles(problem.log_factorial)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def gather(self, first: cython.Py_ssize_t, stop: cython.Py_ssize_t) -> cython.void:
        entries: cython.p_uint = self.node.block.entries
        self.n_levels = 0
        while first < stop:
            end: cython.Py_ssize_t = first + 1
            while end < stop and not entries[end] & 1:
                end += 1
            self.node.sum_entries(self.row(self.n_levels), first, end)
            self.n_levels += 1
            first = end

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def row(self, level: cython.Py_ssize_t) -> cython.Py_ssize_t:
        return self.node.levels + level * self.node.width

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def search(self, floor: cython.double, sides: cython.p_int, first_side: cython.Py_ssize_t) -> cython.void:
        """Find the best grouping that scores above `floor`, and write each level's side from `sides[first_side]`."""
        self.score, self.found, self.blocked = floor, False, False
        self.sides, self.first_side = sides, first_side
        if self.node.width <= 3:
            # Ordering by the mean finds the best subset (Breiman et al., 1984), unless that one is too light.
            self.try_in_order(1)
            if self.blocked and 2 < self.n_levels <= MOST_FOR_ALL_SUBSETS:
                self.try_all()
        elif self.n_levels <= MOST_FOR_ALL_SUBSETS:
            self.try_all()
        else:
            self.score = min(
                floor, -self.node.impurity
            )  # single moves need a start, however good the other features are
            column: cython.int
            other: cython.int
            for column in range(1, self.node.width):
                heavier: cython.int = 0
                for other in range(1, self.node.width):
                    lead: cython.double = (
                        self.node.sums[self.node.pool + other] - self.node.sums[self.node.pool + column]
                    )
                    heavier += lead > 0 or (lead == 0 and other < column)
                if heavier < MOST_ORDERINGS:
                    self.try_in_order(column)
            if self.found:
                self.try_single_moves()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def consider(self, n_left: cython.int) -> cython.bint:
        """Score the grouping whose left side is summed in the node, and return whether it is the best so far."""
        gain: cython.double = self.node.gain()
        bits: cython.double = (
            self.log_factorial[self.n_levels] - self.log_factorial[n_left] - self.log_factorial[self.n_levels - n_left]
        )
        score: cython.double = gain - self.bit_cost * self.node.bit * (bits - 1)
        if score <= self.score + self.node.tolerance:
            return False
        if not self.node.sides_suffice():
            self.blocked = True
            return False
        self.score, self.gain, self.left_mass, self.found = score, gain, self.node.sums[self.node.left], True
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def try_all(self) -> cython.void:
        """Walk the subsets in Gray code order, so that each step moves one level. The last level stays right."""
        members: cython.int = 0
        best: cython.int = 0
        n_left: cython.int = 0
        step: cython.int
        level: cython.int
        self.node.clear(self.node.left)
        for step in range(1, 1 << (self.n_levels - 1)):
            level = 0
            while not step >> level & 1:
                level += 1
            members ^= 1 << level
            sign: cython.int = 2 * (members >> level & 1) - 1
            n_left += sign
            self.node.add(self.node.left, self.row(level), sign)
            if self.consider(n_left):
                best = members
        for level in range(self.n_levels if best else 0):
            self.sides[self.first_side + level] = 1 - (best >> level & 1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def try_in_order(self, column: cython.int) -> cython.void:
        """Sort the levels by one column's share of their mass, and try each prefix."""
        order: cython.p_int = self.order
        keys: cython.p_double = self.keys
        level: cython.int
        rank: cython.int
        for level in range(self.n_levels):
            order[level] = level
            keys[level] = self.node.sums[self.row(level) + column] / self.node.sums[self.row(level)]
        stride: cython.int = self.n_levels
        while stride > 1:  # Shell sort
            stride = (stride * 5 - 1) // 11 if stride > 4 else 1
            for rank in range(stride, self.n_levels):
                level = order[rank]
                at: cython.int = rank
                while at >= stride and keys[order[at - stride]] > keys[level]:
                    order[at] = order[at - stride]
                    at -= stride
                order[at] = level
        best: cython.int = 0
        self.node.clear(self.node.left)
        for rank in range(1, self.n_levels):
            self.node.add(self.node.left, self.row(order[rank - 1]), 1)
            if self.consider(rank):
                best = rank
        for rank in range(self.n_levels if best else 0):
            self.sides[self.first_side + order[rank]] = rank >= best

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def try_single_moves(self) -> cython.void:
        """Move one level at a time to the other side, as long as that helps."""
        n_left: cython.int = 0
        level: cython.int
        self.node.clear(self.node.left)
        for level in range(self.n_levels):
            if not self.sides[self.first_side + level]:
                self.node.add(self.node.left, self.row(level), 1)
                n_left += 1
        for _ in range(MOST_PASSES):
            before: cython.double = self.score
            for level in range(self.n_levels):
                sign: cython.int = 2 * self.sides[self.first_side + level] - 1
                self.node.add(self.node.left, self.row(level), sign)
                if 0 < n_left + sign < self.n_levels and self.consider(n_left + sign):
                    self.sides[self.first_side + level] ^= 1
                    n_left += sign
                else:
                    self.node.add(self.node.left, self.row(level), -sign)
            if self.score == before:
                break
