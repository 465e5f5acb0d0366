"""Where the rows of growing nodes live, with every feature already in order.

A node is a run of `size` slots from `start`. A slot holds a row's number and its weight in that node. The node
also has one list per feature, of its slots in ascending order of value, with missing values last. An entry of a
list is 32 bits:

    entry >> 2   the slot's position within the node
    entry & 2    the value is missing
    entry & 1    the value differs from the one before

So a search reads no feature values, and children inherit their order without sorting. The first entry has no
value before it: there, a clear low bit says that the feature can never split these rows, and the rest is void.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.dtree_cli.kernels.pointers import const_doubles, doubles, ints, uints


@cython.cclass
class Block:
    """Slots for nodes. The list of `feature` begins at entry `start * n_features + feature * size`."""

    def __init__(self, capacity: int, n_features: int) -> None:
        self.n_features = n_features
        self.capacity = 0
        self.row_array, self.weight_array = np.empty(0, np.int32), np.empty(0)
        self.entry_array = np.empty(0, np.uint32)
        self.reserve(capacity)

    def reserve(self, capacity: int) -> None:
        """Make room for at least this many slots, keeping what is there."""
        if capacity > self.capacity:
            if capacity >= 2**31:
                raise MemoryError
            self.row_array = enlarged(self.row_array, capacity)
            self.weight_array = enlarged(self.weight_array, capacity)
            self.entry_array = enlarged(self.entry_array, capacity * self.n_features)
            self.capacity = capacity
        self.rows = ints(self.row_array)
        self.weights = doubles(self.weight_array)
        self.entries = uints(self.entry_array)

    def sort(self, feature: int, column: Any, step: float) -> int:
        """Fill one list of a block that is a single node, and return the number of distinct known values.

        Different values are at least `step` apart. Where the dropped bits are finer than that, they need no look.
        """
        size = len(column)
        position_bits = size.bit_length()
        # Sorting bare 64-bit words is several times faster than argsort, so the position replaces the lowest bits.
        keys = np.empty(size, np.uint64)
        exact = _pack(column, keys, position_bits)
        keys.sort()
        if step and not exact:
            exact = max(np.fmax.reduce(column), -np.fmin.reduce(column)) * 2.0 ** (position_bits - 51) < step
        entries = self.entry_array[feature * size : (feature + 1) * size]
        distinct = _unpack(column, keys, position_bits, exact, entries)
        if distinct < 0:
            distinct = _unpack(column, np.argsort(column, kind="stable").astype(np.uint64), 62, False, entries)
        return distinct


def enlarged(array: Any, length: int) -> Any:
    larger = np.empty((length, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


def _pack(column: Any, key_array: Any, position_bits: cython.int) -> bool:
    """Make words that sort as the values do. Return whether dropping their lowest bits lost nothing."""
    values: cython.p_const_double = const_doubles(column)
    bits: cython.const[cython.ulonglong][::1] = column.view(np.uint64) if cython.compiled else _words(column)
    keys: cython.ulonglong[::1] = key_array if cython.compiled else _words(key_array)
    sign: cython.ulonglong = 1 << 63
    low: cython.ulonglong = (cython.cast(cython.ulonglong, 1) << position_bits) - 1
    high: cython.ulonglong = (sign | (sign - 1)) ^ low
    dropped: cython.ulonglong = 0
    size: cython.Py_ssize_t = len(column)
    position: cython.Py_ssize_t
    with cython.nogil:
        for position in range(size):
            magnitude: cython.ulonglong = bits[position] & (sign - 1)
            key: cython.ulonglong = sign - magnitude if bits[position] >= sign else sign + magnitude
            key = key if values[position] == values[position] else high
            dropped |= key
            keys[position] = (key & high) | position
    return dropped & low == 0


def _words(array: Any) -> Any:
    return memoryview(array.view(np.uint64))


def _unpack(column: Any, key_array: Any, position_bits: cython.int, exact: cython.bint, entry_array: Any) -> int:
    """Turn sorted words into entries and count the distinct values, or return -1 if too many are out of order."""
    values: cython.p_const_double = const_doubles(column)
    keys: cython.ulonglong[::1] = key_array if cython.compiled else _words(key_array)
    entries: cython.p_uint = uints(entry_array)
    low: cython.ulonglong = (cython.cast(cython.ulonglong, 1) << position_bits) - 1
    size: cython.Py_ssize_t = len(column)
    n_known: cython.Py_ssize_t = size
    moves: cython.Py_ssize_t = 0
    distinct: cython.Py_ssize_t = 0
    index: cython.Py_ssize_t
    with cython.nogil:
        while n_known and values[keys[n_known - 1] & low] != values[keys[n_known - 1] & low]:
            n_known -= 1
            entries[n_known] = (keys[n_known] & low) << 2 | 2
        if n_known < size:
            entries[n_known] |= 1
        # Values that differ only in the dropped bits are put right by insertion.
        for index in range(1, 0 if exact else n_known):
            key: cython.ulonglong = keys[index]
            at: cython.Py_ssize_t = index
            while at and keys[at - 1] ^ key <= low and values[keys[at - 1] & low] > values[key & low]:
                keys[at] = keys[at - 1]
                at -= 1
                moves += 1
            keys[at] = key
            if moves > 4 * size:
                break
        for index in range(n_known):
            new: cython.bint = index == 0 or keys[index - 1] ^ keys[index] > low
            if not new and not exact:
                new = values[keys[index - 1] & low] != values[keys[index] & low]
            entries[index] = (keys[index] & low) << 2 | new
            distinct += new
    return distinct if moves <= 4 * size else -1
