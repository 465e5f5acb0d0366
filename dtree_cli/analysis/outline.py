"""Which nodes of a tree a view of bounded size shows."""

import heapq
from dataclasses import dataclass

import numpy as np

from dtree_cli.model.tree import Tree


@dataclass(frozen=True)
class Outline:
    root: int
    nodes: list[int]  # in reading order: each node, then all that is shown below it
    children: dict[int, list[int]]  # the shown children of each opened node
    hidden: dict[int, int]  # the number of leaves that are cut off at a node: all of them, or its lighter branches'


def visible_nodes(tree: Tree, root: int = 0, depth: int | None = None, most: int | None = 60) -> Outline:
    """Open the heaviest nodes first, to `depth` levels below `root` and `most` entries. None is no limit.

    A node with too many branches keeps its heaviest, and the others count as one entry together.
    """
    most = 2 * tree.n_nodes if most is None else most
    room = most - 1
    children: dict[int, list[int]] = {}
    waiting = [(0.0, root, 0)]
    while waiting and room >= 2:
        _, node, level = heapq.heappop(waiting)
        if tree.is_leaf[node] or level == depth:
            continue
        shown = _heaviest_children(tree, node, room if node == root else min(room, most // 2))
        if len(shown) < 2 and node != root:
            continue
        children[node] = shown
        room -= len(shown) + int(len(shown) < tree.n_children[node])
        for child in shown:
            heapq.heappush(waiting, (-float(tree.weight[child]), child, level + 1))
    nodes = _reading_order(root, children)
    cut = [node for node in nodes if len(children.get(node, ())) < tree.n_children[node]]
    hidden = {
        node: count_leaves(tree, node) - sum(count_leaves(tree, child) for child in children.get(node, ()))
        for node in cut
    }
    return Outline(root, nodes, children, hidden)


def count_leaves(tree: Tree, node: int) -> int:
    return sum(int(tree.is_leaf[level].sum()) for level in subtree_levels(tree, node))


def subtree_levels(tree: Tree, node: int) -> list[slice]:
    """`node` and its descendants, which breadth-first numbers make one slice at each depth."""
    levels = []
    start, stop = node, node + 1
    while start < stop:
        levels.append(slice(start, stop))
        start, stop = int(tree.first_child[start]), tree.children(stop - 1).stop
    return levels


def _heaviest_children(tree: Tree, node: int, room: int) -> list[int]:
    below = tree.children(node)
    if len(below) <= room or len(below) <= 2:
        return list(below)
    heaviest = np.argsort(-tree.weight[below.start : below.stop], kind="stable")[: room - 1]
    return sorted((heaviest + below.start).tolist())


def _reading_order(root: int, children: dict[int, list[int]]) -> list[int]:
    nodes, stack = [], [root]
    while stack:
        nodes.append(stack.pop())
        stack += reversed(children.get(nodes[-1], ()))
    return nodes
