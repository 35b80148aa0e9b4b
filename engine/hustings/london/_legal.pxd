cimport cython
from hustings cimport _native as native
from hustings._position cimport Choices
from hustings.london cimport _pieces as pieces
from hustings.london cimport codes as c
from hustings.london._table cimport Table

cdef void find_legal(Table t, Choices out) noexcept nogil
cdef bint depends_on_hidden_cards(Table t) noexcept nogil
cdef void opening(Table t, Choices out) noexcept nogil
cdef void draws(Table t, Choices out) noexcept nogil
cdef void actions(Table t, Choices out) noexcept nogil
@cython.locals(any_colour=bint, needs_no_match=bint, paid_for=native.word, seat=Py_ssize_t, word=Py_ssize_t)
cdef void plays(Table t, Choices out) noexcept nogil
@cython.locals(cards=native.word, word=Py_ssize_t)
cdef void discards(Table t, Choices out, bint any_colour) noexcept nogil
cdef void places(Table t, Choices out) noexcept nogil
cdef void activations(Table t, Choices out) noexcept nogil
cdef void flips(Table t, Choices out) noexcept nogil
@cython.locals(spent=int)
cdef int spent_stacks(Table t) noexcept nogil
cdef native.word card_at(Table t, Py_ssize_t word, Py_ssize_t slot) noexcept nogil
cdef native.word in_hand(Table t, Py_ssize_t word) noexcept nogil
@cython.locals(cards=native.word)
cdef native.word face_up(Table t, Py_ssize_t word) noexcept nogil
cdef void offer(Choices out, int move, bint allowed) noexcept nogil
cdef void offer_cards(Table t, Choices out, int verb, Py_ssize_t word, native.word cards) noexcept nogil
cdef void offer_bits(Choices out, int first, native.word bits) noexcept nogil
