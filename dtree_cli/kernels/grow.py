"""Grow one subtree, depth first, on one thread and without the interpreter's lock."""

from typing import Any

import cython
import numpy as np
from cython.cimports.dtree_cli.kernels.block import Block
from cython.cimports.dtree_cli.kernels.findings import Findings
from cython.cimports.dtree_cli.kernels.outcome import Outcome
from cython.cimports.dtree_cli.kernels.partition import Partition
from cython.cimports.dtree_cli.kernels.pointers import doubles, ints
from cython.cimports.dtree_cli.kernels.search import Search

from dtree_cli.kernels.block import enlarged


@cython.final
@cython.cclass
class Grower:
    """Children go in their parent's spare slots, and the parent's own become theirs, so memory does not grow.

    Spread rows make the children outgrow those, and then they take fresh slots from `free` on.
    """

    block: Block
    search: Search
    outcome: Outcome
    partition: Partition
    n_stats: cython.Py_ssize_t
    n_nodes: cython.Py_ssize_t
    n_items: cython.Py_ssize_t
    n_tasks: cython.Py_ssize_t
    node_capacity: cython.Py_ssize_t
    item_capacity: cython.Py_ssize_t
    link_array: Any
    bound_array: Any
    stats_array: Any
    item_array: Any
    task_array: Any
    links: cython.p_int  # per node: kind, feature, missing, n_children, first_child, item_start, item_count
    bounds: cython.p_double  # per node: the values below and above its threshold
    stats: cython.p_double
    items: cython.p_int
    tasks: cython.p_int  # per waiting node: node, depth, size, start, spare, free

    def __init__(self, problem: Any, source: Block, start: int, size: int) -> None:
        width = source.n_features
        self.block = Block(2 * size, width)
        self.block.row_array[:size] = source.row_array[start : start + size]
        self.block.weight_array[:size] = source.weight_array[start : start + size]
        self.block.entry_array[: size * width] = source.entry_array[start * width : (start + size) * width]
        self.search = Search(problem, self.block, size, Findings(problem))
        self.outcome = Outcome(problem, self.search.node, self.search.findings)
        self.partition = Partition(self.block, size, max(problem.most_levels, 2))
        self.n_stats = problem.n_classes or 3
        self.link_array, self.task_array = np.empty(0, np.int32), np.empty(0, np.int32)
        self.bound_array, self.stats_array, self.item_array = np.empty(0), np.empty(0), np.empty(0, np.int32)
        self.n_nodes = self.n_items = self.n_tasks = self.node_capacity = self.item_capacity = 0
        self.reserve(256, 256, 0)
        self.add_node(0, size, 0, size, 2 * size)

    def reserve(self, n_nodes: int, n_items: int, n_slots: int) -> None:
        if n_slots > self.block.capacity:
            self.block.reserve(max(n_slots, self.block.capacity * 3 // 2))
        if n_items > self.item_capacity:
            self.item_capacity = 2 * n_items
            self.item_array = enlarged(self.item_array, self.item_capacity)
            self.items = ints(self.item_array)
        if n_nodes > self.node_capacity:
            self.node_capacity = 2 * n_nodes
            self.link_array = enlarged(self.link_array, 7 * self.node_capacity)
            self.task_array = enlarged(self.task_array, 6 * self.node_capacity)
            self.bound_array = enlarged(self.bound_array, 2 * self.node_capacity)
            self.stats_array = enlarged(self.stats_array, self.n_stats * self.node_capacity)
            self.links, self.tasks = ints(self.link_array), ints(self.task_array)
            self.bounds, self.stats = doubles(self.bound_array), doubles(self.stats_array)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def add_node(
        self, depth: cython.int, size: cython.int, start: cython.int, spare: cython.int, free: cython.int
    ) -> cython.void:
        """Add an empty leaf, and a task to fill it if it has rows."""
        node: cython.Py_ssize_t = self.n_nodes
        field: cython.Py_ssize_t
        self.n_nodes += 1
        for field in range(7):
            self.links[7 * node + field] = 0
        self.bounds[2 * node] = self.bounds[2 * node + 1] = 0
        for field in range(self.n_stats):
            self.stats[self.n_stats * node + field] = 0
        if size:
            at: cython.Py_ssize_t = 6 * self.n_tasks
            self.tasks[at], self.tasks[at + 1], self.tasks[at + 2] = node, depth, size
            self.tasks[at + 3], self.tasks[at + 4], self.tasks[at + 5] = start, spare, free
            self.n_tasks += 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def record_split(self, node: cython.Py_ssize_t, feature: cython.int) -> cython.void:
        at: cython.Py_ssize_t = 7 * node
        item: cython.int
        self.links[at], self.links[at + 1], self.links[at + 2] = self.outcome.kind, feature, self.outcome.missing
        self.links[at + 3], self.links[at + 4] = self.outcome.n_children, self.n_nodes
        self.links[at + 5], self.links[at + 6] = self.n_items, self.outcome.n_items
        self.bounds[2 * node], self.bounds[2 * node + 1] = self.outcome.low, self.outcome.high
        for item in range(self.outcome.n_items):
            self.items[self.n_items + item] = self.outcome.items[item]
        self.n_items += self.outcome.n_items

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def do_next_task(self, max_depth: cython.int) -> cython.double:
        """Split the next node or leave it a leaf. Return the weight that has come to rest."""
        self.n_tasks -= 1
        at: cython.Py_ssize_t = 6 * self.n_tasks
        node: cython.Py_ssize_t = self.tasks[at]
        depth: cython.int = self.tasks[at + 1]
        size: cython.int = self.tasks[at + 2]
        start: cython.Py_ssize_t = self.tasks[at + 3]
        spare: cython.Py_ssize_t = self.tasks[at + 4]
        free: cython.Py_ssize_t = self.tasks[at + 5]
        index: cython.Py_ssize_t

        self.search.node.open(start, size)
        for index in range(self.n_stats):
            self.stats[self.n_stats * node + index] = self.search.node.stats[index]
        feature: cython.int = self.search.search_all() if depth < max_depth and self.search.can_split() else -1
        if feature < 0:
            return self.search.node.weight

        self.outcome.resolve(feature, self.partition.branch)
        self.partition.measure(start, size, self.outcome.n_children)
        if self.partition.total > size:
            spare, start, free = free, free + self.partition.total, free + 2 * self.partition.total
        n_nodes: cython.Py_ssize_t = self.n_nodes + self.outcome.n_children
        n_items: cython.Py_ssize_t = self.n_items + self.outcome.n_items
        if n_nodes > self.node_capacity or n_items > self.item_capacity or free > self.block.capacity:
            with cython.gil:
                self.reserve(n_nodes, n_items, free)
        self.record_split(node, feature)
        self.partition.move_rows(self.block, spare)
        if depth + 1 < max_depth and (size > 2 or self.partition.n_spread):  # otherwise no child is searched
            for index in range(self.block.n_features):
                self.partition.move_list(self.block, spare, index, self.partition.cursors)
        for index in range(self.outcome.n_children):
            offset: cython.int = self.partition.offsets[index]
            self.add_node(depth + 1, self.partition.sizes[index], spare + offset, start + offset, free)
        return 0

    def advance(self, max_depth: cython.int, work: cython.Py_ssize_t) -> float:
        """Grow until about `work` list entries have been searched. Return the weight that has come to rest."""
        rested: cython.double = 0
        with cython.nogil:
            while self.n_tasks and work > 0:
                rested += self.do_next_task(max_depth)
                work -= self.search.node.size * self.block.n_features
        return rested

    @property
    def finished(self) -> bool:
        return self.n_tasks == 0

    def result(self) -> tuple[Any, Any, Any, Any]:
        """The links, bounds and statistics, with a row per node, and the items."""
        return (
            self.link_array.reshape(-1, 7)[: self.n_nodes],
            self.bound_array.reshape(-1, 2)[: self.n_nodes],
            self.stats_array.reshape(-1, self.n_stats)[: self.n_nodes],
            self.item_array[: self.n_items],
        )
