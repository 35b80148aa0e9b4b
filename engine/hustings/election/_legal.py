"""Which moves Election allows now. Rule numbers are those of `docs/election.md`.

Each phase's function writes its moves, ascending, and returns how many there are.
"""

from hustings import _native as native
from hustings._position import Choices
from hustings.election import _rules as rules
from hustings.election import codes as c
from hustings.election._table import Table


def list_legal(t: Table, out: Choices) -> None:
    """Write the legal moves, ascending."""
    if t.phase == c.MOVING:
        out.count = plays(t, out)
    elif t.phase == c.PICKING:
        out.count = picks(t, out)
    elif t.phase == c.SENDING:
        out.count = sends(t, out)
    elif t.phase == c.CALLING:
        out.count = offer_each(out, 0, t.look.first_move[c.CALL], rules.due_elections(t))
    elif t.phase == c.VOTING:
        out.count = votes(t, out)
    else:
        out.count = 0


def plays(t: Table, out: Choices) -> int:
    """Rule 3.1: pass, or play any card in hand but the joker."""
    out.moves[0] = c.PASS
    count = 1
    for card in range(t.look.joker):
        # Written whether or not it is held, which spares a branch that random play would mispredict.
        out.moves[count] = t.look.first_move[c.PLAY] + card
        count += t.hand[t.seat * c.KINDS + card] > 0
    return count


def picks(t: Table, out: Choices) -> int:
    """Rules 3.2 and 3.3: any party's militants, even in a district that has voted."""
    count = 0
    for word in range((t.look.parties * t.look.districts + 63) >> 6):
        count = offer_each(out, count, t.look.first_move[c.PICK] + 64 * word, t.groups[word])
    return count


def sends(t: Table, out: Choices) -> int:
    """Rules 3.2 and 3.3: any other district in the card's reach, even one that has voted."""
    return offer_each(out, 0, t.look.first_move[c.SEND], t.look.in_reach[t.playing * c.MAX_DISTRICTS + t.district])


def votes(t: Table, out: Choices) -> int:
    """Rule 4.3: pass, or lay any card in hand on any party that has militants there."""
    out.moves[0] = c.PASS
    count = 1
    for card in range(t.look.joker + 1):
        if t.hand[t.seat * c.KINDS + card]:
            count = offer_each(out, count, t.look.first_move[c.VOTE] + card * t.look.parties, t.present[t.district])
    return count


def offer_each(out: Choices, count: int, first: int, bits: int) -> int:
    """Write one move for each bit that is set, after the `count` already written; return the new count."""
    while bits:
        out.moves[count] = first + native.lowest_bit(bits)
        count += 1
        bits &= bits - 1
    return count
