"""One match for an entrant to watch: what was asked for, its play, and how it came out."""

import asyncio
import contextlib
import json
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self, TextIO

from google.protobuf.json_format import MessageToDict

from hustings import Game, Replay, State
from hustings.builtin_bots import usual_rival
from hustings_api.settings import write_settings
from hustings_api.v1.arena_pb2 import PlayRequest, PlayResponse
from hustings_service.arena.server import LocalArena
from hustings_service.arena.stream import Peer, Stream, StreamSeat
from hustings_service.arena.tokens import new_token
from hustings_service.errors import LostError, PlayError, SetupError
from hustings_service.launch.host import MatchHost
from hustings_service.launch.output import last_output, quoted
from hustings_service.referee.match import PlayedMove
from hustings_service.referee.seat import Seat
from hustings_service.workbench.human import HumanSeat
from hustings_service.workbench.lineup import (
    HUMAN,
    REMOTE,
    PlainSeeds,
    bot_table,
    label_of,
    open_launcher,
    tournament_under,
)
from hustings_tournament.records import Fault, MatchRecord, Pairing
from hustings_tournament.tournament import Entrant, Tournament

NO_CLOCK = dict.fromkeys(("move", "ready", "start", "reconnect"), "24h") | {"bank": "0s"}
"""The longest that a clock can be."""


@dataclass(frozen=True, slots=True)
class MatchSetup:
    """One match, ready to be played."""

    labels: tuple[str, ...]
    """By seat: each bot's `label_of`."""
    tournament: Tournament
    """Its bots are by seat. A person is among them as a remote one."""
    seed: int
    state: State
    """Where play begins. The match is played in this very state."""
    earlier_referee_moves: tuple[int, ...]
    has_clock: bool

    @classmethod
    def checked(
        cls,
        game: Game[Any],
        bots: Sequence[str],
        *,
        seed: int,
        params: Mapping[int, Mapping[str, Any]],
        clock: Mapping[str, str] | None,
        start: tuple[Replay, int] | None,
        event: Mapping[str, Any],
    ) -> Self:
        """Return the match that was asked for, or raise `SetupError` or `ReplayError`.

        `start` is a replay and a move's number, no clock is `None`, and `event` is from `read_conditions`.
        """
        state = game.new_state(seed) if start is None else start[0].at(start[1])
        if state.seat is None:
            raise SetupError(f"the match is over at move {state.move_number}; give an earlier one with --move")
        if len(bots) == 1:
            bots = [bots[0] if seat == state.seat else usual_rival(game) for seat in range(game.players)]
        if len(bots) != game.players:
            raise SetupError(
                f"the match is for {game.players}, so give that many bots, or just one, and not {len(bots)}"
            )
        if stray := [seat for seat in params if not 0 <= seat < game.players]:
            raise SetupError(f"--param is for seat {stray[0]}, but the seats are 0 to {game.players - 1}")
        tables = [_table(seat, bot, params.get(seat), game) for seat, bot in enumerate(bots)]
        tournament = tournament_under(event, "match", game, tables, NO_CLOCK if clock is None else clock)
        earlier = () if start is None else tuple(move for move in start[0].referee_moves if move < start[1])
        return cls(tuple(map(label_of, bots)), tournament, seed, state, earlier, clock is not None)

    @property
    def humans(self) -> list[int]:
        """The seats that people play."""
        return [seat for seat, label in enumerate(self.labels) if label == HUMAN]


def _table(seat: int, bot: str, params: Mapping[str, Any] | None, game: Game[Any]) -> dict[str, Any]:
    name = f"seat {seat}"
    if bot in (HUMAN, REMOTE):
        return {"name": name, "remote": True, "params": params or {}, **({"clock": NO_CLOCK} if bot == HUMAN else {})}
    return bot_table(name, bot, params, game)


