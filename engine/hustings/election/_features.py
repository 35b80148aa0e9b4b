"""What a network reads of Election. `hustings.encoding._features` says what the kinds of feature are.

No feature names a party. Each is the mover's or another, and a district is told by how it stands for the mover, so
what is learnt for one party or district serves for all.
"""

from hustings import _native as native
from hustings._position import CompiledPosition
from hustings.election import _position as election
from hustings.election import _quick as quick
from hustings.election import _rules as rules
from hustings.election import codes as c
from hustings.election._table import Lookup, Table
from hustings.encoding._features import Bags, CompiledFeatures

try:
    import cython
except ImportError:
    from hustings import _native as cython  # type: ignore[no-redef]


class ElectionFeatures(CompiledFeatures):
    """The turn, the hands, the standings, the map and the vote in hand."""

    def __init__(self, look: Lookup, move_count: int) -> None:
        native.allocate(self)
        self.look = look
        self.version, self.places, self.most_cues = 1, c.MAX_SEATS, 16
        self.most_facts = (5 + c.MAX_SEATS) * (c.MAX_DISTRICTS + c.KINDS) + c.MAX_VOTES + 200
        t = cython.cast(Table, election.ElectionPosition(look, None))
        t.playing = t.picked = t.district = 0
        self.measure(t, move_count, [self.look.first_move[verb] for verb in range(c.VERBS)])

    def verb(self, move: int) -> int:
        return self.look.verb[move]

    def write_seen(self, position: CompiledPosition, out: Bags) -> None:
        write_turn(cython.cast(Table, position), out)
        write_hands(cython.cast(Table, position), out)
        write_standings(cython.cast(Table, position), out)
        write_map(cython.cast(Table, position), out)
        write_vote(cython.cast(Table, position), out)

    def write_secrets(self, position: CompiledPosition, out: Bags) -> None:
        first = out.at
        write_rival(cython.cast(Table, position), 1, out)
        size = out.at - first
        for place in range(2, self.look.players):
            write_rival(cython.cast(Table, position), place, out)
        out.at = first + (c.MAX_SEATS - 1) * size
        write_count(cython.cast(Table, position), out)

    def write_cues(self, position: CompiledPosition, move: int, out: Bags) -> None:
        write_move(cython.cast(Table, position), move, out)


# How things stand


def count_of(t: Table, party: int, district: int) -> int:
    """Return how many militants a party has there."""
    return t.militants[party * t.look.districts + district]


def strongest(t: Table, district: int, left_out: int) -> int:
    """Return the party with the most militants there, but for those with a bit in `left_out`; or `NONE`."""
    found, most = c.NONE, 0
    parties = t.present[district] & ~left_out
    while parties:
        party = native.lowest_bit(parties)
        parties &= parties - 1
        might = (count_of(t, party, district) << 16) + t.worth_won[party]
        if might > most:
            found, most = party, might
    return found


def most_besides(t: Table, district: int, left_out: int) -> int:
    """Return how many militants that party has."""
    party = strongest(t, district, left_out)
    return 0 if party == c.NONE else count_of(t, party, district)


def prize(t: Table, district: int) -> int:
    """Return 0 for a district that is worth less than the mean, 2 for one worth twice that or more, and else 1."""
    worth = 1000 * t.look.worth[district]
    return (worth >= t.look.mean_worth) + (worth >= 2 * t.look.mean_worth)


def lacking(t: Table, parties: int) -> int:
    """Return how far that many parties are from a quorum, from 0 to 2."""
    return max(0, min(2, t.look.quorum - parties))


def contest(t: Table, district: int, own: int, other: int, parties: int) -> int:
    """Return one of `CONTESTS` numbers for a district with those militants of one party, and of its strongest rival."""
    if t.decided >> district & 1:
        return min(own, 4)
    return 5 + ((prize(t, district) * 3 + lacking(t, parties)) * 6 + min(own, 5)) * 5 + min(other, 4)


def contest_for(t: Table, district: int, party: int) -> int:
    """Return that number for a district as it stands."""
    other = most_besides(t, district, native.bit(party))
    return contest(t, district, count_of(t, party, district), other, t.party_count[district])


def threat(t: Table, party: int) -> int:
    """Return one of 4 numbers: a party is the mover's, has won nothing, is behind the mover's, or is not."""
    if party == t.backs[t.seat]:
        return 0
    if party == c.NONE or t.worth_won[party] == 0:
        return 1
    return 2 + (t.worth_won[party] >= t.worth_won[t.backs[t.seat]])


