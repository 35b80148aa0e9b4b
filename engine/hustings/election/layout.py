"""The fields of Election's observations. `_observation.py` fills them in."""

from hustings.election.edition import Box
from hustings.election.view import Phase
from hustings.encoding.layout import Field, Layout, seat_axes

VERSION = 1


def lay_out(box: Box, players: int) -> Layout:
    """Return the layout for an edition and a table size."""
    numbers, seats = seat_axes(players)
    cards, parties, districts = tuple(box.cards), tuple(box.parties), tuple(box.districts)
    held = box.share(players) + 1
    militants = max(sum(party.militants.values()) for party in box.parties.values())
    worth = max(1, sum(district.worth for district in box.districts.values()))
    fields = [
        Field("seat", "the observer's own number; none for a spectator", (numbers,)),
        Field("to_move", "the seat to move; none at the end", (seats,)),
        Field("phase", "what it is deciding", (tuple(Phase),)),
        Field("round", "from 1", high=box.figures.max_rounds),
        Field("caller", "who would call the next election", (seats,)),
        Field("has_played", "whether the mover has played a card in this turn"),
        Field("idle_turns", "turns in a row without a card", high=players),
        Field("playing", "the card whose militants are being picked or sent", (cards,)),
        Field("picked", "the party that is being sent", (parties,)),
        Field("district", "where it stands, or where the vote is", (districts,)),
        Field("hand", "copies in the observer's hand", (cards,), held),
        Field("party", "the party backed; a rival's only at the end", (seats, parties)),
        Field("hand_size", "cards in hand, with the joker", (seats,), held),
        Field("spent", "copies spent in this round", (seats, cards), held),
        Field("passed", "who is out of the election in hand", (seats,)),
        Field("votes", "face-down cards on each party", (seats, parties), held),
        Field("own_votes", "the faces of the observer's", (cards, parties), held),
        Field("militants", "how many stand there", (parties, districts), militants),
        Field("representatives", "the districts won", (parties, districts)),
        Field("due", "where an election is due", (districts,)),
        Field("tied", "where one has tied in this round", (districts,)),
        Field("worth_won", "the worth of the districts won", (parties,), worth),
        Field("districts_won", "their number", (parties,), len(districts)),
    ]
    return Layout(fields, VERSION)
