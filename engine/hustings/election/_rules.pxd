cimport cython
from hustings cimport _native as native
from hustings cimport codes as engine
from hustings.election cimport codes as c
from hustings.election._table cimport Table

cdef void play(Table t, int move) noexcept nogil
cdef void place_militants(Table t) noexcept nogil
cdef void begin_round(Table t) noexcept nogil
cdef void deal_cards(Table t) noexcept nogil
@cython.locals(card=int, place=int)
cdef int random_undealt(Table t) noexcept nogil
cdef int take_undealt(Table t, int card) noexcept nogil
cdef void play_card(Table t, int card) noexcept nogil
cdef void pick_militants(Table t, int party, int district) noexcept nogil
cdef void send_militants(Table t, int district) noexcept nogil
@cython.locals(changed=bint)
cdef void add_militants(Table t, int party, int district, int count) noexcept nogil
cdef native.word waiting(Table t) noexcept nogil
@cython.locals(free=native.word)
cdef bint can_pick(Table t) noexcept nogil
cdef void end_turn(Table t) noexcept nogil
cdef native.word due_elections(Table t) noexcept nogil
cdef void next_election(Table t) noexcept nogil
cdef void call_election(Table t, int district) noexcept nogil
cdef void vote(Table t, int card, int party) noexcept nogil
cdef void leave_election(Table t) noexcept nogil
cdef void next_voter(Table t) noexcept nogil
@cython.locals(total=int)
cdef int votes_for(Table t, int party) noexcept nogil
@cython.locals(winner=int, best_result=int, most_militants=int, standing=native.word)
cdef int count_votes(Table t) noexcept nogil
cdef void close_election(Table t) noexcept nogil
cdef void seat_representative(Table t, int party, int district) noexcept nogil
cdef void clear_votes(Table t) noexcept nogil
cdef void end_round(Table t) noexcept nogil
cdef void take_from_hand(Table t, int card) noexcept nogil
cdef void add_to_hand(Table t, int seat, int card) noexcept nogil
cdef int next_seat(Table t) noexcept nogil
