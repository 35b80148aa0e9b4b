cimport cython
from hustings cimport _native as native
from hustings._position cimport CompiledPosition
from hustings.london cimport codes as c
from hustings.london._worths cimport Worths


@cython.final
cdef class Lookup:
    cdef Worths worths
    cdef readonly object box
    cdef readonly tuple card_keys, borough_keys
    cdef readonly dict card_ids, borough_ids

    cdef int players, row_length, deck_size, kinds, boroughs, words
    cdef int starting_money, starting_hand, hand_limit, loan, repayment, unpaid_loan_penalty, money_per_prestige
    cdef int penalty_count, penalty_beyond, any_colour_fee, free_draw_rounds
    cdef int[c.MAX_PENALTIES] penalty

    cdef int[c.VERBS] first_move
    cdef unsigned char[c.MAX_MOVES] verb, target

    cdef unsigned char[c.MAX_CARDS] card_type, colour, has_activation, needs_card, flips
    cdef int[c.MAX_CARDS] fee, copies
    cdef int[c.LAYERS * c.MAX_CARDS] in_layer
    cdef int[c.LAYERS] layer_size
    cdef native.word[c.WORDS * c.SLOTS] just
    cdef native.word[c.WORDS * c.COLOURS] of_colour
    cdef native.word[c.WORDS] action_cards, buildings, usable, usable_with_no_card, stand_ins
    cdef native.word starting_market
    cdef unsigned char[c.MAX_BOROUGHS] bank, river
    cdef int[c.MAX_BOROUGHS] borough_draw, relief

    cdef int[c.OWNERS] cost, prestige, effect_count
    cdef int[c.OWNERS * c.ABILITIES] ongoing
    cdef unsigned char[c.OWNERS * c.MAX_EFFECTS] effect_kind, effect_per
    cdef short[c.OWNERS * c.MAX_EFFECTS] effect_amount


cdef class Table(CompiledPosition):
    cdef Lookup look

    cdef int phase, action, round, turns_left
    cdef int in_play, draws, free_builds, borough_used

    cdef unsigned char[c.SLOTS] card, next, place
    cdef int drawn
    cdef unsigned char[c.MAX_ROW] top_row, bottom_row
    cdef int top_count, bottom_count
    cdef native.word[c.WORDS] in_top_row, in_bottom_row

    cdef unsigned char[c.MAX_BOROUGHS] borough_deck, sold, buyer
    cdef native.word market
    cdef int boroughs_left, sold_count

    cdef int[c.MAX_SEATS] money, loans, poverty, prestige, hand_size, latest_borough
    cdef native.word[c.MAX_SEATS * c.WORDS] held
    cdef unsigned char[c.MAX_SEATS * c.SIGNPOSTS] signpost
    cdef unsigned char[c.MAX_SEATS * c.COLOURS] in_hand
    cdef unsigned char[c.MAX_SEATS * c.COUNTS] counts
    cdef int[c.MAX_SEATS * c.ABILITIES] abilities
