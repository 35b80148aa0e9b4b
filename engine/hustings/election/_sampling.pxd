cimport cython
from hustings cimport _native as native
from hustings cimport codes as engine
from hustings.election cimport _rules as rules
from hustings.election cimport codes as c
from hustings.election._position cimport ElectionPosition
from hustings.election._table cimport Lookup, Table

cdef native.word APART


@cython.final
cdef class Sampler:
    cdef ElectionPosition known
    cdef unsigned char[c.MAX_SEATS] hidden, joker_hidden
    cdef native.word unbacked
    cdef int unbacked_count

    @cython.locals(t=ElectionPosition)
    cpdef ElectionPosition draw(self, native.word seed)
    cdef void _draw_parties(self, Table t) noexcept nogil
    cdef void _draw_cards(self, Table t, int seat) noexcept nogil
    cdef int _draw_card(self, Table t, bint is_joker) noexcept nogil
    cdef int _below(self, Table t, int limit) noexcept nogil
    cdef void _lay_out_player(self, int seat, object player, object party, object hand) except *
