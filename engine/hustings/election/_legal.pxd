cimport cython
from hustings cimport _native as native
from hustings._position cimport Choices
from hustings.election cimport _rules as rules
from hustings.election cimport codes as c
from hustings.election._table cimport Table

cdef void find_legal(Table t, Choices out) noexcept nogil
@cython.locals(count=int)
cdef void plays(Table t, Choices out) noexcept nogil
@cython.locals(groups=native.word, waiting=native.word)
cdef void picks(Table t, Choices out) noexcept nogil
cdef void sends(Table t, Choices out) noexcept nogil
cdef void votes(Table t, Choices out) noexcept nogil
cdef void offer_bits(Choices out, int first, native.word bits) noexcept nogil
