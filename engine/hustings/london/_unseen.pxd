cimport cython
from hustings cimport _native as native
from hustings.london cimport codes as c
from hustings.london._reading cimport Reading
from hustings.london._table cimport Lookup


@cython.final
cdef class Unseen:
    cdef Lookup look
    cdef int[c.MAX_CARDS] pool
    cdef unsigned char[c.MAX_CARDS] cards, drawn
    cdef unsigned char[3 * c.MAX_CARDS] grouped
    cdef int[c.LAYERS + 2] group_end
    cdef int[c.LAYERS] layer_start
    cdef int count, group_count, needed_colour, layers, drawn_count

    cdef int _fill(self, Reading seen) except -1
    @cython.locals(colour=int)
    cdef int _find_needed_colour(self, Reading seen) except -1
    cdef void _fill_layers(self, int deck_size) noexcept
    cdef void _fill_layer(self, int layer, int place, int end) noexcept
    @cython.locals(at=int)
    cdef void _fill_the_rest(self) noexcept
    cdef int _group_layer(self, int at, int layer) noexcept
    cdef int _group_loose(self, int at, int most) noexcept
    cdef int _end_group(self, int at) noexcept
