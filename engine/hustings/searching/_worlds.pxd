cimport cython
from hustings cimport _native as native
from hustings cimport codes as c
from hustings._position cimport Choices, CompiledPosition, CompiledSampler, Position

cdef long long SURE, CLOSE_CALL, FLOOR, HUGE


cdef class World:
    cdef readonly int seats
    cdef int seat, count, guide, policy_count, patience, rivals_patience
    cdef bint needs_gil, has_preferences, rivals_search, past_horizon
    cdef long long usual_lead
    cdef long long[::1] policies, moves, priors, scores, ranks, rewards

    cdef int deal(self, native.word seed) except -1 nogil
    cdef int list_moves(self) except -1 nogil
    cdef long long knowledge(self, bint with_hand) except -1 nogil
    cdef int suggest(self) except -1 nogil
    cdef int habit(self) except -1 nogil
    cdef int step(self, int move) except -1 nogil
    cdef long long play_out(self) except -1 nogil
    cdef int weigh(self) except -1 nogil
    cdef int playout_policy(self, native.word seed, int seat) noexcept nogil
    @cython.locals(total=cython.longlong)
    cdef void share_out(self) noexcept nogil
    @cython.locals(total=cython.longlong)
    cdef void reward(self) noexcept nogil
    @cython.locals(by_rank=cython.longlong)
    cdef long long pair_reward(self, int seat, int rival) noexcept nogil


cdef class CompiledWorld(World):
    cdef CompiledSampler sampler
    cdef CompiledPosition position
    cdef int[c.MAX_SEATS] by_seat
    cdef bint all_random
    cdef int first_period
    cdef Choices legal
    cdef long long[c.MAX_LEGAL] worths

    cdef int deal(self, native.word seed) except -1 nogil
    cdef int list_moves(self) except -1 nogil
    cdef long long knowledge(self, bint with_hand) except -1 nogil
    cdef int suggest(self) except -1 nogil
    cdef int habit(self) except -1 nogil
    cdef int step(self, int move) except -1 nogil
    cdef long long play_out(self) except -1 nogil
    cdef int weigh(self) except -1 nogil


cdef class PlainWorld(World):
    cdef object imagine, look_at_clock, chance
    cdef Position position
    cdef long long[::1] by_seat

    cdef int deal(self, native.word seed) except -1 nogil
    cdef int list_moves(self) except -1 nogil
    cdef long long knowledge(self, bint with_hand) except -1 nogil
    cdef int suggest(self) except -1 nogil
    cdef int step(self, int move) except -1 nogil
    cdef long long play_out(self) except -1 nogil
    cdef int note_seat(self) except -1
    cdef long long play_to_end(self) except -1
