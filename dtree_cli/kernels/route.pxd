cimport cython

@cython.final
cdef class Router:
    cdef object arrays
    cdef const double* features
    cdef Py_ssize_t n_rows
    cdef int n_nodes
    cdef int* kind
    cdef int* feature
    cdef int* missing
    cdef int* first_child
    cdef int* n_children
    cdef int* item_start
    cdef int* item_count
    cdef int* items
    cdef double* threshold
    cdef double* coefficients

    cdef int branch(self, int node, Py_ssize_t row) noexcept nogil
