"""What is printed on Election's cards and map when the viewer draws them."""

from typing import Any

from hustings.edition import Edition
from hustings.election.edition import Box, Card, District
from hustings.election.words import describe_card
from hustings.phrases import joined


def pieces(box: Box, edition: Edition) -> dict[str, Any]:
    """Return all of an edition that the drawing needs."""
    origin = "are a custom edition" if edition.custom else "are this project's own, not a printed game's"
    return {
        "credit": f"These cards, parties and map {origin}. "
        "The house rules, marked (H) in the manual, are this project's own.",
        "rounds": box.figures.max_rounds,
        "cards": {key: _card(card) for key, card in box.cards.items()},
        "parties": {key: {"name": party.name} for key, party in box.parties.items()},
        "districts": {key: _district(box, district) for key, district in box.districts.items()},
    }


def _card(card: Card) -> dict[str, Any]:
    use = f"move {card.moves}, reach {card.reach}" if card.moves else "votes only"
    return {"name": card.name, "value": card.value, "use": use, "words": describe_card(card)}


def _district(box: Box, district: District) -> dict[str, Any]:
    neighbours = joined(box.districts[key].name for key in district.borders)
    return {
        "name": district.name,
        "worth": district.worth,
        "borders": list(district.borders),
        "words": f"{district.name}, worth {district.worth}. Borders {neighbours}.",
    }
