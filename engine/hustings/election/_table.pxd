cimport cython
from hustings cimport _native as native
from hustings._position cimport CompiledPosition
from hustings.election cimport codes as c
from hustings.election._worths cimport Worths


@cython.final
cdef class Lookup:
    cdef Worths worths
    cdef readonly tuple card_keys, party_keys, district_keys
    cdef readonly dict card_ids, pack_ids, party_ids, district_ids

    cdef int players, parties, districts, joker, pack_size, share, quorum, max_rounds, mean_worth
    cdef native.word whole_map, must_wait
    cdef native.word[c.MAX_DISTRICTS * c.GROUP_WORDS] groups_in

    cdef int[c.VERBS] first_move
    cdef unsigned char[c.MAX_MOVES] verb, first_target, second_target

    cdef int[c.KINDS] value, strength
    cdef unsigned char[c.KINDS] copies, moves_all
    cdef native.word[c.MAX_KINDS * c.MAX_DISTRICTS] in_reach

    cdef int[c.MAX_DISTRICTS] worth
    cdef unsigned char[c.MAX_GROUPS] starting_militants
    cdef int[c.MAX_PARTIES] party_size


@cython.final
cdef class Packs:
    cdef unsigned char[c.MAX_ROUNDS * c.MAX_CARDS] card


cdef class Table(CompiledPosition):
    cdef Lookup look
    cdef Packs packs
    cdef native.word stream

    cdef int phase, round, caller, has_played, idle_turns
    cdef int playing, picked, district

    cdef unsigned char[c.MAX_SEATS] backs, hand_size
    cdef unsigned char[c.MAX_SEATS * c.KINDS] hand, spent
    cdef unsigned char[c.KINDS] undealt
    cdef int undealt_count

    cdef unsigned char[c.MAX_GROUPS] militants
    cdef native.word[c.GROUP_WORDS] groups
    cdef unsigned short[c.MAX_DISTRICTS] present
    cdef unsigned char[c.MAX_DISTRICTS] party_count, representative
    cdef native.word quorate, decided, tied
    cdef int[c.MAX_PARTIES] worth_won
    cdef unsigned char[c.MAX_PARTIES] districts_won

    cdef unsigned char[c.MAX_VOTES] vote_seat, vote_party, vote_card
    cdef int vote_count
    cdef native.word passed
