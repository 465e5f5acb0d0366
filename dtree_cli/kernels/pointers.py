"""Pointers into flat numpy arrays. The caller keeps the array alive.

Copying a typed memoryview costs an atomic count, which threads contend for; a pointer costs nothing.
Interpreted, the pointer is a memoryview, whose items are Python numbers and so never wrap around.
"""

import cython


@cython.cfunc
@cython.exceptval(check=False)
def doubles(array: cython.double[::1]) -> cython.p_double:
    if cython.compiled:
        return cython.address(array[0])
    return memoryview(array)


@cython.cfunc
@cython.exceptval(check=False)
def const_doubles(array: cython.const[cython.double][::1]) -> cython.p_const_double:
    if cython.compiled:
        return cython.address(array[0])
    return memoryview(array)


@cython.cfunc
@cython.exceptval(check=False)
def ints(array: cython.int[::1]) -> cython.p_int:
    if cython.compiled:
        return cython.address(array[0])
    return memoryview(array)


@cython.cfunc
@cython.exceptval(check=False)
def uints(array: cython.uint[::1]) -> cython.p_uint:
    if cython.compiled:
        return cython.address(array[0])
    return memoryview(array)


@cython.cfunc
@cython.exceptval(check=False)
def ushorts(array: cython.ushort[::1]) -> cython.p_ushort:
    if cython.compiled:
        return cython.address(array[0])
    return memoryview(array)
