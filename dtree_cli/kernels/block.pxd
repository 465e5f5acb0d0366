cdef class Block:
    cdef readonly object row_array
    cdef readonly object weight_array
    cdef readonly object entry_array
    cdef readonly Py_ssize_t capacity
    cdef readonly Py_ssize_t n_features
    cdef int* rows
    cdef double* weights
    cdef unsigned int* entries
