"""What each move of Election does. Section and rule numbers are those of `docs/election.md`."""

from hustings import _native as native
from hustings import codes as engine
from hustings.election import codes as c
from hustings.election._table import Table


def play(t: Table, move: int) -> None:
    """Make a legal move."""
    verb = t.look.verb[move]
    target = t.look.first_target[move]
    if verb == c.PLAY:
        play_card(t, target)
    elif verb == c.PICK:
        pick_militants(t, target, t.look.second_target[move])
    elif verb == c.SEND:
        send_militants(t, target)
    elif verb == c.CALL:
        call_election(t, target)
    elif verb == c.VOTE:
        vote(t, target, t.look.second_target[move])
    elif t.phase == c.MOVING:
        end_turn(t)
    else:
        leave_election(t)


# 1. Set-up


def place_militants(t: Table) -> None:
    """Place the first militants, by rule 1.1."""
    for party in range(t.look.parties):
        for district in range(t.look.districts):
            add_militants(t, party, district, t.look.starting_militants[party * t.look.districts + district])


# 2. A round


def begin_round(t: Table) -> None:
    """Rule 2.2: the next seat opens the movements, and calls the elections if no one plays a card (4.2)."""
    t.seat = t.caller = t.round % t.look.players
    t.round += 1
    t.tied = 0
    t.phase = c.MOVING
    deal_cards(t)


def deal_cards(t: Table) -> None:
    """Rule 2.1: all the cards are dealt afresh, seat 0 taking the first. Each player keeps their joker (1.3)."""
    for place in range(t.look.players * c.KINDS):
        t.hand[place] = 0
        t.spent[place] = 0
    for card in range(t.look.joker):
        t.undealt[card] = t.look.copies[card]
    t.undealt_count = t.look.pack_size
    for seat in range(t.look.players):
        t.hand_size[seat] = 0
        add_to_hand(t, seat, t.look.joker)
        first = (t.round - 1) * t.look.pack_size + seat * t.look.share
        for place in range(first, first + t.look.share):
            card = random_undealt(t) if t.packs is None else t.packs.card[place]
            add_to_hand(t, seat, take_undealt(t, card))


def random_undealt(t: Table) -> int:
    """Return one of the undealt cards, each copy as likely as any other."""
    t.stream = native.advance(t.stream)
    place = native.below(t.stream, t.undealt_count)
    card = 0
    for kind in range(t.look.joker):
        place -= t.undealt[kind]
        card += place >= 0
    return card


def take_undealt(t: Table, card: int) -> int:
    """Remove a card from those undealt, and return it."""
    t.undealt[card] -= 1
    t.undealt_count -= 1
    return card


# 3. Movements


def play_card(t: Table, card: int) -> None:
    """Rules 3.1 and 3.2: the card is shown and spent."""
    take_from_hand(t, card)
    t.spent[t.seat * c.KINDS + card] += 1
    t.playing = card
    t.has_played = 1
    t.idle_turns = 0
    t.phase = c.PICKING


def pick_militants(t: Table, party: int, district: int) -> None:
    """Rule 3.2: any party's militants."""
    t.picked = party
    t.district = district
    t.phase = c.SENDING


def send_militants(t: Table, district: int) -> None:
    """Rule 3.2: one of them goes, or all, as the card says."""
    count = t.militants[t.picked * t.look.districts + t.district] if t.look.moves_all[t.playing] else 1
    add_militants(t, t.picked, t.district, -count)
    add_militants(t, t.picked, district, count)
    t.playing = t.picked = t.district = c.NONE
    t.phase = c.MOVING


def add_militants(t: Table, party: int, district: int, count: int) -> None:
    """Add militants, or take them away, and keep the record of which parties stand where.

    It multiplies where it might branch, since in random play that branch would be mispredicted half of the time.
    """
    group = party * t.look.districts + district
    before = t.militants[group]
    t.militants[group] = before + count
    changed = (before == 0) != (before + count == 0)
    t.groups[group >> 6] ^= native.bit(group & 63) * changed
    t.present[district] ^= native.bit(party) * changed
    t.party_count[district] += (1 if count > 0 else -1) * changed
    t.quorate &= ~native.bit(district)
    t.quorate |= native.bit(district) * (t.party_count[district] >= t.look.quorum)


def waiting(t: Table) -> int:
    """Rule 3.3: return a bit for each district whose militants cannot be picked."""
    return due_elections(t) & t.look.must_wait


def can_pick(t: Table) -> bool:
    """Rule 3.3: return whether any militant is free to move, without which no card can be played."""
    free = t.look.whole_map & ~waiting(t)
    while free:
        if t.present[native.lowest_bit(free)]:
            return True
        free &= free - 1
    return False


