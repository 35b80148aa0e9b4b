cimport cython
from hustings cimport _checks as check
from hustings cimport _native as native
from hustings.election cimport codes as c
from hustings.election._table cimport Lookup

cdef tuple _PHASES

cpdef check_view(Lookup look, object view)
cpdef check_secrets(Lookup look, object view, object parties, object hands, str subject)


@cython.final
cdef class Checker:
    cdef Lookup look
    cdef object view
    cdef int phase, viewer, mover, jokers_laid
    cdef native.word due, decided
    cdef int[c.MAX_PARTIES] militants, worth_won, districts_won
    cdef int[c.MAX_SEATS] laid
    cdef int[c.KINDS] seen

    @cython.locals(district=int, party=int, seat=int)
    cdef int check_all(self) except -1
    cdef int check_secrets(self, object parties, object hands, str subject) except -1
    @cython.locals(card=int)
    cdef int _see(self, object keys) except -1
    @cython.locals(phase=int, card_in_play=bint)
    cdef int _check_turn(self) except -1
    @cython.locals(can_vote=bint)
    cdef int _check_ward(self, int district, object ward) except -1
    @cython.locals(before=int)
    cdef Py_ssize_t _check_militants(self, object key, object groups) except -1
    cdef int _check_party(self, int party, object standing) except -1
    cdef void _check_votes(self) except *
    @cython.locals(own=bint, may_be_out=bint)
    cdef int _check_player(self, int seat, object player) except -1
    @cython.locals(jokers=int, before=int, card=int)
    cdef int _check_cards(self, object keys, dict ids, int most, str where, object seat) except -1
    @cython.locals(is_due=bint)
    cdef void _check_phase(self) except *


cdef int _check_entries(object items, object kind, int length, str where) except -1
cdef int _check_key_when(bint wanted, object key, dict ids, str where, object at) except -1
