"""The best subtrees of a tree: for each price per leaf, and for a given number of leaves."""

from typing import Any

import cython
import numpy as np
from cython.cimports.dtree_cli.kernels.pointers import const_doubles, doubles, ints


def link_strengths(tree: Any, risk_array: Any) -> Any:
    """For each inner node, the price per leaf at which it is best made a leaf, if its ancestors still stand.

    A node's link starts as its own split. It absorbs each link below that is stronger, since those are still there
    when it breaks. Keeping the links below in mergeable heaps makes the whole pass O(n log n).
    """
    n_nodes: cython.int = tree.n_nodes
    real, whole = np.zeros((3, n_nodes)), np.full((3, n_nodes), -1, np.int32)
    strength: cython.p_double = doubles(real[0])
    saving: cython.p_double = doubles(real[1])
    leaves: cython.p_double = doubles(real[2])
    heap: cython.p_int = ints(whole[0])
    left: cython.p_int = ints(whole[1])
    right: cython.p_int = ints(whole[2])
    risk: cython.p_const_double = const_doubles(risk_array)
    first_child: cython.p_int = ints(tree.first_child)
    n_children: cython.p_int = ints(tree.n_children)
    node: cython.int
    child: cython.int
    with cython.nogil:
        for node in range(n_nodes - 1, -1, -1):
            if not n_children[node]:
                continue
            top: cython.int = -1
            saving[node], leaves[node] = risk[node], n_children[node] - 1
            for child in range(first_child[node], first_child[node] + n_children[node]):
                saving[node] -= risk[child]
                top = _merge(top, heap[child], strength, left, right)
            while top >= 0 and strength[top] * leaves[node] > saving[node]:
                saving[node] += saving[top]
                leaves[node] += leaves[top]
                top = _merge(left[top], right[top], strength, left, right)
            strength[node] = saving[node] / leaves[node]
            heap[node] = _merge(top, node, strength, left, right)
    return real[0]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _merge(
    one: cython.int, other: cython.int, key: cython.p_double, left: cython.p_int, right: cython.p_int
) -> cython.int:
    """Merge two skew heaps that have their greatest key on top. -1 is the empty heap."""
    if one < 0 or other < 0:
        return max(one, other)
    if key[one] < key[other]:
        one, other = other, one
    top: cython.int = one
    while other >= 0:
        below: cython.int = right[one]
        right[one] = left[one]
        if below < 0 or key[below] < key[other]:
            below, other = other, below
        left[one] = below
        one = below
    return top


def combine_tables(one_array: Any, other_array: Any, most: cython.Py_ssize_t) -> Any:
    """Given two subtrees' least loss by number of splits, return the same for both together, up to `most` entries."""
    if len(one_array) > len(other_array):
        one_array, other_array = other_array, one_array
    n_one: cython.Py_ssize_t = min(len(one_array), most)
    n_other: cython.Py_ssize_t = len(other_array)
    result = np.empty(min(n_one + n_other - 1, most))
    length: cython.Py_ssize_t = len(result)
    one: cython.p_const_double = const_doubles(one_array)
    other: cython.p_const_double = const_doubles(other_array)
    both: cython.p_double = doubles(result)
    first: cython.Py_ssize_t
    second: cython.Py_ssize_t
    for first in range(length):
        both[first] = float("inf")
    for first in range(n_one):
        own: cython.double = one[first]
        for second in range(min(n_other, length - first)):
            total: cython.double = own + other[second]
            both[first + second] = total if total < both[first + second] else both[first + second]
    return result
