from hustings.london cimport codes as c
from hustings.london._table cimport Table

cdef void add_to_hand(Table t, int seat, int slot, int place) noexcept nogil
cdef int remove_from_hand(Table t, int card) noexcept nogil
cdef void add_to_board(Table t, int slot) noexcept nogil
cdef int remove_from_board(Table t, int card) noexcept nogil
cdef int oldest_stack(Table t, int place, int card) noexcept nogil
cdef void add_stack(Table t, int seat, int slot) noexcept nogil
cdef void cover_stack(Table t, int covered, int slot) noexcept nogil
cdef void count_building(Table t, int seat, int card, int sign) noexcept nogil
cdef void add_borough(Table t, int seat, int borough) noexcept nogil
cdef void _count_abilities(Table t, int seat, int owner, int sign) noexcept nogil
cdef int building_price(Table t, int card) noexcept nogil
cdef int borough_price(Table t, int borough) noexcept nogil
cdef int repayment_price(Table t, int seat) noexcept nogil
