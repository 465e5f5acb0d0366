"""The best threshold of an ordered feature.

A scan moves rows to the left one at a time, and keeps an upper bound on the gain that costs a few multiplications.
Only a cut whose bound reaches the best so far is scored by the criterion. For Gini and squared error the bound is
the gain itself. For entropy it is Pearson's chi-square, which no information gain (in nats) exceeds.
"""

import cython
import numpy as np
from cython.cimports.dtree_cli.kernels.node import Node
from cython.cimports.dtree_cli.kernels.pointers import doubles, ints

BITS_PER_NAT = cython.declare(cython.double, 1.4426950408889634)
DRIFT = cython.declare(cython.double, 1e-10)  # per row: more than a running sum can lose to rounding


@cython.final
@cython.cclass
class Cuts:
    """A search leaves `cut`, the number of known rows on the left (0 if none was found), and that cut's figures."""

    def __init__(self, node: Node) -> None:
        self.node = node
        real, whole = np.empty((2, node.n_classes + 1)), np.empty((2, node.n_classes + 1), np.int32)
        self.arrays = (real, whole)
        self.factors, self.crosses = doubles(real[0]), doubles(real[1])
        self.on_left, self.in_pool = ints(whole[0]), ints(whole[1])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def aim(
        self, feature: cython.Py_ssize_t, first: cython.Py_ssize_t, n_known: cython.Py_ssize_t, min_step: cython.double
    ) -> cython.void:
        self.feature, self.first, self.n_known, self.min_step = feature, first, n_known, min_step

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def search(self, floor: cython.double, route_gaps: cython.bint) -> cython.void:
        """Find the best cut that gains more than `floor`. With `route_gaps`, try the missing rows on either side."""
        self.gain, self.cut = floor, 0
        self.scan(False)
        if route_gaps:
            self.node.clear(self.node.left)
            self.node.add(self.node.left, self.node.pool, 1)
            self.node.add(self.node.left, self.node.gaps, -1)
            self.consider(self.n_known)
            self.scan(True)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def scan(self, gaps_left: cython.bint) -> cython.void:
        self.gaps_left = gaps_left
        self.node.clear(self.node.left)
        if gaps_left:
            self.node.add(self.node.left, self.node.gaps, 1)
        if self.node.width <= 3:
            self.scan_two_sums()
        elif self.node.tabled:
            self.scan_counts()
        else:
            self.scan_classes()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def scan_two_sums(self) -> cython.void:
        """Regression and two classes need only the left side's mass and one sum, which stay in registers."""
        entries: cython.p_uint = self.node.block.entries
        amounts: cython.p_double = self.node.amounts
        masses: cython.p_double = self.node.masses
        sums: cython.p_double = self.node.sums
        unit: cython.bint = self.node.unit_masses
        left: cython.int = self.node.left
        pool_mass: cython.double = sums[self.node.pool]
        mean: cython.double = sums[self.node.pool + 1] / pool_mass
        # The bound is excess² / (scale · mass · (pool_mass - mass)).
        scale: cython.double = (1 if self.node.width == 2 else 0.5) / pool_mass
        if self.node.entropy:
            scale = mean * (1 - mean) / (BITS_PER_NAT * pool_mass)
        bar: cython.double = (self.gain - self.node.tolerance) * scale
        mass: cython.double = sums[left]
        amount: cython.double = sums[left + 1]
        entry: cython.uint = entries[self.first]
        index: cython.Py_ssize_t
        for index in range(self.first + 1, self.first + self.n_known):
            amount += amounts[entry >> 2]
            mass += 1.0 if unit else masses[entry >> 2]
            entry = entries[index]
            excess: cython.double = amount - mean * mass
            if entry & (excess * excess >= bar * mass * (pool_mass - mass)):
                sums[left + self.node.width - 1] = mass - amount
                sums[left], sums[left + 1] = mass, amount
                self.consider(index - self.first)
                bar = (self.gain - self.node.tolerance) * scale

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def scan_classes(self) -> cython.void:
        """Update each side's sum of squared class masses, which takes constant time however many classes there are."""
        entries: cython.p_uint = self.node.block.entries
        columns: cython.p_ushort = self.node.columns
        masses: cython.p_double = self.node.masses
        sums: cython.p_double = self.node.sums
        factors: cython.p_double = self.factors
        crosses: cython.p_double = self.crosses
        unit: cython.bint = self.node.unit_masses
        left: cython.Py_ssize_t = self.node.left
        pool_mass: cython.double = sums[self.node.pool]
        mass: cython.double = sums[left]
        pool_squares: cython.double = 0
        left_squares: cython.double = 0
        cross: cython.double = 0  # the sum of products of the left side's class masses and the pool's
        column: cython.Py_ssize_t
        for column in range(1, self.node.width):
            total: cython.double = sums[self.node.pool + column]
            factors[column] = BITS_PER_NAT * pool_mass / total if self.node.entropy and total > 0 else 1
            crosses[column] = factors[column] * total
            pool_squares += crosses[column] * total
            left_squares += factors[column] * sums[left + column] * sums[left + column]
            cross += crosses[column] * sums[left + column]
        base: cython.double = pool_squares / pool_mass - self.node.tolerance
        bar: cython.double = base + self.gain
        entry: cython.uint = entries[self.first]
        index: cython.Py_ssize_t
        for index in range(self.first + 1, self.first + self.n_known):
            column = columns[entry >> 2]
            step: cython.double = 1.0 if unit else masses[entry >> 2]
            before: cython.double = sums[left + column]
            sums[left + column] = before + step
            left_squares += factors[column] * step * (before + (before + step))
            cross += crosses[column] * step
            mass += step
            entry = entries[index]
            if entry & (left_squares * pool_mass >= mass * (bar * (pool_mass - mass) + 2 * cross - pool_squares)):
                sums[left] = mass
                self.consider(index - self.first)
                bar = base + self.gain

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def scan_counts(self) -> cython.void:
        """Chi-square is a loose bound among many classes. With whole counts, look the entropy itself up."""
        entries: cython.p_uint = self.node.block.entries
        columns: cython.p_ushort = self.node.columns
        table: cython.p_const_double = self.node.x_log_x_table
        on_left: cython.p_int = self.on_left
        in_pool: cython.p_int = self.in_pool
        left: cython.Py_ssize_t = self.node.left
        terms: cython.double = 0  # the sum of x log x over the classes of both sides
        column: cython.Py_ssize_t
        for column in range(self.node.width):
            on_left[column] = cython.cast(cython.int, self.node.sums[left + column])
            in_pool[column] = cython.cast(cython.int, self.node.sums[self.node.pool + column])
            terms += table[on_left[column]] + table[in_pool[column] - on_left[column]] if column else 0
        n_left: cython.Py_ssize_t = on_left[0]
        n_pool: cython.Py_ssize_t = in_pool[0]
        base: cython.double = self.node.pool_purity - self.node.tolerance - DRIFT * n_pool
        bar: cython.double = base + self.gain
        entry: cython.uint = entries[self.first]
        index: cython.Py_ssize_t
        for index in range(self.first + 1, self.first + self.n_known):
            column = columns[entry >> 2]
            here: cython.Py_ssize_t = on_left[column]
            there: cython.Py_ssize_t = in_pool[column] - here
            on_left[column] = here + 1
            terms += (table[here + 1] - table[here]) - (table[there] - table[there - 1])
            n_left += 1
            entry = entries[index]
            if entry & (terms - table[n_left] - table[n_pool - n_left] >= bar):
                on_left[0] = n_left
                for column in range(self.node.width):
                    self.node.sums[left + column] = on_left[column]
                self.consider(index - self.first)
                bar = base + self.gain

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def consider(self, cut: cython.Py_ssize_t) -> cython.void:
        gain: cython.double = self.node.gain()
        margin: cython.double = -self.node.tolerance if cut < self.cut else self.node.tolerance  # the lowest wins ties
        if gain > self.gain + margin and self.node.sides_suffice() and self.wide_enough(cut):
            self.gain, self.cut, self.missing = gain, cut, 0 if self.gaps_left else 1
            self.left_mass = self.node.sums[self.node.left]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def wide_enough(self, cut: cython.Py_ssize_t) -> cython.bint:
        """C4.5 does not cut between values that are nearly equal."""
        if not self.min_step:
            return True
        low: cython.double = self.node.value(self.feature, self.node.block.entries[self.first + cut - 1])
        return low + self.min_step < self.node.value(self.feature, self.node.block.entries[self.first + cut])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def count(self, enough: cython.double) -> cython.Py_ssize_t:
        """The number of cuts that are allowed, for C4.5's correction. Reading values is slow, so stop at `enough`."""
        entries: cython.p_uint = self.node.block.entries
        most: cython.double = self.node.weight_of(self.node.pool) - self.node.min_side
        low: cython.double = self.node.value(self.feature, entries[self.first])
        weight: cython.double = 0
        allowed: cython.Py_ssize_t = 0
        index: cython.Py_ssize_t
        for index in range(self.first + 1, self.first + self.n_known):
            weight += self.node.block.weights[self.node.start + (entries[index - 1] >> 2)]
            high: cython.double = self.node.value(self.feature, entries[index])
            allowed += (low + self.min_step < high) & (weight >= self.node.min_side) & (weight <= most)
            low = high
            if allowed >= enough:
                break
        return allowed
