cimport cython
from hustings cimport _native as native
from hustings._position cimport Choices
from hustings.election cimport _rules as rules
from hustings.election cimport codes as c
from hustings.election._table cimport Table

cdef void list_legal(Table t, Choices out) noexcept nogil
@cython.locals(count=int)
cdef int plays(Table t, Choices out) noexcept nogil
cdef int picks(Table t, Choices out) noexcept nogil
cdef int sends(Table t, Choices out) noexcept nogil
cdef int votes(Table t, Choices out) noexcept nogil
cdef int offer_each(Choices out, int count, int first, native.word bits) noexcept nogil
