cdef double* doubles(double[::1] array) noexcept
cdef const double* const_doubles(const double[::1] array) noexcept
cdef int* ints(int[::1] array) noexcept
cdef unsigned int* uints(unsigned int[::1] array) noexcept
cdef unsigned short* ushorts(unsigned short[::1] array) noexcept
