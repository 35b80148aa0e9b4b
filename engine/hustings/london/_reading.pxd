cimport cython
from hustings cimport _checks as check
from hustings cimport _native as native
from hustings cimport codes as engine
from hustings.london cimport _pieces as pieces
from hustings.london cimport codes as c
from hustings.london._position cimport LondonPosition
from hustings.london._table cimport Lookup

cdef int MAX_ROUND
cdef dict _PHASES, _ACTIONS


@cython.final
cdef class Reading:
    cdef Lookup look
    cdef LondonPosition t
    cdef int[c.MAX_CARDS] pool
    cdef unsigned char[c.MAX_CARDS] shown
    cdef unsigned char[c.MAX_SEATS] hidden
    cdef int deck_size
    cdef native.word boroughs_seen, busy_seats

    @cython.locals(seat=int)
    cpdef object pin(self, object hands)
    @cython.locals(viewer=int, mover=int, seat=int, most_money=int, most_loans=int, most_poverty=int, most_prestige=int)
    cdef int _read(self, object view, object bounds) except -1
    cdef int _put(self, int card, int place) noexcept
    @cython.locals(slot=int)
    cdef void _hold(self, int seat, int card, int place) noexcept
    @cython.locals(is_shown=bint, unfound=Py_ssize_t)
    cdef int _read_hand(self, object player, int seat, object at, bint own) except -1
    @cython.locals(slot=int, busy=bint)
    cdef int _read_city(self, object player, int seat, object at) except -1
    cdef int _built(self, object key, str where, object seat) except -1
    cdef int _read_board(self, object view) except -1
    @cython.locals(slot=int)
    cdef int _read_row(self, object row, bint top, str where) except -1
    cdef int _see_borough(self, object key, str where, object seat) except -1
    @cython.locals(missing=native.word, for_sale=int)
    cdef int _read_market(self, object keys) except -1
    @cython.locals(over=bint, last=int)
    cdef int _read_phase(self, object view, int mover) except -1
    @cython.locals(in_action=bint, idle=native.word)
    cdef int _read_action(self, object view, int mover) except -1
    @cython.locals(card=int, is_using=bint, has_use=int)
    cdef int _read_card_in_play(self, object view) except -1
    @cython.locals(unseen=int, hidden=int)
    cdef int _check_counts(self) except -1
    cdef int _check_copies(self, str subject) except -1


cdef bint _action_has_phase(int action, int phase) noexcept
