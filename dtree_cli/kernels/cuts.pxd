from dtree_cli.kernels.node cimport Node

cdef class Cuts:
    cdef object arrays
    cdef Node node
    cdef double* factors
    cdef double* crosses
    cdef int* on_left
    cdef int* in_pool
    cdef Py_ssize_t feature
    cdef Py_ssize_t first
    cdef Py_ssize_t n_known
    cdef double min_step
    cdef bint gaps_left

    cdef double gain
    cdef double left_mass
    cdef Py_ssize_t cut
    cdef int missing

    cdef void aim(self, Py_ssize_t feature, Py_ssize_t first, Py_ssize_t n_known, double min_step) noexcept nogil
    cdef void search(self, double floor, bint route_gaps) noexcept nogil
    cdef void scan(self, bint gaps_left) noexcept nogil
    cdef void scan_two_sums(self) noexcept nogil
    cdef void scan_classes(self) noexcept nogil
    cdef void scan_counts(self) noexcept nogil
    cdef void consider(self, Py_ssize_t cut) noexcept nogil
    cdef bint wide_enough(self, Py_ssize_t cut) noexcept nogil
    cdef Py_ssize_t count(self, double enough) noexcept nogil
