from hustings._position cimport Choices
from hustings.london cimport _pieces as pieces
from hustings.london cimport _scoring as scoring
from hustings.london cimport codes as c
from hustings.london._table cimport Table

cdef int PRESTIGE, POUND, LOAN, POVERTY, IN_ARREARS, LATE_POVERTY, RUN_PENALTY, CARD, ABILITY
cdef int RUN_BONUS, CARDS_BETWEEN_RUNS, HAND, TAKE_ABOVE

cdef int choose(Table t, Choices legal) noexcept nogil
cdef long long move_worth(Table t, int move) noexcept nogil
cdef long long play_worth(Table t, int card) noexcept nogil
cdef long long discard_worth(Table t, int card) noexcept nogil
cdef long long borough_worth(Table t, int borough) noexcept nogil
cdef long long run_worth(Table t) noexcept nogil
cdef long long card_worth(Table t, int card) noexcept nogil
cdef long long face_up_worth(Table t, int card) noexcept nogil
cdef long long activation_worth(Table t, int card) noexcept nogil
cdef long long effects_worth(Table t, int owner) noexcept nogil
cdef long long abilities_worth(Table t, int owner) noexcept nogil
cdef long long cheapest_place(Table t) noexcept nogil
cdef long long stack_cost(Table t) noexcept nogil
cdef long long spending(Table t, int price) noexcept nogil
cdef long long poverty_price(Table t) noexcept nogil
cdef long long relief_worth(Table t, int relief) noexcept nogil
cdef long long draws_worth(Table t, int cards) noexcept nogil
cdef int runs_left(Table t) noexcept nogil