class Transcript:
    """An arena's `tap`. Each line is flushed, so that it can be read while a bot sits in a debugger."""

    def __init__(self, file: TextIO, seats: dict[str, int]) -> None:
        """`seats` is by the bots' names."""
        self._file, self._seats, self._began = file, seats, time.monotonic()

    def __call__(self, stream: Stream, message: PlayRequest | PlayResponse) -> None:
        plain = MessageToDict(message, preserving_proto_field_name=True, always_print_fields_with_no_presence=True)
        self._write(stream.peer.bot, isinstance(message, PlayRequest), plain)

    def piped(self, bot: str, is_from_bot: bool, data: bytes) -> None:
        """Take a line that a bot on pipes was sent, or what it printed."""
        self._write(bot, is_from_bot, data.decode(errors="replace") if is_from_bot else json.loads(data))

    def _write(self, bot: str, is_from_bot: bool, message: object) -> None:
        line = {
            "seconds": round(time.monotonic() - self._began, 6),
            "seat": self._seats[bot],
            "from": "bot" if is_from_bot else "referee",
            "message": message,
        }
        print(json.dumps(line), file=self._file, flush=True)


class NoShowError(PlayError):
    """A bot did not build or start, so nothing was played."""

    def __init__(self, message: str, output: str) -> None:
        super().__init__(message)
        self.output = output


@dataclass(slots=True)
class WatchedMatch:
    """A match that an entrant watches. Await `play`. However that ends, `replay` has the moves so far."""

    setup: MatchSetup
    folder: Path
    """For the bots' logs. A remote bot's settings go beside it, so that they are in the same place every time."""
    data: Path
    """For what is built."""
    on_start: Callable[[], None]
    on_move: Callable[[PlayedMove], None]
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
        made = self.setup.earlier_referee_moves + self._referee_moves
        return Replay.of(self.setup.state, referee_moves=made, forfeits=forfeits)

    async def play(self) -> None:
        """Return at the end, or when a person quits. Raises `NoShowError`."""
        setup, tournament = self.setup, self.setup.tournament
        labels = {bot.name: label for bot, label in zip(tournament.bots, setup.labels, strict=True)}

        def no_show(bot: Entrant, fault: Fault) -> None:
            cause = launcher.failures.get(bot.name) or fault.detail
            raise NoShowError(f"{labels[bot.name]} cannot play: {cause}", last_output(launcher.jobs.log_folder(bot)))

        async with open_launcher(tournament, [tournament.game], self.folder, self.data) as launcher:
            launcher.jobs = replace(launcher.jobs, terminal=not setup.has_clock)
            if self.transcript is not None:
                transcript = Transcript(self.transcript, {name: at for at, name in enumerate(labels)})
                launcher.local.arena.tap, launcher.jobs = transcript, replace(launcher.jobs, tap=transcript.piped)
            for label in dict.fromkeys(labels[bot.name] for bot in tournament.bots if bot.build or bot.original):
                print(f"Building {label}...", file=sys.stderr)
            for bot in (bots := await launcher.prepare()):
                if fault := launcher.forfeit_of(bot.name):
                    no_show(bot, fault)
            host, record = MatchHost(launcher, {1: PlainSeeds(setup.seed)}, showing=self._showing), None
            pairing = Pairing(1, tuple(labels), 1)
            try:
                async with asyncio.timeout(None) as quitting:
                    seats = [await self._seat(launcher.local, at, bot, quitting) for at, bot in enumerate(bots)]
                    while record is None:
                        record = await host.play(
                            pairing, bots, seats, state=setup.state, on_move=self._moved, on_no_show=no_show
                        )
                self.record = record
                self.record = replace(record, replay=record.replay and self.replay)
            except LostError as error:
                raise PlayError(str(error)) from None
            except TimeoutError:
                pass
        self.last_output = tuple(last_output(launcher.jobs.log_folder(bot)) for bot in tournament.bots)

    def _showing(self, pairing: Pairing, state: State) -> contextlib.AbstractContextManager[None]:
        self.on_start()
        return contextlib.nullcontext()

    def _moved(self, played: PlayedMove) -> None:
        if played.by_referee:
            self._referee_moves += (self.setup.state.move_number - 1,)
        self.on_move(played)

    async def _seat(self, local: LocalArena, place: int, entrant: Entrant, quitting: asyncio.Timeout) -> Seat | None:
        """Return a person's seat or a remote bot's, or `None` for a bot that is to be launched."""
        if (label := self.setup.labels[place]) == HUMAN:
            return self.people.get(place) or HumanSeat(lambda: quitting.reschedule(0))
        return await self._await_remote(local, place, entrant) if label == REMOTE else None

    async def _await_remote(self, local: LocalArena, place: int, entrant: Entrant) -> Seat:
        changed = asyncio.Event()
        peer = Peer(entrant.name, local.arena.limits.streams_per_bot, changed.set)
        token, digest = new_token()
        local.arena.tokens.add(digest, peer)
        file = self.folder.parent / f"seat-{place}.env"
        write_settings(file, {"ADDRESS": local.tcp_address, "TOKEN": token, "TLS": "off"})
        print(
            f"Waiting for seat {place}. Start its bot with these variables, which are also in {file}:\n"
            f"  HUSTINGS_ADDRESS={local.tcp_address} HUSTINGS_TOKEN={token} HUSTINGS_TLS=off",
            file=sys.stderr,
        )
        while not peer.idle:
            await changed.wait()
            changed.clear()
        return StreamSeat(local.arena, peer.idle[-1])


