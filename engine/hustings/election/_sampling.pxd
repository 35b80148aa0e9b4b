cimport cython
from hustings cimport _native as native
from hustings._position cimport CompiledPosition, CompiledSampler
from hustings.election cimport _rules as rules
from hustings.election cimport codes as c
from hustings.election._position cimport ElectionPosition
from hustings.election._reading cimport Reading
from hustings.election._table cimport Table

cdef int TRIES, LIKELY, RARE, JOKER_FOR_OWN, JOKER_FOR_ANOTHER
cdef native.word APART


cdef class Sampler(CompiledSampler):
    cdef ElectionPosition known
    cdef unsigned char[c.MAX_SEATS] hidden, joker_hidden
    cdef native.word unbacked
    cdef int unbacked_count, has_leanings, sincere
    cdef int[c.MAX_SEATS * c.MAX_PARTIES] leaning

    @cython.locals(t=ElectionPosition)
    cpdef CompiledPosition draw(self, native.word seed)
    cdef void redraw(self, CompiledPosition target, native.word seed) noexcept nogil
    @cython.final
    cdef void _deal(self, Table t, native.word seed) noexcept nogil
    @cython.locals(taken=native.word)
    @cython.final
    cdef void _draw_leanings(self, Table t) noexcept nogil
    @cython.locals(total=int, place=int, chosen=int)
    @cython.final
    cdef int _draw_leaning(self, Table t, int seat, native.word left_out) noexcept nogil
    @cython.final
    cdef void _draw_parties(self, Table t) noexcept nogil
    @cython.final
    cdef void _draw_cards(self, Table t, int seat) noexcept nogil
    @cython.locals(jokers=native.word, left=int, has_joker=int)
    @cython.final
    cdef void _draw_sincerely(self, Table t) noexcept nogil
    @cython.locals(own=bint, contested=bint, in_favour=int, against=int, total=int, place=int)
    @cython.final
    cdef int _draw_vote(self, Table t, int laid, int left, int has_joker) noexcept nogil
    @cython.final
    cdef int _draw_card(self, Table t, bint is_joker) noexcept nogil
    @cython.final
    cdef int _below(self, Table t, int limit) noexcept nogil
    @cython.locals(t=ElectionPosition)
    cdef int _lay_out(self, Reading seen) except -1
