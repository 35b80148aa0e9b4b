cimport cython
from hustings cimport _checks as check
from hustings cimport _native as native
from hustings cimport codes as engine
from hustings.election cimport _rules as rules
from hustings.election cimport codes as c
from hustings.election._position cimport ElectionPosition
from hustings.election._table cimport Lookup

cdef dict _PHASES


@cython.final
cdef class Reading:
    cdef Lookup look
    cdef ElectionPosition t
    cdef int viewer, jokers_laid
    cdef native.word due
    cdef int[c.MAX_PARTIES] militants
    cdef int[c.MAX_SEATS] laid, hidden
    cdef int[c.KINDS] seen

    @cython.locals(seat=int, card=int)
    cpdef object pin(self, object parties, object hands)
    @cython.locals(district=int, party=int, seat=int, laid=int)
    cdef int _read(self, object view) except -1
    @cython.locals(backers=int)
    cdef int _check_secrets(self, str subject) except -1
    @cython.locals(phase=int, last=int, card_in_play=bint, has_district=bint)
    cdef int _read_turn(self, object view) except -1
    @cython.locals(can_vote=bint)
    cdef int _read_ward(self, int district, object ward) except -1
    @cython.locals(before=int)
    cdef int _read_militants(self, int district, object key, object groups) except -1
    cdef int _check_party(self, int party, object standing) except -1
    @cython.locals(party=int, at=int)
    cdef int _read_vote(self, int laid, object vote) except -1
    cdef bint _stands(self, int party) noexcept
    @cython.locals(own=bint, is_known=bint, whole=int, found=int)
    cdef int _read_player(self, int seat, object player) except -1
    @cython.locals(before=int, keys=tuple)
    cdef int _count_cards(self, object cards, unsigned char* counts, dict ids, int most, str where, int seat) except -1
    @cython.locals(last=bint, is_spent=bint)
    cdef void _check_phase(self, object view) except *


cdef tuple _check_entries(object items, object kind, int length, str where)
cdef int _check_key_when(bint wanted, object key, dict ids, str where, object at) except -1
