cimport cython
from hustings cimport _native as native
from hustings.election cimport codes as c


@cython.final
cdef class Worths:
    cdef int[3 * c.LEADS] chance
    cdef int[c.KINDS] strength, scarcity
    cdef int mean_worth, card_edge, idle_cost, move_cost, keep_in_movements, keep_in_vote, absent, call
    cdef int rival_vote, standing, own_to_come, rivals_to_come, backed_to_come, doubt, doubt_per_vote, doubt_per_card
    cdef int harm, harm_if_backed, harm_per_worth, joker_cost, vote_cost
    cdef int strength_edge, boldness
