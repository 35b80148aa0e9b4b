"""Election: two to six players each secretly back a party in a fantasy city.

The deal, the order of a round and the elections come from one page of a printed game. The cards, the parties and the
map of the house edition are this project's own, as are the rules marked (H) in `docs/election.md`.
"""

from hustings.election.edition import JOKER, Card, District, Figures, Party
from hustings.election.game import Election
from hustings.election.view import ElectionView, Militants, Phase, Player, Standing, Vote, Ward

__all__ = [
    "JOKER",
    "Card",
    "District",
    "Election",
    "ElectionView",
    "Figures",
    "Militants",
    "Party",
    "Phase",
    "Player",
    "Standing",
    "Vote",
    "Ward",
]
