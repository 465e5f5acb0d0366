from dtree_cli.kernels.cuts cimport Cuts
from dtree_cli.kernels.findings cimport Findings
from dtree_cli.kernels.node cimport Node
from dtree_cli.kernels.subsets cimport Subsets

cdef class Search:
    cdef object problem
    cdef readonly Node node
    cdef readonly Findings findings
    cdef Cuts cuts
    cdef Subsets subsets
    cdef int* n_levels
    cdef int* n_distinct
    cdef double* min_step
    cdef bint spread
    cdef double min_leaf
    cdef double min_branch
    cdef double min_gain
    cdef double min_impurity
    cdef double cut_cost

    cdef bint can_split(self) noexcept nogil
    cdef int search_all(self) noexcept nogil
    cdef int choose(self) noexcept nogil
    cdef void search_feature(self, Py_ssize_t feature, double floor) noexcept nogil
    cdef void search_cuts(self, Py_ssize_t feature, Py_ssize_t first, Py_ssize_t n_known, double floor) noexcept nogil
    cdef void search_cuts_as_j48(self, Py_ssize_t feature, Py_ssize_t n_known) noexcept nogil
    cdef void search_subsets(self, Py_ssize_t feature, double floor) noexcept nogil
    cdef void score_multiway(self, Py_ssize_t feature) noexcept nogil
    cdef void report_binary(self, Py_ssize_t feature, double gain, double cost, double left_mass) noexcept nogil
    cdef void report(self, Py_ssize_t feature, double gain, double cost, double branch_terms) noexcept nogil
