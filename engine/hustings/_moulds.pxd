cimport cython
from hustings cimport _native as native

cdef Py_ssize_t MOST_KEPT


@cython.final
cdef class Mould:
    cdef type _kind
    cdef tuple _slots
    cdef dict _kept

    cpdef object make(self, tuple fields)
    @cython.locals(mark=object, kept=tuple)
    cpdef object share(self, tuple fields)


@cython.locals(mark=native.word)
cdef native.word _fingerprint(tuple fields) except? 0
