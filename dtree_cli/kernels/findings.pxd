cdef class Findings:
    cdef object arrays
    cdef readonly object table
    cdef Py_ssize_t n_features
    cdef double* score
    cdef double* gain
    cdef double* cost
    cdef double* split_info
    cdef int* cut
    cdef int* missing
    cdef int* sides
    cdef int* first_side
    cdef int* averaged
    cdef bint ratio
    cdef bint j48

    cdef int best(self, double tolerance) noexcept nogil
    cdef double average_gain(self) noexcept nogil
