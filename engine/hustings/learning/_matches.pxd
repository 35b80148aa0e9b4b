cimport cython
from hustings cimport _native as native
from hustings cimport codes as c
from hustings._position cimport Choices, CompiledPosition
from hustings.encoding cimport arrays
from hustings.encoding._compiled cimport CompiledEncoding


@cython.final
cdef class Sheet:
    cdef object step
    cdef float* observations
    cdef float* rewards
    cdef float* payoffs
    cdef unsigned char* masks
    cdef unsigned char* dones
    cdef long long* seats
    cdef long long* scores


@cython.final
cdef class Match:
    cdef CompiledPosition position
    cdef native.word key, seed, stream
    cdef int learner


@cython.final
cdef class CompiledMatches:
    cdef CompiledEncoding encoding
    cdef tuple matches
    cdef Choices scratch
    cdef Py_ssize_t count
    cdef int players, alone, rotates
    cdef int[c.MAX_SEATS] opponent

    @cython.locals(match=Match, sheet=Sheet, row=Py_ssize_t)
    cpdef object reset(self, list keys, list learners, object out)
    @cython.locals(sheet=Sheet, refused=Py_ssize_t)
    cpdef object step(self, object actions, object out)
    @cython.locals(row=Py_ssize_t)
    cdef Py_ssize_t _step_all(self, long long* moves, Sheet sheet) noexcept nogil
    @cython.locals(found=bint)
    cdef bint _allows(self, Match match, long long move) noexcept nogil
    cdef void _step(self, Match match, int move, Sheet sheet, Py_ssize_t row) noexcept nogil
    cdef void _begin(self, Match match) noexcept nogil
    cdef void _play_opponents(self, Match match) noexcept nogil
    @cython.locals(cell=Py_ssize_t)
    cdef void _clear(self, Sheet sheet, Py_ssize_t row) noexcept nogil
    @cython.locals(lead=double)
    cdef void _pay(self, Match match, int mover, Sheet sheet, Py_ssize_t row) noexcept nogil
    cdef void _show(self, Match match, Sheet sheet, Py_ssize_t row) noexcept nogil
