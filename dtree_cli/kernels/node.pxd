from dtree_cli.kernels.block cimport Block

cdef class Node:
    cdef object arrays
    cdef readonly object stats_array
    cdef Block block
    cdef const double* features
    cdef const double* target
    cdef const double* class_scale
    cdef const double* x_log_x_table
    cdef Py_ssize_t n_rows
    cdef double table_size
    cdef int n_classes
    cdef bint entropy
    cdef bint scaled
    cdef bint j48

    cdef Py_ssize_t start
    cdef Py_ssize_t size
    cdef readonly double weight
    cdef readonly double impurity
    cdef readonly double tolerance
    cdef readonly double bit
    cdef readonly bint pure
    cdef bint unit_masses
    cdef bint tabled
    cdef int width
    cdef double* stats
    cdef double* amounts
    cdef double* masses
    cdef unsigned short* columns
    cdef int* column_of_class
    cdef double* unscale

    cdef double* sums
    cdef int whole
    cdef int pool
    cdef int left
    cdef int right
    cdef int gaps
    cdef int levels
    cdef double pool_purity
    cdef double min_side

    cdef void open(self, Py_ssize_t start, Py_ssize_t size) noexcept nogil
    cdef void open_numbers(self) noexcept nogil
    cdef void open_classes(self) noexcept nogil
    cdef void count_classes(self) noexcept nogil
    cdef void describe_rows(self) noexcept nogil
    cdef void lay_out(self, int width) noexcept nogil
    cdef double value(self, Py_ssize_t feature, unsigned int entry) noexcept nogil
    cdef void sum_entries(self, Py_ssize_t into, Py_ssize_t first, Py_ssize_t stop) noexcept nogil
    cdef void clear(self, Py_ssize_t row) noexcept nogil
    cdef void add(self, Py_ssize_t into, Py_ssize_t row, double sign) noexcept nogil
    cdef void choose_pool(self, bint with_gaps) noexcept nogil
    cdef double x_log_x(self, double x) noexcept nogil
    cdef double purity(self, Py_ssize_t row) noexcept nogil
    cdef double weight_of(self, Py_ssize_t row) noexcept nogil
    cdef double gain(self) noexcept nogil
    cdef bint sides_suffice(self) noexcept nogil
