"""London: two to four architects rebuild the city after the Great Fire.

The game is Martin Wallace's. The cards and boroughs of the house edition are this project's own, as are the rules
marked (H) in `docs/london.md`.
"""

from hustings.london.edition import Abilities, Activation, Borough, Card, Effect, Figures
from hustings.london.game import London
from hustings.london.view import Action, LondonView, Phase, Player, Stack

__all__ = [
    "Abilities",
    "Action",
    "Activation",
    "Borough",
    "Card",
    "Effect",
    "Figures",
    "London",
    "LondonView",
    "Phase",
    "Player",
    "Stack",
]
