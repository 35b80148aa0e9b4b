"""Playing one match for an entrant to watch."""

import asyncio
import contextlib
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TextIO

from hustings import Replay
from hustings_api.settings import write_settings
from hustings_service.arena.peer import Peer
from hustings_service.arena.seat import StreamSeat
from hustings_service.arena.tokens import new_token
from hustings_service.errors import PlayError
from hustings_service.launch.cores import Core
from hustings_service.launch.local_match import LaunchedSeats
from hustings_service.launch.running import RunningBot
from hustings_service.referee.match import Played
from hustings_service.referee.seat import Seat
from hustings_service.workbench.hall import Hall, open_hall
from hustings_service.workbench.human import HumanSeat
from hustings_service.workbench.lineup import HUMAN, REMOTE, Lineup
from hustings_service.workbench.transcript import Transcript
from hustings_tournament.records import MatchRecord, Pairing
from hustings_tournament.tournament import Entrant


class NoShowError(PlayError):
    """A bot did not build or start, so nothing was played."""

    def __init__(self, message: str, output: str) -> None:
        super().__init__(message)
        self.output = output


@dataclass(slots=True)
class Match:
    """Await `play`. However that ends, `replay` has the moves so far."""

    lineup: Lineup
    folder: Path
    """For the bots' logs. A remote bot's settings go beside it, so that they are in the same place every time."""
    data: Path
    """For what is built."""
    on_start: Callable[[], None]
    on_move: Callable[[Played], None]
    transcript: TextIO | None = None
    record: MatchRecord | None = None
    """`None` if the match was stopped."""
    people: Mapping[int, Seat] = field(default_factory=dict)
    """By seat, those who do not play at the terminal."""
    last_output: tuple[str, ...] = ()
    """By seat."""
    _referee_moves: tuple[int, ...] = ()

    @property
    def replay(self) -> Replay:
        """From the deal on."""
        forfeits = [place for place, seat in enumerate(self.record.seats) if seat.forfeited] if self.record else []
        made = self.lineup.earlier_referee_moves + self._referee_moves
        return Replay.of(self.lineup.state, referee_moves=made, forfeits=forfeits)

    async def play(self) -> None:
        """Return at the end, or when a person quits. Raises `NoShowError`."""
        tournament = self.lineup.tournament
        terminal = not self.lineup.has_clock
        async with open_hall(tournament, [tournament.game], self.folder, self.data, terminal=terminal) as hall:
            if self.transcript is not None:
                hall.arena.tap = Transcript(self.transcript, {bot.name: at for at, bot in enumerate(tournament.bots)})
            labelled = zip(self.lineup.labels, tournament.bots, strict=True)
            for label in dict.fromkeys(label for label, bot in labelled if bot.build or bot.original):
                print(f"Building {label}...", file=sys.stderr)
            bots, launched = await hall.launcher.prepare(), LaunchedSeats(hall.launcher)
            async with hall.launcher.pool.core() as core:
                with contextlib.suppress(TimeoutError), contextlib.ExitStack() as stack:
                    stack.callback(launched.release)
                    async with asyncio.timeout(None) as quitting:
                        seats = [
                            await self._seat(hall, at, bot, core, launched, quitting) for at, bot in enumerate(bots)
                        ]
                        await self._referee(hall, list(zip(bots, seats, strict=True)), launched)
        self.last_output = tuple(map(hall.last_output, tournament.bots))

    async def _referee(self, hall: Hall, table: list[tuple[Entrant, Seat]], launched: LaunchedSeats) -> None:
        lineup = self.lineup

        def moved(played: Played) -> None:
            if played.by_referee:
                self._referee_moves += (lineup.state.move_number - 1,)
            self.on_move(played)

        self.on_start()
        referee = hall.referee(lineup.state.game, lineup.seed, lineup.tournament.max_strikes)
        pairing = Pairing(1, tuple(bot.name for bot, _ in table), 1)
        self.record = await referee.play(pairing, table, lineup.state, moved, launched.hand_over)
        self.record = replace(await launched.conclude(self.record), replay=self.record.replay and self.replay)

    async def _seat(
        self, hall: Hall, place: int, entrant: Entrant, core: Core, launched: LaunchedSeats, quitting: asyncio.Timeout
    ) -> Seat:
        label = self.lineup.labels[place]
        if label == HUMAN:
            return self.people.get(place) or HumanSeat(lambda: quitting.reschedule(0))
        if label == REMOTE:
            return await self._await_remote(hall, place, entrant)
        bot = await hall.launcher.take(entrant, core, 1, lambda: None, new=False)
        if not isinstance(bot, RunningBot):
            raise NoShowError(
                f"{label} cannot play: {hall.launcher.failures.get(entrant.name) or bot.detail}",
                hall.last_output(entrant),
            )
        launched.bots[place] = bot
        assert bot.seat is not None
        return bot.seat

    async def _await_remote(self, hall: Hall, place: int, entrant: Entrant) -> Seat:
        changed = asyncio.Event()
        peer = Peer(entrant.name, hall.arena.limits.streams_per_bot, changed.set)
        token, digest = new_token()
        hall.arena.tokens.add(digest, peer)
        file = self.folder.parent / f"seat-{place}.env"
        write_settings(file, {"ADDRESS": hall.tcp_address, "TOKEN": token, "TLS": "off"})
        print(
            f"Waiting for seat {place}. Start its bot with these variables, which are also in {file}:\n"
            f"  HUSTINGS_ADDRESS={hall.tcp_address} HUSTINGS_TOKEN={token} HUSTINGS_TLS=off",
            file=sys.stderr,
        )
        while not peer.idle:
            await changed.wait()
            changed.clear()
        return StreamSeat(hall.arena, peer.idle[-1])
