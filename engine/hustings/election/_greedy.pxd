cimport cython
from hustings cimport _native as native
from hustings._position cimport Choices
from hustings.election cimport _quick as quick
from hustings.election cimport _rules as rules
from hustings.election cimport codes as c
from hustings.election._table cimport Table

cdef int SURE, HEAD_START, MILITANT_SPREAD, RIVAL_VOTE, DOUBT_PER_VOTE, DOUBT_PER_CARD, CARDS_FEARED
cdef int SHORT_OF_QUORUM, MOVE_COST, KEEP_IN_MOVEMENTS, KEEP_IN_VOTE, THREAT

@cython.locals(due=native.word, districts=native.word, own=int)
cdef void survey(Table t, Choices n) noexcept nogil
cdef long long move_gain(Table t, Choices n, int move) noexcept nogil
@cython.locals(lacking=native.word, free=native.word, parties=native.word)
cdef int play_gain(Table t, Choices n, int card) noexcept nogil
cdef long long play_cost(Table t, Choices n, int card) noexcept nogil
@cython.locals(ends=native.word, best=int)
cdef int pick_gain(Table t, Choices n, int card, int party, int start) noexcept nogil
cdef int moved(Table t, int card, int party, int start) noexcept nogil
@cython.locals(mine=bint, own=int, before=int, strongest=int, parties=int)
cdef int shift_gain(Table t, Choices n, int party, int district, int count) noexcept nogil
cdef int prospect(Table t, int district, int own, int strongest, int parties) noexcept nogil
@cython.locals(own=bint)
cdef void survey_vote(Table t, Choices n) noexcept nogil
cdef long long vote_gain(Table t, Choices n, int card, int party) noexcept nogil
cdef int outlook(Table t, Choices n, int party, int strength) noexcept nogil
cdef int expected_result(Table t, Choices n, int party, int strength) noexcept nogil
cdef int doubt(Table t) noexcept nogil
cdef long long card_share(Table t, Choices n, int card) noexcept nogil
cdef int odds(long long lead, long long spread) noexcept nogil
