cimport cython
from hustings cimport _native as native
from hustings cimport codes as c
from hustings._position cimport CompiledSampler
from hustings.networks cimport vectors
from hustings.networks._player cimport Player
from hustings.searching._worlds cimport CompiledWorld

cdef float SHARPNESS


cdef class NetworkWorld(CompiledWorld):
    cdef Player player
    cdef int turns, searcher, returns
    cdef bint plays_rivals

    cdef int deal(self, native.word seed) except -1 nogil
    cdef int weigh(self) except -1 nogil
    cdef int habit(self) except -1 nogil
    cdef int step(self, int move) except -1 nogil
    @cython.locals(made=int, value=double)
    cdef long long play_out(self) except -1 nogil
