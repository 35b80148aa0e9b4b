"""Election's `greedy` policy: bring about elections that its party is likely to win, and spend cards where they count.

It reads the mover's own party, hand and votes, and public facts, and takes every figure from the edition. Gains are
whole thousandths of a point of worth, so that it plays alike on every machine. The weights were found as
`quick`'s were. `n` holds the legal moves and a survey's notes, whose places `codes` names.
"""

from hustings import _native as native
from hustings._position import Choices
from hustings.election import _quick as quick
from hustings.election import _rules as rules
from hustings.election import codes as c
from hustings.election._table import Table

SURE = 1000
"""A chance is out of this."""

# Before a vote, in hundredths of a militant.
HEAD_START = 0
"""What choosing the ground is worth."""
MILITANT_SPREAD = 66
"""The lead that wins three elections in four."""

# During a vote, in hundredths of an average card.
RIVAL_VOTE = 111
"""What a face-down card is taken to be."""
DOUBT_PER_VOTE = 29
DOUBT_PER_CARD = 66
"""For each card that a rival may yet lay, up to `CARDS_FEARED`."""
CARDS_FEARED = 3

# Percentages.
SHORT_OF_QUORUM = 8
"""How much of its promise a district keeps while it lacks one party."""
MOVE_COST = 7
"""Of an average district: the least that moving militants must gain, once there is an election to keep cards for."""
KEEP_IN_MOVEMENTS = 230
"""Of a card's share in the elections due: what spending it now is taken to cost."""
KEEP_IN_VOTE = 28
THREAT = 20
"""Of a win: the most that it can hurt to see the wrong party win instead."""


def survey(t: Table, n: Choices) -> None:
    """Note the mover's prospects, and what it has at stake in this round's elections besides any in hand."""
    due = rules.due_elections(t)
    if t.phase == c.VOTING:
        due &= ~native.bit(t.district)
    n.notes[c.STAKE] = n.notes[c.HELD] = 0
    districts = due if t.phase == c.VOTING else t.look.whole_map & ~t.decided
    while districts:
        district = native.lowest_bit(districts)
        districts &= districts - 1
        quick.note_strongest(t, n, district)
        own = t.militants[t.backs[t.seat] * t.look.districts + district]
        now = prospect(t, district, own, n.notes[c.STRONGEST + district], t.party_count[district])
        n.notes[c.PROSPECT + district] = now
        n.notes[c.HELD] |= native.bit(district) * (own > 0)
        n.notes[c.STAKE] += now * (due >> district & 1)
    if t.phase == c.VOTING:
        survey_vote(t, n)


def move_gain(t: Table, n: Choices, move: int) -> int:
    """Return what a legal move gains, where `pass` gains nothing."""
    verb = t.look.verb[move]
    target = t.look.first_target[move]
    if verb == c.PLAY:
        return play_gain(t, n, target) - play_cost(t, n, target)
    if verb == c.PICK:
        return pick_gain(t, n, t.playing, target, t.look.second_target[move])
    if verb == c.SEND:
        return shift_gain(t, n, t.picked, target, moved(t, t.playing, t.picked, t.district))
    if verb == c.CALL:
        return n.notes[c.PROSPECT + target]
    if verb == c.VOTE:
        return vote_gain(t, n, target, t.look.second_target[move])
    return 0


# Movements


def play_gain(t: Table, n: Choices, card: int) -> int:
    """Return the most that a card can gain by moving militants."""
    best = 0
    lacking = n.notes[c.HELD] & ~t.quorate
    free = t.look.whole_map & ~rules.waiting(t)
    while free:
        district = native.lowest_bit(free)
        free &= free - 1
        parties = t.present[district]
        # Moving another party gains only if it leaves a district of the mover's, or helps one to its quorum.
        if not (n.notes[c.HELD] >> district & 1 or t.look.in_reach[card * c.MAX_DISTRICTS + district] & lacking):
            parties &= native.bit(t.backs[t.seat])
        while parties:
            best = max(best, pick_gain(t, n, card, native.lowest_bit(parties), district))
            parties &= parties - 1
    return best


def play_cost(t: Table, n: Choices, card: int) -> int:
    """Return what is lost by not keeping a card to vote with."""
    if not rules.due_elections(t):
        return 0
    return (MOVE_COST * t.look.mean_worth + KEEP_IN_MOVEMENTS * card_share(t, n, card)) // 100


