"""Send rows down a tree."""

from typing import Any

import cython
import numpy as np
from cython.cimports.dtree_cli.kernels.pointers import const_doubles, doubles, ints

# The values of `model.tree.Kind`, and the two answers of `branch` that are no branch.
THRESHOLD = cython.declare(cython.int, 1)
SUBSET = cython.declare(cython.int, 2)
MULTIWAY = cython.declare(cython.int, 3)
OBLIQUE = cython.declare(cython.int, 5)
SPREAD = cython.declare(cython.int, -1)
STOP = cython.declare(cython.int, -2)

BATCH = cython.declare(cython.int, 128)  # rows


@cython.final
@cython.cclass
class Router:
    """A tree's tests, bound to a (features, rows) matrix."""

    def __init__(self, tree: Any, features: Any) -> None:
        flat = np.ascontiguousarray(features, np.float64).reshape(-1)
        self.arrays = (tree, flat)
        self.features = const_doubles(flat)
        self.n_rows = features.shape[1]
        self.n_nodes = tree.n_nodes
        self.kind = ints(tree.kind)
        self.feature = ints(tree.feature)
        self.missing = ints(tree.missing)
        self.first_child = ints(tree.first_child)
        self.n_children = ints(tree.n_children)
        self.item_start = ints(tree.item_start)
        self.item_count = ints(tree.item_count)
        self.items = ints(tree.items)
        self.threshold = doubles(tree.threshold)
        self.coefficients = doubles(tree.coefficients)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def branch(self, node: cython.int, row: cython.Py_ssize_t) -> cython.int:
        """The branch that a row takes at an inner node, or SPREAD, or STOP."""
        kind: cython.int = self.kind[node]
        value: cython.double = self.features[self.feature[node] * self.n_rows + row]
        item: cython.int
        if kind == OBLIQUE:
            value = 0.0
            for item in range(self.item_start[node], self.item_start[node] + self.item_count[node]):
                value += self.coefficients[item] * self.features[self.items[item] * self.n_rows + row]
        if value != value:
            return self.missing[node]
        if kind in (THRESHOLD, OBLIQUE):
            return value > self.threshold[node]
        if kind == MULTIWAY:
            return cython.cast(cython.int, value) if 0 <= value < self.n_children[node] else STOP
        if kind != SUBSET:
            return 0
        item = self.item_start[node]
        count: cython.int = self.item_count[node]
        while count > 1:
            half: cython.int = count >> 1
            item += half if self.items[item + half] <= value else 0
            count -= half
        return self.items[item] != value

    def branches(self, node: cython.int, row_array: Any) -> Any:
        """The branch that each of some rows takes at `node`."""
        count: cython.Py_ssize_t = len(row_array)
        result = np.empty(count, np.int32)
        rows: cython.p_int = ints(row_array)
        taken: cython.p_int = ints(result)
        position: cython.Py_ssize_t
        with cython.nogil:
            for position in range(count):
                taken[position] = self.branch(node, rows[position])
        return result

    def descend(self, row_array: Any, node_array: Any) -> None:
        """Move each row on from its node, in place, until a leaf or a test that gives it no single branch."""
        rows: cython.p_int = ints(row_array)
        nodes: cython.p_int = ints(node_array)
        count: cython.Py_ssize_t = len(row_array)
        batch = np.empty(BATCH, np.int32)
        moving: cython.p_int = ints(batch)
        n_moving: cython.Py_ssize_t = 0
        position: cython.Py_ssize_t = 0
        index: cython.Py_ssize_t
        with cython.nogil:
            # Rows step down together, so that their cache misses overlap. One that stops makes room for the next.
            while n_moving or position < count:
                while n_moving < BATCH and position < count:
                    moving[n_moving] = position
                    n_moving += self.n_children[nodes[position]] > 0
                    position += 1
                n_left: cython.Py_ssize_t = 0
                for index in range(n_moving):
                    own: cython.int = moving[index]
                    branch: cython.int = self.branch(nodes[own], rows[own])
                    if branch >= 0:
                        nodes[own] = self.first_child[nodes[own]] + branch
                        moving[n_left] = own
                        n_left += self.n_children[nodes[own]] > 0
                n_moving = n_left
