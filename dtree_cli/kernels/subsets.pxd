from dtree_cli.kernels.node cimport Node

cdef class Subsets:
    cdef object arrays
    cdef Node node
    cdef int n_levels
    cdef int* order
    cdef double* keys
    cdef double* log_factorial
    cdef double bit_cost
    cdef int* sides
    cdef Py_ssize_t first_side
    cdef bint blocked

    cdef bint found
    cdef double score
    cdef double gain
    cdef double left_mass

    cdef void gather(self, Py_ssize_t first, Py_ssize_t stop) noexcept nogil
    cdef Py_ssize_t row(self, Py_ssize_t level) noexcept nogil
    cdef void search(self, double floor, int* sides, Py_ssize_t first_side) noexcept nogil
    cdef bint consider(self, int n_left) noexcept nogil
    cdef void try_all(self) noexcept nogil
    cdef void try_in_order(self, int column) noexcept nogil
    cdef void try_single_moves(self) noexcept nogil
