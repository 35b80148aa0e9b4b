cimport cython
from hustings cimport _checks as check
from hustings cimport _native as native
from hustings.london cimport codes as c
from hustings.london._table cimport Lookup

cdef int MAX_ROUND
cdef tuple _PHASES, _ACTIONS

@cython.locals(viewer=int, mover=int, busy_seats=native.word)
cpdef check_view(Lookup look, object bounds, object view)
cdef int _check_purse(object bounds, object player, object seat) except -1
cdef int _check_hand(Lookup look, object player, object seat, bint own) except -1
@cython.locals(any_busy=bint)
cdef bint _check_city(Lookup look, object player, object seat) except -1
cdef int _check_built(Lookup look, object key, str where, object seat) except -1
@cython.locals(seen=native.word, missing=native.word, for_sale=int)
cdef int _check_boroughs(Lookup look, object view) except -1
cdef native.word _see_boroughs(Lookup look, object keys, native.word seen) except? 0
@cython.locals(phase=int, over=bint)
cdef int _check_phase(Lookup look, object view, int mover) except -1
@cython.locals(action=int, in_action=bint)
cdef int _check_action(object view, int phase, int mover, native.word busy_seats) except -1
cdef bint _action_has_phase(int action, int phase) noexcept
@cython.locals(card=int)
cdef int _check_card_in_play(Lookup look, object view, int phase) except -1
