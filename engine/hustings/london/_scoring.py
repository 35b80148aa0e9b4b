"""The end of London: section 8 of `docs/london.md`."""

from hustings.london import _pieces as pieces
from hustings.london import codes as c
from hustings.london._table import Table
from hustings.london.score import Score


def write_outcome(t: Table, scores: list[int], ranks: list[int]) -> None:
    """Rule 8.4: the highest score wins."""
    for seat in range(t.look.players):
        scores[seat] = total_score(t, seat)
    for seat in range(t.look.players):
        ranks[seat] = 1
        for rival in range(t.look.players):
            if rival != seat:
                ranks[seat] += (scores[rival] - scores[seat] or tie_break(t, rival, seat)) > 0


def tie_break(t: Table, seat: int, rival: int) -> int:
    """Rule 8.4: return a seat's lead by less poverty, else by more boroughs, else by the best building."""
    return (
        final_poverty(t, rival) - final_poverty(t, seat)
        or t.counts[seat * c.COUNTS + c.PER_BOROUGH] - t.counts[rival * c.COUNTS + c.PER_BOROUGH]
        or building_prestige(t, seat, True) - building_prestige(t, rival, True)
    )


def total_score(t: Table, seat: int) -> int:
    """Rule 8.3, as one number; `score` gives the parts."""
    price = pieces.repayment_price(t, seat)
    repaid = min(t.loans[seat], t.money[seat] // price)
    total = t.prestige[seat] + building_prestige(t, seat, False)
    total += (t.money[seat] - repaid * price) // t.look.money_per_prestige
    return total - (t.loans[seat] - repaid) * t.look.unpaid_loan_penalty - poverty_penalty(t, final_poverty(t, seat))


def score(t: Table, seat: int) -> Score:
    """Return a seat's score, by rule 8.3. Money first repays as many loans as it can."""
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


def mover_poorer_by(t: Table) -> int:
    """Return how much more poverty the mover has than its least poor rival, which alone it will pay for (8.2)."""
    least = 1 << 30
    for seat in range(t.look.players):
        if seat != t.seat:
            least = min(least, t.poverty[seat])
    return t.poverty[t.seat] - least


def added_penalty(t: Table, poverty: int) -> int:
    """Return what that much more poverty would cost the mover, if no rival's changed."""
    poorer_by = mover_poorer_by(t)
    return poverty_penalty(t, max(0, poorer_by + poverty)) - poverty_penalty(t, max(0, poorer_by))


def arrears(t: Table) -> int:
    """Return how deep in poverty the mover is, from 0 to 3, by the prestige that it would lose if the match ended now.

    Poverty is cheap while rivals keep pace with it, and dear against one who has none. The policies price it so.
    """
    penalty = poverty_penalty(t, max(0, mover_poorer_by(t)))
    return (penalty >= c.SOME_ARREARS) + (penalty >= c.HEAVY_ARREARS) + (penalty >= c.RUINOUS_ARREARS)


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
