"""Election's `quick` policy, which search plays out with: survey the table once, and make the move that gains most.

It reads the mover's own party, hand and votes, and public facts. `n` holds the legal moves and the survey's notes,
whose places `codes` names. Gains are whole thousandths of a point of worth.
"""

from hustings import _native as native
from hustings._position import Choices
from hustings.election import _rules as rules
from hustings.election import codes as c
from hustings.election._table import Table


def weigh(t: Table, n: Choices, worths: list[int]) -> None:
    """Write each move's gain, on a scale where a fifth of an average district is a close call."""
    survey(t, n)
    for index in range(n.count):
        gain = move_gain(t, n, n.moves[index])
        size = abs(gain) * 500 // t.look.worths.mean_worth
        worths[index] = size if gain > 0 else -size


def survey(t: Table, n: Choices) -> None:
    """Note what the gains of this phase's moves rest on."""
    n.notes[c.SHARE] = share_of_stake(t)
    if t.phase == c.VOTING:
        survey_vote(t, n)
    else:
        survey_map(t, n)


def move_gain(t: Table, n: Choices, move: int) -> int:
    """Return what a legal move gains, where `pass` gains nothing."""
    verb = t.look.verb[move]
    target = t.look.first_target[move]
    if verb == c.VOTE:
        return vote_gain(t, n, target, t.look.second_target[move])
    if verb == c.PICK:
        return pick_gain(t, n, t.playing, target, t.look.second_target[move])
    if verb == c.PLAY:
        return play_gain(t, n, target)
    if verb == c.SEND:
        return send_gain(t, n, target)
    if verb == c.CALL:
        return n.notes[c.PROSPECT + target] * t.look.worths.call >> 7
    return 0


def share_of_stake(t: Table) -> int:
    """Return one card's share of what the mover has at stake in the elections due, besides any in hand."""
    due = rules.due_elections(t)
    if t.phase == c.VOTING:
        due &= ~native.bit(t.district)
    stake = 0
    while due:
        district = native.lowest_bit(due)
        due &= due - 1
        stake += t.look.worth[district] * (100 if t.present[district] >> t.backs[t.seat] & 1 else t.look.worths.absent)
    return 10 * stake // max(1, t.hand_size[t.seat])


# Movements


