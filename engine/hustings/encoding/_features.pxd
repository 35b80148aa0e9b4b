cimport cython
from hustings cimport _native as native
from hustings cimport codes as c
from hustings._position cimport Choices, CompiledPosition
from hustings.encoding cimport arrays

cdef int HINTS


@cython.final
cdef class Bags:
    cdef object _indices, _amounts, _starts
    cdef int* indices
    cdef float* amounts
    cdef int* starts
    cdef readonly Py_ssize_t used, count
    cdef Py_ssize_t room, bag_room
    cdef int at

    cpdef object reserve(self, Py_ssize_t entries, Py_ssize_t bags)
    cdef void clear(self) noexcept nogil
    cdef void add(self, int offset, float amount) noexcept nogil
    cdef void one_of(self, int value, int size) noexcept nogil
    cdef void one_if(self, bint present, int value, int size) noexcept nogil
    cdef void number(self, float amount) noexcept nogil
    cdef void close(self) noexcept nogil
    @cython.locals(out=Bags, entry=Py_ssize_t, feature=Py_ssize_t, bag=Py_ssize_t, place=Py_ssize_t)
    cpdef Bags transposed(self, Py_ssize_t features)


@cython.final
cdef class Inputs:
    cdef readonly Bags facts, moves, cues
    cdef Choices legal
    cdef long long[c.MAX_LEGAL] worths

    cdef void clear(self) noexcept nogil


cdef class CompiledFeatures:
    cdef readonly int version, fact_count, cue_count, hints, places, most_facts, most_cues
    cdef int move_count
    cdef int[c.MAX_VERBS] first_cue

    @cython.locals(out=Bags, move=int)
    cdef object measure(self, CompiledPosition position, int move_count, object of_each_verb)
    cdef void write_seen(self, CompiledPosition position, Bags out) noexcept nogil
    cdef void write_secrets(self, CompiledPosition position, Bags out) noexcept nogil
    cdef void write_cues(self, CompiledPosition position, int move, Bags out) noexcept nogil
    cdef int verb(self, int move) noexcept nogil
    cdef object reserve(self, Inputs out)
    cdef void write_facts(self, CompiledPosition position, bint with_secrets, Inputs out) noexcept nogil
    @cython.locals(best=cython.longlong, worth=cython.longlong, move=int, hint=int)
    cdef void write_moves(self, CompiledPosition position, Inputs out) noexcept nogil
    @cython.locals(position=CompiledPosition)
    cpdef object write(self, object positions, Inputs out)


cdef int grade(long long gap) noexcept nogil
