"""How far an edition's figures can grow, which shows that 32 bits hold them and that a match ends in good time.

Each sum is taken as if every card were built at once and used at every chance, so no real match comes near it.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from hustings.errors import EditionError
from hustings.london.edition import MAX_FIGURE, Box, Effect

MAX_SCORE = 2**31 - 1
MAX_LOANS = 100_000
"""Each loan can be repaid, and that is a move."""
MAX_DRAWS = 10_000
"""A draw is a move even when there is nothing left to draw."""


class Bounds(NamedTuple):
    """More than any match can reach, and so the most that a view may claim."""

    money: int
    loans: int
    poverty: int
    prestige: int


class _Use(NamedTuple):
    """Something that can be paid for or take effect, and how often in one match."""

    where: str
    times: int
    price: int
    effects: tuple[Effect, ...] = ()
    prestige: int = 0


def find_bounds(box: Box, players: int, source: str) -> Bounds:
    """Return the edition's bounds. Raise `EditionError` if a match could overflow, or take too many moves to play."""
    figures = box.figures
    runs = figures.free_draw_rounds + box.size // players + 3
    counts = _most_counted(box)
    gains, burdens, loans, draws = (Counter[str]() for _ in range(4))
    for use in _uses(box, runs):
        gains[use.where] += use.times * use.prestige
        loans[use.where] += use.times * _loans_for(box, use.price)
        for effect in use.effects:
            amount = abs(effect.amount) * counts[effect.per]
            times = use.times * (players - 1 if effect.kind == "rivals_pay" else 1)
            gains[use.where] += times * amount
            if effect.kind == "rivals_pay":
                loans[use.where] += times * _loans_for(box, amount)
            elif effect.kind in ("poverty", "rivals_poverty") and effect.amount > 0:
                burdens[use.where] += times * amount
            elif effect.kind == "draw":
                # Draws can outrun the cards only in the last turns, in which each card is used once.
                draws[use.where] += sum(box.cards[use.where.removeprefix("cards.")].copies) * amount

    def refuse(danger: str, shares: Counter[str], remedy: str) -> EditionError:
        worst = max(shares, key=shares.__getitem__, default="rules")
        return EditionError(f"{source}: {danger}, and {worst} adds the most; {remedy}")

    if draws.total() > MAX_DRAWS:
        raise refuse(f"the cards could call for more than {MAX_DRAWS:,} draws at once", draws, "lower its `draw`")
    if loans.total() > MAX_LOANS:
        remedy = "lower its `fee` or `rivals_pay`, or rules.free_draw_rounds, or raise rules.loan"
        raise refuse(f"a match could need more than {MAX_LOANS:,} loans", loans, remedy)
    most = figures.starting_money + figures.loan + gains.total()
    bounds = Bounds(most, loans.total(), burdens.total() + runs * (loans.total() + box.size), most)
    # A sample may start at the bounds, and then play as long as a whole match does.
    poverty = 2 * bounds.poverty + runs * bounds.loans + box.size
    penalty = 2 * bounds.loans * figures.unpaid_loan_penalty + poverty * max(1, figures.poverty_penalty_beyond)
    if 4 * most > MAX_SCORE:
        remedy = "lower its largest figures and those with `per`, or rules.free_draw_rounds"
        raise refuse(f"a score could pass the limit of {MAX_SCORE:,}", gains, remedy)
    if penalty + MAX_FIGURE > MAX_SCORE:
        remedy = "lower its figures, or rules.poverty_penalty_beyond or rules.free_draw_rounds"
        raise refuse(f"a score could fall below the limit of -{MAX_SCORE:,}", burdens + loans, remedy)
    return bounds


def _uses(box: Box, runs: int) -> Iterator[_Use]:
    stand_ins = sum(sum(card.copies) for card in box.cards.values() if card.ongoing.stand_in)
    abilities = [card.ongoing for card in box.cards.values() for _ in range(sum(card.copies))]
    abilities += [borough.ongoing for borough in box.boroughs.values()]
    for_colour = sum(max(it.brown_prestige, it.blue_prestige, it.pink_prestige) for it in abilities)
    for key, card in box.cards.items():
        where, copies = f"cards.{key}", sum(card.copies)
        yield _Use(where, copies, card.cost + box.figures.any_colour_fee, card.effects, card.prestige + for_colour)
        if use := card.activation:
            yield _Use(where, copies * (min(runs, 1 + stand_ins) if use.flips else runs), use.fee, use.effects)
    for key, borough in box.boroughs.items():
        yield _Use(f"boroughs.{key}", 1, borough.cost, prestige=borough.prestige)
        yield _Use(f"boroughs.{key}", runs, 0, borough.on_run)


def _most_counted(box: Box) -> Counter[str]:
    """Return the most that each `per` can come to."""
    counts = Counter({"": 1})
    for borough in box.boroughs.values():
        counts.update({"borough": 1, borough.bank: 1, "river": int(borough.river)})
    for card in box.cards.values():
        if card.type == "building":
            counts.update(dict.fromkeys(("stack", card.colour), sum(card.copies)))
    return counts


def _loans_for(box: Box, price: int) -> int:
    return -(-price // box.figures.loan)