def pick_gain(t: Table, n: Choices, card: int, party: int, start: int) -> int:
    """Return the most that a card can gain by moving those militants."""
    count = moved(t, card, party, start)
    reach = t.look.in_reach[card * c.MAX_DISTRICTS + start]
    ends = reach & ~t.decided if party == t.backs[t.seat] else reach & n.notes[c.HELD]
    best = 0 if ends != reach else -(1 << 30)
    while ends:
        best = max(best, shift_gain(t, n, party, native.lowest_bit(ends), count))
        ends &= ends - 1
    return best + shift_gain(t, n, party, start, -count)


def moved(t: Table, card: int, party: int, start: int) -> int:
    """Return how many militants the card would move."""
    return t.militants[party * t.look.districts + start] if t.look.moves_all[card] else 1


def shift_gain(t: Table, n: Choices, party: int, district: int, count: int) -> int:
    """Return what the mover gains if that many of a party enter a district, or leave it."""
    mine = party == t.backs[t.seat]
    if t.decided >> district & 1 or not (mine or n.notes[c.HELD] >> district & 1):
        return 0
    own = t.militants[t.backs[t.seat] * t.look.districts + district] + count * mine
    before = t.militants[party * t.look.districts + district]
    strongest = n.notes[c.STRONGEST + district]
    if not mine:
        strongest = max(before + count, n.notes[c.SECOND + district] if before == strongest else strongest)
    parties = t.party_count[district] + (before == 0) - (before + count == 0)
    return prospect(t, district, own, strongest, parties) - n.notes[c.PROSPECT + district]


def prospect(t: Table, district: int, own: int, strongest: int, parties: int) -> int:
    """Return what the mover can expect from an open district, with those militants and that many parties there."""
    if own == 0:
        return 0
    promise = t.look.worth[district] * odds(100 * (own - strongest) + HEAD_START, MILITANT_SPREAD)
    lacking = t.look.quorum - parties
    return promise if lacking <= 0 else promise * SHORT_OF_QUORUM // (100 * lacking * lacking)


# Elections


def survey_vote(t: Table, n: Choices) -> None:
    """Note each party's likely votes, which start at 1 so that militants break a tie, and how things stand."""
    for party in range(t.look.parties):
        n.notes[c.VOTES + party] = 1
    for laid in range(t.vote_count):
        own = t.vote_seat[laid] == t.seat
        n.notes[c.VOTES + t.vote_party[laid]] += t.look.strength[t.vote_card[laid]] if own else RIVAL_VOTE
    n.notes[c.DOUBT] = doubt(t)
    n.notes[c.OUTLOOK] = outlook(t, n, c.NONE, 0)


def vote_gain(t: Table, n: Choices, card: int, party: int) -> int:
    """Return what laying a card gains here, less what it might have gained in a later election."""
    gain = outlook(t, n, party, t.look.strength[card]) - n.notes[c.OUTLOOK]
    return t.look.worth[t.district] * gain - KEEP_IN_VOTE * card_share(t, n, card) // 100


def outlook(t: Table, n: Choices, party: int, strength: int) -> int:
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
        result = expected_result(t, n, other, strength * (other == party))
        if leader == c.NONE or result > to_beat:
            leader, to_beat = other, result
    chance = 0
    if t.present[t.district] & native.bit(mine):
        chance = odds(expected_result(t, n, mine, strength * (mine == party)) - to_beat, n.notes[c.DOUBT])
    # The party that has won most is the likeliest to have a backer, and to beat the mover's.
    harm = THREAT * t.worth_won[leader] // (1 + t.worth_won[leader] + t.worth_won[mine])
    return chance - (SURE - chance) * harm // 100


def expected_result(t: Table, n: Choices, party: int, strength: int) -> int:
    """Return a party's likely result with that much more on it."""
    return (n.notes[c.VOTES + party] + strength) * t.militants[party * t.look.districts + t.district]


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


def card_share(t: Table, n: Choices, card: int) -> int:
    """Return the card's share of what the mover has at stake in this round's other elections."""
    if card == t.look.joker:
        return 0
    return n.notes[c.STAKE] * abs(t.look.strength[card]) // (100 * t.hand_size[t.seat])


def odds(lead: int, spread: int) -> int:
    """Return the chance, out of `SURE`, that a lead holds. It is even with no lead, and 3 in 4 at `spread`."""
    return SURE * (abs(lead) + spread + lead) // (2 * (abs(lead) + spread))
