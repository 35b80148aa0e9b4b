cimport cython
from hustings cimport _native as native
from hustings._position cimport CompiledPosition
from hustings.encoding._compiled cimport CompiledEncoding
from hustings.london cimport _position as london
from hustings.london cimport codes as c
from hustings.london._table cimport Lookup, Table


cdef class LondonEncoding(CompiledEncoding):
    cdef public int phase, action, round, turns_left, deck_size, draws, free_builds, borough_used
    cdef public int building, using, hand, top_row, bottom_row, gone, market
    cdef public int money, loans, poverty, prestige, hand_size
    cdef public int shown, face_up, busy, face_down, covered, boroughs, latest_borough
    cdef int[4] layer_start

    cdef void write(self, CompiledPosition position, int viewer, float* out) noexcept nogil
    cdef void deal(self, CompiledPosition position, native.word seed) noexcept nogil
    cdef void _write_turn(self, Table t, int viewer, float* out) noexcept nogil
    @cython.locals(for_sale=native.word)
    cdef void _write_table(self, Table t, int viewer, float* out) noexcept nogil
    cdef void _write_player(self, Table t, int seat, int viewer, float* out) noexcept nogil
    cdef void _shuffle(self, Table t, native.word stream) noexcept nogil


cdef native.word shuffle(unsigned char* pile, int start, int end, native.word stream) noexcept nogil
