cimport cython
from hustings cimport _native as native
from hustings cimport codes as engine
from hustings._moulds cimport Mould
from hustings._position cimport Choices, CompiledPosition
from hustings.london cimport _greedy as greedy
from hustings.london cimport _legal as legal
from hustings.london cimport _pieces as pieces
from hustings.london cimport _quick as quick
from hustings.london cimport _rules as rules
from hustings.london cimport _scoring as scoring
from hustings.london cimport codes as c
from hustings.london._table cimport Lookup, Table

cdef tuple _PHASES, _ACTIONS
cdef Mould VIEW, PLAYER, STACK, ANNOUNCEMENT


cdef class LondonPosition(Table):
    cdef void find_legal(self, Choices out) noexcept nogil
    cdef void step(self, int move) noexcept nogil
    cdef void copy_from(self, CompiledPosition other) noexcept nogil
    cdef int write_outcome(self, int* scores, int* ranks) noexcept nogil
    cdef int choose_greedily(self, Choices moves) noexcept nogil
    cdef int choose_quickly(self, Choices moves) noexcept nogil
    cdef void weigh_moves(self, Choices moves, long long* worths) noexcept nogil
    @cython.locals(key=native.word, cards=cython.longlong)
    cdef native.word knowledge(self, bint with_hand) noexcept nogil
    @cython.locals(face_up=bint, busy=bint)
    cdef object _player(self, int seat, bint own, list covered)
    cdef object _using(self)
    cdef list _housed(self, Table after, int discarded)


@cython.locals(t=LondonPosition)
cpdef LondonPosition set_up(Lookup look, list deck, list boroughs)
cdef void begin_match(Table t) noexcept nogil
