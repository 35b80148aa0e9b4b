"""How large a player's figures can grow in an edition, which shows that 32 bits always hold them."""

from typing import NamedTuple

from hustings.errors import EditionError
from hustings.london.edition import COUNTS, MAX_FIGURE, Box, Effect

MAX_SCORE = 2**31 - 1


class Bounds(NamedTuple):
    """More than any match can reach, and so the most that a view may claim."""

    money: int
    loans: int
    poverty: int
    prestige: int


def find_bounds(box: Box, players: int, source: str) -> Bounds:
    """Return the edition's bounds, or raise `EditionError` if play from a view at those bounds could overflow."""
    figures = box.figures
    turns = players * (figures.free_draw_rounds + 2) + box.size
    gains = _most_gained(box, players, turns)
    loans = gains // figures.loan + 1
    runs = turns // players + 1
    bounds = Bounds(gains, loans, gains + runs * (loans + box.size), gains)
    # A sample may start at the bounds, and then play as long as a whole match does.
    poverty = 2 * bounds.poverty + runs * loans + box.size
    penalty = 2 * loans * figures.unpaid_loan_penalty + poverty * max(1, figures.poverty_penalty_beyond) + MAX_FIGURE
    if max(4 * gains, penalty) > MAX_SCORE:
        raise EditionError(
            f"{source}: a score could pass the limit of {MAX_SCORE:,}; "
            "lower rules.free_draw_rounds, or the largest figures and those with `per`"
        )
    return bounds


def _most_gained(box: Box, players: int, turns: int) -> int:
    """Add up every figure that can change hands, as if all the cards were used on every turn."""
    most = {"": 1} | dict.fromkeys(COUNTS[1:], max(box.size, len(box.boroughs)))

    def most_from(effects: tuple[Effect, ...]) -> int:
        return sum(abs(it.amount) * most[it.per] * (players if it.kind == "rivals_pay" else 1) for it in effects)

    once = box.figures.starting_money + box.figures.loan
    once += sum(borough.cost + borough.prestige for borough in box.boroughs.values())
    each_run = max((most_from(borough.on_run) for borough in box.boroughs.values()), default=0)
    for card in box.cards.values():
        copies = sum(card.copies)
        once += copies * (card.cost + box.figures.any_colour_fee + card.prestige + most_from(card.effects))
        if card.activation:
            each_run += copies * (card.activation.fee + most_from(card.activation.effects))
    abilities = [card.ongoing for card in box.cards.values() for _ in range(sum(card.copies))]
    abilities += [borough.ongoing for borough in box.boroughs.values()]
    each_build = sum(max(it.brown_prestige, it.blue_prestige, it.pink_prestige) for it in abilities)
    return once + box.size * each_build + turns * each_run
