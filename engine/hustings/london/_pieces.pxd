cimport cython
from hustings cimport _native as native
from hustings.london cimport codes as c
from hustings.london._table cimport Table

# Indices are as wide as a pointer, which spares widening each sum of them.
@cython.locals(card=Py_ssize_t)
cdef void add_to_hand(Table t, Py_ssize_t seat, Py_ssize_t slot, int place) noexcept nogil
@cython.locals(last_copy=bint)
cdef int remove_from_hand(Table t, Py_ssize_t card) noexcept nogil
@cython.locals(earlier=native.word, link=Py_ssize_t)
cdef Py_ssize_t _link_before(Table t, Py_ssize_t seat, Py_ssize_t card) noexcept nogil
cdef void add_to_board(Table t, Py_ssize_t slot) noexcept nogil
cdef void add_to_row(Table t, Py_ssize_t slot, bint top) noexcept nogil
cdef int remove_from_board(Table t, Py_ssize_t card) noexcept nogil
@cython.locals(copies=native.word)
cdef int _remove_from_row(Table t, unsigned char* row, int count, native.word* in_row, int card) noexcept nogil
cdef int oldest_stack(Table t, int place, Py_ssize_t card) noexcept nogil
cdef void add_stack(Table t, Py_ssize_t seat, Py_ssize_t slot) noexcept nogil
cdef void cover_stack(Table t, Py_ssize_t covered, Py_ssize_t slot) noexcept nogil
cdef void count_building(Table t, Py_ssize_t seat, Py_ssize_t card, int sign) noexcept nogil
cdef void add_borough(Table t, Py_ssize_t seat, Py_ssize_t borough) noexcept nogil
cdef void _count_abilities(Table t, Py_ssize_t seat, Py_ssize_t owner, int sign) noexcept nogil
cdef int building_price(Table t, Py_ssize_t card) noexcept nogil
cdef int borough_price(Table t, Py_ssize_t borough) noexcept nogil
cdef int repayment_price(Table t, Py_ssize_t seat) noexcept nogil
