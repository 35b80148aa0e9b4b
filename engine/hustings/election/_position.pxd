cimport cython
from hustings cimport _native as native
from hustings cimport codes as engine
from hustings._moulds cimport Mould
from hustings._position cimport Choices, CompiledPosition
from hustings.election cimport _greedy as greedy
from hustings.election cimport _legal as legal
from hustings.election cimport _quick as quick
from hustings.election cimport _rules as rules
from hustings.election cimport codes as c
from hustings.election._table cimport Lookup, Packs, Table

cdef tuple _PHASES
cdef Mould VIEW, PLAYER, WARD, MILITANTS, STANDING, VOTE, ANNOUNCEMENT


cdef class ElectionPosition(Table):
    cdef void find_legal(self, Choices out) noexcept nogil
    cdef void step(self, int move) noexcept nogil
    cdef void copy_from(self, CompiledPosition other) noexcept nogil
    cdef int write_outcome(self, int* scores, int* ranks) noexcept nogil
    cdef int choose_greedily(self, Choices moves) noexcept nogil
    cdef int choose_quickly(self, Choices moves) noexcept nogil
    @cython.final
    @cython.locals(best=int, gain=cython.longlong, best_gain=cython.longlong)
    cdef int best_move(self, int policy, Choices n, int blur) noexcept nogil
    cdef int choose_loosely(self, int policy, Choices scratch) noexcept nogil
    cdef bint rivals_search(self) noexcept nogil
    cdef int period(self) noexcept nogil
    cdef void weigh_moves(self, Choices moves, long long* worths) noexcept nogil
    @cython.locals(key=native.word)
    cdef native.word knowledge(self, bint with_hand) noexcept nogil
    cdef void _share_packs(self, CompiledPosition other) noexcept nogil
    cdef object _player(self, int seat, bint own)
    cdef tuple _cards(self, unsigned char* counts, int seat)
    @cython.locals(tied=bint, due=bint)
    cdef object _ward(self, int district)
    cdef object _standing(self, int party)
    cdef object _vote(self, int laid, object viewer)
    cdef list _announce_count(self)
    cdef list _announce_round(self)
    @cython.locals(after=ElectionPosition)
    cdef list _announce_pass(self)


@cython.locals(t=ElectionPosition)
cpdef ElectionPosition set_up(Lookup look, list parties, Packs packs)
cdef void begin_match(Table t) noexcept nogil
cdef object _in_public(object seat, object verb, object targets)
