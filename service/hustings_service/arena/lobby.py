"""What all of a server's tournaments share: the remote bots' streams, and the cores."""

import asyncio
import contextvars
from typing import TYPE_CHECKING

from hustings_service.arena.arena import Arena
from hustings_service.arena.peer import Peer

if TYPE_CHECKING:
    from hustings_service.arena.table_queue import TableQueue


class Lobby:
    """Whatever falls free is offered first to the `TableQueue` whose tournament has the fewest matches running."""

    def __init__(self, arena: Arena, cores: int) -> None:
        self.arena = arena
        self.free_cores = cores
        self.queues: list[TableQueue] = []
        self.peers: dict[str, Peer] = {}
        """Each remote bot's. A bot belongs to the server, so its streams play for every tournament that it is in."""
        self.is_held = False
        self._will_look = False

    def peer(self, bot: str) -> Peer:
        """Return a remote bot's, which is made if it is new."""
        if bot not in self.peers:
            streams = 0

            def on_change() -> None:
                nonlocal streams
                before, streams = streams, len(self.peers[bot].streams)
                for queue in self.queues:
                    queue.stir(bot)
                    if streams > before:
                        queue.welcome(bot)
                self.look_soon()

            self.peers[bot] = Peer(bot, self.arena.limits.streams_per_bot, on_change)
        return self.peers[bot]

    def hold(self, held: bool) -> None:
        """Seat no table of any tournament, or begin again."""
        self.is_held = held
        self.look_soon()

    def look_soon(self) -> None:
        """Seat whatever can be, once the present callback is over."""
        if not self._will_look:
            self._will_look = True
            # In a context of its own, or its log lines would name the match of whoever asked.
            asyncio.get_running_loop().call_soon(self._look, context=contextvars.Context())

    def _look(self) -> None:
        self._will_look = False
        for queue in sorted(self.queues, key=lambda queue: (queue.running, queue.last_seated)):
            queue.look()
