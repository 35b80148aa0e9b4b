cimport cython
from hustings cimport _native as native
from hustings._position cimport CompiledPosition
from hustings.election cimport _position as election
from hustings.election cimport _quick as quick
from hustings.election cimport _rules as rules
from hustings.election cimport codes as c
from hustings.election._table cimport Lookup, Table
from hustings.encoding._features cimport Bags, CompiledFeatures


cdef class ElectionFeatures(CompiledFeatures):
    cdef Lookup look

    cdef int verb(self, int move) noexcept nogil
    cdef void write_seen(self, CompiledPosition position, Bags out) noexcept nogil
    @cython.locals(size=int)
    cdef void write_secrets(self, CompiledPosition position, Bags out) noexcept nogil
    cdef void write_cues(self, CompiledPosition position, int move, Bags out) noexcept nogil


cdef int count_of(Table t, int party, int district) noexcept nogil
@cython.locals(found=int, most=int, might=int, parties=native.word)
cdef int strongest(Table t, int district, native.word left_out) noexcept nogil
cdef int most_besides(Table t, int district, native.word left_out) noexcept nogil
@cython.locals(worth=int)
cdef int prize(Table t, int district) noexcept nogil
cdef int lacking(Table t, int parties) noexcept nogil
cdef int contest(Table t, int district, int own, int other, int parties) noexcept nogil
cdef int contest_for(Table t, int district, int party) noexcept nogil
cdef int threat(Table t, int party) noexcept nogil
@cython.locals(count=int, around=native.word)
cdef int nearby(Table t, int district, int party) noexcept nogil
@cython.locals(count=int)
cdef int laid_on(Table t, int party) noexcept nogil
@cython.locals(total=int)
cdef int own_sum(Table t, int party) noexcept nogil
@cython.locals(place=int, others=native.word)
cdef int ballot_place(Table t, int party) noexcept nogil
cdef int ballot_rank(Table t, int party) noexcept nogil
@cython.locals(mine=int)
cdef void write_turn(Table t, Bags out) noexcept nogil
@cython.locals(held=int, unseen=int, seat=int, seated=bint, size=int)
cdef void write_hands(Table t, Bags out) noexcept nogil
@cython.locals(mine=int, told=native.word, best=int, most=int, won=int, lead=int, still_open=int, at_stake=int, own_stake=int)
cdef void write_standings(Table t, Bags out) noexcept nogil
@cython.locals(mine=int, joining=int, threats=int, places=int, decided=int, most=int, kind=int, lead=int, margin=int)
cdef void write_map(Table t, Bags out) noexcept nogil
@cython.locals(size=int, parties=native.word)
cdef void write_vote(Table t, Bags out) noexcept nogil
@cython.locals(seat=int, party=int, mine=int, lead=int, idle=int)
cdef void write_rival(Table t, int place, Bags out) noexcept nogil
@cython.locals(party=int, best=int, others=native.word, result=int, margin=int, cards=int)
cdef void write_count(Table t, Bags out) noexcept nogil
@cython.locals(verb=int, target=int)
cdef void write_move(Table t, int move, Bags out) noexcept nogil
@cython.locals(mine=int, made=int, joined=int, ends=native.word, lead=int, merit=int)
cdef void write_pick(Table t, int party, int district, Bags out) noexcept nogil
@cython.locals(mine=int, is_own=bint, parties=int, kind=int, lead=int)
cdef void write_shift(Table t, int party, int district, int count, Bags out) noexcept nogil
@cython.locals(kinds=int, is_own=bint)
cdef void write_card(Table t, int card, int party, Bags out) noexcept nogil
