"""The `quick` policy's weights for one edition and table, with what can be worked out from them beforehand."""

from collections.abc import Mapping, Sequence

from hustings import _native as native
from hustings.election import codes as c
from hustings.election.edition import JOKER, Box


class Worths:
    """Gains and costs are in thousandths of a point of worth. A field named after a weight holds that weight."""

    chance: list[int]
    """Of winning a district, out of 1,000: by the parties that it lacks, up to two, and then by the lead there."""
    strength: list[int]
    """By card: its value, in hundredths of the average card's whatever its sign."""
    scarcity: list[int]
    """By card: how much it is missed once it is spent, in 128ths of an average card."""
    mean_worth: int

    def __init__(self, box: Box, players: int, weights: Mapping[str, Sequence[int]]) -> None:
        native.allocate(self)
        w = {name: (values[(players - 2) // 2] + values[(players - 1) // 2]) >> 1 for name, values in weights.items()}
        mean_worth = max(1, 1000 * sum([each.worth for each in box.districts.values()]) // len(box.districts))
        self.mean_worth = mean_worth
        self._add_chances(w)
        self._add_cards(box, w)
        self.idle_cost, self.boldness, self.move_cost, self.joker_cost, self.vote_cost = [
            w[name] * mean_worth // 1000 for name in ("idle_cost", "boldness", "move_cost", "joker_cost", "vote_cost")
        ]
        self.keep_in_movements, self.keep_in_vote = max(0, w["keep_in_movements"]), max(0, w["keep_in_vote"])
        self.card_edge, self.absent, self.call = w["card_edge"], max(0, w["absent"]), w["call"]
        self.strength_edge = w["strength_edge"]
        self.rival_vote, self.standing, self.own_to_come = w["rival_vote"], w["standing"], w["own_to_come"]
        self.rivals_to_come, self.backed_to_come = w["rivals_to_come"], w["backed_to_come"]
        self.doubt = max(1, w["doubt"])
        self.doubt_per_vote, self.doubt_per_card = max(0, w["doubt_per_vote"]), max(0, w["doubt_per_card"])
        self.harm, self.harm_if_backed = w["harm"], w["harm_if_backed"]
        self.harm_per_worth = min(1 << 30, max(0, w["harm_per_district"]) * 128_000 // mean_worth)

    def _add_chances(self, w: dict[str, int]) -> None:
        for lacking, share in enumerate([100, max(0, w["one_short"]), max(0, w["far_short"])]):
            for step in range(c.LEADS):
                lead = w["head_start"] + 100 * (step - c.LEADS // 2) // c.STEPS_IN_A_MILITANT
                reach = abs(lead) + max(1, w["militant_spread"])
                self.chance[lacking * c.LEADS + step] = 10 * share * (reach + lead) // (2 * reach)

    def _add_cards(self, box: Box, w: dict[str, int]) -> None:
        values = [abs(box.cards[key].value) for key in (*box.pack, JOKER)]
        for number, card in enumerate(box.cards.values()):
            strength = 100 * card.value * len(values) // max(1, sum(values))
            self.strength[number] = strength
            self.scarcity[number] = abs(strength) * (100 if strength > 0 else max(0, w["negative"])) * 128 // 10_000
