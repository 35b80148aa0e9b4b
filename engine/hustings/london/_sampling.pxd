cimport cython
from hustings cimport _native as native
from hustings cimport codes as engine
from hustings.london cimport _pieces as pieces
from hustings.london cimport codes as c
from hustings.london._position cimport LondonPosition
from hustings.london._table cimport Lookup, Table

cdef int TRIES
cdef native.word APART


@cython.final
cdef class Sampler:
    cdef LondonPosition known
    cdef int first_hidden, needed_colour, group_count
    cdef unsigned char[c.MAX_SEATS] hidden
    cdef unsigned char[3 * c.MAX_CARDS] grouped
    cdef int[8] group_end

    @cython.locals(t=LondonPosition, stream=native.word)
    cpdef LondonPosition draw(self, native.word seed)
    cdef native.word _shuffle_cards(self, Table t, native.word stream) noexcept nogil
    cdef int _first_hidden_slot(self, int seat) noexcept nogil
    cdef int _find_colour(self, Table t, int start, int end) noexcept nogil
    cdef int _put(self, int card, int place) except -1
