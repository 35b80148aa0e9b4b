"""What the `quick` policy thinks of each card and borough at each stage of a match, worked out once for an edition."""

import itertools
from collections.abc import Mapping, Sequence

from hustings import _native as native
from hustings.london import codes as c
from hustings.london.edition import COUNTS, Abilities, Borough, Box, Card, Effect

STAGE_ENDS = (0, 3, 7, 13, 22)
"""A stage lasts until the deck is down to this many cards for each player. Stage 0 is a seat's last turn."""
COLUMNS = ((0, 0), (1, 1), (1, 2), (2, 2), (2, 3), (3, 3))
"""By stage, the two values of each weight that it takes the mean of."""
USUAL_COUNT = 2
"""Stands for a count of boroughs or buildings where the true one is not looked at."""


class Worths:
    """Tables by stage, and by stage and owner. Those named after a weight hold just that weight.

    Each stage of the match has one row for each depth of `_scoring.arrears`.
    """

    stage_at: list[int]
    """By the size of the deck."""
    per: list[int]
    """By owner: the count that its effects grow with."""
    houses: list[int]
    """By owner: how many Paupers it can house."""

    use: list[int]
    """Of its effects, once, less any fee; but for those that grow with a count, or house Paupers."""
    use_per: list[int]
    """Of its effects, for each one of the count `per`."""
    credit: list[int]
    """How many uses it is expected to have, in 128ths."""
    lasting: list[int]
    """Of its abilities."""
    hold: list[int]
    """Of having the card in hand."""

    pound: list[int]
    poverty: list[int]
    housed: list[int]
    loan: list[int]
    debt: list[int]
    repay: list[int]
    spare: list[int]
    take: list[int]
    pair: list[int]
    wanted: list[int]
    surplus: list[int]
    hand: list[int]
    stack: list[int]
    crowd: list[int]
    build: list[int]
    act: list[int]
    develop: list[int]
    full_hand: list[int]
    buy: list[int]
    draw_three: list[int]
    run: list[int]
    run_rich: list[int]
    run_used: list[int]
    run_penalty: list[int]
    activate: list[int]

    def __init__(
        self, box: Box, players: int, weights: Mapping[str, Sequence[int]], in_arrears: Mapping[str, Sequence[int]]
    ) -> None:
        native.allocate(self)
        stage = 0
        for size in range(box.size + 1):
            stage += stage < len(STAGE_ENDS) and size > STAGE_ENDS[stage] * players
            self.stage_at[size] = stage
        for stage, ((one, other), arrears) in enumerate(itertools.product(COLUMNS, range(c.ARREARS))):
            w = {name: (values[one] + values[other]) >> 1 for name, values in weights.items()}
            for name, values in in_arrears.items():
                w[name] += arrears * (values[one] + values[other]) >> 1
            self._add_weights(stage, w)
            by_effect = _effect_worths(w, players)
            for number, card in enumerate(box.cards.values()):
                self._add_card(stage * c.OWNERS + number, card, w, by_effect)
            for number, borough in enumerate(box.boroughs.values()):
                self._add_borough(stage * c.OWNERS + c.FIRST_BOROUGH + number, borough, w, by_effect)

    def _add_weights(self, s: int, w: dict[str, int]) -> None:
        self.pound[s], self.poverty[s], self.housed[s] = w["pound"], w["poverty"], w["housed"]
        self.loan[s], self.debt[s], self.repay[s], self.spare[s] = w["loan"], w["debt"], w["repay"], w["spare"]
        self.take[s], self.pair[s], self.hand[s] = w["take"], w["pair"], max(0, w["hand"])
        self.wanted[s], self.surplus[s] = w["wanted"], w["surplus"]
        self.stack[s], self.crowd[s], self.build[s], self.act[s] = w["stack"], w["crowd"], w["build"], w["act"]
        self.develop[s], self.full_hand[s] = w["develop"], w["full_hand"]
        self.buy[s], self.draw_three[s], self.activate[s] = w["buy"], w["draw_three"], w["activate"]
        self.run[s], self.run_rich[s], self.run_used[s] = w["run"], w["run_rich"], w["run_used"]
        self.run_penalty[s] = max(0, w["run_penalty"])

    def _add_card(self, at: int, card: Card, w: dict[str, int], by_effect: dict[str, int]) -> None:
        activation = card.activation
        if activation is None:
            self._add_effects(at, card.effects, by_effect)
            self.credit[at] = 128
        else:
            self._add_effects(at, activation.effects, by_effect)
            self.use[at] -= w["pound"] * activation.fee + w["card_fee"] * activation.card
            self.credit[at] = max(0, w["once" if activation.flips else "again"]) * 128 // 100
        self.lasting[at] = _abilities_worth(card.ongoing, w)
        use = self.use[at] + USUAL_COUNT * self.use_per[at] + w["housed"] * min(1, self.houses[at % c.OWNERS])
        price = w["pound"] * card.cost * w["dearness"] // 100
        worth = 100 * card.prestige + self.lasting[at] + (max(0, use) * self.credit[at] >> 7) - price
        self.hold[at] = w["paupers"] if card.type == "paupers" else worth

    def _add_borough(self, at: int, borough: Borough, w: dict[str, int], by_effect: dict[str, int]) -> None:
        self._add_effects(at, borough.on_run, by_effect)
        self.credit[at] = max(0, w["on_run"]) * 128 // 100
        self.lasting[at] = _abilities_worth(borough.ongoing, w) * w["borough_abilities"] // 100

    def _add_effects(self, at: int, effects: tuple[Effect, ...], by_effect: dict[str, int]) -> None:
        owner, counted = at % c.OWNERS, ""
        houses = 0
        for effect in effects:
            worth = by_effect[effect.kind] * effect.amount
            if effect.kind == "house_paupers":
                houses += effect.amount
            elif effect.per and counted in ("", effect.per):
                counted = effect.per
                self.use_per[at] += worth
            else:
                self.use[at] += worth * (USUAL_COUNT if effect.per else 1)
        self.per[owner], self.houses[owner] = COUNTS.index(counted), min(houses, c.MAX_CARDS)


def _effect_worths(w: dict[str, int], players: int) -> dict[str, int]:
    return {
        "money": w["pound"],
        "prestige": 100,
        "poverty": -w["poverty"],
        "draw": w["drawn"],
        "house_paupers": w["housed"],
        "free_builds": w["free_build"],
        "rivals_poverty": w["rivals_poverty"],
        "rivals_pay": w["pound"] * players,
    }


def _abilities_worth(has: Abilities, w: dict[str, int]) -> int:
    return (
        w["build_discount"] * has.build_discount
        + w["land_discount"] * has.land_discount
        + w["repay_discount"] * has.repay_discount
        + w["hand_limit"] * has.hand_limit
        + w["run_relief"] * has.run_relief
        + w["colour_prestige"] * (has.brown_prestige + has.blue_prestige + has.pink_prestige)
        + w["any_colour"] * has.any_colour
        + w["stand_in"] * has.stand_in
    )
