"""C4.5's error-based pruning, which can raise a node's heaviest branch into its place."""

from typing import Any

import cython
import numpy as np
from cython.cimports.dtree_cli.kernels.block import Block
from cython.cimports.dtree_cli.kernels.partition import Partition
from cython.cimports.dtree_cli.kernels.pointers import const_doubles, doubles, ints
from cython.cimports.dtree_cli.kernels.route import Router
from cython.cimports.libc.math import pow, sqrt

TOLERANCE = cython.declare(cython.double, 1e-6)
SIMPLER_BY = cython.declare(cython.double, 0.1 + 1e-6)  # the errors by which a simpler tree may be worse


@cython.ccall
@cython.nogil
@cython.exceptval(check=False)
def estimated_errors(
    weight: cython.double, errors: cython.double, confidence: cython.double, z: cython.double
) -> cython.double:
    """The upper confidence limit on a leaf's errors. `z` is the normal quantile of 1 - confidence."""
    if weight < TOLERANCE:
        return 0
    if errors < 1:
        flawless: cython.double = weight * (1 - pow(confidence, 1 / weight))
        return errors + flawless + errors * (estimated_errors(weight, 1, confidence, z) - 1 - flawless)
    if errors + 0.5 >= weight:
        return max(weight, errors)
    rate: cython.double = (errors + 0.5) / weight
    spread: cython.double = z * sqrt(rate * (1 - rate) / weight + z * z / (4 * weight * weight))
    return weight * (rate + z * z / (2 * weight) + spread) / (1 + z * z / weight)


