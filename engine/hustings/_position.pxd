cimport cython
from hustings cimport _native as native
from hustings cimport codes as c


@cython.final
cdef class Choices:
    cdef unsigned short[c.MAX_LEGAL] moves
    cdef int count
    cdef native.word[c.MAX_RUNS] run_bits
    cdef int[c.MAX_RUNS] run_start, before_run
    cdef int runs
    cdef bint in_use
    cdef native.word stream
    cdef int[c.MAX_SEATS] scores, ranks, policies
    cdef int most_moves
    cdef long long[c.NOTES] notes

    cdef void spell_out(self) noexcept nogil
    @cython.locals(moves=list, index=int, ready=tuple)
    cdef list to_list(self)
    @cython.locals(total=int, run=Py_ssize_t)
    cdef int count_all(self) noexcept nogil
    @cython.locals(found=bint, place=int)
    cdef bint has(self, int move) noexcept nogil
    @cython.locals(place=int, run=Py_ssize_t)
    cdef int pick(self) noexcept nogil


cdef class Position:
    cpdef object to_move(self)
    cpdef list legal_moves(self)
    cpdef bint is_legal(self, int move) except -1
    cpdef object play(self, int move)
    cpdef Position copy(self)


cdef class CompiledPosition(Position):
    cdef int seat

    cdef void find_legal(self, Choices out) noexcept nogil
    cdef void list_legal(self, Choices out) noexcept nogil
    cdef void step(self, int move) noexcept nogil
    cdef void copy_from(self, CompiledPosition other) noexcept nogil
    cdef int write_outcome(self, int* scores, int* ranks) noexcept nogil
    cdef int choose_greedily(self, Choices legal) noexcept nogil
    cdef int choose_quickly(self, Choices legal) noexcept nogil
    cdef void weigh_moves(self, Choices legal, long long* worths) noexcept nogil
    cdef native.word knowledge(self, bint with_hand) noexcept nogil
    cdef int choose(self, int policy, Choices scratch) noexcept nogil
    cdef int choose_loosely(self, int policy, Choices scratch) noexcept nogil
    cdef bint rivals_search(self) noexcept nogil
    cdef int period(self) noexcept nogil
    @cython.locals(count=cython.longlong)
    cdef long long play_ahead(self, int* policies, int period, Choices scratch) noexcept nogil
    @cython.locals(count=cython.longlong)
    cdef long long play_on(self, Choices scratch) noexcept nogil
    cdef long long play_to_end(self, int policy, Choices scratch) noexcept nogil


cdef class CompiledSampler:
    cpdef CompiledPosition draw(self, native.word seed)
    cdef void redraw(self, CompiledPosition target, native.word seed) noexcept nogil


@cython.final
cdef class SamplerCache:
    cdef object _make
    cdef tuple _last

    cpdef CompiledSampler get(self, object view, tuple beliefs)


cdef Choices SHARED
cdef tuple NUMBERS
cdef Choices scratch()
