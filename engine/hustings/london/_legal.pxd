cimport cython
from hustings cimport _native as native
from hustings._position cimport Choices
from hustings.london cimport _pieces as pieces
from hustings.london cimport codes as c
from hustings.london._table cimport Table

cdef void list_legal(Table t, Choices out) noexcept nogil
cdef bint depends_on_hidden_cards(Table t) noexcept nogil
cdef void opening(Table t, Choices out) noexcept nogil
cdef void draws(Table t, Choices out) noexcept nogil
cdef void actions(Table t, Choices out) noexcept nogil
@cython.locals(any_colour=bint, needs_no_match=bint, paid_for=bint, playable=bint)
cdef void plays(Table t, Choices out) noexcept nogil
@cython.locals(fits=bint)
cdef void discards(Table t, Choices out, bint any_colour) noexcept nogil
@cython.locals(spent=bint)
cdef void places(Table t, Choices out) noexcept nogil
@cython.locals(can_pay=bint)
cdef void activations(Table t, Choices out) noexcept nogil
cdef void flips(Table t, Choices out) noexcept nogil
cdef void offer(Choices out, int move, bint allowed) noexcept nogil
cdef void mark(Choices out, int card, bint allowed) noexcept nogil
cdef void offer_marked(Table t, Choices out, int verb) noexcept nogil
cdef void offer_bits(Choices out, int first, native.word bits) noexcept nogil
