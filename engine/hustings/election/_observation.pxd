cimport cython
from hustings cimport _native as native
from hustings._position cimport CompiledPosition
from hustings.election cimport _position as election
from hustings.election cimport _rules as rules
from hustings.election cimport codes as c
from hustings.election._table cimport Lookup, Table
from hustings.encoding._compiled cimport CompiledEncoding


cdef class ElectionEncoding(CompiledEncoding):
    cdef public int phase, round, caller, has_played, idle_turns, playing, picked, district
    cdef public int hand, party, hand_size, spent, passed, votes, own_votes
    cdef public int militants, representatives, due, tied, worth_won, districts_won

    cdef void write(self, CompiledPosition position, int viewer, float* out) noexcept nogil
    cdef void deal(self, CompiledPosition position, native.word seed) noexcept nogil
    cdef void _write_turn(self, Table t, int viewer, float* out) noexcept nogil
    @cython.locals(due=native.word)
    cdef void _write_map(self, Table t, float* out) noexcept nogil
    cdef void _write_player(self, Table t, int seat, int viewer, float* out) noexcept nogil
    cdef void _write_votes(self, Table t, int viewer, float* out) noexcept nogil


@cython.locals(unbacked=native.word, rest=native.word)
cdef void draw_parties(Table t, native.word seed) noexcept nogil