@cython.final
@cython.cclass
class Raiser:
    """Prunes bottom up, recounting on the way down. `source[node]` is the node whose test and children it has."""

    arrays: Any
    router: Router
    block: Block
    partition: Partition
    target: cython.p_const_double
    class_scale: cython.p_const_double
    n_classes: cython.Py_ssize_t
    confidence: cython.double
    z: cython.double
    keep_root: cython.bint
    source: cython.p_int
    is_leaf: cython.p_int
    stats: cython.p_double  # a row per node, and a last one for trials
    weight: cython.p_double
    estimate: cython.p_double
    tasks: cython.p_int  # per waiting node: node, start, size, first free slot, whether its children are done
    n_tasks: cython.Py_ssize_t
    work: cython.Py_ssize_t

    def __init__(self, tree: Any, problem: Any, rows: Any, weights: Any, limit: Any, keep_root: bool) -> None:
        size, n_nodes = len(rows), tree.n_nodes
        self.router = Router(tree, problem.features)
        self.block = Block(4 * size, 0)
        self.block.row_array[:size], self.block.weight_array[:size] = rows, weights
        self.partition = Partition(self.block, size, max(int(tree.n_children.max()), 2))
        self.target = const_doubles(problem.target)
        self.class_scale = const_doubles(problem.class_scale)
        self.n_classes = problem.n_classes
        self.confidence, self.z = limit
        self.keep_root = keep_root
        source, is_leaf = np.arange(n_nodes, dtype=np.int32), tree.is_leaf.astype(np.int32)
        stats, tasks = np.zeros((n_nodes + 1) * problem.n_classes), np.empty(5 * (n_nodes + 1), np.int32)
        weight, estimate = np.zeros((2, n_nodes + 1))
        self.arrays = (source, is_leaf, stats, tasks, weight, estimate, problem)
        self.source, self.is_leaf, self.tasks = ints(source), ints(is_leaf), ints(tasks)
        self.stats, self.weight, self.estimate = doubles(stats), doubles(weight), doubles(estimate)
        self.n_tasks = 0
        self.push(0, 0, size, size)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def push(self, node: cython.int, start: cython.int, size: cython.int, free: cython.int) -> cython.void:
        at: cython.Py_ssize_t = 5 * self.n_tasks
        self.tasks[at], self.tasks[at + 1], self.tasks[at + 2] = node, start, size
        self.tasks[at + 3], self.tasks[at + 4] = free, False
        self.n_tasks += 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def count(self, node: cython.Py_ssize_t, at: cython.Py_ssize_t) -> cython.void:
        """Sum the rows of the task at `at` into `node`, and estimate their errors as one leaf."""
        first: cython.Py_ssize_t = node * self.n_classes
        label: cython.Py_ssize_t
        slot: cython.Py_ssize_t
        for label in range(self.n_classes):
            self.stats[first + label] = 0
        for slot in range(self.tasks[at + 1], self.tasks[at + 1] + self.tasks[at + 2]):
            label = cython.cast(cython.int, self.target[self.block.rows[slot]])
            self.stats[first + label] += self.block.weights[slot]
        mass: cython.double = 0
        heaviest: cython.double = 0
        for label in range(self.n_classes):
            mass += self.stats[first + label] * self.class_scale[label]
            heaviest = max(heaviest, self.stats[first + label] * self.class_scale[label])
        self.weight[node] = mass
        self.estimate[node] = estimated_errors(mass, mass - heaviest, self.confidence, self.z)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def deal(self, at: cython.Py_ssize_t) -> cython.int:
        """Give the rows of the task at `at` to new tasks for its node's children."""
        test: cython.int = self.source[self.tasks[at]]
        start: cython.Py_ssize_t = self.tasks[at + 1]
        size: cython.Py_ssize_t = self.tasks[at + 2]
        free: cython.Py_ssize_t = self.tasks[at + 3]
        index: cython.Py_ssize_t
        for index in range(size):
            self.partition.branch[index] = self.router.branch(test, self.block.rows[start + index])
        self.partition.measure(start, size, self.router.n_children[test])
        end: cython.Py_ssize_t = free + self.partition.total
        if end > self.block.capacity:
            with cython.gil:
                self.block.reserve(end * 3 // 2)
        self.partition.move_rows(self.block, free)
        for index in range(self.router.n_children[test]):
            child: cython.int = self.router.first_child[test] + index
            self.push(child, free + self.partition.offsets[index], self.partition.sizes[index], end)
        self.work -= size
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def try_branch(self, child: cython.int, at: cython.Py_ssize_t) -> cython.double:
        """The estimated errors if all the rows of the task at `at` went to `child`."""
        bottom: cython.Py_ssize_t = self.n_tasks
        total: cython.double = 0
        self.push(child, self.tasks[at + 1], self.tasks[at + 2], self.tasks[at + 3])
        while self.n_tasks > bottom:
            self.n_tasks -= 1
            at = 5 * self.n_tasks
            if self.is_leaf[self.tasks[at]]:
                self.count(self.router.n_nodes, at)
                total += self.estimate[self.router.n_nodes]
            elif self.tasks[at + 2]:
                self.deal(at)
        return total

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def judge(self, at: cython.Py_ssize_t) -> cython.int:
        """With the children pruned, make the node a leaf, raise a branch, or keep it. Return whether it is done."""
        node: cython.int = self.tasks[at]
        if node == 0 and self.keep_root:
            return True
        heaviest: cython.int = self.router.first_child[self.source[node]]
        as_tree: cython.double = 0
        child: cython.int
        for child in range(heaviest, heaviest + self.router.n_children[self.source[node]]):
            as_tree += self.estimate[child]
            if self.weight[child] > self.weight[heaviest] - TOLERANCE:  # the last of equals
                heaviest = child
        as_leaf: cython.double = self.estimate[node]
        as_branch: cython.double = as_leaf if self.is_leaf[heaviest] else self.try_branch(heaviest, at)
        if as_leaf < min(as_tree, as_branch) + SIMPLER_BY:
            self.is_leaf[node] = True
        elif as_branch < as_tree + SIMPLER_BY:
            self.source[node] = self.source[heaviest]
            return False
        else:
            self.estimate[node] = as_tree
        return True

    def advance(self, work: cython.Py_ssize_t) -> bool:
        """Prune until about `work` rows have been moved, and return whether more is left to do."""
        self.work = work
        with cython.nogil:
            while self.n_tasks and self.work > 0:
                at: cython.Py_ssize_t = 5 * (self.n_tasks - 1)
                if not self.tasks[at + 4]:
                    self.count(self.tasks[at], at)
                    if self.is_leaf[self.tasks[at]]:
                        self.n_tasks -= 1
                    else:
                        self.tasks[at + 4] = True
                        self.deal(at)
                elif self.judge(at):
                    self.n_tasks -= 1
                else:
                    self.tasks[at + 4] = False
        return self.n_tasks > 0

    def result(self) -> tuple[Any, Any, Any]:
        """For each node: the node whose test it has, whether it is a leaf, and its class weights."""
        source, is_leaf, stats = self.arrays[:3]
        return source, is_leaf.astype(bool), stats.reshape(-1, self.n_classes)[: len(source)]
