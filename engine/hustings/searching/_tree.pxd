cimport cython
from hustings cimport _native as native
from hustings cimport codes as c
from hustings.searching._tables cimport Edges, Nodes
from hustings.searching._worlds cimport World

cdef int DEPTH, DOUBT


@cython.final
cdef class Tree:
    cdef World world
    cdef Nodes nodes
    cdef Edges edges
    cdef native.word seed, stream
    cdef int searcher, root_count
    cdef bint guided
    cdef long long exploration, reward_count, reward_total, reward_squares, curiosity
    cdef readonly long long simulations, moves_simulated
    cdef long long[::1] offered, trail, path, movers, depth, world_seed, leaf

    cpdef run(self, long long count)
    cdef int _simulate(self, long long count) except -1 nogil
    cdef int _descend(self, int lane) except -1 nogil
    @cython.locals(within_reach=bint)
    cdef bint _goes_on(self, int lane) noexcept nogil
    cdef int _make(self, int lane, long long move, long long edge) except -1 nogil
    @cython.locals(own=bint)
    cdef int _ready(self, int lane) except -1 nogil
    @cython.locals(before=cython.longlong)
    cdef bint _offer(self, long long node, bint weighed) except -1 nogil
    @cython.locals(visits=cython.longlong, total=cython.longlong, best_score=cython.longlong)
    cdef long long _select(self, int count) noexcept nogil
    cdef int _play_out(self, int lane) except -1 nogil
    cdef void _back_up(self, int lane) noexcept nogil
    cdef void _note_spread(self) noexcept nogil
    cpdef forget(self, int lane)
    cpdef find_leaf(self, int lane)
    cpdef teach(self, int lane, object priors, object rewards)
    cdef int _return_to(self, int lane) except -1
