cimport cython
from hustings cimport _native as native
from hustings.encoding cimport arrays
from hustings.encoding._features cimport Bags, Inputs
from hustings.networks cimport vectors

cdef int QUERY


@cython.final
cdef class Forward:
    cdef list kept
    cdef int width, narrow, outputs
    cdef float* facts
    cdef float* cues
    cdef float* policy
    cdef float* query
    cdef float* value
    cdef float* outcome
    cdef float* first
    cdef float* second
    cdef float* asked
    cdef float* cued
    cdef float* odds
    cdef float* values
    cdef Bags active

    cdef float* _hold(self, object table) except NULL
    cdef float* _blank(self, Py_ssize_t length) except NULL
    cdef void see(self, Inputs inputs, Py_ssize_t row) noexcept nogil
    @cython.locals(top=cython.float, total=cython.float, count=int)
    cdef void weigh(self, Inputs inputs, Py_ssize_t row, float sharpness) noexcept nogil
    cdef void judge(self, Inputs inputs, Py_ssize_t row) noexcept nogil
    @cython.locals(left=double, likeliest=int)
    cdef int draw(self, int count, native.word stream) noexcept nogil
    cdef void _add_bag(self, float* out, float* table, int width, Bags bags, Py_ssize_t bag) noexcept nogil
    @cython.locals(active=Py_ssize_t, unit=Py_ssize_t)
    cdef void _layer(self, float* units, int count, float* table, float* out, int width) noexcept nogil
    @cython.locals(rows=Py_ssize_t, row=Py_ssize_t, count=int)
    cpdef tuple run(self, Inputs inputs, int places, float sharpness, native.word stream)
