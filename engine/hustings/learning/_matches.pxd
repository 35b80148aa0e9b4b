cimport cython
from hustings cimport _native as native
from hustings cimport codes as c
from hustings._position cimport Choices, CompiledPosition
from hustings.encoding cimport arrays
from hustings.encoding._compiled cimport CompiledEncoding


@cython.final
cdef class StepCells:
    cdef object step
    cdef float* observations
    cdef float* rewards
    cdef float* payoffs
    cdef unsigned char* masks
    cdef unsigned char* dones
    cdef long long* seats
    cdef long long* scores


@cython.final
cdef class BatchRow:
    cdef CompiledPosition position
    cdef native.word key, seed, stream
    cdef int learner


@cython.final
cdef class CompiledMatches:
    cdef CompiledEncoding encoding
    cdef tuple matches
    cdef Choices scratch
    cdef Py_ssize_t count
    cdef int players, alone, rotates, observed, holds
    cdef int[c.MAX_SEATS] opponent

    @cython.locals(match=BatchRow, sheet=StepCells, row=Py_ssize_t)
    cpdef object reset(self, list keys, list learners, object out)
    @cython.locals(sheet=StepCells, refused=Py_ssize_t)
    cpdef object step(self, object actions, bint commands, bint goes_on, object out)
    @cython.locals(match=BatchRow, row=Py_ssize_t)
    cpdef object write_places(self, object out)
    @cython.locals(row=Py_ssize_t, is_command=bint)
    cdef Py_ssize_t _step_all(self, long long* moves, bint commands, bint goes_on, StepCells sheet) noexcept nogil
    cdef int _viewer(self, BatchRow match) noexcept nogil
    @cython.locals(found=bint)
    cdef bint _allows(self, BatchRow match, long long move) noexcept nogil
    cdef void _step(self, BatchRow match, int move, StepCells sheet, Py_ssize_t row) noexcept nogil
    cdef void _begin(self, BatchRow match) noexcept nogil
    @cython.locals(policy=int)
    cdef void _play_opponents(self, BatchRow match) noexcept nogil
    cdef bint _make_only_move(self, BatchRow match) noexcept nogil
    @cython.locals(cell=Py_ssize_t)
    cdef void _clear(self, StepCells sheet, Py_ssize_t row) noexcept nogil
    @cython.locals(lead=double)
    cdef void _pay(self, BatchRow match, int mover, StepCells sheet, Py_ssize_t row) noexcept nogil
    cdef void _show(self, BatchRow match, StepCells sheet, Py_ssize_t row) noexcept nogil
