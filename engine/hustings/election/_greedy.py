"""Election's `greedy` policy: bring about elections that its party is likely to win, and spend cards where they count.

It reads the mover's own party, hand and votes, and public facts, and takes every figure from the edition. Gains are
whole thousandths of a point of worth, so that it plays alike on every machine. The weights were found by
hill-climbing in self-play.
"""

from hustings import _native as native
from hustings._position import Choices
from hustings.election import _rules as rules
from hustings.election import codes as c
from hustings.election._table import Table

SURE = 1000
"""A chance is out of this."""

# Before a vote, in hundredths of a militant.
HEAD_START = 20
"""What choosing the ground is worth."""
MILITANT_SPREAD = 82
"""The lead that wins three elections in four."""

# During a vote, in hundredths of an average card.
RIVAL_VOTE = 104
"""What a face-down card is taken to be."""
DOUBT_PER_VOTE = 33
DOUBT_PER_CARD = 52
"""For each card that a rival may yet lay, up to `CARDS_FEARED`."""
CARDS_FEARED = 3

# Percentages.
SHORT_OF_QUORUM = 9
"""How much of its promise a district keeps while it lacks one party."""
MOVE_COST = 13
"""Of an average district: the least that moving militants must gain, once there is an election to keep cards for."""
KEEP_IN_MOVEMENTS = 214
"""Of a card's share in the elections due: what spending it now is taken to cost."""
KEEP_IN_VOTE = 27
THREAT = 21
"""Of a win: the most that it can hurt to see the wrong party win instead."""


def choose(t: Table, legal: Choices) -> int:
    """Return the move that gains most. Of several alike it is the first, and so `pass` if that is one."""
    best = 0
    best_gain = move_gain(t, legal.moves[0])
    for index in range(1, legal.count):
        gain = move_gain(t, legal.moves[index])
        if gain > best_gain:
            best, best_gain = index, gain
    return legal.moves[best]


def move_gain(t: Table, move: int) -> int:
    """Return what a legal move gains, where `pass` gains nothing."""
    verb = t.look.verb[move]
    target = t.look.first_target[move]
    if verb == c.PLAY:
        return play_gain(t, target) - play_cost(t, target)
    if verb == c.PICK:
        return pick_gain(t, t.playing, target, t.look.second_target[move])
    if verb == c.SEND:
        return shift_gain(t, t.picked, target, moved(t, t.playing, t.picked, t.district))
    if verb == c.CALL:
        return prospect(t, target, c.NONE, 0)
    if verb == c.VOTE:
        return vote_gain(t, target, t.look.second_target[move])
    return 0


# Movements


def play_gain(t: Table, card: int) -> int:
    """Return the most that a card can gain by moving militants."""
    best = 0
    for district in range(t.look.districts):
        parties = t.present[district]
        while parties:
            best = max(best, pick_gain(t, card, native.lowest_bit(parties), district))
            parties &= parties - 1
    return best


def play_cost(t: Table, card: int) -> int:
    """Return what is lost by not keeping a card to vote with."""
    if not rules.due_elections(t):
        return 0
    return (MOVE_COST * t.look.mean_worth + KEEP_IN_MOVEMENTS * card_share(t, card)) // 100


def pick_gain(t: Table, card: int, party: int, start: int) -> int:
    """Return the most that a card can gain by moving those militants."""
    count = moved(t, card, party, start)
    ends = t.look.in_reach[card * c.MAX_DISTRICTS + start]
    best = shift_gain(t, party, native.lowest_bit(ends), count)
    ends &= ends - 1
    while ends:
        best = max(best, shift_gain(t, party, native.lowest_bit(ends), count))
        ends &= ends - 1
    return best + shift_gain(t, party, start, -count)


def moved(t: Table, card: int, party: int, start: int) -> int:
    """Return how many militants the card would move."""
    return t.militants[party * t.look.districts + start] if t.look.moves_all[card] else 1


