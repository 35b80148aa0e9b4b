cimport cython
from hustings._position cimport Choices
from hustings.london cimport _pieces as pieces
from hustings.london cimport _scoring as scoring
from hustings.london cimport codes as c
from hustings.london._table cimport Table

cdef int choose(Table t, Choices legal) noexcept nogil
cdef void weigh(Table t, Choices legal, long long* worths) noexcept nogil
cdef int stage(Table t) noexcept nogil
cdef long long move_worth(Table t, int s, long long outlay, int move) noexcept nogil
cdef long long take_worth(Table t, int s, int card) noexcept nogil
@cython.locals(worth=cython.longlong, wrong=bint)
cdef long long discard_worth(Table t, int s, int card) noexcept nogil
cdef long long play_worth(Table t, int s, long long outlay, int card) noexcept nogil
cdef long long develop_bonus(Table t, int s) noexcept nogil
cdef long long borough_worth(Table t, int s, int borough) noexcept nogil
@cython.locals(worth=cython.longlong, burden=int)
cdef long long run_worth(Table t, int s) noexcept nogil
cdef long long use_worth(Table t, int s, int owner) noexcept nogil
cdef long long face_up_worth(Table t, int s, int owner) noexcept nogil
cdef long long cheapest_place(Table t, int s) noexcept nogil
cdef long long stack_cost(Table t, int s) noexcept nogil
cdef long long spending(Table t, int s, int price) noexcept nogil
cdef long long draws_worth(Table t, int s, int cards) noexcept nogil
