cimport cython
from hustings cimport _native as native
from hustings._position cimport CompiledPosition, CompiledSampler
from hustings.london cimport _pieces as pieces
from hustings.london cimport codes as c
from hustings.london._position cimport LondonPosition
from hustings.london._reading cimport Reading
from hustings.london._table cimport Table
from hustings.london._unseen cimport Unseen

cdef int TRIES
cdef native.word APART


cdef class Sampler(CompiledSampler):
    cdef LondonPosition known
    cdef int first_hidden, needed_colour, group_count
    cdef unsigned char[c.MAX_SEATS] hidden
    cdef unsigned char[3 * c.MAX_CARDS] grouped
    cdef int[8] group_end

    @cython.locals(t=LondonPosition)
    cpdef CompiledPosition draw(self, native.word seed)
    cdef void redraw(self, CompiledPosition target, native.word seed) noexcept nogil
    @cython.locals(stream=native.word)
    @cython.final
    cdef void _deal(self, Table t, native.word seed) noexcept nogil
    @cython.final
    cdef native.word _shuffle_cards(self, Table t, native.word stream) noexcept nogil
    @cython.final
    cdef int _first_hidden_slot(self, int seat) noexcept nogil
    @cython.final
    cdef int _find_colour(self, Table t, int start, int end) noexcept nogil
    @cython.locals(t=LondonPosition)
    cdef int _lay_out(self, Reading seen, Unseen unseen) except -1
