cimport cython
from hustings cimport _native as native
from hustings cimport codes as engine
from hustings.london cimport _pieces as pieces
from hustings.london cimport codes as c
from hustings.london._table cimport Table

cdef void play(Table t, int move) noexcept nogil
cdef void repay(Table t) noexcept nogil
cdef void draw(Table t) noexcept nogil
cdef void take(Table t, int card) noexcept nogil
cdef void after_draw(Table t) noexcept nogil
@cython.locals(matches=bint)
cdef void discard(Table t, int card) noexcept nogil
cdef void pay(Table t, int seat, int price) noexcept nogil
cdef void carry_on(Table t) noexcept nogil
cdef void develop(Table t, int card) noexcept nogil
cdef void pay_for_building(Table t, int fee) noexcept nogil
cdef void place_building(Table t, int covered) noexcept nogil
cdef void buy_land(Table t, int borough) noexcept nogil
cdef void run_city(Table t) noexcept nogil
cdef void activate(Table t, int card) noexcept nogil
cdef void use_building(Table t) noexcept nogil
cdef void flip(Table t, int card) noexcept nogil
cdef void use_borough(Table t) noexcept nogil
cdef void finish_run(Table t) noexcept nogil
cdef void draw_three(Table t) noexcept nogil
cdef void finish_action(Table t) noexcept nogil
cdef void end_turn(Table t) noexcept nogil
cdef void apply_effects(Table t, int owner) noexcept nogil
cdef void house_paupers(Table t, int most) noexcept nogil
cdef void burden_rivals(Table t, int kind, int amount) noexcept nogil