def survey_map(t: Table, n: Choices) -> None:
    """Note each open district's strongest other parties and prospect, and the best that moving them could gain."""
    mine = t.backs[t.seat]
    rivals_cards = -t.hand_size[t.seat]
    for seat in range(t.look.players):
        rivals_cards += t.hand_size[seat]
    n.notes[c.EDGE] = t.look.worths.card_edge * (t.hand_size[t.seat] - rivals_cards // (t.look.players - 1)) >> 4
    n.notes[c.HAND_LEAD] = hand_lead(t, rivals_cards - (t.look.players - 1))
    n.notes[c.EDGE] += t.look.worths.strength_edge * n.notes[c.HAND_LEAD] >> 11
    n.notes[c.HELD] = n.notes[c.MEDDLING] = 0
    for district in range(t.look.districts):
        own = t.militants[mine * t.look.districts + district]
        n.notes[c.HELD] |= native.bit(district) * (own > 0)
        n.notes[c.PROSPECT + district] = n.notes[c.JOINING + district] = 0
        if t.decided >> district & 1:
            continue
        note_strongest(t, n, district)
        strongest, second = n.notes[c.STRONGEST + district], n.notes[c.SECOND + district]
        count = t.party_count[district]
        if own:
            now = n.notes[c.PROSPECT + district] = prospect(t, n, district, own, strongest, count)
            best = prospect(t, n, district, own, max(1, strongest), count + 1)
            if not rules.waiting(t) >> district & 1:
                best = max(best, prospect(t, n, district, own, max(second, strongest - 1), count - (strongest == 1)))
            n.notes[c.MEDDLING] = max(n.notes[c.MEDDLING], best - now)
        n.notes[c.JOINING + district] = own_gain(t, n, district, 1)


def hand_lead(t: Table, rivals_cards: int) -> int:
    """Return how much stronger the mover's hand is than a rival's is likely to be, in 128ths of an average card."""
    own = unseen = unseen_count = 0
    for card in range(t.look.joker):
        held = t.hand[t.seat * c.KINDS + card]
        left = t.look.copies[card] - held
        for seat in range(t.look.players):
            left -= t.spent[seat * c.KINDS + card]
        own += held * t.look.worths.scarcity[card]
        unseen += left * t.look.worths.scarcity[card]
        unseen_count += left
    return own - unseen * rivals_cards // (max(1, unseen_count) * (t.look.players - 1))


def note_strongest(t: Table, n: Choices, district: int) -> None:
    """Note the most militants that a party other than the mover's has there, and the next most."""
    strongest = second = 0
    parties = t.present[district] & ~native.bit(t.backs[t.seat])
    while parties:
        militants = t.militants[native.lowest_bit(parties) * t.look.districts + district]
        parties &= parties - 1
        second = max(second, min(strongest, militants))
        strongest = max(strongest, militants)
    n.notes[c.STRONGEST + district], n.notes[c.SECOND + district] = strongest, second


def prospect(t: Table, n: Choices, district: int, own: int, strongest: int, parties: int) -> int:
    """Return what the mover can expect from an open district, with those militants and that many parties there."""
    step = max(0, min(c.LEADS - 1, c.LEADS // 2 + c.STEPS_IN_A_MILITANT * (own - strongest) + n.notes[c.EDGE]))
    lacking = max(0, min(2, t.look.quorum - parties))
    return t.look.worth[district] * t.look.worths.chance[lacking * c.LEADS + step] * (own > 0)


def own_gain(t: Table, n: Choices, district: int, count: int) -> int:
    """Return what the mover gains if that many of its own party enter a district, or leave it."""
    if t.decided >> district & 1:
        return 0
    own = t.militants[t.backs[t.seat] * t.look.districts + district]
    parties = t.party_count[district] + (own == 0)
    return (
        prospect(t, n, district, own + count, n.notes[c.STRONGEST + district], parties) - n.notes[c.PROSPECT + district]
    )


def other_gain(t: Table, n: Choices, party: int, district: int, count: int) -> int:
    """Return what the mover gains if that many of another party enter a district, or leave it."""
    if not (n.notes[c.HELD] & ~t.decided) >> district & 1:
        return 0
    own = t.militants[t.backs[t.seat] * t.look.districts + district]
    before = t.militants[party * t.look.districts + district]
    strongest = n.notes[c.STRONGEST + district]
    strongest = max(before + count, n.notes[c.SECOND + district] if before == strongest else strongest)
    parties = t.party_count[district] + (before == 0) - (before + count == 0)
    return prospect(t, n, district, own, strongest, parties) - n.notes[c.PROSPECT + district]


def play_gain(t: Table, n: Choices, card: int) -> int:
    """Return the most that a card can gain, less its use in a vote. Some other party is taken to be within reach."""
    best = n.notes[c.MEDDLING]
    held = n.notes[c.HELD] & ~rules.waiting(t)
    while held:
        best = max(best, pick_gain(t, n, card, t.backs[t.seat], native.lowest_bit(held)))
        held &= held - 1
    if not rules.due_elections(t):
        # To open costs a card, which is worth it to the stronger hand. A search must expect that of its rivals too,
        # or it would wait with a good hand for one who has a poor hand to open.
        return best - t.look.worths.idle_cost + (t.look.worths.boldness * n.notes[c.HAND_LEAD] >> 7)
    kept = n.notes[c.SHARE] * t.look.worths.scarcity[card] * t.look.worths.keep_in_movements >> 14
    return best - t.look.worths.move_cost - kept


def pick_gain(t: Table, n: Choices, card: int, party: int, start: int) -> int:
    """Return the most that a card can gain by moving those militants."""
    count = moved(t, card, party, start)
    ends = t.look.in_reach[card * c.MAX_DISTRICTS + start] & ~t.decided
    best = 0
    if party != t.backs[t.seat]:
        ends &= n.notes[c.HELD] & ~t.quorate
        while ends:
            best = max(best, other_gain(t, n, party, native.lowest_bit(ends), count))
            ends &= ends - 1
        return best + other_gain(t, n, party, start, -count)
    while ends:
        end = native.lowest_bit(ends)
        ends &= ends - 1
        best = max(best, n.notes[c.JOINING + end] if count == 1 else own_gain(t, n, end, count))
    return best + own_gain(t, n, start, -count)


def send_gain(t: Table, n: Choices, district: int) -> int:
    """Return what the mover gains if the picked militants go there."""
    count = moved(t, t.playing, t.picked, t.district)
    if t.picked == t.backs[t.seat]:
        return own_gain(t, n, district, count)
    return other_gain(t, n, t.picked, district, count)


def moved(t: Table, card: int, party: int, start: int) -> int:
    """Return how many militants the card would move."""
    return t.militants[party * t.look.districts + start] if t.look.moves_all[card] else 1


# Elections


def survey_vote(t: Table, n: Choices) -> None:
    """Note each standing party's likely result, a weight in proportion to its chance, and what its win would bring.

    A win brings the mover 2,048 if it is its own party's, and otherwise 1,024 less the harm.
    """
    mine = t.backs[t.seat]
    feared = 0
    for seat in range(t.look.players):
        feared += min(3, t.hand_size[seat]) * ((seat != t.seat) & (t.passed >> seat & 1 == 0))
    spread = t.look.worths.doubt + t.look.worths.doubt_per_card * feared
    for party in range(t.look.parties):
        n.notes[c.RESULT + party] = t.look.worths.standing
    backed = 0
    for laid in range(t.vote_count):
        if t.vote_seat[laid] == t.seat:
            n.notes[c.RESULT + t.vote_party[laid]] += t.look.worths.strength[t.vote_card[laid]]
        else:
            n.notes[c.RESULT + t.vote_party[laid]] += t.look.worths.rival_vote
            spread += t.look.worths.doubt_per_vote
            backed |= native.bit(t.vote_party[laid])
    n.notes[c.SHARPNESS] = (1 << 20) // spread

    top = -(1 << 30)
    parties = t.present[t.district]
    while parties:
        party = native.lowest_bit(parties)
        parties &= parties - 1
        if party == mine:
            n.notes[c.RESULT + party] += t.look.worths.own_to_come * min(3, t.hand_size[t.seat])
            n.notes[c.PAYOFF + party] = 2048
        else:
            has_votes = backed >> party & 1 != 0
            n.notes[c.RESULT + party] += feared * (
                t.look.worths.rivals_to_come + t.look.worths.backed_to_come * has_votes
            )
            harm = t.look.worths.harm + t.look.worths.harm_if_backed * has_votes
            n.notes[c.PAYOFF + party] = 1024 - min(
                1024, harm + (t.look.worths.harm_per_worth * t.worth_won[party] >> 7)
            )
        n.notes[c.RESULT + party] *= t.militants[party * t.look.districts + t.district]
        top = max(top, n.notes[c.RESULT + party])

    n.notes[c.TOP] = top
    n.notes[c.ALL_WEIGHT] = n.notes[c.ALL_PAYOFF] = 0
    parties = t.present[t.district]
    while parties:
        party = native.lowest_bit(parties)
        parties &= parties - 1
        n.notes[c.WEIGHT + party] = weight(n, n.notes[c.RESULT + party])
        n.notes[c.ALL_WEIGHT] += n.notes[c.WEIGHT + party]
        n.notes[c.ALL_PAYOFF] += n.notes[c.WEIGHT + party] * n.notes[c.PAYOFF + party]
    n.notes[c.OUTLOOK] = n.notes[c.ALL_PAYOFF] // n.notes[c.ALL_WEIGHT]


def weight(n: Choices, result: int) -> int:
    """Return about two to the power of a result's lead, in units of doubt, within 2**-20 to 2**20 of the top's."""
    sixteenths = 320 + max(-320, min(320, (result - n.notes[c.TOP]) * n.notes[c.SHARPNESS] >> 16))
    return (16 + (sixteenths & 15)) << (sixteenths >> 4)


def vote_gain(t: Table, n: Choices, card: int, party: int) -> int:
    """Return what laying a card gains here, less what it might have gained in a later election."""
    added = t.look.worths.strength[card] * t.militants[party * t.look.districts + t.district]
    more = weight(n, n.notes[c.RESULT + party] + added) - n.notes[c.WEIGHT + party]
    outlook = (n.notes[c.ALL_PAYOFF] + more * n.notes[c.PAYOFF + party]) // (n.notes[c.ALL_WEIGHT] + more)
    gain = t.look.worth[t.district] * (outlook - n.notes[c.OUTLOOK])
    if card == t.look.joker:
        return gain - t.look.worths.joker_cost
    kept = n.notes[c.SHARE] * t.look.worths.scarcity[card] * t.look.worths.keep_in_vote >> 14
    return gain - t.look.worths.vote_cost - kept
