"""The end of London: section 8 of `docs/london.md`."""

from hustings.london import _pieces as pieces
from hustings.london import codes as c
from hustings.london._table import Table
from hustings.london.score import Score
from hustings.outcome import Outcome


def outcome(t: Table) -> Outcome:
    """Rule 8.4: the highest score wins; ties go to less poverty, then more boroughs, then the best building."""
    seats = range(t.look.players)
    return Outcome.from_scores(
        [score(t, seat).total for seat in seats],
        [-final_poverty(t, seat) for seat in seats],
        [t.counts[seat * c.COUNTS + c.PER_BOROUGH] for seat in seats],
        [building_prestige(t, seat, True) for seat in seats],
    )


def score(t: Table, seat: int) -> Score:
    """Rule 8.3. Money first repays as many loans as it can."""
    price = pieces.repayment_price(t, seat)
    repaid = min(t.loans[seat], t.money[seat] // price)
    unpaid = t.loans[seat] - repaid
    poverty = final_poverty(t, seat)
    return Score(
        t.prestige[seat],
        building_prestige(t, seat, False),
        (t.money[seat] - repaid * price) // t.look.money_per_prestige,
        unpaid,
        unpaid * t.look.unpaid_loan_penalty,
        poverty,
        poverty_penalty(t, poverty),
    )


def final_poverty(t: Table, seat: int) -> int:
    """Rule 8.2: one more for each card in hand, less as much as the least poor has."""
    least = t.poverty[0] + t.hand_size[0]
    for other in range(1, t.look.players):
        least = min(least, t.poverty[other] + t.hand_size[other])
    return t.poverty[seat] + t.hand_size[seat] - least


def poverty_penalty(t: Table, poverty: int) -> int:
    """Return the prestige lost by the edition's table, and at a flat rate beyond its end."""
    listed = min(poverty, t.look.penalty_count - 1)
    return t.look.penalty[listed] + (poverty - listed) * t.look.penalty_beyond


def building_prestige(t: Table, seat: int, only_best: bool) -> int:
    """Return the prestige of all of a seat's buildings, face up, face down or covered; or of just the best."""
    total = 0
    best = 0
    for slot in range(t.drawn):
        if t.place[slot] == c.COVERED + seat:
            total += t.look.prestige[t.card[slot]]
            best = max(best, t.look.prestige[t.card[slot]])
    slot = t.next[c.CITY + seat]
    while slot != c.NONE:
        total += t.look.prestige[t.card[slot]]
        best = max(best, t.look.prestige[t.card[slot]])
        slot = t.next[slot]
    return best if only_best else total
