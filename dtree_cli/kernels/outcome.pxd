from dtree_cli.kernels.findings cimport Findings
from dtree_cli.kernels.node cimport Node

cdef class Outcome:
    cdef object problem
    cdef readonly object item_array
    cdef Node node
    cdef Findings findings
    cdef int* n_levels
    cdef bint spread
    cdef int* items

    cdef readonly int kind
    cdef readonly int n_children
    cdef readonly int missing
    cdef readonly int n_items
    cdef readonly double low
    cdef readonly double high

    cdef void resolve(self, Py_ssize_t feature, int* branch) noexcept nogil
    cdef void resolve_cut(self, Py_ssize_t feature, Py_ssize_t first, int* branch) noexcept nogil
    cdef void resolve_multiway(self, Py_ssize_t feature, Py_ssize_t first, int* branch) noexcept nogil
    cdef void resolve_subset(self, Py_ssize_t feature, Py_ssize_t first, int* branch) noexcept nogil
    cdef int heavier(self, int* branch) noexcept nogil