def shift_gain(t: Table, party: int, district: int, count: int) -> int:
    """Return what the mover gains if that many of a party enter a district, or leave it."""
    mine = t.backs[t.seat]
    if t.decided & native.bit(district) or not (party == mine or t.present[district] & native.bit(mine)):
        return 0
    return prospect(t, district, party, count) - prospect(t, district, party, 0)


def prospect(t: Table, district: int, party: int, count: int) -> int:
    """Return what the mover can expect from an open district, if `count` more of that party stood there."""
    own = 0
    strongest = 0
    parties = 0
    for each in range(t.look.parties):
        militants = t.militants[each * t.look.districts + district] + (count if each == party else 0)
        parties += militants > 0
        if each == t.backs[t.seat]:
            own = militants
        else:
            strongest = max(strongest, militants)
    if own == 0:
        return 0
    promise = t.look.worth[district] * odds(100 * (own - strongest) + HEAD_START, MILITANT_SPREAD)
    lacking = t.look.quorum - parties
    return promise if lacking <= 0 else promise * SHORT_OF_QUORUM // (100 * lacking * lacking)


# Elections


def vote_gain(t: Table, card: int, party: int) -> int:
    """Return what laying a card gains here, less what it might have gained in a later election."""
    gain = outlook(t, party, t.look.strength[card]) - outlook(t, party, 0)
    return t.look.worth[t.district] * gain - KEEP_IN_VOTE * card_share(t, card) // 100


def outlook(t: Table, party: int, strength: int) -> int:
    """Return the chance of winning this election with that much more on a party, less the harm of who else might."""
    mine = t.backs[t.seat]
    leader = c.NONE
    to_beat = 0
    others = t.present[t.district] & ~native.bit(mine)
    if not others:
        return SURE
    while others:
        other = native.lowest_bit(others)
        others &= others - 1
        result = expected_result(t, other, strength * (other == party))
        if leader == c.NONE or result > to_beat:
            leader, to_beat = other, result
    chance = 0
    if t.present[t.district] & native.bit(mine):
        chance = odds(expected_result(t, mine, strength * (mine == party)) - to_beat, doubt(t))
    # The party that has won most is the likeliest to have a backer, and to beat the mover's.
    harm = THREAT * t.worth_won[leader] // (1 + t.worth_won[leader] + t.worth_won[mine])
    return chance - (SURE - chance) * harm // 100


def expected_result(t: Table, party: int, strength: int) -> int:
    """Return a party's likely result with that much more on it. It starts at 1, so that militants break a tie."""
    votes = 1 + strength
    for laid in range(t.vote_count):
        if t.vote_party[laid] == party:
            votes += t.look.strength[t.vote_card[laid]] if t.vote_seat[laid] == t.seat else RIVAL_VOTE
    return votes * t.militants[party * t.look.districts + t.district]


def doubt(t: Table) -> int:
    """Return the lead that wins three elections in four, given the cards that the mover cannot see."""
    spread = 1
    for seat in range(t.look.players):
        if seat != t.seat and not t.passed & native.bit(seat):
            spread += DOUBT_PER_CARD * min(t.hand_size[seat], CARDS_FEARED)
    for laid in range(t.vote_count):
        if t.vote_seat[laid] != t.seat:
            spread += DOUBT_PER_VOTE
    return spread


def card_share(t: Table, card: int) -> int:
    """Return the card's share of what the mover has at stake in this round's other elections."""
    if card == t.look.joker:
        return 0
    due = rules.due_elections(t)
    stake = 0
    while due:
        district = native.lowest_bit(due)
        due &= due - 1
        if district != t.district:
            stake += prospect(t, district, c.NONE, 0)
    return stake * abs(t.look.strength[card]) // (100 * t.hand_size[t.seat])


def odds(lead: int, spread: int) -> int:
    """Return the chance, out of `SURE`, that a lead holds. It is even with no lead, and 3 in 4 at `spread`."""
    return SURE * (abs(lead) + spread + lead) // (2 * (abs(lead) + spread))
