"""Deal a node's rows out to its children, keeping every list in order."""

import cython
import numpy as np
from cython.cimports.dtree_cli.kernels.block import Block
from cython.cimports.dtree_cli.kernels.pointers import doubles, ints, uints

SMALLEST_SHARE = cython.declare(cython.double, 1e-6)  # a branch with no more than this gets no spread rows (J48)


@cython.final
@cython.cclass
class Partition:
    """Fill `branch` for each position (-1 spreads the row over all branches), measure, then move.

    The children are laid out one after another. In each, the spread rows follow the whole ones.
    """

    def __init__(self, source: Block, capacity: int, most_branches: int) -> None:
        self.source = source
        self.branch_array = np.empty(capacity, np.int32)
        self.size_array, offsets, n_whole = np.empty((3, most_branches), np.int32)
        shares, destination = np.empty(most_branches), np.empty(capacity, np.uint32)
        cursors = np.empty(2 * most_branches, np.int32)
        self.arrays = (offsets, n_whole, shares, destination, cursors)
        self.branch = ints(self.branch_array)
        self.sizes = ints(self.size_array)
        self.offsets = ints(offsets)
        self.n_whole = ints(n_whole)
        self.shares = doubles(shares)
        self.destination = uints(destination)
        self.cursors = ints(cursors)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def measure(self, start: cython.Py_ssize_t, size: cython.Py_ssize_t, n_branches: cython.int) -> cython.void:
        """Find each child's size, and each row's position in its child."""
        branch: cython.int
        position: cython.Py_ssize_t
        self.start, self.size, self.n_branches, self.n_spread = start, size, n_branches, 0
        for branch in range(n_branches):
            self.n_whole[branch] = 0
            self.shares[branch] = 0
        for position in range(size):
            branch = self.branch[position]
            if branch < 0:
                self.destination[position] = self.n_spread << 2
                self.n_spread += 1
            else:
                self.destination[position] = cython.cast(cython.uint, self.n_whole[branch]) << 2 | branch & 1
                self.n_whole[branch] += 1
        if self.n_spread:
            known: cython.double = 0
            for position in range(size):
                if self.branch[position] >= 0:
                    self.shares[self.branch[position]] += self.source.weights[start + position]
                    known += self.source.weights[start + position]
            for branch in range(n_branches):
                share: cython.double = self.shares[branch] / known if known else 1.0 / n_branches
                self.shares[branch] = share if share > SMALLEST_SHARE else 0
        self.total = 0
        for branch in range(n_branches):
            self.offsets[branch] = self.total
            self.sizes[branch] = self.n_whole[branch] + (self.n_spread if self.shares[branch] else 0)
            self.total += self.sizes[branch]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def move_rows(self, target: Block, start: cython.Py_ssize_t) -> cython.void:
        position: cython.Py_ssize_t
        slot: cython.Py_ssize_t
        for position in range(self.size):
            row: cython.int = self.source.rows[self.start + position]
            weight: cython.double = self.source.weights[self.start + position]
            branch: cython.int = self.branch[position]
            if branch >= 0:
                slot = start + self.offsets[branch] + (self.destination[position] >> 2)
                target.rows[slot], target.weights[slot] = row, weight
                continue
            for branch in range(self.n_branches):
                if self.shares[branch]:
                    slot = start + self.offsets[branch] + self.n_whole[branch] + (self.destination[position] >> 2)
                    target.rows[slot], target.weights[slot] = row, weight * self.shares[branch]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def move_list(
        self, target: Block, start: cython.Py_ssize_t, feature: cython.Py_ssize_t, cursors: cython.p_int
    ) -> cython.void:
        n_features: cython.Py_ssize_t = target.n_features
        first: cython.Py_ssize_t = self.start * n_features + feature * self.size
        base: cython.Py_ssize_t = start * n_features
        branch: cython.int
        if not self.source.entries[first] & 1:
            for branch in range(self.n_branches):
                if self.sizes[branch]:
                    target.entries[base + self.offsets[branch] * n_features + feature * self.sizes[branch]] = 0
        elif self.n_branches == 2 and not self.n_spread:
            right: cython.Py_ssize_t = base + self.offsets[1] * n_features + feature * self.sizes[1]
            self.move_in_two(first, target.entries, base + feature * self.sizes[0], right)
        else:
            self.move_in_many(first, target.entries, base, cursors, feature)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def move_in_two(
        self, first: cython.Py_ssize_t, entries: cython.p_uint, left: cython.Py_ssize_t, right: cython.Py_ssize_t
    ) -> cython.void:
        """Arithmetic stands in for `if` throughout, since no processor can predict a row's side."""
        source: cython.p_uint = self.source.entries
        destination: cython.p_uint = self.destination
        owed: cython.uint = 3  # bit s: the value has changed since side s last took an entry
        index: cython.Py_ssize_t
        for index in range(first, first + self.size):
            entry: cython.uint = source[index]
            moved: cython.uint = destination[entry >> 2]
            side: cython.Py_ssize_t = moved & 1
            owed |= (entry & 1) * 3
            entries[left + ((right - left) & -side)] = (moved ^ side) | (entry & 2) | (owed >> side & 1)
            owed &= 2 - side
            right += side
            left += 1 - side

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def move_in_many(
        self,
        first: cython.Py_ssize_t,
        entries: cython.p_uint,
        base: cython.Py_ssize_t,
        cursors: cython.p_int,
        feature: cython.Py_ssize_t,
    ) -> cython.void:
        """`cursors` holds two numbers per branch: the entries that it has, and the last run that gave it one."""
        n_features: cython.Py_ssize_t = self.source.n_features
        run: cython.int = 0
        branch: cython.int
        index: cython.Py_ssize_t
        for branch in range(2 * self.n_branches):
            cursors[branch] = 0
        for index in range(first, first + self.size):
            entry: cython.uint = self.source.entries[index]
            position: cython.uint = self.destination[entry >> 2] >> 2
            own: cython.int = self.branch[entry >> 2]
            run += entry & 1
            for branch in range(max(own, 0), own + 1 if own >= 0 else self.n_branches):
                if own >= 0 or self.shares[branch]:
                    moved: cython.uint = position if own >= 0 else position + self.n_whole[branch]
                    at: cython.Py_ssize_t = base + self.offsets[branch] * n_features + feature * self.sizes[branch]
                    entries[at + cursors[2 * branch]] = moved << 2 | (entry & 2) | (cursors[2 * branch + 1] != run)
                    cursors[2 * branch] += 1
                    cursors[2 * branch + 1] = run

    def plan(self, start: cython.Py_ssize_t, size: cython.Py_ssize_t, n_branches: cython.int) -> None:
        with cython.nogil:
            self.measure(start, size, n_branches)

    def move(self, target: Block, start: cython.Py_ssize_t, first: cython.Py_ssize_t, stop: cython.Py_ssize_t) -> None:
        """Move some of the lists into `target`. Threads can share a plan. List -1 is the rows."""
        scratch = np.empty(2 * self.n_branches, np.int32)
        cursors: cython.p_int = ints(scratch)
        feature: cython.Py_ssize_t
        with cython.nogil:
            for feature in range(first, stop):
                if feature < 0:
                    self.move_rows(target, start)
                else:
                    self.move_list(target, start, feature, cursors)
