"""What is printed on London's cards and boroughs when the viewer draws them."""

import dataclasses
from typing import Any

from hustings.edition import Edition
from hustings.london.edition import Abilities, Borough, Box, Card, Effect
from hustings.london.words import describe_borough, describe_card

# The few words that fit on a card. `words` has the sentences.
_EFFECTS = {
    "money": "+£{}",
    "prestige": "+{} prestige",
    "poverty": "+{} poverty",
    "draw": "draw {}",
    "house_paupers": "house {} Paupers",
    "free_builds": "build {} with no discard",
    "rivals_poverty": "rivals +{} poverty",
    "rivals_pay": "rivals pay you £{}",
}
_ABILITIES = {
    "build_discount": "buildings cost £{} less",
    "land_discount": "boroughs cost £{} less",
    "repay_discount": "repay for £{} less",
    "hand_limit": "hand limit +{}",
    "run_relief": "−{} poverty a run",
    "brown_prestige": "+{} prestige a brown build",
    "blue_prestige": "+{} prestige a blue build",
    "pink_prestige": "+{} prestige a pink build",
    "any_colour": "discard any colour to build",
    "stand_in": "may flip in another's place",
}


def pieces(box: Box, players: int, edition: Edition) -> dict[str, Any]:
    """Return all of an edition that the drawing needs."""
    cards = "are a custom edition" if edition.custom else "are this project's own, not the printed game's"
    return {
        "credit": f"London is a game by Martin Wallace. These cards and boroughs {cards}. "
        "The house rules, marked (H) in the manual, are this project's own.",
        "row": players + 1,
        "cards": {key: _card(box, card) for key, card in box.cards.items()},
        "boroughs": {key: _borough(box, borough) for key, borough in box.boroughs.items()},
    }


def _card(box: Box, card: Card) -> dict[str, Any]:
    use = card.activation
    return {
        "name": card.name,
        "type": card.type,
        "colour": card.colour,
        "cost": card.cost,
        "prestige": card.prestige,
        "price": [f"pay £{use.fee}"] * bool(use.fee) + ["discard"] * use.card if use else [],
        "effects": list(map(_effect, use.effects if use else card.effects)),
        "flips": bool(use and use.flips),
        "abilities": _abilities(card.ongoing),
        "words": describe_card(box, card),
    }


def _borough(box: Box, borough: Borough) -> dict[str, Any]:
    gains = Effect("prestige", borough.prestige), Effect("poverty", -borough.relief), Effect("draw", borough.draw)
    return {
        "name": borough.name,
        "bank": borough.bank,
        "river": borough.river,
        "cost": borough.cost,
        "gains": [_effect(gain) for gain in gains if gain.amount],
        "effects": list(map(_effect, borough.on_run)),
        "abilities": _abilities(borough.ongoing),
        "words": describe_borough(box, borough),
    }


def _effect(effect: Effect) -> str:
    pattern = "−{} poverty" if effect.amount < 0 else _EFFECTS[effect.kind]
    return pattern.format(abs(effect.amount)) + (f" per {effect.per}" if effect.per else "")


def _abilities(abilities: Abilities) -> list[str]:
    return [_ABILITIES[name].format(amount) for name, amount in dataclasses.asdict(abilities).items() if amount]
