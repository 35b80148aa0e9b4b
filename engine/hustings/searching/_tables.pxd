cimport cython

cdef long long FIRST_SIZE


@cython.final
cdef class Nodes:
    cdef long long used, size, most
    cdef long long[::1] key, seen, first_edge

    cdef Py_ssize_t find(self, long long key) except -1 nogil
    cdef long long _place(self, long long key) noexcept nogil
    @cython.locals(key='long long[::1]', seen='long long[::1]', first_edge='long long[::1]', old=cython.longlong)
    cdef int _grow(self) except -1


@cython.final
cdef class Edges:
    cdef long long used, size, most
    cdef long long[::1] move, next, prior, visits, available, total

    cdef bint reserve(self, long long count) except -1 nogil
    cdef long long add(self, long long move, long long prior, long long following) noexcept nogil
    cdef int _grow(self, long long size) except -1
