"""Which moves Election allows now. Rule numbers are those of `docs/election.md`."""

from hustings import _native as native
from hustings._position import Choices
from hustings.election import _rules as rules
from hustings.election import codes as c
from hustings.election._table import Table


def find_legal(t: Table, out: Choices) -> None:
    """Write the legal moves, ascending."""
    out.count = out.runs = 0
    if t.phase == c.MOVING:
        plays(t, out)
    elif t.phase == c.PICKING:
        picks(t, out)
    elif t.phase == c.SENDING:
        sends(t, out)
    elif t.phase == c.CALLING:
        offer_bits(out, t.look.first_move[c.CALL], rules.due_elections(t))
    elif t.phase == c.VOTING:
        votes(t, out)


def plays(t: Table, out: Choices) -> None:
    """Rules 3.1 and 3.3: pass, or while any militant can move, play any card in hand but the joker."""
    out.moves[0] = c.PASS
    count = 1
    for card in range(t.look.joker):
        # Written whether or not it is held, which spares a branch that random play would mispredict.
        out.moves[count] = t.look.first_move[c.PLAY] + card
        count += t.hand[t.seat * c.KINDS + card] > 0
    out.count = count if rules.can_pick(t) else 1


def picks(t: Table, out: Choices) -> None:
    """Rules 3.2 and 3.3: any party's militants, even in a district that has voted, but for those that must wait."""
    for word in range((t.look.parties * t.look.districts + 63) >> 6):
        groups, waiting = t.groups[word], rules.waiting(t)
        while waiting:
            groups &= ~t.look.groups_in[native.lowest_bit(waiting) * c.GROUP_WORDS + word]
            waiting &= waiting - 1
        offer_bits(out, t.look.first_move[c.PICK] + 64 * word, groups)


def sends(t: Table, out: Choices) -> None:
    """Rules 3.2 and 3.3: any other district in the card's reach, even one that has voted."""
    offer_bits(out, t.look.first_move[c.SEND], t.look.in_reach[t.playing * c.MAX_DISTRICTS + t.district])


def votes(t: Table, out: Choices) -> None:
    """Rule 4.3: pass, or lay any card in hand on any party that has militants there."""
    out.moves[0] = c.PASS
    out.count = 1
    for card in range(t.look.joker + 1):
        if t.hand[t.seat * c.KINDS + card]:
            offer_bits(out, t.look.first_move[c.VOTE] + card * t.look.parties, t.present[t.district])


def offer_bits(out: Choices, first: int, bits: int) -> None:
    """Add one move for each bit that is set, as a run."""
    out.run_start[out.runs] = first
    out.run_bits[out.runs] = bits
    out.runs += 1