@dataclass(frozen=True, slots=True)
class MoveTimes:
    """A bot's times over its moves, in seconds, as the referee charged them."""

    moves: int
    median: float
    longest: float

    @classmethod
    def of(cls, seconds: Sequence[float]) -> Self | None:
        """Return `None` if there was no move."""
        return cls(len(seconds), statistics.median(seconds), max(seconds)) if seconds else None

    def __str__(self) -> str:
        return (
            f"{self.moves:,} move{'s' * (self.moves != 1)}, median {brief(self.median)}, longest {brief(self.longest)}"
        )


def brief(seconds: float) -> str:
    """Return a measured time, to about the precision that it has."""
    if seconds >= 1:
        return f"{seconds:.1f}s"
    return f"{seconds * 1000:.{1 if seconds < 0.01 else 0}f}ms"


def as_dict(match: WatchedMatch, replay_file: Path) -> dict[str, Any]:
    """Return what `--json` prints. Of a match that was stopped it has no seats."""
    setup, seats = match.setup, match.record.seats if match.record else ()
    return {
        "game": setup.tournament.game,
        "seed": setup.seed,
        "moves": setup.state.move_number,
        "seats": [
            {
                "bot": label,
                "version": seat.version,
                "rank": seat.rank,
                "score": seat.score,
                "forfeited": seat.forfeited,
                "times": times and asdict(times),
                "cpu_seconds": seat.cpu_seconds,
                "faults": [asdict(fault) for fault in seat.faults],
                "notes": [asdict(note) for note in seat.notes],
            }
            for label, seat, times in zip(setup.labels, seats, _times(match), strict=False)
        ],
        "replay": str(replay_file),
        "folder": str(match.folder),
    }


def in_words(match: WatchedMatch) -> Iterator[str]:
    """Yield each seat's times and faults, and the last output of any that had one."""
    for place, (seat, times) in enumerate(zip(match.record.seats if match.record else (), _times(match), strict=False)):
        used = "" if seat.cpu_seconds is None else f"; {brief(seat.cpu_seconds)} of processor time"
        yield f"Seat {place}, {match.setup.labels[place]}: {times or 'no move'}{used}."
        yield from (f"  {fault.kind} at move {fault.move_number}: {fault.detail}" for fault in seat.faults)
        if seat.faults and match.last_output[place]:
            yield "  Its last output:"
            yield quoted(match.last_output[place])


def own_loser(match: WatchedMatch) -> int | None:
    """Return the first seat that did not win and was not a built-in's, if there is one."""
    seats = zip(match.record.seats if match.record else (), match.setup.tournament.bots, strict=False)
    return next((place for place, (seat, bot) in enumerate(seats) if seat.rank > 1 and bot.builtin is None), None)


def _times(match: WatchedMatch) -> list[MoveTimes | None]:
    by_seat: dict[int | None, list[float]] = {seat: [] for seat in range(match.setup.tournament.players)}
    if match.record is not None and match.record.replay is not None:
        for seconds, state in zip(match.record.move_seconds, match.record.replay.walk(), strict=False):
            if seconds is not None:
                by_seat[state.seat].append(seconds)
    return [MoveTimes.of(seconds) for seconds in by_seat.values()]
