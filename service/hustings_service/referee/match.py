"""Refereeing a match, from a pairing to its record. It is compiled, with its contestants and their clocks."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Protocol, TypeAlias

from hustings import Chance, Game, Replay, Seed, State
from hustings.outcome import rank
from hustings_service.referee.clocks import FairTime
from hustings_service.referee.contestant import Contestant, MatchObserver
from hustings_service.referee.seat import Seat, Start
from hustings_tournament.records import Fault, MatchRecord, Pairing
from hustings_tournament.tournament import Entrant

MAX_MOVES = 1_000_000
"""A game that goes on longer than this is taken to be broken."""
_MOVES_BETWEEN_PAUSES = 32


HandOver: TypeAlias = Callable[[int, Callable[[bool], None]], Awaitable[None]]
"""Awaited with a seat's number before it is asked anything, if another was asked last. No clock runs meanwhile.

It is also given that seat's `Contestant.hold_clock`.
"""


class Seeds(Protocol):
    """Where a match's chance comes from. In a tournament that is its `Secret`."""

    def deal_seed(self, pairing: Pairing) -> Seed:
        """Return the seed that shuffles the cards."""

    def strike_seed(self, pairing: Pairing) -> Seed:
        """Return the seed that picks the moves which the referee makes for a seat."""

    def bot_seed(self, pairing: Pairing, seat: int) -> int:
        """Return the seed of a bot's own dice."""


@dataclass(frozen=True, slots=True)
class PlayedMove:
    """A move that has just been made."""

    seat: int
    by_referee: bool
    note: str


@dataclass(frozen=True, slots=True)
class Referee:
    """The referee of any number of one tournament's matches at once."""

    game: Game[Any]
    secrets: Mapping[int, Seeds]
    """By period."""
    max_strikes: int
    time: FairTime
    observer: MatchObserver

    def deal(self, pairing: Pairing) -> State:
        """Return a match as it begins."""
        return self.game.new_state(self.secrets[pairing.period].deal_seed(pairing))

    async def play(
        self,
        pairing: Pairing,
        table: Sequence[tuple[Entrant, Seat | Fault]],
        state: State | None = None,
        on_move: Callable[[PlayedMove], None] | None = None,
        hand_over: HandOver | None = None,
    ) -> MatchRecord:
        """Play a match, or go on from a state, in place. A fault for a seat is a bot that forfeits before it begins.

        Whatever is raised is the referee's own failure. Then, and on cancellation, the bots are told that it is off.
        """
        started, began = datetime.now(UTC), self.time.clock()
        seeds = self.secrets[pairing.period]
        state = state or self.deal(pairing)
        contestants = [self._contestant(pairing, place, entrant, state) for place, (entrant, _) in enumerate(table)]
        try:
            await self._get_ready(contestants, [seat for _, seat in table], hand_over)
            replay: Replay | None = None
            scores: tuple[int, ...] = ()
            times: list[float | None] = []
            if sum(not contestant.forfeited for contestant in contestants) < 2:
                ranks = rank([(not contestant.forfeited,) for contestant in contestants])
            else:
                chance = Chance(seeds.strike_seed(pairing))
                times, made = await self._play_out(state, contestants, chance, on_move, hand_over)
                forfeits = [place for place, contestant in enumerate(contestants) if contestant.forfeited]
                replay = Replay.of(state, referee_moves=made, forfeits=forfeits)
                assert replay.outcome is not None
                ranks, scores = replay.outcome.ranks, replay.outcome.scores
            seats = tuple(it.record(ranks[at], scores[at] if scores else None) for at, it in enumerate(contestants))
            for contestant in contestants:
                contestant.finish(ranks, scores)
        finally:
            for contestant in contestants:
                contestant.finish()
        lag = sum(contestant.lag for contestant in contestants)
        return MatchRecord(pairing, seats, replay, tuple(times), started, self.time.clock() - began, lag)

    def _contestant(self, pairing: Pairing, place: int, entrant: Entrant, state: State) -> Contestant:
        seed = self.secrets[pairing.period].bot_seed(pairing, place)
        start = Start(self.game, place, entrant.clock, self.max_strikes, entrant.params, seed)
        return Contestant(entrant, start, state, self.time, self.observer)

    @staticmethod
    async def _get_ready(
        contestants: Sequence[Contestant], seats: Sequence[Seat | Fault], hand_over: HandOver | None
    ) -> None:
        # In turn, like the moves, so that a table never needs more than one core.
        for place, (contestant, seat) in enumerate(zip(contestants, seats, strict=True)):
            if isinstance(seat, Fault):
                contestant.failed(seat.kind, seat.detail)
            else:
                if hand_over is not None:
                    await hand_over(place, contestant.hold_clock)
                await contestant.get_ready(seat)

    async def _play_out(
        self,
        state: State,
        contestants: Sequence[Contestant],
        chance: Chance,
        on_move: Callable[[PlayedMove], None] | None,
        hand_over: HandOver | None,
    ) -> tuple[list[float | None], list[int]]:
        """Return each move's time, and the numbers of the moves that the referee had to choose."""
        times: list[float | None] = [None] * state.move_number
        made: list[int] = []
        asked_last: int | None = None
        moved = self.observer.moved
        while (place := state.seat) is not None:
            if state.move_number >= MAX_MOVES:
                raise RuntimeError(f"a match of {self.game.name} has not ended after {MAX_MOVES:,} moves")
            legal, is_forced, contestant = state.legal_moves(), state.forced, contestants[place]
            move: int | None = None
            seconds: float | None = None
            if hand_over and place != asked_last and not is_forced and not contestant.forfeited:
                await hand_over(asked_last := place, contestant.hold_clock)
            if is_forced:
                move = legal[0]
            elif not contestant.forfeited:
                move, seconds = await contestant.choose(legal)
            by_referee = move is None
            if move is None:
                made.append(state.move_number)
                move = chance.choice(legal)
            state.apply(move)
            times.append(seconds)
            moved(seconds)
            if on_move is not None:
                on_move(PlayedMove(place, by_referee, contestant.note_on(state.move_number - 1)))
            if seconds is None and state.move_number % _MOVES_BETWEEN_PAUSES == 0:
                await asyncio.sleep(0)
        return times, made
