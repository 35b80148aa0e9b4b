"""Election in plain words, made from the edition's data: its rules, cards and map, and why a move is refused."""

from pathlib import Path

from hustings.edition import Edition
from hustings.election.edition import JOKER, Box, Card, District, Party
from hustings.election.view import ElectionView, Phase
from hustings.moves import Move

_VERBS_OF_PHASE = {
    Phase.MOVING: ("play", "pass"),
    Phase.PICKING: ("pick",),
    Phase.SENDING: ("send",),
    Phase.CALLING: ("call",),
    Phase.VOTING: ("vote", "pass"),
}
_WAITING = (
    "in a district where no election is due. Once one is due, its militants must wait for the next round, though more "
    "may be sent there. No card can be played while no militant can be picked."
)


def rules(box: Box, players: int, edition: Edition) -> str:
    """Return all that someone needs to know to play this edition."""
    template = Path(__file__).with_name("rules.txt").read_text(encoding="utf-8")
    size = len(box.pack)
    return template.format(
        players=players,
        origin="a custom edition" if edition.custom else "a house edition, written for Hustings",
        f=box.figures,
        pick_where=_WAITING if box.figures.militants_wait else "anywhere.",
        size=size,
        share=box.share(players),
        left_over=f", with {size % players} left over and hidden" if size % players else "",
        cards="\n".join(f"- {key}: {describe_card(card)}" for key, card in box.cards.items()),
        parties="\n".join(f"- {key}: {describe_party(party)}" for key, party in box.parties.items()),
        districts="\n".join(f"- {key}: {describe_district(it)}" for key, it in box.districts.items()),
    )


def describe_card(card: Card) -> str:
    """Return what a card is and does."""
    if card.key == JOKER:
        return f"{card.name} (one for each player). Counts {card.value:+} in a vote. Moves no one."
    who = "one militant" if card.moves == "one" else "all of one party's militants in a district"
    far = "1 border" if card.reach == 1 else f"up to {card.reach} borders"
    return f"{card.name} ({card.copies} in the pack). Counts {card.value:+} in a vote, or moves {who} across {far}."


def describe_party(party: Party) -> str:
    """Return a party's name and where it starts."""
    places = ", ".join(f"{count} in {district}" for district, count in party.militants.items())
    return f"{party.name}. Militants at the start: {places}."


def describe_district(district: District) -> str:
    """Return a district's name, worth and neighbours."""
    return f"{district.name}, worth {district.worth}. Borders {', '.join(district.borders)}."


def why_illegal(box: Box, view: ElectionView, move: Move) -> str:
    """Return why the seat whose view this is, and whose move, cannot make that one."""
    if move.verb not in _VERBS_OF_PHASE[view.phase]:
        return f"it is to {view.task}"
    target = move.targets[0]
    if move.verb == "pick":
        if view.ward(move.targets[1]).count(target):
            return f"an election is due in {move.targets[1]}, so its militants must wait for the next round"
        return f"{target} have no militants in {move.targets[1]}"
    if move.verb == "send":
        return _why_not_sent(box, view, target)
    if move.verb == "call":
        return _why_not_due(box, view, target)
    if target not in view.me.hand:
        return "its joker already lies face down" if target == JOKER else f"{target} is not in its hand"
    if move.verb == "play":
        return "every militant is waiting for an election, so a card could move no one"
    return f"{move.targets[1]} have no militants in {view.district}"


def _why_not_sent(box: Box, view: ElectionView, end: str) -> str:
    start, card = str(view.district), box.cards[str(view.playing)]
    if end == start:
        return f"the militants must leave {start}"
    borders = box.distances(start).get(end)
    if borders is None:
        return f"no borders lead from {start} to {end}"
    return f"{end} is {borders} borders from {start}, and {card.key} has a reach of {card.reach}"


def _why_not_due(box: Box, view: ElectionView, district: str) -> str:
    ward = view.ward(district)
    if ward.representative is not None:
        return f"{district} already has a representative"
    if ward.tied:
        return f"{district} has tied in this round"
    return f"an election takes militants of {box.figures.quorum} parties, and {district} has {len(ward.militants)}"