def nearby(t: Table, district: int, party: int) -> int:
    """Return how many of a party's militants are free to come, by the first card of the pack."""
    count = 0
    around = t.look.in_reach[district] & ~rules.waiting(t)
    while around:
        count += count_of(t, party, native.lowest_bit(around))
        around &= around - 1
    return count


def laid_on(t: Table, party: int) -> int:
    """Return how many cards the mover's rivals have laid on a party."""
    count = 0
    for laid in range(t.vote_count):
        count += t.vote_party[laid] == party and t.vote_seat[laid] != t.seat
    return count


def own_sum(t: Table, party: int) -> int:
    """Return the sum of the mover's own cards on a party."""
    total = 0
    for laid in range(t.vote_count):
        if t.vote_party[laid] == party and t.vote_seat[laid] == t.seat:
            total += t.look.value[t.vote_card[laid]]
    return total


def ballot_place(t: Table, party: int) -> int:
    """Return 0 for the mover's party; the others in a vote follow, by rivals' cards and then by militants."""
    if party == t.backs[t.seat]:
        return 0
    place, own = 1, ballot_rank(t, party)
    others = t.present[t.district] & ~native.bit(t.backs[t.seat])
    while others:
        place += ballot_rank(t, native.lowest_bit(others)) > own
        others &= others - 1
    return min(place, c.BALLOT - 1)


def ballot_rank(t: Table, party: int) -> int:
    """Return what that order rests on. No two parties are level."""
    return (((laid_on(t, party) << 8) + count_of(t, party, t.district)) << 4) + party


# What is seen


def write_turn(t: Table, out: Bags) -> None:
    """What the mover is deciding."""
    players, mine = t.look.players, t.backs[t.seat]
    out.one_of(players - 2, c.MAX_SEATS - 1)
    out.one_of(t.phase, c.OVER)
    out.one_of(t.look.max_rounds - t.round, 6)
    out.number(t.has_played)
    out.one_if(t.phase <= c.SENDING, players - 1 - t.idle_turns, c.MAX_SEATS)
    out.one_of((t.caller - t.seat + players) % players, c.MAX_SEATS)
    out.one_of((t.round - t.seat + players) % players, c.MAX_SEATS)
    out.one_if(t.playing != c.NONE, t.playing, t.look.joker)
    out.one_if(t.picked != c.NONE, threat(t, t.picked), 4)
    out.one_if(t.district != c.NONE, 0 if t.district == c.NONE else contest_for(t, t.district, mine), c.CONTESTS)


def write_hands(t: Table, out: Bags) -> None:
    """The mover's cards, those that it has not seen, and how many each rival holds."""
    for card in range(t.look.joker + 1):
        held = t.hand[t.seat * c.KINDS + card]
        unseen = t.look.copies[card] - held
        for seat in range(t.look.players):
            unseen -= t.spent[seat * c.KINDS + card]
        for laid in range(t.vote_count):
            unseen -= t.vote_seat[laid] == t.seat and t.vote_card[laid] == card
        out.one_of(held, 9)
        out.number(held / 3.0)
        out.one_if(card != t.look.joker, unseen, 11)
    for place in range(c.MAX_SEATS):
        seat = (t.seat + place) % t.look.players
        seated, size = place < t.look.players, t.hand_size[seat]
        out.one_if(seated, size + 14 * (t.passed >> seat & 1), 28)
        out.one_if(seated and place > 0, size - t.hand_size[t.seat] + 6, 13)


def write_standings(t: Table, out: Bags) -> None:
    """The mover's party beside the others, best first, and what is left to win."""
    mine = t.backs[t.seat]
    out.one_of(t.worth_won[mine], 14)
    told = native.bit(mine)
    for _ in range(c.MAX_SEATS - 1):
        best, most = c.NONE, 0
        for party in range(t.look.parties):
            won = (t.worth_won[party] << 8) + t.districts_won[party]
            if won > most and not told >> party & 1:
                best, most = party, won
        lead = t.worth_won[mine] - (most >> 8)
        out.one_if(best != c.NONE, lead + 8, 17)
        out.number(0 if best == c.NONE else lead / 4.0)
        told |= 0 if best == c.NONE else native.bit(best)
    due, still_open, at_stake, own_stake = rules.due_elections(t), 0, 0, 0
    for district in range(t.look.districts):
        still_open += t.look.worth[district] * (t.decided >> district & 1 == 0)
        at_stake += t.look.worth[district] * (due >> district & 1)
        own_stake += t.look.worth[district] * (due >> district & 1) * (count_of(t, mine, district) > 0)
    out.one_of(still_open, 24)
    out.one_of(at_stake, 14)
    out.one_of(own_stake, 10)
    out.one_of(native.count_bits(due), 7)


