cimport cython


@cython.final
cdef class Pile:
    cdef object _wanted
    cdef dict _ids
    cdef list _copies
    cdef Py_ssize_t _size

    @cython.locals(found=list, left=list)
    cpdef list read(self, object pile, str where)
