"""The node that is being searched: what each row adds to the sums, and the criteria, which see only sums.

A row's *mass* is its weight times its class's scale, which is how costs enter. A *row of sums* is `width` numbers
in `sums`: the mass, then either the mass of each class that is present or the weighted sum of centred targets.
*Purity* is minus the total impurity, up to a term that no split changes, so a gain is a difference of purities.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.dtree_cli.kernels.block import Block
from cython.cimports.dtree_cli.kernels.pointers import const_doubles, doubles, ints, ushorts
from cython.cimports.libc.math import log2

RELATIVE_TIE = cython.declare(cython.double, 1e-12)
J48_TOLERANCE = cython.declare(cython.double, 1e-6)
CHI_SQUARE_PER_BIT = cython.declare(cython.double, 1.3862943611198906)  # 2 ln 2


@cython.final
@cython.cclass
class Node:
    def __init__(self, problem: Any, block: Block, capacity: int) -> None:
        self.block = block
        flat = problem.features.reshape(-1)
        self.features = const_doubles(flat)
        self.target = const_doubles(problem.target)
        self.class_scale = const_doubles(problem.class_scale)
        self.x_log_x_table = const_doubles(problem.x_log_x)
        self.table_size = len(problem.x_log_x)
        self.n_rows = len(problem.target)
        self.n_classes = problem.n_classes
        self.entropy = problem.rules.entropy
        self.scaled = bool((problem.class_scale != 1).any())
        self.j48 = problem.rules.j48
        self.min_side = 0.0
        self.tabled = False  # whether the criterion is entropy, and every sum is an index into the table

        widest = max(problem.n_classes, 2) + 1
        self.stats_array = np.empty(problem.n_classes or 3)
        amounts, masses, columns = np.empty(capacity), np.empty(capacity), np.empty(capacity, np.uint16)
        column_of_class, unscale = np.empty(widest, np.int32), np.empty(widest)
        sums = np.empty((6 + min(capacity, problem.most_levels)) * widest)
        self.arrays = (problem, flat, amounts, masses, columns, column_of_class, unscale, sums)
        self.stats = doubles(self.stats_array)
        self.amounts = doubles(amounts)
        self.masses = doubles(masses)
        self.columns = ushorts(columns)
        self.column_of_class = ints(column_of_class)
        self.unscale = doubles(unscale)
        self.sums = doubles(sums)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def open(self, start: cython.Py_ssize_t, size: cython.Py_ssize_t) -> cython.void:
        self.start, self.size = start, size
        if self.n_classes:
            self.open_classes()
        else:
            self.open_numbers()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def open_numbers(self) -> cython.void:
        amounts: cython.p_double = self.amounts
        masses: cython.p_double = self.masses
        origin: cython.double = self.target[self.block.rows[self.start]]
        weight: cython.double = 0
        total: cython.double = 0
        unit: cython.bint = True
        position: cython.Py_ssize_t
        for position in range(self.size):
            mass: cython.double = self.block.weights[self.start + position]
            masses[position] = mass
            amounts[position] = self.target[self.block.rows[self.start + position]] - origin
            weight += mass
            total += mass * amounts[position]
            unit &= mass == 1
        mean: cython.double = total / weight
        squared_error: cython.double = 0
        total = 0
        for position in range(self.size):
            deviation: cython.double = amounts[position] - mean
            amounts[position] = masses[position] * deviation
            total += amounts[position]
            squared_error += amounts[position] * deviation
        self.lay_out(2)
        self.sums[self.whole], self.sums[self.whole + 1] = weight, total
        self.stats[0], self.stats[1], self.stats[2] = weight, origin + mean, squared_error
        self.weight, self.impurity, self.unit_masses = weight, squared_error, unit
        self.pure = squared_error <= 0
        self.tolerance = RELATIVE_TIE * squared_error
        self.bit = CHI_SQUARE_PER_BIT * squared_error / weight

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def open_classes(self) -> cython.void:
        stats: cython.p_double = self.stats
        label: cython.int
        self.count_classes()
        width: cython.int = 1
        heaviest: cython.double = 0
        self.weight = self.sums[0] = 0
        for label in range(self.n_classes):
            self.column_of_class[label] = width
            if stats[label] > 0:
                self.sums[width] = stats[label] * self.class_scale[label]
                self.sums[0] += self.sums[width]
                self.unscale[width] = 1 / self.class_scale[label]
                self.weight += stats[label]
                heaviest = max(heaviest, stats[label])
                width += 1
        self.lay_out(width)
        self.pure = width <= 2 or (self.j48 and self.weight - heaviest < J48_TOLERANCE)
        if self.pure:
            self.impurity = self.tolerance = self.bit = 0
            return

        self.describe_rows()
        self.impurity = (0 if self.entropy else self.sums[0]) - self.purity(self.whole)
        self.tolerance = (J48_TOLERANCE if self.j48 else RELATIVE_TIE) * self.sums[0]
        self.bit = self.sums[0] / self.weight
        if not self.entropy:
            self.bit = CHI_SQUARE_PER_BIT * self.impurity / self.weight / (width - 2)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def count_classes(self) -> cython.void:
        """Sum the weights by class, and leave each row's class in `columns`."""
        columns: cython.p_ushort = self.columns
        stats: cython.p_double = self.stats
        rows: cython.p_int = self.block.rows
        weights: cython.p_double = self.block.weights
        target: cython.p_const_double = self.target
        start: cython.Py_ssize_t = self.start
        label: cython.int
        position: cython.Py_ssize_t
        for position in range(self.size):
            columns[position] = cython.cast(cython.int, target[rows[start + position]])
        if self.n_classes == 2:  # sums in registers do not wait for each other as sums in memory do
            first: cython.double = 0
            second: cython.double = 0
            for position in range(self.size):
                first += weights[start + position] * (1 - columns[position])
                second += weights[start + position] * columns[position]
            stats[0], stats[1] = first, second
            return
        for label in range(self.n_classes):
            stats[label] = 0
        for position in range(self.size):
            stats[columns[position]] += weights[start + position]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def describe_rows(self) -> cython.void:
        """Give each row its mass, and either its column of the sums or, with two classes, what it adds to the first."""
        columns: cython.p_ushort = self.columns
        masses: cython.p_double = self.masses
        amounts: cython.p_double = self.amounts
        weights: cython.p_double = self.block.weights
        class_scale: cython.p_const_double = self.class_scale
        column_of_class: cython.p_int = self.column_of_class
        start: cython.Py_ssize_t = self.start
        n_uneven: cython.Py_ssize_t = 0
        position: cython.Py_ssize_t
        for position in range(self.size):
            masses[position] = weights[start + position] * class_scale[columns[position]]
            n_uneven += masses[position] != 1
            if self.width > 3:
                columns[position] = column_of_class[columns[position]]
            else:
                amounts[position] = masses[position] * (2 - column_of_class[columns[position]])
        self.unit_masses = n_uneven == 0
        self.tabled = self.entropy and self.unit_masses and self.size < self.table_size

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def lay_out(self, width: cython.int) -> cython.void:
        """Place the rows of sums: all rows, those being divided, the two sides, the gaps, then one per category."""
        self.width = width
        self.whole, self.pool, self.left, self.right = 0, width, 2 * width, 3 * width
        self.gaps, self.levels = 4 * width, 5 * width

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def value(self, feature: cython.Py_ssize_t, entry: cython.uint) -> cython.double:
        return self.features[feature * self.n_rows + self.block.rows[self.start + (entry >> 2)]]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def sum_entries(self, into: cython.Py_ssize_t, first: cython.Py_ssize_t, stop: cython.Py_ssize_t) -> cython.void:
        entries: cython.p_uint = self.block.entries
        sums: cython.p_double = self.sums
        mass: cython.double = 0
        amount: cython.double = 0
        index: cython.Py_ssize_t
        self.clear(into)
        if self.width > 3:
            for index in range(first, stop):
                amount = 1.0 if self.unit_masses else self.masses[entries[index] >> 2]
                sums[into + self.columns[entries[index] >> 2]] += amount
                mass += amount
        else:
            for index in range(first, stop):
                amount += self.amounts[entries[index] >> 2]
                mass += 1.0 if self.unit_masses else self.masses[entries[index] >> 2]
            sums[into + self.width - 1] = mass - amount
            sums[into + 1] = amount
        sums[into] = mass

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def clear(self, row: cython.Py_ssize_t) -> cython.void:
        column: cython.int
        for column in range(self.width):
            self.sums[row + column] = 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def add(self, into: cython.Py_ssize_t, row: cython.Py_ssize_t, sign: cython.double) -> cython.void:
        column: cython.int
        for column in range(self.width):
            self.sums[into + column] += sign * self.sums[row + column]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def choose_pool(self, with_gaps: cython.bint) -> cython.void:
        """Say which rows a split divides: all, or only those whose value is known."""
        column: cython.int
        for column in range(self.width):
            self.sums[self.pool + column] = self.sums[self.whole + column]
        if not with_gaps:
            self.add(self.pool, self.gaps, -1)
        self.pool_purity = self.purity(self.pool)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def x_log_x(self, x: cython.double) -> cython.double:
        if x <= 0:
            return 0
        if x < self.table_size and x == cython.cast(cython.int, x):
            return self.x_log_x_table[cython.cast(cython.int, x)]
        return 0 if self.j48 and x < J48_TOLERANCE else x * log2(x)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def purity(self, row: cython.Py_ssize_t) -> cython.double:
        total: cython.double = 0
        column: cython.Py_ssize_t
        if self.tabled:
            for column in range(row + 1, row + self.width):
                total += self.x_log_x_table[cython.cast(cython.int, self.sums[column])]
            return total - self.x_log_x_table[cython.cast(cython.int, self.sums[row])]
        if self.entropy:
            for column in range(row + 1, row + self.width):
                total += self.x_log_x(self.sums[column])
            return total - self.x_log_x(self.sums[row])
        for column in range(row + 1, row + self.width):
            total += self.sums[column] * self.sums[column]
        return total / self.sums[row] if self.sums[row] > 0 else 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def weight_of(self, row: cython.Py_ssize_t) -> cython.double:
        if not self.scaled:
            return self.sums[row]
        weight: cython.double = 0
        column: cython.int
        for column in range(1, self.width):
            weight += self.sums[row + column] * self.unscale[column]
        return weight

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def gain(self) -> cython.double:
        """The drop in total impurity when the pool is divided into `left` and the rest, which goes in `right`."""
        column: cython.int
        for column in range(self.width):
            self.sums[self.right + column] = self.sums[self.pool + column] - self.sums[self.left + column]
        return self.purity(self.left) + self.purity(self.right) - self.pool_purity

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def sides_suffice(self) -> cython.bint:
        """Whether both sides of the last `gain` are heavy enough to be leaves."""
        return self.weight_of(self.left) >= self.min_side and self.weight_of(self.right) >= self.min_side