def write_map(t: Table, out: Bags) -> None:
    """Each district as a contest, as one that the mover could join, as a threat, and as a place on the map."""
    mine = t.backs[t.seat]
    joining, threats, places = c.CONTESTS, c.CONTESTS + 180, c.CONTESTS + 180 + 108
    for district in range(t.look.districts):
        own, decided = count_of(t, mine, district), t.decided >> district & 1
        if own or not decided:
            out.add(contest_for(t, district, mine), 1)
            out.add(places + 8 * district + 4 * decided + min(own, 3), 1)
        if not decided:
            other = strongest(t, district, native.bit(mine))
            most = 0 if other == c.NONE else count_of(t, other, district)
            kind = prize(t, district) * 3 + (2 if t.tied >> district & 1 else lacking(t, t.party_count[district]))
            lead = max(0, min(4, own - most + 2))
            out.add(joining + (kind * 5 + lead) * 4 + min(3, nearby(t, district, mine)), 1)
            margin = min(3, most - max(own, most_besides(t, district, native.bit(mine) | native.bit(other & 63))))
            if margin >= 0:
                out.add(threats + (kind * 3 + threat(t, other) - 1) * 4 + margin, 1)
    out.at += places + 8 * t.look.districts


def write_vote(t: Table, out: Bags) -> None:
    """Each party in the election in hand, in the order of `ballot_place`, and who has laid cards on it."""
    first, size = out.at, 6 * 5 + 13 + 1 + 1 + 4 + c.MAX_SEATS
    parties = t.present[t.district] if t.phase == c.VOTING else 0
    while parties:
        party = native.lowest_bit(parties)
        parties &= parties - 1
        count, own = count_of(t, party, t.district), own_sum(t, party)
        out.at = first + size * ballot_place(t, party)
        out.one_of(min(count - 1, 5) * 5 + min(laid_on(t, party), 4), 6 * 5)
        out.one_if(own != 0, own + 4, 13)
        out.number(own * count / 6.0)
        out.number(laid_on(t, party) * count / 4.0)
        out.one_of(threat(t, party), 4)
        for laid in range(t.vote_count):
            if t.vote_party[laid] == party:
                out.add((t.vote_seat[laid] - t.seat + t.look.players) % t.look.players, 1)
    out.at = first + size * c.BALLOT


# Secrets


def write_rival(t: Table, place: int, out: Bags) -> None:
    """A rival's cards, and how its party stands."""
    seat = (t.seat + place) % t.look.players
    party, mine = t.backs[seat], t.backs[t.seat]
    lead = t.worth_won[party] - t.worth_won[mine]
    out.one_of(lead + 10, 21)
    out.number(lead / 4.0)
    out.one_if(lead == 0, t.districts_won[party] - t.districts_won[mine] + 1, 3)
    for card in range(t.look.joker):
        out.number(t.hand[seat * c.KINDS + card] / 2.0)
    idle = 0
    for district in range(t.look.districts):
        own = count_of(t, party, district)
        if t.decided >> district & 1:
            idle += own
        elif own:
            lead = max(0, min(5, own - most_besides(t, district, native.bit(party)) + 2))
            out.add((prize(t, district) * 3 + lacking(t, t.party_count[district])) * 6 + lead, 1)
    out.at += 54
    out.number(idle / 4.0)


