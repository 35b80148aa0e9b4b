cimport cython
from hustings cimport _native as native
from hustings._position cimport Choices
from hustings.election cimport _rules as rules
from hustings.election cimport codes as c
from hustings.election._table cimport Table

cdef int SURE, HEAD_START, MILITANT_SPREAD, RIVAL_VOTE, DOUBT_PER_VOTE, DOUBT_PER_CARD, CARDS_FEARED
cdef int SHORT_OF_QUORUM, MOVE_COST, KEEP_IN_MOVEMENTS, KEEP_IN_VOTE, THREAT

cdef int choose(Table t, Choices legal) noexcept nogil
cdef long long move_gain(Table t, int move) noexcept nogil
cdef int play_gain(Table t, int card) noexcept nogil
cdef long long play_cost(Table t, int card) noexcept nogil
cdef int pick_gain(Table t, int card, int party, int start) noexcept nogil
cdef int moved(Table t, int card, int party, int start) noexcept nogil
cdef int shift_gain(Table t, int party, int district, int count) noexcept nogil
@cython.locals(parties=int)
cdef int prospect(Table t, int district, int party, int count) noexcept nogil
cdef long long vote_gain(Table t, int card, int party) noexcept nogil
cdef int outlook(Table t, int party, int strength) noexcept nogil
cdef int expected_result(Table t, int party, int strength) noexcept nogil
cdef int doubt(Table t) noexcept nogil
@cython.locals(stake=cython.longlong)
cdef long long card_share(Table t, int card) noexcept nogil
cdef int odds(long long lead, long long spread) noexcept nogil
