cimport cython
from hustings cimport _native as native
from hustings._position cimport Choices
from hustings.election cimport _rules as rules
from hustings.election cimport codes as c
from hustings.election._table cimport Table

cdef void weigh(Table t, Choices n, long long* worths) noexcept nogil
cdef void survey(Table t, Choices n) noexcept nogil
cdef long long move_gain(Table t, Choices n, int move) noexcept nogil
@cython.locals(rivals_cards=int, strongest=int, second=int)
cdef void survey_map(Table t, Choices n) noexcept nogil
@cython.locals(own=cython.longlong, unseen=cython.longlong, unseen_count=int, held=int, left=int)
cdef long long hand_lead(Table t, int rivals_cards) noexcept nogil
@cython.locals(strongest=int, second=int, parties=native.word)
cdef void note_strongest(Table t, Choices n, int district) noexcept nogil
cdef long long prospect(Table t, Choices n, int district, int own, int strongest, int parties) noexcept nogil
@cython.locals(parties=int)
cdef long long own_gain(Table t, Choices n, int district, int count) noexcept nogil
@cython.locals(strongest=int, parties=int)
cdef long long other_gain(Table t, Choices n, int party, int district, int count) noexcept nogil
@cython.locals(best=cython.longlong)
cdef long long play_gain(Table t, Choices n, int card) noexcept nogil
@cython.locals(best=cython.longlong)
cdef long long pick_gain(Table t, Choices n, int card, int party, int start) noexcept nogil
cdef long long send_gain(Table t, Choices n, int district) noexcept nogil
cdef int moved(Table t, int card, int party, int start) noexcept nogil
@cython.locals(top=cython.longlong, parties=native.word, backed=native.word, spread=cython.longlong, feared=int, has_votes=bint)
cdef void survey_vote(Table t, Choices n) noexcept nogil
cdef long long weight(Choices n, long long result) noexcept nogil
cdef long long vote_gain(Table t, Choices n, int card, int party) noexcept nogil
@cython.locals(stake=cython.longlong)
cdef long long share_of_stake(Table t) noexcept nogil
