"""The built-in bot `champion`, and the bots that `hustings train` makes."""

import os
from typing import ClassVar

import hustings
from hustings.networks import Network
from hustings_bots.searcher import Searcher


class Champion(Searcher):
    """Searches with a network as its guide. With no time to think, or no `simulations`, it plays by that alone."""

    version = f"champion {hustings.__version__}"
    network: ClassVar[str | os.PathLike[str] | None] = None
    """The file that `hustings train` wrote; `None` for the one that comes with the game."""
    untimed_simulations = 1000

    def start(self) -> None:
        self.evaluate = Network.load(self.game, self.network)
        super().start()
