cimport cython
from hustings cimport _native as native
from hustings cimport codes as c
from hustings._position cimport Choices, CompiledPosition
from hustings.encoding cimport arrays


cdef class CompiledEncoding:
    cdef readonly object layout
    cdef readonly CompiledPosition bare
    cdef int size, players, move_count
    cdef public int seat, to_move

    cdef void write(self, CompiledPosition position, int viewer, float* out) noexcept nogil
    cdef void deal(self, CompiledPosition position, native.word seed) noexcept nogil
    cdef int place(self, int seat, int viewer) noexcept nogil
    cdef void write_seats(self, CompiledPosition position, int viewer, float* out) noexcept nogil
    cdef void write_mask(self, CompiledPosition position, Choices legal, unsigned char* out) noexcept nogil

    @cython.locals(position=CompiledPosition, legal=Choices, viewer=int, row=Py_ssize_t)
    cpdef object observe(self, list positions, list viewers, object observations, object masks)