def write_count(t: Table, out: Bags) -> None:
    """How each seat's party would fare, if the votes were counted now."""
    first = out.at
    for place in range(t.look.players if t.phase == c.VOTING else 0):
        party = t.backs[(t.seat + place) % t.look.players]
        count = count_of(t, party, t.district)
        if count:
            best = -(1 << 30)
            others = t.present[t.district] & ~native.bit(party)
            while others:
                other = native.lowest_bit(others)
                others &= others - 1
                # Doubled, so that the tie-break by militants fits between two results.
                result = 2 * rules.votes_for(t, other) * count_of(t, other, t.district)
                best = max(best, result + (count_of(t, other, t.district) >= count))
            margin = 2 * rules.votes_for(t, party) * count - best
            cards = min(3, margin // (2 * count)) if margin >= 0 else -1 - min(3, abs(margin) // (2 * count))
            out.at = first + 24 * place
            out.one_of(8 * prize(t, t.district) + cards + 4, 24)
    out.at = first + 24 * c.MAX_SEATS


# Cues


def write_move(t: Table, move: int, out: Bags) -> None:
    """What a move would do, from the mover's side."""
    verb, target = t.look.verb[move], t.look.first_target[move]
    if verb == c.PASS:
        out.one_of(t.phase == c.VOTING, 2)
    elif verb == c.PICK:
        write_pick(t, target, t.look.second_target[move], out)
    elif verb == c.SEND:
        write_shift(t, t.picked, target, quick.moved(t, t.playing, t.picked, t.district), out)
    elif verb == c.CALL:
        out.one_of(contest_for(t, target, t.backs[t.seat]), c.CONTESTS)
        out.one_of(4 * prize(t, target) + threat(t, strongest(t, target, 0)), 12)
    elif verb == c.VOTE:
        write_card(t, target, t.look.second_target[move], out)


def write_pick(t: Table, party: int, district: int, out: Bags) -> None:
    """What leaving does to a district, and the best quorum within reach that the militants could make or join."""
    mine, count = t.backs[t.seat], quick.moved(t, t.playing, party, district)
    write_shift(t, party, district, -count, out)
    made, joined = 0, 0
    ends = t.look.in_reach[t.playing * c.MAX_DISTRICTS + district] & ~t.decided
    while ends:
        end = native.lowest_bit(ends)
        ends &= ends - 1
        own, there = count_of(t, mine, end), count_of(t, party, end)
        if (own or party == mine) and not lacking(t, t.party_count[end] + (there == 0)):
            other = most_besides(t, end, native.bit(mine))
            lead = own + count - other if party == mine else own - max(other, there + count)
            merit = 1 + 3 * max(0, min(3, lead + 1)) + prize(t, end)
            if t.quorate >> end & 1:
                joined = max(joined, merit)
            else:
                made = max(made, merit)
    out.one_of(made + 13 * (party == mine), 26)
    out.one_of(joined + 13 * (party == mine), 26)


def write_shift(t: Table, party: int, district: int, count: int, out: Bags) -> None:
    """How a district stands before and after that many of a party's militants enter it, or leave it."""
    mine, before = t.backs[t.seat], count_of(t, party, district)
    own, is_own = count_of(t, mine, district), party == mine
    other = most_besides(t, district, native.bit(mine) | native.bit(party))
    parties = t.party_count[district] + (before == 0) - (before + count == 0)
    after = contest(t, district, own + count * is_own, other if is_own else max(other, before + count), parties)
    out.add(after, 1)
    out.add(contest_for(t, district, mine), -1)
    out.at += c.CONTESTS
    out.one_of(after + c.CONTESTS * is_own, 2 * c.CONTESTS)
    out.one_of(4 * threat(t, party) + min(abs(count), 4) - 1, 16)
    out.one_of(2 * district + is_own, 2 * t.look.districts)
    kind = 9 if t.decided >> district & 1 else 3 * prize(t, district) + lacking(t, parties)
    lead = before + max(0, count) - most_besides(t, district, native.bit(party))
    out.one_if(not is_own, (kind * 3 + threat(t, party) - 1) * 3 + max(0, min(2, lead + 1)), 90)
    out.one_of(4 * kind + min(3, nearby(t, district, mine)), 40)


def write_card(t: Table, card: int, party: int, out: Bags) -> None:
    """A vote's card, with each thing that is known of its party."""
    kinds, is_own, place = t.look.joker + 1, party == t.backs[t.seat], ballot_place(t, party)
    out.one_of(card * c.BALLOT + place, kinds * c.BALLOT)
    out.one_of((card * 2 + is_own) * 5 + max(0, min(4, count_of(t, party, t.district) - 1)), kinds * 10)
    out.one_of((card * 4 + threat(t, party)) * 3 + min(2, laid_on(t, party)), kinds * 12)
    out.one_of((card * 2 + is_own) * 4 + max(0, min(3, own_sum(t, party) + 1)), kinds * 8)