def end_turn(t: Table) -> None:
    """Rule 3.4: movements end when every player in a row has had a turn without a card."""
    t.idle_turns += 1 - t.has_played
    t.has_played = 0
    if t.idle_turns < t.look.players:
        t.seat = next_seat(t)
    else:
        t.idle_turns = 0
        next_election(t)


# 4. Elections


def due_elections(t: Table) -> int:
    """Rule 4.1: return a bit for each district with enough parties, no representative and no tie this round."""
    return t.quorate & ~(t.decided | t.tied)


def next_election(t: Table) -> None:
    """Rule 4.2: the last to have played a card calls, while any election is due."""
    if due_elections(t):
        t.seat = t.caller
        t.phase = c.CALLING
    else:
        end_round(t)


def call_election(t: Table, district: int) -> None:
    """Rule 4.2: the caller is first to vote."""
    t.district = district
    t.phase = c.VOTING


def vote(t: Table, card: int, party: int) -> None:
    """Rule 4.3: lay a card face down."""
    take_from_hand(t, card)
    t.vote_seat[t.vote_count] = t.seat
    t.vote_party[t.vote_count] = party
    t.vote_card[t.vote_count] = card
    t.vote_count += 1
    next_voter(t)


def leave_election(t: Table) -> None:
    """Rule 4.3: a player who passes is out, and the votes are counted when all are."""
    t.passed |= native.bit(t.seat)
    if t.passed == native.bit(t.look.players) - 1:
        close_election(t)
    else:
        next_voter(t)


def next_voter(t: Table) -> None:
    """Go round to the next seat that has not passed, which may be the same one."""
    t.seat = next_seat(t)
    while t.passed & native.bit(t.seat):
        t.seat = next_seat(t)


def votes_for(t: Table, party: int) -> int:
    """Rule 4.4: return the sum of the cards laid on a party."""
    total = 0
    for laid in range(t.vote_count):
        total += t.look.value[t.vote_card[laid]] * (t.vote_party[laid] == party)
    return total


def count_votes(t: Table) -> int:
    """Rules 4.4 and 4.5: return the party with the highest result, then the most militants; or `NONE` for a tie."""
    winner = c.NONE
    best_result = 0
    most_militants = 0
    standing = t.present[t.district]
    while standing:
        party = native.lowest_bit(standing)
        standing &= standing - 1
        militants = t.militants[party * t.look.districts + t.district]
        result = votes_for(t, party) * militants
        if most_militants == 0 or result > best_result or (result == best_result and militants > most_militants):
            winner, best_result, most_militants = party, result, militants
        elif result == best_result and militants == most_militants:
            winner = c.NONE
    return winner


def close_election(t: Table) -> None:
    """Rule 4.5: the district has its representative, or waits for the next round."""
    winner = count_votes(t)
    if winner == c.NONE:
        t.tied |= native.bit(t.district)
    else:
        seat_representative(t, winner, t.district)
    clear_votes(t)
    next_election(t)


def seat_representative(t: Table, party: int, district: int) -> None:
    """Give the district to that party for good (3.3)."""
    t.representative[district] = party
    t.decided |= native.bit(district)
    t.worth_won[party] += t.look.worth[district]
    t.districts_won[party] += 1


def clear_votes(t: Table) -> None:
    """Rule 4.6: jokers return to their owners, and the other cards are spent."""
    for laid in range(t.vote_count):
        if t.vote_card[laid] == t.look.joker:
            add_to_hand(t, t.vote_seat[laid], t.look.joker)
        else:
            t.spent[t.vote_seat[laid] * c.KINDS + t.vote_card[laid]] += 1
    t.vote_count = 0
    t.passed = 0
    t.district = c.NONE


# 5. The end


def end_round(t: Table) -> None:
    """Rule 5.1: the match ends after the last round, or once every district has a representative."""
    if t.round == t.look.max_rounds or t.decided == t.look.whole_map:
        t.phase = c.OVER
        t.seat = engine.NO_SEAT
    else:
        begin_round(t)


# Hands and seats


def take_from_hand(t: Table, card: int) -> None:
    """The mover parts with a card, and so becomes the last to have played one (4.2)."""
    t.hand[t.seat * c.KINDS + card] -= 1
    t.hand_size[t.seat] -= 1
    t.caller = t.seat


def add_to_hand(t: Table, seat: int, card: int) -> None:
    """Give a seat a card."""
    t.hand[seat * c.KINDS + card] += 1
    t.hand_size[seat] += 1


def next_seat(t: Table) -> int:
    """Return the seat after the mover's."""
    return t.seat + 1 if t.seat + 1 < t.look.players else 0
