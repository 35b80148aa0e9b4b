"""What all of a server's tournaments share: the remote bots' streams, and the cores."""

import asyncio
from typing import TYPE_CHECKING

from hustings_service.arena.arena import Arena
from hustings_service.arena.entrance import Entrance

if TYPE_CHECKING:
    from hustings_service.arena.line import Line


class Lobby:
    """Each tournament has a `Line`. Whatever falls free is offered first to the one with the fewest matches running."""

    def __init__(self, arena: Arena, cores: int) -> None:
        self.arena = arena
        self.free_cores = cores
        self.lines: list[Line] = []
        self.entrances: dict[str, Entrance] = {}
        """Each remote bot's. A bot belongs to the server, so its streams play for every tournament that it is in."""
        self.is_held = False
        self._will_look = False

    def entrance(self, bot: str) -> Entrance:
        """Return a remote bot's, which is made if it is new."""
        if bot not in self.entrances:
            streams = 0

            def on_change() -> None:
                nonlocal streams
                before, streams = streams, len(self.entrances[bot].streams)
                for line in self.lines:
                    line.stir(bot)
                    if streams > before:
                        line.welcome(bot)
                self.look_soon()

            self.entrances[bot] = Entrance(bot, self.arena.limits.streams_per_bot, on_change)
        return self.entrances[bot]

    def hold(self, held: bool) -> None:
        """Seat no table of any tournament, or begin again."""
        self.is_held = held
        self.look_soon()

    def look_soon(self) -> None:
        """Seat whatever can be, once the present callback is over."""
        if not self._will_look:
            self._will_look = True
            asyncio.get_running_loop().call_soon(self._look)

    def _look(self) -> None:
        self._will_look = False
        for line in sorted(self.lines, key=lambda line: (line.running, line.last_seated)):
            line.look()
