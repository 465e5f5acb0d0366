from dtree_cli.kernels.block cimport Block

cdef class Partition:
    cdef object arrays
    cdef readonly object branch_array
    cdef readonly object size_array
    cdef readonly Py_ssize_t total
    cdef Block source
    cdef Py_ssize_t start
    cdef Py_ssize_t size
    cdef Py_ssize_t n_spread
    cdef int n_branches
    cdef int* branch
    cdef int* sizes
    cdef int* offsets
    cdef int* n_whole
    cdef double* shares
    cdef unsigned int* destination
    cdef int* cursors

    cdef void measure(self, Py_ssize_t start, Py_ssize_t size, int n_branches) noexcept nogil
    cdef void move_rows(self, Block target, Py_ssize_t start) noexcept nogil
    cdef void move_list(self, Block target, Py_ssize_t start, Py_ssize_t feature, int* cursors) noexcept nogil
    cdef void move_in_two(self, Py_ssize_t first, unsigned int* entries, Py_ssize_t left, Py_ssize_t right) noexcept nogil
    cdef void move_in_many(self, Py_ssize_t first, unsigned int* entries, Py_ssize_t base, int* cursors, Py_ssize_t feature) noexcept nogil
