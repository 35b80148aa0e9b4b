cimport cython
from hustings cimport _native as native
from hustings._position cimport CompiledPosition
from hustings.encoding._features cimport Bags, CompiledFeatures
from hustings.london cimport _pieces as pieces
from hustings.london cimport _position as london
from hustings.london cimport _scoring as scoring
from hustings.london cimport codes as c
from hustings.london._table cimport Lookup, Table


cdef class LondonFeatures(CompiledFeatures):
    cdef Lookup look

    cdef int verb(self, int move) noexcept nogil
    cdef void write_seen(self, CompiledPosition position, Bags out) noexcept nogil
    cdef void write_secrets(self, CompiledPosition position, Bags out) noexcept nogil
    cdef void write_cues(self, CompiledPosition position, int move, Bags out) noexcept nogil


@cython.locals(left=int)
cdef void write_turn(Table t, Bags out) noexcept nogil
@cython.locals(for_sale=native.word)
cdef void write_board(Table t, Bags out) noexcept nogil
@cython.locals(size=int)
cdef void write_players(Table t, Bags out) noexcept nogil
@cython.locals(seat=int, lead=int)
cdef void write_player(Table t, int place, int own_score, Bags out) noexcept nogil
@cython.locals(count=int, slot=int)
cdef int write_cards(Table t, int chain, int place, int lowest, int highest, Bags out) noexcept nogil
@cython.locals(is_building=bint, colour=int)
cdef void write_move(Table t, int verb, int target, Bags out) noexcept nogil
@cython.locals(lacking=int)
cdef void write_price(Table t, int price, Bags out) noexcept nogil
